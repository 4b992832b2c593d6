"""The last few frames of a stream, held in arrays so that one kernel can take in the next."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.lanes import lane_sum, magnitude
from quatsal.kernels.simd import at, load, store
from quatsal.motion.channel import compare, fill_luma

LAGS = 0.1, 0.3
"""Seconds. A cell moves only if it differs from both pasts. The place that an object has left
differs from one of them at most, so it leaves no ghost."""
_SHORTEST_GAP, _INTERVALS_IN_A_GAP = 2.0, 5
"""A gap is longer than both: so many seconds, and so many of the source's own intervals."""
_CLOSEST, _SLOTS = 1 / 128, 44
"""Seconds between the frames that are kept, and how many that makes at most."""
CHANGED_AT_A_CUT, _CHANGED_AFTER_A_WAIT, _WAIT = 0.25, 0.7, 0.5
"""The least share of cells that a cut changes; more after seconds in which people come and go."""
_STIRRED, _SURELY_STIRRED = 1 / 3, 0.85
"""Shares of shifted edges. Below the first the camera is still. Between the two, a search that
finds it still raises the bar for a few frames, so that a busy scene is seldom searched."""
FREE = math.nan
"""The time of a slot that holds no frame."""

MOVING, CUT, STIRRED, CHANGED, TURNED = 1, 2, 4, 8, 16
"""The news of a frame: something moves; it follows a cut; the camera may be moving; it may follow a
cut; the camera has moved since a past that counts."""
UNSETTLED = STIRRED | CHANGED | TURNED

_STREAM = np.dtype(
    [(name, np.intp) for name in ("latest", "previous", "near", "far", "serial", "cut")]
    + [(name, np.float64) for name in ("interval", "bar", "bar_before", "next_bar")]
)
"""Four slots; a number that rises by one only if a frame carries the stream on; `CUT` or 0; the
source's pace; and the share of shifted edges that is taken for the scene's own doing."""

Past = tuple[NDArray[Any], NDArray[np.float64], Floats, Floats]
"""The stream's record, and each slot's time, pose and luma."""


def empty_past(shape: Shape) -> Past:
    poses = np.tile(np.eye(3, dtype=np.float32), (_SLOTS, 1, 1))
    lumas = np.zeros((_SLOTS, *shape), np.float32)
    return np.zeros(1, _STREAM), np.full(_SLOTS, FREE), poses, lumas


@in_place
def _observe(rgb: Floats, time: float, motion: Floats, past: Past) -> int:
    """Take in a frame, fill `motion` as if the camera were still, and give the news."""
    streams, times, poses, lumas = past
    stream = streams[0]
    elapsed = time - at(times, stream.latest)
    if elapsed == 0:
        store(times, stream.latest, FREE)
    else:
        stream.serial, stream.cut, stream.bar_before = stream.serial + 1, 0, stream.bar
        if not _follows(stream, elapsed):
            drop(times, math.inf)
    previous, near, far = _choose(times, time)
    now = 0
    while now < _SLOTS - 1 and at(times, now) < time:
        now += 1
    if previous < 0:
        previous = near = far = now
        stream.serial, stream.bar_before = stream.serial + 2, 0
    stream.latest, stream.previous, stream.near, stream.far = now, previous, near, far
    store(times, now, time)
    store(poses, 9 * now, load(poses, 9 * previous, 9))

    fill_luma(rgb, lumas[now])
    moving, changed, shifted = compare(lumas[now], lumas[previous], lumas[near], lumas[far], motion)
    stream.bar, stream.next_bar = stream.bar_before - 0.01, min(shifted + 0.1, _SURELY_STIRRED)
    turning, waited = _differ(poses, near, now), time - at(times, previous) > _WAIT
    return (
        MOVING * moving
        + STIRRED * (turning | (shifted > max(_STIRRED, stream.bar)))
        + CHANGED * (changed > (_CHANGED_AFTER_A_WAIT if waited else CHANGED_AT_A_CUT))
        + TURNED * (turning | _differ(poses, far, now))
        + int(stream.cut)
    )


@inline
def _follows(stream: Any, elapsed: float) -> bool:
    """Whether a frame carries the stream on. A time-lapse sets its own pace."""
    usual = stream.interval
    if not elapsed > 0:
        stream.interval = math.inf
        return False
    stream.interval = usual / 2 if 2 * elapsed < usual < math.inf else elapsed
    return bool(elapsed <= max(_SHORTEST_GAP, _INTERVALS_IN_A_GAP * usual))


@inline
def _choose(times: NDArray[np.float64], time: float) -> tuple[int, int, int]:
    """The latest frame, and those nearest to the two `LAGS`; -1 if there are none.

    It frees the slots that no later frame will want.
    """
    previous = _nearest(times, time, -1, -1)
    before = _nearest(times, time, -1, previous)
    earlier = _nearest(times, time, -1, before)
    if min(before, earlier) >= 0 and at(times, before) - at(times, earlier) < _CLOSEST:
        store(times, before, FREE)
    near = _nearest(times, time - LAGS[0], -1, -1)
    far = _nearest(times, time - LAGS[1], -1, near)
    if far < 0 <= before:
        near, far = _nearest(times, time - LAGS[0], near, -1), near
    elif far < 0:
        far = near
    else:
        drop(times, at(times, far))
    return previous, near, far


@in_place
def _nearest(times: NDArray[np.float64], time: float, after: int, before: int) -> int:
    """The slot nearest to `time` between two others, either of which may be -1; -1 if none is.

    Of two that are as near but for rounding, it is the older.
    """
    first = at(times, after) if after >= 0 else -math.inf
    last = at(times, before) if before >= 0 else math.inf
    best, least = -1, math.inf
    for slot in range(len(times)):
        distance = abs(at(times, slot) - time + 1e-6)
        if (first < at(times, slot)) & (at(times, slot) < last) & (distance < least):
            best, least = slot, distance
    return best


@in_place
def drop(times: NDArray[np.float64], before: float) -> None:
    """Free the slots of the frames that are older than a time."""
    for slot in range(len(times)):
        if at(times, slot) < before:
            store(times, slot, FREE)


@inline
def _differ(poses: Floats, one: int, other: int) -> bool:
    return bool(lane_sum(magnitude(load(poses, 9 * one, 9) - load(poses, 9 * other, 9))) > 0)


OBSERVE = Direct(_observe)
