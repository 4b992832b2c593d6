"""A stream's recent past, and the motion channel that comes from it."""

import math
from bisect import bisect
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.kernels.jit import in_place
from quatsal.kernels.resample import resize
from quatsal.kernels.simd import at, store
from quatsal.motion.matching import camera_shift, is_cut
from quatsal.motion.warp import Pose, align

LAGS = 0.1, 0.3
"""Seconds. A cell moves only if it differs from both pasts. The place that an object has left
differs from one of them at most, so it leaves no ghost."""
NOISE = 0.02
"""A smaller change in luma is sensor or codec noise."""
LONGEST_GAP = 2.0
_MOST_FRAMES = 512
_CHANGED_AT_A_CUT = 0.25
_TIME = attrgetter("time")


@dataclass(slots=True)
class _Past:
    time: float
    luma: Floats
    pose: Pose | None


class History:
    """Remembers the luma of the last few frames, and keeps the algorithms' memories."""

    def __init__(self) -> None:
        self.time = math.nan
        self.motion: Floats | None = None
        """Of the latest frame; None if nothing moves."""
        self.cut = False
        self.recalled: dict[object, Any] = {}
        """What each algorithm remembered after the frame before."""
        self.learned: dict[object, Any] = {}
        """What each remembers after the latest frame."""
        self._frames: list[_Past] = []
        self._frame_size = (0, 0)
        self._last_motion: Floats | None = None

    def advance(
        self,
        rgb: Floats,
        time: float,
        frame_size: tuple[int, int],
        pose: Pose | None,
        stabilize: bool,
    ) -> None:
        """Add a frame on the grid. With the latest time again, it replaces that frame."""
        frames, shape = self._frames, rgb.shape[1:]
        again = time == self.time and frame_size == self._frame_size
        if again and frames[-1].luma.shape != shape:
            # A new grid: the past is no use to later frames, but a paused one keeps its motion.
            self.motion = None if self._last_motion is None else resize(self._last_motion, shape)
            return
        if again:
            frames.pop()
        else:
            self.cut, self.recalled, self.learned = False, self.learned, {}
            follows = frame_size == self._frame_size and 0 < time - self.time <= LONGEST_GAP
            if not follows or frames[-1].luma.shape != shape:
                frames.clear()
        self.time, self._frame_size = time, frame_size

        luma = np.empty(shape, f32)
        if _take_luma(rgb, frames[-1].luma if frames else luma, luma) > _CHANGED_AT_A_CUT:
            before = _seen_from(frames[-1], luma, pose)
            if _changed(luma, before) > _CHANGED_AT_A_CUT and is_cut(before, luma):
                self.cut = True
                frames.clear()
        if not frames:
            self.recalled = {}
        if pose is None and stabilize:
            pose = camera_shift(frames[-1].luma, luma) if frames else np.eye(3)
            if frames and frames[-1].pose is not None:
                pose = pose @ frames[-1].pose
        self.motion = self._last_motion = self._compare(luma, time, pose) if frames else None
        frames.append(_Past(time, luma, pose))

    def _compare(self, luma: Floats, time: float, pose: Pose | None) -> Floats | None:
        frames = self._frames
        near, far = _nearest(frames, time - LAGS[0]), _nearest(frames, time - LAGS[1])
        if far == near:
            near, far = (near, near - 1) if near else (min(1, len(frames) - 1), 0)
        recent, older = frames[near].luma, frames[far].luma
        if pose is not None:
            recent, older = (
                _seen_from(frames[near], luma, pose),
                _seen_from(frames[far], luma, pose),
            )
        motion = np.empty(luma.shape, f32)
        moving = _difference(luma, recent, older, motion)
        # One extra stays, so that this frame can be computed again.
        if far > 1 or len(frames) > _MOST_FRAMES:
            del frames[: far - 1 if far > 1 else 1]
        return motion if moving else None


def _nearest(frames: list[_Past], time: float) -> int:
    after = bisect(frames, time, 0, len(frames) - 1, key=_TIME)
    if after and time - frames[after - 1].time <= frames[after].time - time:
        return after - 1
    return after


def _seen_from(past: _Past, luma: Floats, pose: Pose | None) -> Floats:
    if pose is None or past.pose is None:
        return past.luma
    return align(past.luma, past.pose, luma, pose)


@in_place
def _take_luma(rgb: Floats, previous: Floats, out: Floats) -> float:
    """Fill `out`, and return the share of its cells that differ from `previous`."""
    count = out.size
    for i in range(count):
        r, g, b = at(rgb, i), at(rgb, count + i), at(rgb, 2 * count + i)
        store(out, i, f32(0.299) * r + f32(0.587) * g + f32(0.114) * b)
    return _changed(out, previous)


@in_place
def _changed(now: Floats, before: Floats) -> float:
    count = f32(0)
    for i in range(now.size):
        count += f32(abs(at(now, i) - at(before, i)) > f32(NOISE))
    return float(count) / now.size


@in_place
def _difference(now: Floats, near: Floats, far: Floats, out: Floats) -> bool:
    """Fill `out` with the motion, which fades in between one and two times `NOISE`."""
    total = f32(0)
    for i in range(out.size):
        change = min(abs(at(now, i) - at(near, i)), abs(at(now, i) - at(far, i)))
        change = min(change, max(f32(2) * (change - f32(NOISE)), f32(0)))
        store(out, i, change)
        total += change
    return bool(total > 0)
