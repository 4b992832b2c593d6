"""What a camera's numbered speeds come to, timed from its own reports as it turns."""

import math
from itertools import accumulate

from quatsal.attention.geometry import Angles

SLOWEST = 3.4
"""Degrees a second that the lowest speed is taken to give, until it has been timed."""
_STRETCH, _STEPS = 0.12, 4
"""The least seconds and motor steps over which a speed is taken."""
_STEADY = 0.1
_LONGEST_TRIAL = 0.8


def _next_at_most(speed: float) -> float:
    """One speed up. The steepest rises in Sony's tables are 2.9 to 6.7, 11 to 23 and 240 to 300."""
    return max(min(2.1 * speed + 0.7, speed + 35), 1.3 * speed)


class Speeds:
    """A speed is tried only when those timed below it show that it cannot pass the limit."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._timed: tuple[dict[int, float], ...] = {}, {}
        """Steps a second, for each motor and speed."""
        self._level, self._goal = 1, Angles()
        self._run: list[tuple[float, tuple[float, ...]]] | None = None

    def start(self, level: int, goal: Angles) -> None:
        """The camera has accepted a move."""
        self._level, self._goal, self._run = level, goal, []

    def stop(self) -> None:
        self._run = None

    @property
    def on_trial(self) -> bool:
        """Whether the move under way should be left alone for a moment, to be timed."""
        if not (run := self._run):
            return False
        motors = zip(self._timed, self._goal, run[-1][1], strict=True)
        return run[-1][0] - run[0][0] < _LONGEST_TRIAL and any(
            self._level not in timed and abs(goal - place) > _STEPS for timed, goal, place in motors
        )

    def add(self, time: float, position: Angles) -> None:
        """Take in a report, in steps. Only a steady turn counts: none that starts or ends."""
        if self._run is None or (self._run and time <= self._run[-1][0]):
            return
        self._run = [*self._run[-200:], (time, tuple(position))]
        for axis, (timed, goal) in enumerate(zip(self._timed, self._goal, strict=True)):
            marks = [(time, self._run[-1][1][axis])]
            if abs(goal - marks[0][1]) <= 1:
                continue
            for then, place in reversed(self._run):
                if marks[-1][0] - then >= _STRETCH and abs(marks[-1][1] - place[axis]) >= _STEPS:
                    marks.append((then, place[axis]))
            if len(marks) >= 3:
                (end, c), (middle, b), (start, a) = marks[:3]
                first, second = (b - a) / (middle - start), (c - b) / (end - middle)
                if abs(first - second) <= _STEADY * abs(second) + 1 / (end - middle):
                    speed = (abs(c - a) + 0.5) / (end - start)
                    timed[self._level] = max(speed, timed.get(self._level, 0))

    def fastest(self, limit: float, moving: tuple[bool, ...], per_degree: Angles) -> int:
        """The highest speed at which the motors that move stay within `limit` degrees a second."""
        motors = zip(self._timed, per_degree, moving, strict=True)
        bounds = [self._at_most(timed, abs(size)) for timed, size, moves in motors if moves]
        return sum(math.hypot(*both) <= limit for both in zip(*bounds, strict=True)) or 1

    def _at_most(self, timed: dict[int, float], size: float) -> list[float]:
        """Degrees a second at each speed. None is faster than one above it."""
        bounds: list[float] = []
        for level in range(1, self._count + 1):
            guess = _next_at_most(bounds[-1]) if bounds else SLOWEST
            bounds.append(timed[level] / size if level in timed else guess)
        return list(accumulate(reversed(bounds), min))[::-1]
