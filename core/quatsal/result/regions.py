"""A map's connected parts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import kernel
from quatsal.kernels.simd import at, store


class Region(NamedTuple):
    """A proto-object: a connected part of the map that is above a threshold."""

    box: tuple[int, int, int, int]
    """x, y, width and height, in frame pixels."""
    area: float
    """In frame pixels."""
    mass: float
    """Its share of the whole map's sum."""


@kernel
def connected_cells(grid: Floats, threshold: float) -> NDArray[np.float64]:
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
