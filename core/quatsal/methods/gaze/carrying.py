"""Carries maps from the frame that the network saw to a later one, along with what has moved.

Each cell takes a weighted mean of the cells around it, weighted by how much they looked then as it
looks now. That needs no flow field, and a place that a mover has left takes the background's value.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Bound, Direct
from quatsal.kernels.jit import kernel
from quatsal.kernels.lanes import square_root
from quatsal.kernels.matrix import scratch
from quatsal.kernels.resample import pool
from quatsal.kernels.simd import at, load, maximum, minimum, splat, store

_REACH = 4
MARGIN, _RUN = _REACH + 1, 32
_NOISE = 0.01**2
"""The mean squared difference of cells that are as good as equal."""
_WINDOW = [(color, 0, 0) for color in range(3)] + [
    (color, y * sign, x * sign)
    for color, y, x in ((0, 1, 1), (1, 0, 1), (1, 1, 0), (2, 1, -1))
    for sign in (1, -1)
]
"""What is compared, as (colour, down, across): the cell, and one colour of each neighbour."""
_COMPARED = len(_WINDOW)


class Carrier:
    """For planes of one `shape`."""

    def __init__(self, shape: Shape) -> None:
        self._framed = shape[0] + 2 * MARGIN, -(-shape[1] // _RUN) * _RUN + 2 * MARGIN
        height, pitch = self._framed
        y, x = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1)
        near = x * x + y * y <= _REACH**2
        tolls = (_NOISE * (1 + x * x + y * y))[near].astype(f32)
        window = np.array(_WINDOW) @ (height * pitch, pitch, 1)
        self._rows = shape[0]
        self.carry = Bound(_CARRY, window, (y * pitch + x)[near], tolls)
        """``carry(then, now, maps, out, unexplained)``, of which the first three are framed.

        It gives an even number of `maps` of picture `then` as they lie in `now`, and each cell's
        change that no shift explains.
        """

    def frame(self, planes: Floats) -> Floats:
        """`planes`, halved if they are twice the size, with their edges repeated."""
        out = np.empty((len(planes), *self._framed), f32)
        _FRAME.call(planes, planes.shape[1] // self._rows, out)
        return out


@kernel
def _frame(planes: Floats, step: int, out: Floats) -> None:
    rows, cols = planes.shape[1] // step, planes.shape[2] // step
    small = scratch(rows, cols)
    for n in range(len(planes)):
        if step == 1:
            pool(planes[n], small, (0,), (0,))
        else:
            pool(planes[n], small, (0, 0), (0, 0))
        for y in range(out.shape[1]):
            first = minimum(maximum(y - MARGIN, 0), rows - 1) * cols
            line = (n * out.shape[1] + y) * out.shape[2]
            for x in range(MARGIN):
                store(out, line + x, at(small, first))
            for x in range(cols):
                store(out, line + MARGIN + x, at(small, first + x))
            for x in range(MARGIN + cols, out.shape[2]):
                store(out, line + x, at(small, first + cols - 1))


@kernel
def _carry(
    then: Floats,
    now: Floats,
    maps: Floats,
    out: Floats,
    unexplained: Floats,
    window: NDArray[np.intp],
    shifts: NDArray[np.intp],
    tolls: Floats,
) -> None:
    plane, share = now.shape[1] * now.shape[2], f32(1 / len(window))
    weights, own = scratch(len(shifts), _RUN), scratch(len(window), _RUN)
    (rows, cols), done = unexplained.shape, scratch(len(maps) + 1, _RUN)
    for y in range(rows):
        for x in range(0, cols, _RUN):
            here = (y + MARGIN) * now.shape[2] + x + MARGIN
            for k in range(len(window)):
                store(own, k * _RUN, load(now, here + at(window, k), _RUN))
            total, least = splat(0, _RUN), splat(1, _RUN)
            for n in range(len(shifts)):
                cost, there = splat(0, _RUN), here + at(shifts, n)
                for k in range(_COMPARED):
                    difference = load(own, k * _RUN, _RUN) - load(then, there + at(window, k), _RUN)
                    cost += difference * difference
                cost = cost * share + at(tolls, n)
                least, weight = minimum(least, cost), f32(_NOISE) / cost
                weight *= weight
                weight *= weight
                store(weights, n * _RUN, weight)
                total += weight
            for k in range(0, len(maps), 2):
                first = second = splat(0, _RUN)
                for n in range(len(shifts)):
                    weight, there = load(weights, n * _RUN, _RUN), k * plane + here + at(shifts, n)
                    first += weight * load(maps, there, _RUN)
                    second += weight * load(maps, there + plane, _RUN)
                store(done, k * _RUN, first / total)
                store(done, (k + 1) * _RUN, second / total)
            store(done, len(maps) * _RUN, square_root(least))
            start, count = y * cols + x, minimum(_RUN, cols - x)
            for k in range(len(maps)):
                for i in range(count):
                    store(out, k * rows * cols + start + i, at(done, k * _RUN + i))
            for i in range(count):
                store(unexplained, start + i, at(done, len(maps) * _RUN + i))


_FRAME, _CARRY = Direct(_frame), Direct(_carry)
