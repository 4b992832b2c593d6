"""What the video head goes by: the network's maps, motion, and their recent past.

The network looks at a few frames a second, and its maps are carried over to those in between.
All of it goes by the stream's clock, so the frame rate hardly matters.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from quatsal.algorithm import Moment
from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Direct
from quatsal.kernels.elementary import log
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.resample import Plain, area_mean, filtered
from quatsal.kernels.simd import at, store
from quatsal.methods.gaze.carrying import Carrier
from quatsal.methods.gaze.smoothing import blur
from quatsal.motion.channel import NOISE

# A look's maps, which are also the first cues. After the chance of a face come the logs of the
# still map, the video map, its blur and two running means of it. The changes are running means of
# the unexplained change, of the fine change (twice) and of the novelty.
FACE, _LOGS, _UNEXPLAINED = 0, slice(1, 6), 6
_MEANS, _PAST_VIDEO, _CHANGES = slice(4, 10), slice(4, 6), slice(6, 10)
_LOOK_SPANS = 0.4, 5.0, 0.1, 0.4, 2.0, 0.5
"""Seconds, of those running means in turn."""
# Then come a narrow and a wide blur of motion, their running means, some cues' means over the
# frame, the difference from the scenery, and the log of the spectral map.
_MOTION, _PAST_MOTION, _FRAME_MEANS, _STRANGE, _SPECTRAL = 10, 12, 16, 21, 22
_AVERAGED = 6, 8, 10, 12, 14
_SPANS = 0.5, 2.0, 2.0
"""Seconds, of the two running means of motion, and of the scenery."""
_FAINTER = f32(0.04 / 3)
"""A thing that has come differs from the scenery, and a place that it has passed does not."""
COUNT, MOVING = 23, slice(_UNEXPLAINED, _SPECTRAL)
"""How many cues there are, and which of them are zero while nothing moves."""

SOONEST, LATEST = 0.148, 0.298
"""Seconds between looks: a little under whole numbers of frames at the usual rates."""
_USUAL, _MARGIN = 4.0, 0.08
"""Novelty is the unexplained change beyond a multiple of the last look's, and a margin."""
_LEAST_MAP, _SLIGHT = math.exp(-8), 0.004
_TINY = 1e-9
"""Running means tend to this, as subnormal numbers are slow."""

See = Callable[[], tuple[Floats, Floats, Floats]]
"""Gives the frame in detail, the logs of the network's two maps of it, and its faces."""


class Look(NamedTuple):
    """A frame that the network saw. `picture` and `maps` are framed for the `Carrier`."""

    time: float
    green: Floats
    picture: Floats
    maps: Floats


class Recollection(NamedTuple):
    start: float
    time: float
    look: Look
    means: Floats
    """Two running means of the narrow and the wide blur of motion, and the scenery's colours."""


class Cues:
    """For a stream of planes of `shape`. The cues are at half of that."""

    def __init__(self, shape: Shape) -> None:
        self._shape = half = shape[0] // 2, shape[1] // 2
        self._carrier = Carrier(half)
        self._near, self._around = blur(half, 0.7), blur(half, 2.5)
        self._blurs = blur(shape, 1.5, 2).filter, blur(shape, 5, 2).filter, self._near.filter
        self._stillness = np.zeros(shape, f32)

    def __call__(
        self, rgb: Floats, spectral: Floats, moment: Moment, past: Recollection | None, see: See
    ) -> tuple[Floats, Recollection]:
        """The (`COUNT`, cells) cues, and what to remember."""
        time, (rows, cols) = moment.time, self._shape
        small = area_mean(rgb.reshape(-1, 2 * cols), (3 * rows, cols)).reshape(3, rows, cols)
        picture, cues = self._carrier.frame(small), np.empty((COUNT, rows, cols), f32)
        if past is None:
            detail, logs, faces = see()
            cues[_PAST_VIDEO], cues[_CHANGES] = np.exp(logs[1]), 0
            maps, look = self._look(time, detail, picture, logs, faces, cues[_MEANS])
            start, shares, means = time, (1.0,) * len(_SPANS), np.zeros((7, rows, cols), f32)
        else:
            maps, look = self._follow(picture, time, past, see)
            start, means = past.start, past.means.copy()
            shares = _shares(_SPANS, time - past.time, time - start)
        cues[:_MOTION], cues[_SPECTRAL] = maps, spectral
        motion = self._stillness if moment.motion is None else moment.motion
        _COMPLETE.call(small, motion, self._blurs, shares, means, cues)
        return cues.reshape(COUNT, -1), Recollection(start, time, look, means)

    def _follow(
        self, picture: Floats, time: float, past: Recollection, see: See
    ) -> tuple[Floats, Look]:
        """The last look's maps where they now lie or, if one is due, a new look's."""
        look, waited = past.look, time - past.look.time
        maps, unexplained = self._carrier(look.picture, picture, look.maps)
        if waited < SOONEST:
            return maps, look
        novelty = np.maximum(unexplained - _USUAL * maps[_UNEXPLAINED] - _MARGIN, 0)
        if waited < LATEST and not novelty.any():
            return maps, look
        detail, logs, faces = see()
        video = np.exp(logs[1])
        fine = area_mean(np.maximum(abs(detail[1] - look.green) - NOISE, 0), self._shape)
        changes = map(self._near, (np.maximum(unexplained - NOISE, 0), fine, fine, novelty))
        latest = np.stack([video, video, *changes]) + _TINY
        means = np.concatenate([np.exp(maps[_PAST_VIDEO]), maps[_CHANGES]])
        shares = np.array(_shares(_LOOK_SPANS, waited, time - past.start), f32)
        means += shares[:, None, None] * (latest - means)
        return self._look(time, detail, picture, logs, faces, means)

    def _look(
        self,
        time: float,
        detail: Floats,
        picture: Floats,
        logs: Floats,
        faces: Floats,
        means: Floats,
    ) -> tuple[Floats, Look]:
        both = np.exp(logs)
        maps = np.concatenate([faces[None], both, self._around(both[1])[None], means])
        maps[_LOGS] = np.log(maps[_LOGS] + _LEAST_MAP)
        return maps, Look(time, detail[1], picture, self._carrier.frame(maps))


def _shares(spans: tuple[float, ...], step: float, age: float) -> tuple[float, ...]:
    """A new value's share of each running mean. While the stream is young, they are plain means."""
    return tuple([max(-math.expm1(-step / span), float(step / age)) for span in spans])


@kernel
def _complete(
    small: Floats,
    motion: Floats,
    blurs: tuple[Plain, Plain, Plain],
    shares: tuple[float, float, float],
    means: Floats,
    cues: Floats,
) -> None:
    """Bring `means` up to date, fill in the cues that come after a look's, and take the logs."""
    _, rows, cols = cues.shape
    cells, strange = rows * cols, scratch(rows, cols)
    for kind in range(2):
        _unpad(filtered(blurs[kind], motion), f32(1), cues, _MOTION + kind)
    for n in range(4):
        share, new = f32(shares[n // 2]), (_MOTION + n % 2) * cells
        for i in range(cells):
            mean = at(means, n * cells + i)
            store(means, n * cells + i, mean + share * (at(cues, new + i) + f32(_TINY) - mean))
    for i in range(4 * cells):
        store(cues, _PAST_MOTION * cells + i, at(means, i))

    for color in range(3):
        for i in range(cells):
            value, scenery = at(small, color * cells + i), (4 + color) * cells + i
            left = (value - at(means, scenery)) * f32(1 - shares[2])
            store(means, scenery, value - left)
            store(strange, i, abs(left) + (at(strange, i) if color else f32(0)))
    _unpad(filtered(blurs[2], strange), _FAINTER, cues, _STRANGE)

    for n in range(len(_AVERAGED)):
        total = f32(0)
        for i in range(cells):
            total += at(cues, _AVERAGED[n] * cells + i)
        for i in range(cells):
            store(cues, (_FRAME_MEANS + n) * cells + i, total / f32(cells))
    for i in range(_UNEXPLAINED * cells, _SPECTRAL * cells):
        store(cues, i, log(f32(1) + at(cues, i) * f32(1 / _SLIGHT)))


_COMPLETE = Direct(_complete, strided=(1,))


@in_place
def _unpad(plane: Floats, gain: f32, cues: Floats, index: int) -> None:
    for y in range(cues.shape[1]):
        for x in range(cues.shape[2]):
            store(cues, (index, y, x), at(plane, (y, x)) * gain)
