"""What cameras and streams share: the newest frame, a watch for stalls, and reconnection."""

import math
import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Generator
from contextlib import closing, suppress
from time import perf_counter

from quatsal.image.picture import Picture
from quatsal.media.frame import Frame
from quatsal.media.sources.base import INSTANT, Source, SourceError

STALL_SECONDS = 2.0
"""Silence for this long ends a connection."""
START_SECONDS = 6.0
"""The same for a new connection, which may have to wake a sensor."""
BACK_OFF = (0.1, 0.25, 0.5, 1.0, 2.0)
"""Seconds before each new attempt. The last is repeated for as long as it takes."""

Connection = Generator[tuple[Picture, float] | None, None, None]
"""Gives pictures, each with `perf_counter()` when it was taken, or None as a sign of life."""


class LiveSource(Source):
    """Reads on its own thread from the first `read` on. Times run on across a reconnection."""

    live = endless = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._changed = threading.Condition()
        self._frames: deque[Frame] = deque()
        self._error: Exception | None = None
        self._current: threading.Thread | None = None
        self._deadline = 0.0
        self._zero: float | None = None
        self._latest, self._count = -1.0, 0
        self._closed = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="quatsal keeper", daemon=True)

    @abstractmethod
    def _connect(self) -> Connection:
        """Connect and give pictures. Ends or raises `SourceError` when the connection is lost."""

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
            reader.join(0.2)  # a healthy camera is free again when this returns

    def _keep(self) -> None:
        attempts = 0
        while True:
            reader = threading.Thread(target=self._receive, name="quatsal receiver", daemon=True)
            with self._changed:
                if self.ended:
                    return
                count, self._current = self._count, reader
                self._deadline = perf_counter() + START_SECONDS
                reader.start()
            # A read that hangs cannot be interrupted. Its thread is left to end when it returns.
            while reader.is_alive() and perf_counter() < self._deadline and not self.ended:
                reader.join(0.2)
            with self._changed:
                self._current, self.reconnecting = None, not self.ended
                self._epoch += 1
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
                        self._deadline = perf_counter() + STALL_SECONDS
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
