"""Arithmetic on whole planes that several stages share."""

from typing import Any

import numpy as np

from quatsal.arrays import Floats
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.simd import LANES, at, lane, load, maximum, minimum, splat, store

FLAT = np.float32(1e-4)
"""A map that varies by less than this share of its value is flat but for rounding."""


@in_place
def recombine(planes: Floats, matrix: Floats, out: Floats, start: int = 0) -> None:
    """Apply a (3, 4) affine `matrix` to three `planes`, giving three in `out` from `start` on."""
    count = planes.size // 3
    first, second, third = load(matrix, 0, 4), load(matrix, 4, 4), load(matrix, 8, 4)
    for i in range(count):
        a, b, c = at(planes, i), at(planes, count + i), at(planes, 2 * count + i)
        store(out, start + i, _affine(first, a, b, c))
        store(out, start + count + i, _affine(second, a, b, c))
        store(out, start + 2 * count + i, _affine(third, a, b, c))


@inline
def _affine(row: Any, a: np.float32, b: np.float32, c: np.float32) -> np.float32:
    return lane(row, 0) * a + lane(row, 1) * b + lane(row, 2) * c + lane(row, 3)


@in_place
def stretch(plane: Floats, out: Floats) -> float:
    """Stretch the part of `plane` that `out` covers to 0..1, and return its peak over its mean.

    A plane that is flat but for rounding gives zeros, and 0.
    """
    low, high, mean = summarize(plane, out.shape[1])
    flat = high - low <= FLAT * high
    # Rounded up and then clipped, so that the peak comes out as exactly 1.
    gain = np.float32(0 if flat else (1 + 2e-7) / (high - low))
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            store(out, (y, x), minimum((at(plane, (y, x)) - low) * gain, np.float32(1)))
    return 0.0 if flat else float(high / mean)


@in_place
def summarize(plane: Floats, columns: int) -> tuple[np.float32, np.float32, np.float32]:
    """The minimum, maximum and mean of the first `columns` of `plane`."""
    low = high = at(plane, 0)
    total = np.float32(0)
    lows, highs, totals = splat(low, LANES), splat(high, LANES), splat(0, LANES)
    whole = columns - columns % LANES
    for y in range(plane.shape[0]):
        for x in range(0, whole, LANES):
            values = load(plane, (y, x), LANES)
            lows, highs, totals = minimum(lows, values), maximum(highs, values), totals + values
        for x in range(whole, columns):
            value = at(plane, (y, x))
            low, high, total = minimum(low, value), maximum(high, value), total + value
    for i in range(LANES):
        low, high = minimum(low, lane(lows, i)), maximum(high, lane(highs, i))
        total += lane(totals, i)
    return low, high, total / np.float32(plane.shape[0] * columns)
