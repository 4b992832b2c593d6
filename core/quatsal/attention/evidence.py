"""Which cells hold something that moves, as opposed to the head's own turn."""

from collections import deque
from typing import NamedTuple

import numpy as np

from quatsal.arrays import Floats
from quatsal.attention.geometry import Angles, Camera
from quatsal.motion.past import LAGS
from quatsal.motion.warp import Pose, change, pose_on_grid
from quatsal.result.saliency import Saliency

_FLOOR, _FULL = 0.016, 0.1
"""Changes that count for nothing, and in full."""
_BLIND = 1.3
"""Cells of doubt about the head's turn, past which nothing can be told from it."""
_EVERYTHING = 0.4
"""When more of the view than this changes, it is the light or a cut."""
_LONG_AGO = 0.5, 1.4
"""The least and the most seconds back to the frame that shows what is behind a mover."""
_SHIMMER = 0.2
"""Cells of doubt about those frames. Stripes finer than the grid look different from elsewhere."""
_UNSEEN, _ALIKE = 9.0, 0.1
_LUMA_AND_TINTS = np.array([[0.3, 0.6, 0.1], [0.7, -0.6, -0.1], [-0.3, -0.6, 0.9]], np.float32)


class _Past(NamedTuple):
    time: float
    camera: Camera
    speed: Angles
    pose: Pose
    cells: Floats
    """(3, rows, columns): luma and two colour differences."""


class Evidence:
    """The detector's motion channel, with two additions that pursuit needs.

    That channel is luma alone, so a red ball fades out before a grey wall; here a change of colour
    counts too. And what compensation leaves along edges is suppressed, the more so the less sure
    the head's angles are: on a real head, a saccade blinds it.
    """

    def __init__(self) -> None:
        self._pasts: deque[_Past] = deque()
        self._long_ago: deque[_Past] = deque()
        self._trusted = False
        self._slip = 0.0
        """Cells by which a frame may be misplaced, for each degree a second of the head's speed."""
        self.blind = False
        """Whether the head turned too unevenly for the latest frame to tell anything."""

    @property
    def turning(self) -> bool:
        """Whether the frames compared were taken in different directions."""
        return self._pasts[0].camera.gaze != self._pasts[-1].camera.gaze

    def __call__(
        self, result: Saliency, camera: Camera, time: float, jitter: float
    ) -> Floats | None:
        """From 0 to 1 on the grid, or None if nothing moves."""
        rows, columns = result.grid.shape
        pose = pose_on_grid(camera.pose, camera.size[::-1], (rows, columns))
        cells = _LUMA_AND_TINTS.dot(result.rgb.reshape(3, -1)).reshape(result.rgb.shape)
        pasts, speed = self._pasts, Angles()
        if pasts and time > pasts[-1].time:
            speed = (camera.gaze - pasts[-1].camera.gaze) * (1 / (time - pasts[-1].time))
        now = _Past(time, camera, speed, pose, cells)
        self._trusted, self._slip = False, jitter * columns / camera.fov
        if pasts and pasts[-1].cells.shape != now.cells.shape:
            pasts.clear()
            self._long_ago.clear()
        while len(pasts) > 2 and pasts[1].time < time - LAGS[1]:
            pasts.popleft()
        earlier = [past for past in pasts if past.time < time]
        pasts.append(now)
        self._remember(now)
        if not earlier or not result.settings.motion:
            return None
        near, far = min(earlier, key=lambda past: abs(time - LAGS[0] - past.time)), earlier[0]
        doubt = jitter and self._slip * _unsteadiness(pasts)
        self.blind = doubt > _BLIND
        if self.blind:
            return None
        lately = change(cells, pose, near.cells, near.pose, doubt)
        amount = np.minimum(result.motion, lately[0])
        # While the angles are not to be trusted, only the detector finds motion.
        self._trusted = not camera.adrift
        if self._trusted:
            # As in the detector, a place that a thing has left differs from one past only.
            before = change(cells[1:], pose, far.cells[1:], far.pose, doubt, unseen=1.0)
            amount = np.maximum(amount, np.minimum(lately[1:].max(axis=0), before.max(axis=0)))
        return _graded(amount)

    def _remember(self, now: _Past) -> None:
        kept = self._long_ago
        if not kept or now.time >= kept[-1].time + LAGS[0]:
            kept.append(now)
        while now.time - kept[0].time > _LONG_AGO[1] and len(kept) > 1:
            kept.popleft()

    def whole(self, around: Angles) -> tuple[Floats | None, float]:
        """The latest frame's movers in full, if that can be told, and how far back it looked.

        From one moment to the next only the edges of a plain thing change, and one of them may
        match its background. But all of it differs from what was there a second ago.
        """
        now = self._pasts[-1]
        kept = [past for past in self._long_ago if past.camera.sees(around)]
        if not self._trusted or not kept or now.time - kept[0].time < _LONG_AGO[0]:
            return None, 0
        pasts = kept[0], kept[len(kept) // 2]
        doubt = _SHIMMER + self._slip * max(abs(now.speed - past.speed) for past in pasts)
        if doubt > _BLIND:
            return None, 0
        first, second = (
            change(now.cells, now.pose, past.cells, past.pose, doubt, _UNSEEN).max(axis=0)
            for past in pasts
        )
        # What only one of them saw may be the place that the thing has left, if it looks unlike it.
        shares = np.divide(now.camera.pixel(around), now.camera.size).clip(0, 0.999)
        row, column = (shares[::-1] * first.shape).astype(int)
        unlike = abs(now.cells - now.cells[:, row, column, None, None]).max(axis=0) > _ALIKE
        amount = np.minimum(first, second)
        amount[np.where(unlike, np.maximum(first, second), amount) >= _UNSEEN] = 0
        return _graded(amount), now.time - pasts[1].time


def _graded(amount: Floats) -> Floats | None:
    evidence = ((amount - _FLOOR) / (_FULL - _FLOOR)).clip(0, 1)
    return evidence if 0 < np.count_nonzero(evidence) < _EVERYTHING * evidence.size else None


def _unsteadiness(frames: deque[_Past]) -> float:
    """Degrees by which the latest frames are misplaced, for each second of misjudged delay.

    A steady turn misplaces them all alike, so it is mostly the changes of speed that count.
    """
    speeds = [frame.speed for frame in frames if frame.time > frames[-1].time - 1.8 * LAGS[0]]
    speeds = speeds if len(speeds) > 1 else [frame.speed for frame in frames]
    return max(abs(speed - speeds[-1] * 0.85) for speed in speeds)
