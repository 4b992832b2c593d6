"""Carries maps from the frame that the network saw to a later one, along with what has moved.

Each cell takes a weighted mean of the cells around it, weighted by how much they looked then as it
looks now. That needs no flow field, and a place that a mover has left takes the background's value.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import in_place
from quatsal.kernels.simd import at, load, minimum, splat, store

_REACH = 4
_MARGIN, _RUN = _REACH + 1, 16
_NOISE = 0.01**2
"""The mean squared difference of cells that are as good as equal."""
_WINDOW = [(color, 0, 0) for color in range(3)] + [
    (color, y * sign, x * sign)
    for color, y, x in ((0, 1, 1), (1, 0, 1), (1, 1, 0), (2, 1, -1))
    for sign in (1, -1)
]
"""What is compared, as (colour, down, across): the cell, and one colour of each neighbour."""


class Carrier:
    """For planes of one `shape`."""

    def __init__(self, shape: Shape) -> None:
        self._shape = rows, cols = shape
        self._wide = -(-cols // _RUN) * _RUN
        down, across = (np.arange(-_MARGIN, n + _MARGIN) for n in (rows, self._wide))
        self._cells = down.clip(0, rows - 1)[:, None] * cols + across.clip(0, cols - 1)
        y, x = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
        near = x * x + y * y <= _REACH**2
        self._shifts = (y * len(across) + x)[near]
        self._tolls = (_NOISE * (1 + x * x + y * y))[near].astype(f32)
        self._window = np.array(_WINDOW) @ (self._cells.size, len(across), 1)

    def frame(self, planes: Floats) -> Floats:
        """`planes` with their edges repeated, as `__call__` takes them."""
        return planes.reshape(len(planes), -1).take(self._cells, 1)

    def __call__(self, then: Floats, now: Floats, maps: Floats) -> tuple[Floats, Floats]:
        """The `maps` of picture `then` as they lie in `now`, and each cell's unexplained change."""
        out = np.empty((len(maps) + 1, self._shape[0], self._wide), f32)
        weights = np.empty((len(self._shifts), _RUN), f32)
        _carry(then, now, maps, self._window, self._shifts, self._tolls, weights, out)
        return out[:-1, :, : self._shape[1]], np.sqrt(out[-1, :, : self._shape[1]])


@in_place
def _carry(
    then: Floats,
    now: Floats,
    maps: Floats,
    window: NDArray[np.intp],
    shifts: NDArray[np.intp],
    tolls: Floats,
    weights: Floats,
    out: Floats,
) -> None:
    plane, share = now.shape[1] * now.shape[2], f32(1 / len(window))
    for y in range(out.shape[1]):
        for x in range(0, out.shape[2], _RUN):
            here = (y + _MARGIN) * now.shape[2] + x + _MARGIN
            total, least = splat(0, _RUN), splat(1, _RUN)
            for n in range(len(shifts)):
                cost, there = splat(0, _RUN), here + at(shifts, n)
                for k in range(len(window)):
                    step = at(window, k)
                    difference = load(now, here + step, _RUN) - load(then, there + step, _RUN)
                    cost += difference * difference
                cost = cost * share + at(tolls, n)
                least, weight = minimum(least, cost), f32(_NOISE) / cost
                weight *= weight
                weight *= weight
                store(weights, (n, 0), weight)
                total += weight
            for k in range(len(maps)):
                value = splat(0, _RUN)
                for n in range(len(shifts)):
                    there = k * plane + here + at(shifts, n)
                    value += load(weights, (n, 0), _RUN) * load(maps, there, _RUN)
                store(out, (k, y, x), value / total)
            store(out, (len(maps), y, x), least)
