"""Blurring and resizing of float32 planes. All are separable: a matrix on either side."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from quatsal.arrays import FLOAT, Floats, Matrix, Shape
from quatsal.kernels.banded import Banded, for_columns, for_rows, separable
from quatsal.kernels.direct import Bound, Direct
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.lanes import floor, load_sums, magnitude, numbered
from quatsal.kernels.matrix import BLOCK, banded_matmul, scratch, window
from quatsal.kernels.simd import lane, load, maximum, minimum, prefetch, splat, store

_RUN = 16
_AHEAD = 1024
"""Floats. A store to cold memory waits for its line, and not every processor fetches it early."""

Plain = tuple[Banded, Banded, int]
"""A `Filter` as a plain tuple, which numba takes faster."""


class Filter(NamedTuple):
    """A separable filter, ready for `convolve`."""

    down: Banded
    across: Banded
    rows: int

    @classmethod
    def of(cls, vertical: Matrix, horizontal: Matrix) -> "Filter":
        """From two matrices that each take a column of samples to its filtered form."""
        return cls(for_columns(vertical), for_rows(horizontal), len(vertical))


@kernel
def convolve(down: Banded, across: Banded, rows: int, plane: Floats) -> Floats:
    """Apply a `Filter`. The result's rows are padded with zeros."""
    columns = len(across[0]) * BLOCK
    out = scratch(rows, columns)
    separable(plane, down, across, scratch(len(plane), columns), out)
    return out


@kernel
def filtered(by: Plain, plane: Floats) -> Floats:
    """`convolve`, in kernels."""
    return convolve(by[0], by[1], by[2], window(plane, (0, 0), plane.shape))


@lru_cache(32)
def gaussian(shape: Shape, sigma: float, *, extend: bool = False) -> Filter:
    """A blur by `gaussian_matrix` in both directions."""
    return Filter.of(*(gaussian_matrix(count, sigma, extend=extend) for count in shape))


def gaussian_matrix(count: int, sigma: float, *, extend: bool = False) -> Matrix:
    """A Gaussian blur of `count` samples, out to 3 sigma.

    Beyond their ends the samples are zero or, with `extend`, go on at the slope that they had.
    """
    radius = int(3 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 0.1)) ** 2)
    offsets = np.arange(count + 2 * radius) - np.arange(count)[:, None]
    inside = (offsets >= 0) & (offsets < len(taps))
    band = np.where(inside, taps[offsets % len(taps)], 0) / taps.sum()
    if not extend:
        return band[:, radius : radius + count]
    return band @ np.pad(np.eye(count), ((radius, radius), (0, 0)), "reflect", reflect_type="odd")


def area_mean(plane: Floats, shape: Shape) -> Floats:
    """Bring `plane` to `shape`, each new cell the mean of the area that it covers."""
    if plane.shape == shape:
        return plane
    if means := pooling(plane.shape, shape):
        out = np.empty(shape, FLOAT)
        means(np.ascontiguousarray(plane, FLOAT), out)
        return out
    return np.ascontiguousarray(convolve(*_areas(plane.shape, shape), plane)[:, : shape[1]])


def area_means(planes: Floats, shape: Shape) -> Floats:
    """`area_mean` of each plane, in one call."""
    stacked = planes.reshape(-1, planes.shape[2])
    return area_mean(stacked, (len(planes) * shape[0], shape[1])).reshape(-1, *shape)


def pooling(source: Shape, target: Shape) -> Bound | None:
    """`pool` for a plane and an output of these shapes, if its cells are whole and small."""
    (tall, below), (wide, beside) = map(divmod, source, target)
    if below or beside or max(tall, wide) > 4:
        return None
    return _pool_by(tall, wide)


@cache
def _pool_by(tall: int, wide: int) -> Bound:
    return Bound(Direct(pool), (0,) * tall, (0,) * wide)


@in_place
def pool(plane: Floats, out: Floats, down: tuple[int, ...], across: tuple[int, ...]) -> None:
    """Means of whole cells. The tuples are as long as a cell, which is so known at compile time."""
    whole = out.shape[1] - out.shape[1] % 8
    for y in range(out.shape[0]):
        for x in range(0, whole, 8):
            store(out, (y, x), _means(plane, y, x, down, across, splat(0, 8)))
        for x in range(whole, out.shape[1]):
            store(out, (y, x), _means(plane, y, x, down, across, splat(0, 1)))


@inline
def _means(
    plane: Floats, y: int, x: int, down: tuple[int, ...], across: tuple[int, ...], total: Any
) -> Any:
    for i in range(len(down)):
        total += load_sums(plane, (y * len(down) + i, x * len(across)), across, total)
    return total * (1 / (len(down) * len(across)))


@lru_cache(32)
def _areas(source: Shape, target: Shape) -> Filter:
    def matrix(old: int, new: int) -> Matrix:
        edges = np.linspace(0, old, new + 1)
        return np.diff(np.clip(edges[:, None] - np.arange(old), 0, 1), axis=0) * new / old

    return Filter.of(*map(matrix, source, target))


def enlarge(plane: Floats, shape: Shape) -> Floats:
    """A new array of `shape`, by bilinear interpolation between the centres of `plane`'s cells."""
    out = np.empty(shape, FLOAT)
    ENLARGE.call(plane if plane.dtype is FLOAT else plane.astype(FLOAT), out)
    return out


def resize(plane: Floats, shape: Shape) -> Floats:
    """`enlarge` or `area_mean`, whichever suits. Gives `plane` itself if it has that shape."""
    if plane.shape == shape:
        return plane
    return enlarge(plane, shape) if shape[0] * shape[1] > plane.size else area_mean(plane, shape)


def standard_grid(shape: tuple[int, ...]) -> Shape:
    """64x48, or 48x64 for an upright `shape`: the size for which fixed thresholds are set."""
    return (64, 48) if shape[0] > shape[1] else (48, 64)


def on_standard_grid(planes: Floats) -> Floats:
    shape = standard_grid(planes.shape[1:])
    if planes.shape[1:] == shape:
        return planes
    return np.stack([resize(plane, shape) for plane in planes])


@kernel
def interpolation(old: int, new: int, channels: int) -> Floats:
    """Linear interpolation of a row of interleaved channels, as `banded_matmul` takes it.

    To make this for each frame is quicker than to fetch it from memory.
    """
    length, further = -(-new * channels // BLOCK) * BLOCK, (BLOCK + channels - 2) // channels
    terms = minimum((further * old + new - 1) // new + 2, old) * channels
    band = scratch(terms + 1, length)
    for x in range(0, length, BLOCK):
        # Counted from the block's first pixel, as floats cannot count far.
        column, before = numbered(BLOCK) + x % channels, x // channels + 0.5
        pixel = floor((column + 0.5) * (1 / channels))
        position = pixel * (old / new) + (before * old / new - 0.5)
        position = minimum(maximum(position, 0), old - 1)
        cell = floor(position)
        start = minimum(lane(cell, 0) * channels, old * channels - terms)
        low, fraction = column + (cell - pixel) * channels, position - cell
        for k in range(terms):
            left = maximum(1 - magnitude(low - (start + k)), 0)
            right = maximum(1 - magnitude(low - (start + k - channels)), 0)
            store(band, (k, x), left + (right - left) * fraction)
        store(band, (terms, x), start)
    return band


@inline
def locate(index: int, old: int, new: int) -> tuple[Any, np.float32]:
    """The old cell whose centre is just before new cell `index`'s, and by what fraction."""
    position = minimum(maximum((index + 0.5) * old / new - 0.5, 0.0), old - 1.0)
    before = np.intp(position)
    return before, np.float32(position - before)


@kernel
def enlarge_into(plane: Floats, out: Floats) -> None:
    rows, (height, width) = plane.shape[0], out.shape
    band = interpolation(plane.shape[1], width, 1)
    wide, top = scratch(4, band.shape[1]), -4
    for y in range(height):
        above, fraction = locate(y, rows, height)
        if above > top + 2:
            top = above
            count = minimum(4, rows - top)
            near = window(plane, (top, 0), (count, plane.shape[1]))
            banded_matmul(near, band, window(wide, (0, 0), (count, wide.shape[1])))
        upper, lower = above - top, minimum(above + 1, rows - 1) - top
        for x in range(0, width - _RUN + 1, _RUN):
            prefetch(out, y * width + x + _AHEAD)
            a = load(wide, (upper, x), _RUN)
            store(out, (y, x), a + (load(wide, (lower, x), _RUN) - a) * fraction)
        for x in range(width - width % _RUN, width):
            b = load(wide, (upper, x), 1)
            store(out, (y, x), b + (load(wide, (lower, x), 1) - b) * fraction)


ENLARGE = Direct(enlarge_into, strided=(0,))
