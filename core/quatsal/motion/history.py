"""A stream's recent past, and the motion channel that comes from it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.kernels.resample import resize
from quatsal.motion.channel import NOISE, OBSERVE, OBSERVE_MOVED
from quatsal.motion.matching import match
from quatsal.motion.warp import Pose, change, compose

LAGS = 0.1, 0.3
"""Seconds. A cell moves only if it differs from both pasts. The place that an object has left
differs from one of them at most, so it leaves no ghost."""
_SHORTEST_GAP, _INTERVALS_IN_A_GAP = 2.0, 5
"""A gap is longer than both: so many seconds, and so many of the source's own intervals."""
_MOST_FRAMES = 512
_CHANGED_AT_A_CUT, _CHANGED_AFTER_A_WAIT, _WAIT = 0.25, 0.7, 0.5
"""The least share of cells that a cut changes; more after seconds in which people come and go."""
_STIRRED, _SURELY_STIRRED = 1 / 3, 0.85
"""Shares of shifted edges. Below the first the camera is still. Between the two, a search that
finds it still raises the bar for a few frames, so that a busy scene is seldom searched."""
_FLASH = 0.05
_LONGEST_CHAIN = 256
_ORIGIN: Pose = np.eye(3)


@dataclass(slots=True)
class _Past:
    time: float
    luma: Floats
    pose: Pose
    """One and the same object for as long as the camera is still."""
    bar: float = 0.0
    """The share of shifted edges that was found to be the scene's own doing."""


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
        self._interval = math.inf
        self._steps: int | None = 0
        """The measured steps that the latest pose is the product of; None if it was given."""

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
            if not (self._follows(time, frame_size) and frames[-1].luma.shape == shape):
                frames.clear()
        self.time, self._frame_size = time, frame_size

        now = _Past(time, np.empty(shape, f32), _ORIGIN)
        self.motion = self._last_motion = self._compare(rgb, now, pose, stabilize)
        if not frames:
            self.recalled = {}
        frames.append(now)

    def _follows(self, time: float, frame_size: tuple[int, int]) -> bool:
        """Whether a frame carries the stream on. A time-lapse sets its own pace."""
        elapsed, usual = time - self.time, self._interval
        if frame_size != self._frame_size or not elapsed > 0:
            self._interval = math.inf
            return False
        self._interval = usual / 2 if 2 * elapsed < usual < math.inf else elapsed
        return elapsed <= _SHORTEST_GAP or elapsed <= _INTERVALS_IN_A_GAP * usual

    def _compare(
        self, rgb: Floats, now: _Past, pose: Pose | None, stabilize: bool
    ) -> Floats | None:
        """Fill in `now`, and give its motion. A still camera's takes one kernel."""
        frames, luma, motion = self._frames, now.luma, np.empty(now.luma.shape, f32)
        previous, near, far = self._choose(now.time) if frames else (now, now, now)
        moving, changed, shifted = OBSERVE.call(
            rgb, previous.luma, near.luma, far.luma, luma, motion
        )

        now.bar = previous.bar - 0.01
        stirred = shifted > _STIRRED and shifted > now.bar
        measure = stabilize and pose is None and (stirred or near.pose is not previous.pose)
        waited, step = now.time - previous.time > _WAIT, None
        doubtful = changed > (_CHANGED_AFTER_A_WAIT if waited else _CHANGED_AT_A_CUT)
        if doubtful or measure:
            cut, step = match(previous.luma, luma)
            now.bar = min(shifted + 0.1, _SURELY_STIRRED) if step is None else 0.0
            if cut and doubtful and self._is_cut(luma, pose):
                self.cut = True
                frames.clear()
        if pose is None and (step is None or not stabilize):
            now.pose = previous.pose
        else:
            now.pose = self._place(pose, step)
        if not frames:
            return None
        if near.pose is not now.pose or far.pose is not now.pose:
            moving = OBSERVE_MOVED.call(
                luma, now.pose, near.luma, near.pose, far.luma, far.pose, motion
            )
        return motion if moving else None

    def _choose(self, time: float) -> tuple[_Past, _Past, _Past]:
        """The latest frame, and those nearest to the two `LAGS`. Older ones are dropped."""
        frames = self._frames
        near, far = len(frames) - 1, 0
        while near and frames[near - 1].time + frames[near].time >= 2 * (time - LAGS[0]):
            near -= 1
        while far < near and frames[far].time + frames[far + 1].time < 2 * (time - LAGS[1]):
            far += 1
        if far == near:
            near, far = (near, near - 1) if near else (min(1, len(frames) - 1), 0)
        chosen = frames[-1], frames[near], frames[far]
        # One extra stays, so that this frame can be computed again.
        if far > 1 or len(frames) > _MOST_FRAMES:
            del frames[: far - 1 if far > 1 else 1]
        return chosen

    def _is_cut(self, luma: Floats, pose: Pose | None) -> bool:
        """Of a frame unlike the last: unless the head has turned, or a fade or flash has ended."""
        oldest, previous = self._frames[0], self._frames[-1]
        if pose is not None and self._steps is None:
            changed = change(luma, pose, previous.luma, previous.pose) > NOISE
            if changed.mean() <= _CHANGED_AT_A_CUT:
                return False
        if oldest is previous:
            return True
        was, lately = oldest.luma.mean(), previous.luma.mean()
        if lately < was / 2 and np.ptp(luma) < NOISE:
            return False
        return abs(lately - was) < _FLASH or match(oldest.luma, luma).cut

    def _place(self, given: Pose | None, step: Pose | None) -> Pose:
        """The new frame's pose: the one given, or the last one and a step."""
        frames, steps = self._frames, self._steps
        if given is not None:
            self._steps = None
            if frames and steps is not None:
                self._refer_to(given)
            same = frames and given.tobytes() == frames[-1].pose.tobytes()
            return frames[-1].pose if same else given
        if step is None or not frames:
            return _ORIGIN
        self._steps = (steps or 0) + 1
        if self._steps > _LONGEST_CHAIN:
            # A product of hours of steps, as from a car, would overflow.
            self._steps = 0
            self._refer_to(_ORIGIN)
        return compose(step, frames[-1].pose)

    def _refer_to(self, pose: Pose) -> None:
        """Change the reference of all poses, so that the latest becomes `pose`."""
        latest = self._frames[-1].pose
        shift = np.ascontiguousarray(np.linalg.solve(latest, pose))
        for past in self._frames:
            past.pose = pose if past.pose is latest else compose(past.pose, shift)
