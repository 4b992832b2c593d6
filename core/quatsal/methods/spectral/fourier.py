"""Saliency from the phase of the Fourier transform.

With u the axis and u, v, uv an orthonormal basis of the vector part, q = (s + a u) + (b + c u) v.
The left-sided quaternion transform of q is then two complex ones, of s + a i and of b + c i.
"""

from collections.abc import Callable

import numpy as np
import pyfftw
from numpy import float32 as f32
from numpy.typing import ArrayLike

from quatsal.arrays import Floats, Shape
from quatsal.image.color import Mixer, mix
from quatsal.kernels.direct import Direct, call_python
from quatsal.kernels.elementary import exp, log
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import aligned, scratch
from quatsal.kernels.simd import LANES, at, load, store
from quatsal.methods.spectral.whitening import EMPTY, Whitening, unit_gain
from quatsal.settings import Settings


def _plan(given: Floats, transformed: Floats) -> Callable[[], None]:
    """An unnormalised transform of complex planes, which are held as (real, imaginary) pairs.

    A measured plan would be no faster with cold caches, and would round differently each time.
    """
    planes = (each.view(np.complex64)[..., 0] for each in (given, transformed))
    return pyfftw.FFTW(*planes, axes=(1, 2), flags=("FFTW_ESTIMATE", "FFTW_DESTROY_INPUT")).execute


class EigenPqft(Whitening):
    """Keeps each coefficient's eigenaxis and eigenangle, and drops its magnitude (Eq. 19)."""

    _joint = True
    _residual = False
    _fixed_axis = False

    def __init__(self, settings: Settings, shape: Shape) -> None:
        mixer = Mixer(settings, shape, _basis(settings.axis) if self._joint else None)
        count = 2 if self._joint else 4
        # FFTW is twice as fast on 64 rows of 48 as on 48 rows of 64, so wide planes are turned.
        planes, spectra = (aligned(count, max(shape), min(shape), 2) for _ in range(2))
        self._transform = _plan(planes, spectra)
        options = int(self._residual), int(self._fixed_axis)
        super().__init__(shape, mixer, _PHASE, planes, spectra, id(self._transform), *options)


class EigenSr(EigenPqft):
    """Also keeps the spectral residual (Eqs. 17 to 19)."""

    _residual = True


class Pqft(EigenPqft):
    """Guo, Ma and Zhang's: keeps each coefficient's angle, but about the transform's own axis."""

    _fixed_axis = True


class Pft(EigenPqft):
    """The phase of each channel alone."""

    _joint = False


class Sr(Pft):
    """Hou and Zhang's spectral residual of each channel alone."""

    _residual = True


def spectrum(components: Floats, axis: ArrayLike) -> Floats:
    """The orthonormal, left-sided quaternion Fourier transform (Eq. 10), for display.

    Both `components` and the result are (4, rows, columns): the scalar part, then i, j and k.
    """
    rotation = np.eye(4)
    rotation[1:, 1:] = _basis(axis)
    shape = components.shape[1], components.shape[2]
    planes, spectra = (aligned(2, *shape, 2) for _ in range(2))
    transform = _plan(planes, spectra)
    _pack(np.tensordot(rotation, components, 1).astype(f32), shape, (shape[1], 1), planes)
    transform()
    rotated = np.moveaxis(spectra, 3, 1).reshape(components.shape)
    return np.tensordot(rotation.T / np.sqrt(components[0].size), rotated, 1).astype(f32)


def _basis(axis: ArrayLike) -> Floats:
    """The rows u, v and uv."""
    u = np.divide(axis, np.abs(axis).max())
    v = np.cross(u, np.eye(3)[np.abs(u).argmin()])
    rows = np.array([u, v, np.cross(u, v)])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@kernel
def _phase(
    terms: Floats,
    motion: Floats,
    out: Floats,
    matrices: Floats,
    planes: Floats,
    spectra: Floats,
    transform: int,
    residual: int,
    fixed_axis: int,
) -> None:
    """The way back is a forward transform too, of the conjugate, as its code is in the cache."""
    rows, columns = out.shape
    steps = (columns, 1) if planes.shape[1] == rows else (1, rows)
    mix(terms, motion, matrices, spectra)
    _pack(spectra, out.shape, steps, planes)
    call_python(transform)
    if fixed_axis:
        _turn_to_axis(spectra)
    _whiten(spectra, residual, planes)
    call_python(transform)
    squares = scratch(rows, columns)
    _sum_squares(spectra, 0, len(planes), squares)
    for y in range(rows):
        for x in range(columns):
            store(out, (y, x), at(squares, y * steps[0] + x * steps[1]))


_PHASE = Direct(_phase)


@in_place
def _pack(components: Floats, shape: Shape, steps: tuple[int, int], out: Floats) -> None:
    """Pair four real planes into two complex ones, or make each of them complex.

    `steps` is how far apart their rows and their columns come to lie.
    """
    planes, (rows, columns) = len(out), shape
    count, paired = rows * columns, planes == 2
    for plane in range(planes):
        real = (2 * plane if paired else plane) * count
        imaginary, share = (real + count, f32(1)) if paired else (real, f32(0))
        for y in range(rows):
            for x in range(columns):
                i, pair = y * columns + x, 2 * (plane * count + y * steps[0] + x * steps[1])
                store(out, pair, at(components, real + i))
                store(out, pair + 1, at(components, imaginary + i) * share)


@inline
def _squared(pairs: Floats, index: int) -> f32:
    real, imaginary = at(pairs, 2 * index), at(pairs, 2 * index + 1)
    return real * real + imaginary * imaginary


@in_place
def _sum_squares(pairs: Floats, first: int, planes: int, out: Floats) -> None:
    """The squared norm over one of the complex planes, or over an even number of them."""
    count = out.size
    for plane in range(first, first + planes, 2):
        for i in range(count):
            total = _squared(pairs, plane * count + i)
            if planes > 1:
                total += _squared(pairs, (plane + 1) * count + i)
            store(out, i, total + at(out, i) if plane > first else total)


@kernel
def _whiten(pairs: Floats, residual: int, out: Floats) -> None:
    """Two planes are a quaternion, and four are whitened one by one. It gives the conjugate."""
    _, rows, columns, _ = pairs.shape
    count = rows * columns
    squares, gains = scratch(rows, columns), scratch(1, count + LANES)
    group = 2 if len(pairs) == 2 else 1
    orthonormal = f32(1 / count)
    for first in range(0, pairs.shape[0], group):
        _sum_squares(pairs, first, group, squares)
        for i in range(0, count, LANES):
            store(gains, i, unit_gain(load(squares, i, LANES) * orthonormal) * orthonormal)
        if residual:
            _keep_residual(squares, gains)
        for plane in range(first, first + group):
            for i in range(count):
                here = 2 * (plane * count + i)
                real, imaginary, gain = at(pairs, here), at(pairs, here + 1), at(gains, i)
                store(out, here, real * gain)
                store(out, here + 1, -imaginary * gain)


@kernel
def _keep_residual(squares: Floats, gains: Floats) -> None:
    """Raise `gains` by the log magnitude less its 3x3 mean, with the edges replicated."""
    rows, columns = squares.shape
    out, sums = scratch(rows, columns), scratch(rows, columns)
    floor = f32(EMPTY * EMPTY * squares.size)
    for i in range(squares.size):
        store(out, i, f32(0.5) * log(max(at(squares, i), floor)))
    for i in range(1, squares.size - 1):
        store(sums, i, at(out, i - 1) + at(out, i) + at(out, i + 1))
    for y in range(rows):
        for x in (0, columns - 1):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            store(sums, (y, x), at(out, (y, left)) + at(out, (y, x)) + at(out, (y, right)))
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            total = at(sums, (above, x)) + at(sums, (y, x)) + at(sums, (below, x))
            store(out, (y, x), at(out, (y, x)) - total * f32(1 / 9))
    for i in range(squares.size):
        store(gains, i, at(gains, i) * exp(at(out, i)))


@in_place
def _turn_to_axis(pairs: Floats) -> None:
    """S + V becomes S + u sign(V.u) |V|."""
    second = pairs.size // 2
    for i in range(0, second, 2):
        a, b, c = at(pairs, i + 1), at(pairs, second + i), at(pairs, second + i + 1)
        length = np.sqrt(a * a + b * b + c * c)
        store(pairs, i + 1, length if a >= 0 else -length)
    for i in range(second):
        store(pairs, second + i, 0)
