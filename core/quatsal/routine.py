"""A camera's usual frame, in one call from Python.

At a camera's pace the caches are cold, and each Python function on a frame's way costs several
microseconds. So once frames are seen to be alike, one kernel calls the steps of `Pipeline.run`.
"""

import math

import numpy as np
from numpy import empty

from quatsal.arrays import FLOAT, Bytes, Floats
from quatsal.image.bars import DARK, rim_is_lit
from quatsal.image.shrink import Shrunk
from quatsal.kernels.direct import WORDS, Bound, Direct, Words, run
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.matrix import scratch, window
from quatsal.kernels.planes import stretch
from quatsal.kernels.resample import enlarge_into, pooling
from quatsal.kernels.simd import at
from quatsal.motion.history import History
from quatsal.motion.past import CUT, MOVING, UNSETTLED
from quatsal.pipeline import Pipeline
from quatsal.result.finishing import add_stretched
from quatsal.result.saliency import Saliency

_SHRINK, _POOL, _OBSERVE, _SETTLE, _FINISH, _ALGORITHM, _FINER, _ADD, _LAYOUT = range(9)
"""Rows of a table: eight kernels, whose address may be 0, and the frames' shape and strides."""
_REFUSED, _UNFINISHED = -1.0, -2.0
"""In place of a strength."""


class Routine:
    """For 8-bit frames that are laid out like one that `pipeline` and `history` have just had."""

    def __init__(
        self, pixels: Bytes, order: str, shrink: Bound, pipeline: Pipeline, history: History | None
    ) -> None:
        self.order, self._pipeline, self._history = order, pipeline, history
        self._size, self._settings = (pixels.shape[1], pixels.shape[0]), pipeline.settings
        self._grid, self._planes = pipeline.shape, (3, *pipeline.shape)
        watching = history.kernels(self._settings.stabilize) if history else (None, None)
        self._fine = None if pipeline.finest == pipeline.shape else (3, *pipeline.finest)
        pool = pooling(pipeline.finest, pipeline.shape) if self._fine else None
        add = Bound(_ADD_FINER) if pipeline.finer else None
        algorithms = pipeline.kernel, pipeline.finer, add
        self._kernels = shrink, pool, *watching, pipeline.finish, *algorithms
        self._steps = np.zeros((_LAYOUT + 1, WORDS), np.intp)
        self._link()
        if add and self._fine:  # A first call gives it an address.
            fine, grid = np.zeros(self._fine, FLOAT), np.zeros(self._grid, FLOAT)
            add(self._steps, fine, grid[:0], grid)
            self._link()
        self._steps[_LAYOUT, :6] = pixels.shape + pixels.strides
        self.run(pixels, math.nan)  # It is refused, but `_RUN` learns that times are floats.

    def run(self, pixels: Bytes, time: float | None) -> Saliency | None:
        """None, and nothing has changed, if the frame needs a closer look."""
        rgb = empty(self._planes, FLOAT)
        fine = empty(self._fine, FLOAT) if self._fine else rgb
        grid, motion = empty(self._grid, FLOAT), empty(self._grid, FLOAT)
        news, strength, clear = _RUN.call(
            self._steps, pixels, time is not None, time or 0.0, fine, rgb, motion, grid
        )
        history, moved = self._history, motion if news & MOVING else None
        if strength >= 0.0:
            if history:
                history.motion = moved
            cut, sure = news >= CUT, 1.0 if clear else None
            return Saliency(
                grid, strength, self._size, self._settings, rgb, None, time, cut, moved, sure
            )
        if strength == _REFUSED:
            return None
        if history:
            moved = history.settle(news, motion, None, self._settings.stabilize)
            if news & UNSETTLED and self._kernels[_SETTLE]:
                self._link()  # That kernel is not compiled until a frame needs it.
        shrunk = Shrunk(pixels, self.order)
        shrunk[self._pipeline.finest], shrunk[self._grid] = fine, rgb
        return self._pipeline.conclude(shrunk, self._size, history, time, moved)

    def _link(self) -> None:
        for row, each in zip(self._steps, self._kernels, strict=False):
            row[:] = each.words() if each else 0


@in_place
def _run(
    steps: Words,
    pixels: Bytes,
    timed: bool,
    time: float,
    fine: Floats,
    rgb: Floats,
    motion: Floats,
    grid: Floats,
) -> tuple[int, float, bool]:
    """The history's news, the map's strength, and whether the frame clearly shows something."""
    alike = timed == (at(steps, (_OBSERVE, 0)) != 0)
    for axis in range(3):
        alike &= pixels.shape[axis] == at(steps, (_LAYOUT, axis))
        alike &= pixels.strides[axis] == at(steps, (_LAYOUT, 3 + axis))
    if not (alike and math.isfinite(time) and rim_is_lit(pixels, DARK)):
        return 0, _REFUSED, False
    run(steps, _SHRINK, (pixels, fine), False)
    if at(steps, (_POOL, 0)):
        planes = window(fine, (0, 0, 0), (3 * fine.shape[1], fine.shape[2]))
        run(steps, _POOL, (planes, window(rgb, (0, 0, 0), (3 * len(grid), grid.shape[1]))), None)
    news = run(steps, _OBSERVE, (rgb, time, motion), 0) if timed else 0
    if news & UNSETTLED and at(steps, (_SETTLE, 0)):
        news = run(steps, _SETTLE, (news, motion), 0)
    if news & UNSETTLED or not at(steps, (_ALGORITHM, 0)):
        return news, _UNFINISHED, False
    moved = motion[: len(motion) if news & MOVING else 0]
    run(steps, _ALGORITHM, (rgb, moved, grid), None)
    if at(steps, (_ADD, 0)):
        run(steps, _ADD, (steps, fine, moved, grid), None)
    strength, clear = run(steps, _FINISH, (rgb, grid, grid), (0.0, False))
    return news, strength, clear


@kernel
def _add_finer(steps: Words, fine: Floats, motion: Floats, grid: Floats) -> None:
    """From the raw map of the first scale to the sum of both."""
    _, rows, columns = fine.shape
    moved, raw = scratch(rows if motion.size else 0, columns), scratch(rows, columns)
    pooled = scratch(*grid.shape)
    enlarge_into(motion, moved)
    run(steps, _FINER, (fine, moved, raw), None)
    run(steps, _POOL, (raw, pooled), None)
    stretch(grid, grid)
    add_stretched(pooled, grid)


_RUN, _ADD_FINER = Direct(_run, strided=(1,)), Direct(_add_finer)
