"""What the video head goes by: the network's maps, motion, and their recent past.

The network looks at a few frames a second, and its maps are carried over to those in between.
All of it goes by the stream's clock, so the frame rate hardly matters.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from quatsal.algorithm import Moment
from quatsal.arrays import Floats, Shape
from quatsal.image.shrink import Shrunk
from quatsal.kernels.direct import Direct
from quatsal.kernels.elementary import exp, log
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.resample import Plain, area_mean, filtered
from quatsal.kernels.simd import at, maximum, minimum, store
from quatsal.methods.gaze.carrying import MARGIN, Carrier
from quatsal.methods.gaze.eye import Eye, Glimpse
from quatsal.methods.gaze.smoothing import blur
from quatsal.motion.channel import NOISE

# A look's maps, which are also the first cues. After the chance of a face come the logs of the
# still map, the video map, its blur and two running means of it. The changes are running means of
# the unexplained change, of the fine change (twice) and of the novelty.
FACE, _STILL, _VIDEO, _AROUND, _PAST_VIDEO, _UNEXPLAINED = 0, 1, 2, 3, 4, 6
_LOOK_SPANS = 0.4, 5.0, 0.1, 0.4, 2.0, 0.5
"""Seconds, of those running means in turn."""
_FINE, _FOLLOWED = 2, (0, 2, 2, 1)
"""Of the planes of unexplained change, novelty and fine change: the last, and each mean's own."""
# Then come a narrow and a wide blur of motion, their running means, some cues' means over the
# frame, the difference from the scenery, the logs of the spectral map and of the chance of a face,
# and the video map's slope downwards: viewers look a little below its peaks.
_MOTION, _PAST_MOTION, _FRAME_MEANS, _STRANGE = 10, 12, 16, 21
_SPECTRAL, _LOG_FACE, _SLOPE = 22, 23, 24
_AVERAGED = 6, 8, 10, 12, 14
_SPANS = 0.5, 2.0, 2.0
"""Seconds, of the two running means of motion, and of the scenery."""
_FAINTER = f32(0.04 / 3)
"""A thing that has come differs from the scenery, and a place that it has passed does not."""
COUNT, MOVING = 25, slice(_UNEXPLAINED, _SPECTRAL)
"""How many cues there are, and which of them are zero while nothing moves."""

SOONEST, LATEST = 0.148, 0.298
"""Seconds from a look until the next may be ready, and until it must begin. They are a little
under whole numbers of frames at the usual rates."""
_BRISK = 0.045
"""If frames come at less than this interval, a look is shared between two, so neither is slow."""
_USUAL, _MARGIN = 4.0, 0.08
"""Novelty is the unexplained change beyond a multiple of the last look's, and a margin."""
_AMID = 2.0
"""It earns an early look if it is so many times the frame's mean unexplained change."""
_LEAST_MAP, _LEAST_FACE, _SLIGHT = math.exp(-8), 0.01, 0.004
LEAST_SPECTRAL = f32(1e-4)
_TINY = 1e-9
"""Running means tend to this, as subnormal numbers are slow."""


class Begun(NamedTuple):
    """A look that lacks its second half. `maps` are the last one's, as they lay in this frame."""

    time: float
    glimpse: Glimpse
    picture: Floats
    maps: Floats
    changes: Floats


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
    begun: Begun | None
    means: Floats
    """Two running means of the narrow and the wide blur of motion, and the scenery's colours."""


class Cues:
    """For a stream of planes of `shape`. The cues are at half of that."""

    def __init__(self, shape: Shape, eye: Eye) -> None:
        self._cells, self._eye = shape, eye
        self._shape = half = shape[0] // 2, shape[1] // 2
        self._carrier, near = Carrier(half), blur(half, 0.7).filter
        self._look_blurs = near, blur(half, 2.5).filter
        self._blurs = blur(shape, 1.5, 2).filter, blur(shape, 5, 2).filter, near
        self._stillness, self._changes = np.zeros(shape, f32), np.empty((3, *half), f32)

    def __call__(
        self, frame: Shrunk, spectral: Floats, moment: Moment, past: Recollection | None
    ) -> tuple[Floats, Recollection]:
        """The (`COUNT`, rows, cols) cues, and what to remember."""
        time, picture, changes = moment.time, self._carrier.frame(frame[self._cells]), self._changes
        cues, means = np.empty((COUNT, *self._shape), f32), np.empty((7, *self._shape), f32)
        if past is None:
            cues[:] = changes[:] = 0
            first = self._begin(time, frame, picture, cues)
            look, begun = self._look(first, None, time, cues), None
            start, before, shares = time, np.zeros_like(means), (1.0,) * len(_SPANS)
        else:
            start, last, look, begun, before = past
            if begun:
                look, begun = self._look(begun, look, start, cues), None
            self._carrier.carry(look.picture, picture, look.maps, cues, changes[0])
            waited, step = time - look.time, time - last
            delay = step if step < _BRISK else 0
            if waited + delay >= SOONEST and (_NOTICE.call(cues, changes) or waited >= LATEST):
                begun = self._begin(time, frame, picture, cues)
                if not delay:
                    look, begun = self._look(begun, look, start, cues), None
            shares = _shares(_SPANS, step, time - start)
        motion = self._stillness if moment.motion is None else moment.motion
        _COMPLETE.call(picture, motion, spectral, self._blurs, shares, before, means, cues)
        return cues, Recollection(start, time, look, begun, means)

    def _begin(self, time: float, frame: Shrunk, picture: Floats, cues: Floats) -> Begun:
        glimpse = self._eye.begin(frame)
        return Begun(time, glimpse, picture, cues[:_MOTION].copy(), self._changes.copy())

    def _look(self, begun: Begun, last: Look | None, start: float, cues: Floats) -> Look:
        """Finish a look, in a stream that dates from `start`. `cues` gets its maps."""
        time, glimpse, picture, cues[:_MOTION], self._changes[:] = begun
        shares = (1.0,) * len(_LOOK_SPANS)
        if last:
            fine = np.empty_like(glimpse.green)
            _CHANGE.call(last.green, glimpse.green, fine)
            self._changes[_FINE] = area_mean(fine, self._shape)
            shares = _shares(_LOOK_SPANS, time - last.time, time - start)
        _REMEMBER.call(self._eye.conclude(glimpse), self._changes, self._look_blurs, shares, cues)
        return Look(time, glimpse.green, picture, self._carrier.frame(cues[:_MOTION]))


def _shares(spans: tuple[float, ...], step: float, age: float) -> tuple[float, ...]:
    """A new value's share of each running mean. While the stream is young, they are plain means."""
    return tuple([max(-math.expm1(-step / span), float(step / age)) for span in spans])


@in_place
def _notice(cues: Floats, changes: Floats) -> bool:
    """Turn the unexplained change, in the first plane, into what exceeds noise, and novelty.

    Tells whether anything is new enough for an early look.
    """
    cells, most, usual = changes.size // 3, f32(0), f32(0)
    for i in range(cells):
        now, before = at(changes, i), at(cues, _UNEXPLAINED * cells + i)
        novelty = maximum(now - f32(_USUAL) * before - f32(_MARGIN), f32(0))
        store(changes, i, maximum(now - f32(NOISE), f32(0)))
        store(changes, cells + i, novelty)
        most, usual = maximum(most, novelty), usual + before
    return bool(most > _AMID * usual / cells)


@in_place
def _change(before: Floats, after: Floats, out: Floats) -> None:
    for i in range(out.size):
        store(out, i, maximum(abs(at(after, i) - at(before, i)) - f32(NOISE), f32(0)))


@kernel
def _remember(
    seen: Floats,
    changes: Floats,
    blurs: tuple[Plain, Plain],
    shares: tuple[float, ...],
    cues: Floats,
) -> None:
    """Put the network's maps in `cues`, and bring the running means of looks up to date."""
    _, rows, cols = cues.shape
    cells = rows * cols
    for i in range(cells):
        store(cues, FACE * cells + i, at(seen, 2 * cells + i))
    for i in range(2 * cells):
        store(cues, _STILL * cells + i, exp(at(seen, i)))
    for i in range(_PAST_VIDEO * cells, _UNEXPLAINED * cells):
        store(cues, i, exp(at(cues, i)))
    _unpad(filtered(blurs[1], cues[_VIDEO]), f32(1), cues, _AROUND)
    for n in range(_PAST_VIDEO, _MOTION):
        share, latest = f32(shares[n - _PAST_VIDEO]), cues[_VIDEO]
        if n >= _UNEXPLAINED:
            latest = filtered(blurs[0], changes[_FOLLOWED[n - _UNEXPLAINED]])
        for y in range(rows):
            for x in range(cols):
                mean = at(cues, (n, y, x))
                store(cues, (n, y, x), _nearer(mean, at(latest, (y, x)), share))
    for i in range(_STILL * cells, _UNEXPLAINED * cells):
        store(cues, i, log(at(cues, i) + f32(_LEAST_MAP)))


@inline
def _nearer(mean: f32, latest: f32, share: f32) -> f32:
    return mean + share * (latest + f32(_TINY) - mean)


@kernel
def _complete(
    picture: Floats,
    motion: Floats,
    spectral: Floats,
    blurs: tuple[Plain, Plain, Plain],
    shares: tuple[float, float, float],
    before: Floats,
    means: Floats,
    cues: Floats,
) -> None:
    """Bring the means up to date, fill in the cues that come after a look's, and take the logs."""
    _, rows, cols = cues.shape
    cells, strange = rows * cols, scratch(rows, cols)
    for kind in range(2):
        _unpad(filtered(blurs[kind], motion), f32(1), cues, _MOTION + kind)
    for n in range(4):
        share, new = f32(shares[n // 2]), (_MOTION + n % 2) * cells
        for i in range(cells):
            mean = at(before, n * cells + i)
            store(means, n * cells + i, _nearer(mean, at(cues, new + i), share))
    for i in range(4 * cells):
        store(cues, _PAST_MOTION * cells + i, at(means, i))

    for color in range(3):
        for y in range(rows):
            for x in range(cols):
                value, place = at(picture, (color, y + MARGIN, x + MARGIN)), (4 + color, y, x)
                left = (value - at(before, place)) * f32(1 - shares[2])
                store(means, place, value - left)
                store(strange, (y, x), abs(left) + (at(strange, (y, x)) if color else f32(0)))
    _unpad(filtered(blurs[2], strange), _FAINTER, cues, _STRANGE)

    for n in range(len(_AVERAGED)):
        total = f32(0)
        for i in range(cells):
            total += at(cues, _AVERAGED[n] * cells + i)
        for i in range(cells):
            store(cues, (_FRAME_MEANS + n) * cells + i, total / f32(cells))
    for i in range(_UNEXPLAINED * cells, _SPECTRAL * cells):
        store(cues, i, log(f32(1) + at(cues, i) * f32(1 / _SLIGHT)))

    _unpad(filtered(blurs[0], spectral), f32(1), cues, _SPECTRAL)
    for i in range(cells):
        store(cues, _SPECTRAL * cells + i, at(cues, _SPECTRAL * cells + i) + LEAST_SPECTRAL)
        store(cues, _LOG_FACE * cells + i, at(cues, FACE * cells + i) + f32(_LEAST_FACE))
    for i in range(_SPECTRAL * cells, _SLOPE * cells):
        store(cues, i, log(at(cues, i)))
    for y in range(rows):
        above, below = maximum(y - 1, 0), minimum(y + 1, rows - 1)
        for x in range(cols):
            slope = at(cues, (_VIDEO, below, x)) - at(cues, (_VIDEO, above, x))
            store(cues, (_SLOPE, y, x), slope)


_NOTICE, _CHANGE, _REMEMBER = map(Direct, (_notice, _change, _remember))
_COMPLETE = Direct(_complete, strided=(1, 2))


@in_place
def _unpad(plane: Floats, gain: f32, cues: Floats, index: int) -> None:
    for y in range(cues.shape[1]):
        for x in range(cues.shape[2]):
            store(cues, (index, y, x), at(plane, (y, x)) * gain)
