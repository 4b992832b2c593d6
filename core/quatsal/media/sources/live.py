"""What cameras and streams share: the newest frame, a watch for stalls, and reconnection."""

import math
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from time import perf_counter

from quatsal.image.picture import Picture
from quatsal.media.frame import Frame
from quatsal.media.sources.base import INSTANT, Source, SourceError

STALL_SECONDS = 2.0
"""The shortest silence that ends a connection. A slow source gets longer: see `Patience`."""
START_SECONDS = 15.0
"""The silence allowed until a connection has shown its pace."""
BACK_OFF = (0.1, 0.25, 0.5, 1.0, 2.0)
"""Seconds before each new attempt. The last is repeated for as long as it takes."""

Connection = Generator[tuple[Picture, float] | None, None, None]
"""Gives pictures, each with `perf_counter()` when it was taken, or None as a sign of life."""


class Patience:
    """How long a silence is a stall: three times the longest that was usual of late."""

    _MEMORY = 60.0
    """Seconds in which a long silence loses most of its weight."""
    _LONGEST_START = 240.0

    def __init__(self) -> None:
        self.pause = 0.0
        """A silence that the source is known to keep."""
        self._start = START_SECONDS
        self._arrivals, self._first, self._last, self._longest = 0, 0.0, 0.0, 0.0

    @property
    def seconds(self) -> float:
        least = STALL_SECONDS if self._knows_pace else self._start
        return max(least, 3 * self._longest, 3 * self.pause)

    def heard(self, now: float) -> None:
        if self._arrivals:
            silence = now - self._last
            self._longest = max(silence, self._longest * math.exp(-silence / self._MEMORY))
        else:
            self._first = now
        self._arrivals, self._last = self._arrivals + 1, now

    def start_again(self, now: float) -> None:
        """For a new connection, whose pace may be another."""
        if self._knows_pace:
            self._start = max(START_SECONDS, 3 * self._longest)
        elif self._arrivals and now - self._last >= self._start:  # it may just be that slow
            self._start = min(2 * self._start, self._LONGEST_START)
        self._arrivals, self._longest = 0, 0.0

    @property
    def _knows_pace(self) -> bool:
        # The first few frames often come at once, from a buffer.
        return self._arrivals > 3 and self._last - self._first > STALL_SECONDS / 4


class LiveSource(Source):
    """Reads on its own thread from the first `read` on. Times run on across a reconnection."""

    live = endless = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._changed = threading.Condition()
        self._frames: deque[Frame] = deque()
        self._error: Exception | None = None
        self._current: threading.Thread | None = None
        self._patience, self._deadline = Patience(), 0.0
        self._zero: float | None = None
        self._latest, self._count = -1.0, 0
        self._closed = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="quatsal keeper", daemon=True)

    @abstractmethod
    def _connect(self) -> Connection:
        """Connect and give pictures. Ends or raises `SourceError` when the connection is lost."""

    def _interrupt(self) -> None:
        """Called from another thread when a connection is given up, to end a read that waits."""

    def read(self, timeout: float | None = None) -> Frame | None:
        with self._changed:
            if self._keeper.ident is None and not self.ended:
                self._keeper.start()
            self._changed.wait_for(lambda: self._frames or self._error or self.ended, timeout)
            if self._error:
                raise self._error
            return self._frames.popleft() if self._frames and not self.ended else None

    def close(self) -> None:
        """Returns promptly, even if the device hangs. Any thread may call it."""
        with self._changed:
            super().close()
            reader, self._current = self._current, None
            self._closed.set()
            self._changed.notify_all()
        if reader is not None:
            self._interrupt()
            reader.join(0.2)  # a healthy camera is free again when this returns

    def _poll(self, rate: float, take: Callable[[], Picture]) -> Connection:
        """For a source that must be asked for each picture: `rate` times a second, at most."""
        due, self._patience.pause = perf_counter(), 1 / rate
        while not self._closed.wait(due - perf_counter()):
            moment = perf_counter()
            due = max(due + 1 / rate, moment)
            yield None if self.idle else (take(), moment)

    def _keep(self) -> None:
        attempts = 0
        while True:
            reader = threading.Thread(target=self._receive, name="quatsal receiver", daemon=True)
            with self._changed:
                if self.ended:
                    return
                count, self._current = self._count, reader
                self._deadline = perf_counter() + self._patience.seconds
                reader.start()
            # Not every read that hangs can be interrupted. Its thread ends when it returns.
            while reader.is_alive() and perf_counter() < self._deadline and not self.ended:
                reader.join(0.2)
            with self._changed:
                self._current, self.reconnecting = None, not self.ended
                self._epoch += 1
                self._patience.start_again(perf_counter())
            self._interrupt()
            attempts = 0 if self._count > count + 1 else min(attempts + 1, len(BACK_OFF) - 1)
            if self._closed.wait(BACK_OFF[attempts]) or self._error:
                return

    def _receive(self) -> None:
        try:
            with suppress(SourceError), closing(self._connect()) as connection:
                for arrival in connection:
                    with self._changed:
                        if self._current is not threading.current_thread():
                            return
                        self._patience.heard(now := perf_counter())
                        self._deadline = now + self._patience.seconds
                        if arrival is not None:
                            self._publish(*arrival)
                        elif self.idle:
                            self._frames.clear()
        except Exception as error:
            with self._changed:
                self._error = error
                self._changed.notify_all()

    def _publish(self, picture: Picture, moment: float) -> None:
        if self._zero is None:
            self._zero = moment
        self._latest = max(moment - self._zero, self._latest + 100 * INSTANT)
        self._frames.append(Frame(picture, self._latest, self._count, self.name, self._epoch))
        self._count += 1
        self.reconnecting = False
        while len(self._frames) > max(self.backlog // math.prod(picture.shape[:2]), 1):
            self._frames.popleft()
            self.dropped += 1
        self._changed.notify_all()
