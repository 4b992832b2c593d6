"""Saliency from the sign of the cosine transform.

Even cosines are symmetric about the middle and odd ones antisymmetric. So the image is folded in
both directions into four quarters (even or odd, down and across), each of which is transformed by
half-size matrix products. That halves the work, and the order of the coefficients never matters.
"""

from typing import Any

import numpy as np

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.image.color import Mixer
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.matrix import BLOCK, aligned, matmul, pad
from quatsal.kernels.simd import at, load, reverse, splat, store
from quatsal.methods.spectral.whitening import unit_gain
from quatsal.settings import Settings

_STEP = 8


class Signature:
    """The squared inverse transform of the signum of a DCT-II, for three or four planes."""

    def __init__(self, shape: Shape, *, joint: bool) -> None:
        """With `joint`, the planes are a quaternion's components and share one norm."""
        self._joint = joint
        self._down, self._across = _half_transforms(shape[0]), pad(_half_transforms(shape[1]).mT)
        rows, columns = self._down.shape[-1], self._across.shape[-1]
        self._work = {count: aligned(5, rows, count, columns) for count in (3, 4)}
        self._out = aligned(*shape)

    def __call__(self, planes: Floats) -> Floats:
        work = self._work[len(planes)]
        _signature(planes, self._down, self._across, self._joint, work, self._out)
        return self._out


class Qdct(Algorithm):
    """Schauerte and Stiefelhagen's quaternion DCT signature.

    The transform's axis multiplies every coefficient by one unit quaternion, so it cancels.
    """

    _joint = True

    def __init__(self, settings: Settings, shape: Shape) -> None:
        self.shape = shape
        self._mix = Mixer(settings, shape)
        self._signature = Signature(shape, joint=self._joint)

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        components = self._mix(rgb, motion)
        return self._signature(components[1:] if motion is None else components)


class Dct(Qdct):
    """Hou, Harel and Koch's image signature: each channel alone."""

    _joint = False


def _half_transforms(count: int) -> Floats:
    """The orthonormal DCT on half of the samples, by [way][parity]: forward, then inverse."""
    half = (count + 1) // 2
    frequency = np.arange(2 * half)[:, None]
    matrix = np.sqrt(2 / count) * np.cos(np.pi * frequency * (np.arange(half) + 0.5) / count)
    matrix[0] /= np.sqrt(2)
    matrix[count:] = 0
    by_parity = np.stack([matrix[::2], matrix[1::2]])
    # Folding adds an odd count's middle sample to itself.
    once = np.where(np.arange(half) < count // 2, 1, 0.5)
    return np.stack([by_parity * once, by_parity.mT]).astype(np.float32, order="C")


@in_place
def _signature(
    planes: Floats, down: Floats, across: Floats, joint: bool, work: Floats, out: Floats
) -> None:
    _, rows, count, columns = work.shape
    # With the planes side by side, one product transforms them all, from the left or the right.
    wide = work.reshape(5, rows, count * columns)
    tall = work.reshape(5, rows * count, columns)
    _fold(planes, work)
    for quarter in range(4):
        odd_down, odd_across = quarter // 2, quarter % 2
        matmul(down[0, odd_down], wide[quarter], wide[4])
        matmul(tall[4], across[0, odd_across], tall[quarter])
        _signum(tall[quarter], count if joint else 1, tall[4])
        matmul(tall[quarter], across[1, odd_across], tall[4])
        matmul(down[1, odd_down], wide[4], wide[quarter])
    _unfold_squares(work, out)


@in_place
def _signum(spectrum: Floats, group: int, gains: Floats) -> None:
    """Normalise each coefficient over `group` consecutive rows."""
    sets, columns = spectrum.shape[0] // group, spectrum.shape[1]
    for y in range(sets):
        for x in range(0, columns, BLOCK):
            squared_norm = splat(0, BLOCK)
            for row in range(y * group, (y + 1) * group):
                values = load(spectrum, (row, x), BLOCK)
                squared_norm += values * values
            store(gains, (y, x), squared_norm)
    for i in range(sets * columns):
        store(gains, i, unit_gain(at(gains, i)))
    for y in range(sets):
        for x in range(0, columns, BLOCK):
            gain = load(gains, (y, x), BLOCK)
            for row in range(y * group, (y + 1) * group):
                store(spectrum, (row, x), load(spectrum, (row, x), BLOCK) * gain)


@in_place
def _fold(planes: Floats, work: Floats) -> None:
    half = (planes.shape[2] + 1) // 2
    for y in range(work.shape[1]):
        for plane in range(planes.shape[0]):
            for x in range(0, half - _STEP + 1, _STEP):
                _fold_run(planes, work, plane, y, x, _STEP, splat(0, _STEP))
            for x in range(half - half % _STEP, half):
                _fold_run(planes, work, plane, y, x, 1, splat(0, 1))


@in_place
def _unfold_squares(work: Floats, out: Floats) -> None:
    half = (out.shape[1] + 1) // 2
    for y in range(work.shape[1]):
        for x in range(0, half - _STEP + 1, _STEP):
            _unfold_run(work, out, y, x, _STEP, splat(0, _STEP))
        for x in range(half - half % _STEP, half):
            _unfold_run(work, out, y, x, 1, splat(0, 1))


@inline
def _fold_run(
    planes: Floats, work: Floats, plane: int, y: int, x: int, length: int, zero: Any
) -> None:
    bottom, right = planes.shape[1] - 1 - y, planes.shape[2] - length - x
    a, b, c, d = _butterfly(
        load(planes, (plane, y, x), zero),
        reverse(load(planes, (plane, y, right), zero)),
        load(planes, (plane, bottom, x), zero),
        reverse(load(planes, (plane, bottom, right), zero)),
    )
    store(work, (0, y, plane, x), a)
    store(work, (1, y, plane, x), b)
    store(work, (2, y, plane, x), c)
    store(work, (3, y, plane, x), d)


@inline
def _unfold_run(work: Floats, out: Floats, y: int, x: int, length: int, zero: Any) -> None:
    s0 = s1 = s2 = s3 = zero
    for plane in range(work.shape[2]):
        a, b, c, d = _butterfly(
            load(work, (0, y, plane, x), zero),
            load(work, (1, y, plane, x), zero),
            load(work, (2, y, plane, x), zero),
            load(work, (3, y, plane, x), zero),
        )
        s0, s1, s2, s3 = s0 + a * a, s1 + b * b, s2 + c * c, s3 + d * d
    bottom, right = out.shape[0] - 1 - y, out.shape[1] - length - x
    store(out, (y, x), s0)
    store(out, (y, right), reverse(s1))
    store(out, (bottom, x), s2)
    store(out, (bottom, right), reverse(s3))


@inline
def _butterfly(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any]:
    """Between four mirror-image places and the four quarters, in either direction."""
    return (a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)
