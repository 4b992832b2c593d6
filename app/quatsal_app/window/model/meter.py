"""Frame rate and drops, counted where frames reach the screen."""

from collections import deque

_SPAN = 1.0


class Meter:
    def __init__(self) -> None:
        self.dropped = 0
        self._serial: int | None = None
        self._times: deque[float] = deque()

    def painted(self, serial: int, now: float) -> None:
        """Count a paint. The frames between it and the last were dropped, at whatever stage."""
        if serial == self._serial:
            return
        if self._serial is not None:
            self.dropped += max(serial - self._serial - 1, 0)
        self._serial = serial
        self._times.append(now)
        while len(self._times) > 2 and self._times[0] < now - _SPAN:
            self._times.popleft()

    def interrupt(self) -> None:
        """Frames that go by before the next paint, as in a pause, are not drops."""
        self._serial = None
        self._times.clear()

    @property
    def rate(self) -> float | None:
        """Frames a second, over the last second."""
        times = self._times
        return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else None
