"""Brings an earlier frame into the present one's view."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at, lane, load, maximum, store


def align(earlier: Floats, now: Floats, to_earlier: NDArray[np.float64]) -> Floats:
    """`earlier` on the cells of `now`, given the homography from those cells to its own.

    Where it cannot say that the two differ, it equals `now`: in what has newly come into view, and
    within the error of interpolating between cells, which is large at sharp edges.
    """
    out = np.empty_like(now)
    _align(earlier, now, np.ascontiguousarray(to_earlier, f32), out)
    return out


@inline
def _bend(plane: Floats, here: int, step: int, place: int, count: int) -> f32:
    """The size of the second difference at flat index `here`, along one axis."""
    before = at(plane, here - step if place > 0 else here)
    after = at(plane, here + step if place < count - 1 else here)
    return abs(before + after - f32(2) * at(plane, here))


@kernel
def _align(earlier: Floats, now: Floats, h: Floats, out: Floats) -> None:
    rows, columns = now.shape
    bends = np.empty((rows * columns, 2), f32)
    for y in range(rows):
        for x in range(columns):
            here = y * columns + x
            store(bends, 2 * here, _bend(earlier, here, 1, x, columns))
            store(bends, 2 * here + 1, _bend(earlier, here, columns, y, rows))
    edge = f32(1e-3)
    for y in range(rows):
        for x in range(columns):
            value = at(now, (y, x))
            depth = at(h, 6) * f32(x) + at(h, 7) * f32(y) + at(h, 8)
            u = (at(h, 0) * f32(x) + at(h, 1) * f32(y) + at(h, 2)) / depth
            v = (at(h, 3) * f32(x) + at(h, 4) * f32(y) + at(h, 5)) / depth
            if depth > 0 and -edge < u < columns - 1 + edge and -edge < v < rows - 1 + edge:
                across, down = abs(u - f32(int(u))), abs(v - f32(int(v)))
                a = int(v) * columns + int(u)
                b = a + (int(u) < columns - 1)
                c = a + columns * (int(v) < rows - 1)
                d = c + b - a
                top = at(earlier, a) + across * (at(earlier, b) - at(earlier, a))
                bottom = at(earlier, c) + across * (at(earlier, d) - at(earlier, c))
                seen = top + down * (bottom - top)
                bend = maximum(
                    maximum(load(bends, 2 * a, 2), load(bends, 2 * b, 2)),
                    maximum(load(bends, 2 * c, 2), load(bends, 2 * d, 2)),
                )
                slack = across * (f32(1) - across) * lane(bend, 0) + down * (f32(1) - down) * lane(
                    bend, 1
                )
                value = min(max(value, seen - slack), seen + slack)
            store(out, (y, x), value)
