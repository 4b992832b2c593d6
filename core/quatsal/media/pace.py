"""When the frames of a file fall due, if it is played in real time."""

import math
from time import perf_counter

_LATE = 0.25
"""A file that falls this many seconds behind goes on from there, and does not race to catch up."""
_CATCH_UP = 0.75
"""After a smaller delay, frames come this share of their interval apart, and not in a burst."""


class Pace:
    def __init__(self) -> None:
        self._zero: float | None = None
        self._position, self._given = 0.0, -math.inf

    def restart(self) -> None:
        """The next frame is due at once, as after a pause or a seek."""
        self._zero = None

    def rewind(self, interval: float) -> None:
        """Positions start from 0 again, once the last frame has been shown for `interval`."""
        if self._zero is not None:
            self._zero += self._position + interval

    def due(self, position: float) -> float:
        """The `perf_counter()` at which to give the frame at `position`."""
        now = perf_counter()
        if self._zero is None or now > self._zero + position + _LATE:
            self._zero, self._given = now - position, -math.inf
        soonest = self._given + _CATCH_UP * (position - self._position)
        return max(self._zero + position, soonest, now)

    def given(self, position: float, moment: float) -> None:
        self._position, self._given = position, moment
