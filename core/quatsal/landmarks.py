"""Finds a map's local maxima and its connected parts."""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at, store

_FAINTEST_PEAK = 0.05


@inline
def _vertex(before: float, middle: float, after: float) -> float:
    """The offset of the top of the parabola through three samples."""
    curvature = 2 * middle - before - after
    return (after - before) / (2 * curvature) if curvature > 0 else 0.0


@kernel
def maxima(grid: Floats) -> NDArray[np.float64]:
    """A row of value, row and column for each local maximum, to a fraction of a cell."""
    rows, columns = grid.shape
    out, count = np.empty(((rows + 1) // 2 * ((columns + 1) // 2), 3)), 0
    for y in range(rows):
        for x in range(columns):
            value = at(grid, (y, x))
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            if value < _FAINTEST_PEAK or value < max(at(grid, (y, left)), at(grid, (y, right))):
                continue
            above, below = max(y - 1, 0), min(y + 1, rows - 1)
            highest = True
            for v in range(above, below + 1):
                for u in range(left, right + 1):
                    # Of equal neighbours, the first in reading order wins.
                    earlier = v * columns + u < y * columns + x
                    highest &= at(grid, (v, u)) < value if earlier else at(grid, (v, u)) <= value
            if highest:
                down = _vertex(at(grid, (above, x)), value, at(grid, (below, x)))
                across = _vertex(at(grid, (y, left)), value, at(grid, (y, right)))
                out[count, 0] = value
                out[count, 1] = y + (down if above < y < below else 0.0)
                out[count, 2] = x + (across if left < x < right else 0.0)
                count += 1
    return out[:count]


@kernel
def parts(grid: Floats, threshold: float) -> NDArray[np.float64]:
    """A row for each set of touching cells, corners included, that are at least `threshold`.

    It has the set's share of the map's sum, its cell count, and its left, top, right and bottom.
    """
    rows, columns = grid.shape
    out, count = np.empty(((rows + 1) // 2 * ((columns + 1) // 2), 6)), 0
    waiting, stack = np.empty(grid.size, np.uint8), np.empty((grid.size, 2), np.int32)
    total = np.float32(0)
    for i in range(grid.size):
        store(waiting, i, at(grid, i) >= threshold)
        total += at(grid, i)
    for seed in range(grid.size):
        if not at(waiting, seed):
            continue
        top, left = bottom, right = stack[0, 0], stack[0, 1] = divmod(seed, columns)
        waiting[seed], depth, cells, mass = 0, 1, 0, 0.0
        while depth:
            depth -= 1
            y, x = at(stack, (depth, 0)), at(stack, (depth, 1))
            cells, mass = cells + 1, mass + at(grid, (y, x))
            left, right, bottom = min(left, x), max(right, x), max(bottom, y)
            for v in range(max(y - 1, 0), min(y + 2, rows)):
                for u in range(max(x - 1, 0), min(x + 2, columns)):
                    if at(waiting, v * columns + u):
                        waiting[v * columns + u], stack[depth, 0], stack[depth, 1] = 0, v, u
                        depth += 1
        row = out[count]
        row[0], row[1] = mass / total, cells
        row[2], row[3], row[4], row[5] = left, top, right + 1, bottom + 1
        count += 1
    return out[:count]
