"""A map's local maxima."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at

_FAINTEST_PEAK = 0.05


class Peak(NamedTuple):
    """A local maximum of the map. (0, 0) is the centre of the frame's top left pixel."""

    x: float
    y: float
    value: float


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
