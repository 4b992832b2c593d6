"""Measures a camera's motor steps per degree, from how far a small turn shifts its picture."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Bytes
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.delay import DELAYS, green
from quatsal.attention.heads.interface import HeadError, Limits, Reports
from quatsal.image.picture import Picture, size_of

_WIDTH = 320
_TURN = 1 / 30
"""The turn to be measured, as a share of the field of view."""
_COARSE = 14.4
"""Steps per degree that size the first move. On cameras with finer steps it is smaller still."""
_MOVES, _GROWTH = 3, 4
_FEWEST_POINTS = 12
_DETAIL = 1e-5
"""The least corner strength of a point: that of slopes of 0.4 grey levels a pixel."""
_STILL = 0.25
"""Seconds for which the head, and then its picture, must have stood still."""
_MISFIT = 0.08
_BLANK_FOR = 5.0


class Calibration:
    """Give it each frame, and send the motors to `goal`, until `per_degree` is known.

    It turns both motors toward their zero, and fits the picture's turn to the reported steps at
    every possible delay. A picture that freezes, or shows something else, fits at none.
    """

    def __init__(self, fov: float, limits: Limits) -> None:
        self.goal: Angles | None = None
        self.per_degree: Angles | None = None
        """Negative where a motor runs against the picture, as when the camera hangs."""
        self._fov, self._ends = fov, np.array([limits.pan, limits.tilt])
        self._wanted = np.minimum(_TURN * fov, np.ptp(self._ends, axis=1) / 2)
        self._free = self._wanted >= _TURN * fov / 2
        """A motor whose limits leave no room is taken to be like the other."""
        self._moves, self._first, self._last = 0, math.inf, -math.inf
        self._failed = False
        self._turns: list[tuple[float, ...]] = []
        if not self._free.any():
            raise _failure("the limits leave no room to turn")

    def add(self, picture: Picture, time: float, reports: Reports) -> None:
        width, height = size_of(picture)
        shape = max(round(_WIDTH * height / width), 1), _WIDTH
        gray = np.rint(255 * green(picture, shape)).astype(np.uint8)
        if time - self._last > DELAYS[-1] or (self.goal and gray.shape != self._before.shape):
            self.goal, self._first, self._moves = None, time, 0
        self._last = time
        if self.goal is None:
            self._begin(gray, time, reports)
        else:
            self._track(gray, time)
            self._judge(time, reports)

    def _begin(self, gray: Bytes, time: float, reports: Reports) -> None:
        # Spread evenly, so that the room outvotes somebody in a checked shirt.
        soft = cv2.GaussianBlur(gray, (0, 0), 1.5)
        detailed = (cv2.cornerMinEigenVal(soft, 9) > _DETAIL).astype(np.uint8)
        points = cv2.goodFeaturesToTrack(soft, 0, 1e-4, 20, mask=detailed, blockSize=9)
        if points is None or len(points) < _FEWEST_POINTS:
            cause = "the picture has too little detail"
        elif np.ptp(reports.sample(time - DELAYS), axis=0).max() > 1:
            cause = "something else is turning it"
        else:
            if time - self._first >= _STILL:
                self._before, self._points, self._now = gray, points, points.copy()
                self._start, self._turns = np.array(tuple(reports.latest[1])), [(time, 0, 0)]
                stride = np.maximum(self._wanted * _COARSE, 4) * self._free
                roomier = np.where(self._ends.sum(axis=1) < 0, -1, 1)
                way = np.where(abs(self._start) > stride, -np.sign(self._start), roomier)
                self._go(way * stride, time)
            return
        if time - self._first > _BLANK_FOR:
            raise _failure(cause)

    def _go(self, stride: NDArray[np.float64], time: float) -> None:
        self.goal = Angles(*np.round(self._start + stride).tolist())
        self._moves, self._ordered = self._moves + 1, time

    def _track(self, gray: Bytes, time: float) -> None:
        """Note the turn since the start that most points agree on. People may cross the view."""
        now, found, _ = cv2.calcOpticalFlowPyrLK(
            self._before, gray, self._points, self._now.copy(), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        kept = found.ravel() > 0
        if kept.sum() < _FEWEST_POINTS / 2:
            self._turns.append((time, *self._turns[-1][1:]))
            return
        self._now = self._points + np.median((now - self._points)[kept], axis=0)
        self._pairs = self._points[kept, 0].tolist(), now[kept, 0].tolist()
        self._turns.append((time, *self._turn(0)))

    def _turn(self, tilt: float) -> Angles:
        """The turn that took the points to where they are, if it began at this tilt."""
        camera = Camera(self._before.shape[::-1], self._fov, start := Angles(0, tilt))
        places = np.array([tuple(camera.angles(*point)) for point in self._pairs[0]])
        for _ in range(3):
            seen = [tuple(camera.angles(*point)) for point in self._pairs[1]]
            camera.gaze += Angles(*np.median(places - seen, axis=0).tolist())
        return camera.gaze - start

    def _judge(self, time: float, reports: Reports) -> None:
        times, turns = np.array(self._turns)[:, 0], np.array(self._turns)[:, None, 1:]
        steps = reports.sample(np.subtract.outer(times, DELAYS)) - self._start
        gone = steps[-1, 0]
        underway = times[abs(steps[:, 0] - gone).max(axis=1) > 0.5]
        still = time - underway.max(initial=self._ordered)
        arrived = abs(Angles(*self._start + gone) - (self.goal or Angles())) < 2
        if still < (_STILL if arrived else DELAYS[-1]):
            return
        turn, moved = turns[-1, 0], abs(gone) >= 2
        misfits = (turns - steps * turn / np.where(moved, gone, np.inf))[..., moved]
        misfit = np.sqrt((misfits**2).sum(axis=2).mean(axis=0)) / (math.hypot(*turn) + 1e-9)
        seen = moved.any() and (abs(turn) > 0.02 * self._wanted)[moved].all()
        if seen and misfit.min() < _MISFIT and still >= DELAYS[misfit.argmin()] + _STILL:
            self._conclude(gone, moved, time)
        elif still > DELAYS[-1] + 2 * _STILL:
            if self._failed:
                raise _failure("the picture does not turn with it")
            self.goal, self._first, self._moves, self._failed = None, time, 0, True

    def _conclude(self, gone: NDArray[np.float64], moved: NDArray[np.bool_], time: float) -> None:
        tilt = 0.0
        # A pan shifts the picture less, the further the camera looks up or down.
        for _ in range(4):
            turn = np.array(tuple(self._turn(tilt)))
            sizes = gone[moved] / turn[moved]
            tilt = float(np.clip(self._start[1] / sizes[-1], -80, 80))
        short = (self._wanted / abs(turn).clip(1e-9))[moved].min()
        if short > 1.5 and self._moves < _MOVES:
            self._go(gone * min(short, _GROWTH), time)
        else:
            self.per_degree = Angles(float(sizes[0]), float(sizes[-1]))


def _failure(cause: str) -> HeadError:
    return HeadError(
        f"cannot measure the head's steps per degree, as {cause}; give them with --steps"
    )
