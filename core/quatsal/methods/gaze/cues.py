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
from quatsal.kernels.resample import area_mean
from quatsal.methods.gaze.carrying import Carrier
from quatsal.methods.gaze.smoothing import blur
from quatsal.motion.channel import NOISE

# A look's maps, which are also the first cues. After the chance of a face come the logs of the
# still map, the video map, its blur and two running means of it. The changes are running means of
# the unexplained change, of the fine change (twice) and of the novelty.
FACE, _LOGS, _UNEXPLAINED = 0, slice(1, 6), 6
_MEANS, _PAST_VIDEO, _CHANGES = slice(4, 10), slice(4, 6), slice(6, 10)
_LOOK_SPANS = np.array([0.4, 5.0, 0.1, 0.4, 2.0, 0.5])
"""Seconds, of those running means in turn."""
# Then come a narrow and a wide blur of motion, their running means, some cues' means over the
# frame, the difference from the scenery, and the log of the spectral map.
_MOTION, _PAST_MOTION, _FRAME_MEANS = slice(10, 12), slice(12, 16), slice(16, 21)
_AVERAGED = slice(6, 15, 2)
_MOTION_SPANS = np.array([0.5, 2.0])
_STRANGE, _SCENERY_SPAN, _FAINTER = 21, np.array([2.0]), 0.04 / 3
"""A thing that has come differs from the picture's running mean; a place it has passed does not."""
COUNT, MOVING = 23, slice(6, 22)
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
    motion: Floats
    """Running means of the narrow and the wide blur of motion."""
    scenery: Floats


class Cues:
    """For a stream of planes of `shape`. The cues are at half of that."""

    def __init__(self, shape: Shape) -> None:
        self._shape = half = shape[0] // 2, shape[1] // 2
        self._carrier = Carrier(half)
        self._narrow, self._wide = blur(shape, 1.5, 2), blur(shape, 5, 2)
        self._near, self._around = blur(half, 0.7), blur(half, 2.5)

    def __call__(
        self, rgb: Floats, spectral: Floats, moment: Moment, past: Recollection | None, see: See
    ) -> tuple[Floats, Recollection]:
        """The (`COUNT`, cells) cues, and what to remember."""
        time, (rows, cols) = moment.time, self._shape
        small = area_mean(rgb.reshape(-1, 2 * cols), (3 * rows, cols)).reshape(3, rows, cols)
        picture, cues = self._carrier.frame(small), np.zeros((COUNT, rows, cols), f32)
        motion = cues[_MOTION]
        if moment.motion is not None:
            motion[0], motion[1] = self._narrow(moment.motion), self._wide(moment.motion)
        if past is None:
            detail, logs, faces = see()
            cues[_PAST_VIDEO] = np.exp(logs[1])
            maps, look = self._look(time, detail, picture, logs, faces, cues[_MEANS])
            now = Recollection(time, time, look, np.stack([motion, motion]), small)
        else:
            maps, look = self._follow(picture, time, past, see)
            shares = _shares(_MOTION_SPANS, time - past.time, time - past.start)[:, None]
            means = past.motion + shares * (motion + _TINY - past.motion)
            share = _shares(_SCENERY_SPAN, time - past.time, time - past.start)
            strange = (small - past.scenery) * (1 - share)
            cues[_STRANGE] = self._near(abs(strange).sum(0)) * _FAINTER
            now = Recollection(past.start, time, look, means, small - strange)
        cues[: len(maps)], cues[-1] = maps, spectral
        cues[_PAST_MOTION] = now.motion.reshape(-1, rows, cols)
        flat = cues.reshape(COUNT, -1)
        flat[_FRAME_MEANS] = flat[_AVERAGED].sum(1, keepdims=True) / flat.shape[1]
        np.log(1 + flat[MOVING] / _SLIGHT, out=flat[MOVING])
        return flat, now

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
        means += _shares(_LOOK_SPANS, waited, time - past.start) * (latest - means)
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


def _shares(spans: np.ndarray, step: float, age: float) -> Floats:
    """A new value's share of each running mean. While the stream is young, they are plain means."""
    return np.maximum(-np.expm1(-step / spans), step / age).astype(f32)[:, None, None]
