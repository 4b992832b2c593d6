"""The exact area mean that brings a frame to the grid: the one pass over its pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.planes import recombine
from quatsal.kernels.simd import (
    LANES,
    at,
    cast,
    load,
    prefetch,
    splat,
    store,
)
from quatsal.pixels import ROUNDING, WHITE, Pixels, check_range, memory_of
from quatsal.yuv import YuvImage

_STRIP = 128
_SMALL_BAND = 26_000
_PREFETCH = 12_000
"""Bytes, both."""
_MOST_ROWS_IN_A_SHORT_SUM = 250
# These only tell the kernel, by their type, what to sum rows in.
_SHORT_SUMS = np.empty(0, np.uint16)
_FLOAT_SUMS = np.empty(0, np.float32)

Cover = tuple[int, int, np.float32, np.float32]
"""The first and last pixel that a cell touches, and how much of each it covers."""


def shrink(image: Pixels | YuvImage, shape: Shape, order: str = "bgr") -> Floats:
    """Return the (3, *shape) red, green and blue area means of `image`, in 0..1.

    A cell's edge pixels count by the fraction covered. `image` is an array that has passed
    `as_pixels`, or a `YuvImage`. It is read where it lies, whatever its strides.
    """
    out = np.empty((3, *shape), np.float32)
    if isinstance(image, YuvImage):
        planes = np.empty_like(out)
        for index, plane in enumerate(image.planes):
            _shrink_any(plane[..., None], planes[index : index + 1], False)
        recombine(planes, image.to_rgb, out)
        return out.clip(0, 1, out=out)
    if image.ndim == 2 or image.shape[2] == 1:
        _shrink_any(image.reshape(*image.shape[:2], 1), out[:1], False)
        out[1:] = out[0]
    else:
        _shrink_any(image, out, order == "bgr")
    return out


def _shrink_any(pixels: Pixels, out: Floats, backwards: bool) -> None:
    """Undo flips, transposes and planar layouts, which are cheap to redo on the grid."""
    rows, columns, channels = pixels.shape
    if pixels.flags.c_contiguous and columns * channels >= _STRIP:
        return _shrink_rows(pixels, columns * channels, channels, out, backwards)

    pixels = pixels[..., :3]
    channels, size = pixels.shape[2], pixels.itemsize
    down, across, deep = pixels.strides
    if channels > 1 and deep == -size:
        _shrink_any(pixels[..., ::-1], out, not backwards)
    elif channels > 1 and deep != size:
        for index in range(3):
            plane = 2 - index if backwards else index
            _shrink_any(pixels[..., index, None], out[plane : plane + 1], False)
    elif min(down, across) < 0:
        flip = np.s_[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
        _shrink_any(pixels[flip], out, backwards)
        out[:] = out[:, *flip]
    elif 0 < down < across and rows > 1:
        turned = np.empty((len(out), out.shape[2], out.shape[1]), np.float32)
        _shrink_any(pixels.swapaxes(0, 1), turned, backwards)
        out[:] = turned.swapaxes(1, 2)
    elif (columns - 1) * across // size + channels < _STRIP or not pixels.flags.aligned:
        # Repeating every pixel changes no area mean, and makes the rows a strip long.
        _shrink_any(pixels.repeat(-(-_STRIP // columns), axis=1), out, backwards)
    else:
        _shrink_rows(pixels, down // size, across // size, out, backwards)
    return None


def _shrink_rows(pixels: Pixels, pitch: int, step: int, out: Floats, backwards: bool) -> None:
    memory = memory_of(pixels)
    memory.setflags(write=False)
    (height, width, channels), white = pixels.shape, WHITE[pixels.dtype]
    short = white == 255 and height <= _MOST_ROWS_IN_A_SHORT_SUM * out.shape[1]
    like = _SHORT_SUMS if short else _FLOAT_SUMS
    if _area_mean(memory, height, width, channels, pitch, step, white, like, backwards, out):
        check_range(pixels)


@kernel
def _area_mean(
    memory: Pixels,
    height: int,
    width: int,
    channels: int,
    pitch: int,
    step: int,
    white: int,
    like: Pixels,
    backwards: bool,
    out: Floats,
) -> bool:
    """Sum each band of rows into a line, then each four lines into cells.

    Returns whether any float that it met was NaN or out of range.
    """
    planes, rows, columns = out.shape
    run = (width - 1) * step + channels
    lines = scratch(4, (run // _STRIP + 2) * _STRIP - LANES)
    sums = scratch(1, lines.shape[1])[0].view(like.dtype)
    cells = scratch(rows + 3, 4 * columns)
    ends, shares = np.empty((columns, 2), np.intp), scratch(columns, 2)
    for x in range(columns):
        first, last, shares[x, 0], shares[x, 1] = _cover(x, columns, width)
        ends[x, 0], ends[x, 1] = first * step, last * step
    gain = np.float32(rows * columns / (height * width * white))
    suspect = False
    for top in range(0, rows, 4):
        for band in range(4):
            cover = _cover(min(top + band, rows - 1), rows, height)
            _sum_rows(memory, pitch, run, cover, sums, lines, band * lines.shape[1])
            if isinstance(at(memory, 0), (np.float32, np.float64)):
                suspect |= _any_astray(memory, pitch, run, cover)
        _sum_columns(lines, ends, shares, step, cells[top:])
    for channel in range(planes):
        start = (planes - 1 - channel if backwards else channel) * rows * columns
        for i in range(rows * columns):
            store(out, start + i, at(cells, 4 * i + channel) * gain)
    return suspect


@inline
def _cover(cell: int, cells: int, pixels: int) -> Cover:
    start, stop = cell * pixels, (cell + 1) * pixels
    first, last = start // cells, (stop - 1) // cells
    head = min(stop, (first + 1) * cells) - start
    tail = stop - last * cells if last > first else 0
    return first, last, np.float32(head / cells), np.float32(tail / cells)


@inline
def _fetch(memory: Pixels, index: int, ahead: int, like: Pixels) -> Any:
    for part in range(0, _STRIP, 64):
        prefetch(memory, index + ahead + part)
    return cast(load(memory, index, _STRIP), like)


@in_place
def _sum_rows(
    memory: Pixels, pitch: int, run: int, cover: Cover, sums: Pixels, lines: Floats, line: int
) -> None:
    """Add up the rows that a band touches, then take back the parts that lie outside it.

    A small band is summed in registers. A large one is read a row at a time, well behind a
    prefetch, because main memory delivers one stream faster than several.
    """
    first, last, head, tail = cover
    count, row_bytes = last - first + 1, run * memory.itemsize
    rest = first if count * row_bytes <= _SMALL_BAND else last
    ahead = max(last - rest + 1, _PREFETCH // row_bytes + 1) * pitch
    zero = cast(splat(0, _STRIP), sums)
    # The last strip overlaps its neighbour, but has a place of its own in `sums`.
    for row in range(first, rest):
        for strip in range(0, run, _STRIP):
            values = _fetch(memory, row * pitch + min(strip, run - _STRIP), ahead, sums)
            store(sums, strip, values + load(sums, strip, _STRIP) if row > first else values)
    # With no inner row, taking back nearly all of a row would only add rounding noise.
    whole = np.float32(count > 2)
    for strip in range(0, run, _STRIP):
        x = min(strip, run - _STRIP)
        total, row = load(sums, strip, _STRIP) if rest > first else zero, rest
        while row <= last:
            total += _fetch(memory, row * pitch + x, ahead, sums)
            row += 1
        band = cast(total, lines) * whole
        if head != whole or tail != whole:
            band += cast(load(memory, first * pitch + x, _STRIP), lines) * (head - whole)
            band += cast(load(memory, last * pitch + x, _STRIP), lines) * (tail - whole)
        store(lines, line + x, band)
    store(lines, line + run, splat(0, 4))


@in_place
def _any_astray(memory: Pixels, pitch: int, run: int, cover: Cover) -> bool:
    """Whether a band, still in the cache from being summed, has a NaN or a value out of range."""
    astray = False
    for row in range(cover[0], cover[1] + 1):
        for i in range(row * pitch, row * pitch + run):
            astray |= not abs(at(memory, i) - np.float32(0.5)) <= np.float32(0.5 + ROUNDING)
    return astray


@in_place
def _sum_columns(
    lines: Floats, ends: NDArray[np.intp], shares: Floats, step: int, cells: Floats
) -> None:
    """Four lanes hold a pixel's channels; any past its last channel are never used."""
    for x in range(len(ends)):
        left, right, head, tail = (
            at(ends, 2 * x),
            at(ends, 2 * x + 1),
            at(shares, 2 * x),
            at(shares, 2 * x + 1),
        )
        c0 = load(lines, (0, left), 4) * head + load(lines, (0, right), 4) * tail
        c1 = load(lines, (1, left), 4) * head + load(lines, (1, right), 4) * tail
        c2 = load(lines, (2, left), 4) * head + load(lines, (2, right), 4) * tail
        c3 = load(lines, (3, left), 4) * head + load(lines, (3, right), 4) * tail
        left += step
        while left < right:
            c0, c1 = c0 + load(lines, (0, left), 4), c1 + load(lines, (1, left), 4)
            c2, c3 = c2 + load(lines, (2, left), 4), c3 + load(lines, (3, left), 4)
            left += step
        store(cells, (0, 4 * x), c0)
        store(cells, (1, 4 * x), c1)
        store(cells, (2, 4 * x), c2)
        store(cells, (3, 4 * x), c3)
