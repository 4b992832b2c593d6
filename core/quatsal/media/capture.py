"""The capture thread: plays a source in real time, and keeps only its newest frame."""

import threading
from time import perf_counter
from typing import Literal, Self

from quatsal.media.frame import Frame
from quatsal.media.pace import Pace
from quatsal.media.sources.base import INSTANT, Source

Status = Literal["playing", "paused", "reconnecting", "ended", "stopped"]

_POLL = 0.1


class Capture:
    """Plays `source` at its own timestamps, and closes it when stopped. Any thread may call.

    A frame's `epoch` changes with each seek, loop, step back and reconnection. Reset the
    detector when it does.
    """

    def __init__(self, source: Source, *, loop: bool = False) -> None:
        self.source = source
        self.loop = loop
        """Whether a file starts again at its end."""
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="quatsal capture", daemon=True)
        self._newest: Frame | None = None
        self._error: Exception | None = None
        self._paused = self._ended = self._stopped = self._woken = False
        self._told: Status = "playing"
        self._target: float | None = None
        self._steps = self._dropped = 0
        # Only the thread uses these.
        self._upcoming: Frame | None = None
        self._position, self._pace = 0.0, Pace()

    @property
    def dropped(self) -> int:
        """Frames that were replaced by a newer one before anyone read them."""
        return self._dropped + self.source.dropped

    @property
    def status(self) -> Status:
        """It is "ended" only once the last frame has been read."""
        with self._changed:
            if self._stopped:
                return "stopped"
            if self._ended and self._newest is None and self._error is None:
                return "ended"
            if self._paused:
                return "paused"
            return "reconnecting" if self.source.reconnecting else "playing"

    @property
    def ended(self) -> bool:
        return self.status in ("ended", "stopped")

    def start(self) -> Self:
        if self._thread.ident is None:
            self._thread.start()
        return self

    def stop(self) -> None:
        """Returns within half a second. A read that hangs is left to end by itself."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        if self._thread.ident is None:
            self.source.close()
        else:
            self._thread.join(0.5)

    def read(self, timeout: float | None = None) -> Frame | None:
        """The newest unread frame. Raises what the thread met.

        Gives None after `timeout`, after `wake`, or when `status` has changed since the last call.
        """
        with self._changed:
            self._changed.wait_for(self._has_news, timeout)
            self._woken, self._told = False, self.status
            frame, self._newest = self._newest, None
            if frame is None and self._error:
                error, self._error = self._error, None
                raise error
            return frame

    def wake(self) -> None:
        """Make the `read` that is waiting, or else the next one, return at once."""
        with self._changed:
            self._woken = True
            self._changed.notify_all()

    def pause(self) -> None:
        with self._changed:
            self._paused = self.source.idle = True
            self._changed.notify_all()

    def resume(self) -> None:
        """Play on or, at the end of a file, from its start."""
        with self._changed:
            self._paused = self.source.idle = False
            if self._ended:
                self.seek(0)
            self._changed.notify_all()

    def seek(self, time: float) -> None:
        """Deliver the frame at `time`, even while paused. Does nothing if the source cannot."""
        with self._changed:
            if self.source.seekable:
                self._target, self._steps, self._ended = time, 0, False
                self._changed.notify_all()

    def step(self, frames: int = 1) -> None:
        """Pause, and move by so many frames; back if negative. A live source only pauses."""
        with self._changed:
            self.pause()
            if not self.source.live:
                self._steps += frames
                self._ended = False

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _has_news(self) -> bool:
        waiting = self._newest is not None or self._error is not None
        return waiting or self._woken or self._stopped or self.status != self._told

    def _ordered(self) -> bool:
        return self._stopped or self._target is not None or self._steps != 0

    def _run(self) -> None:
        with self.source:
            while not self._stopped:
                try:
                    self._advance()
                except Exception as error:
                    with self._changed:
                        self._error, self._ended = error, True
                        self._changed.notify_all()

    def _advance(self) -> None:
        with self._changed:
            while not self._ordered() and (self._paused or self._ended):
                self._pace.restart()
                self._changed.wait()
            target, self._target = self._target, None
            step = 0 if target is not None else (self._steps > 0) - (self._steps < 0)
            self._steps -= step
        if self._stopped:
            return
        if step < 0:
            target = self._position - 10 * INSTANT
        if target is not None:
            self.source.seek(target)
            self._upcoming = None
        frame = self._upcoming = self._upcoming or self.source.read(_POLL)
        if frame is None:
            if self.source.ended:
                self._finish()
            elif self.status != self._told:
                self.wake()
        elif self.source.live or self._wait_for(frame, at_once=target is not None or step > 0):
            self._publish(frame)

    def _wait_for(self, frame: Frame, *, at_once: bool) -> bool:
        """Wait until the frame is due. False if something else was asked for meanwhile."""
        if at_once:
            self._pace.restart()
        frame.captured = self._pace.due(frame.position)
        with self._changed:
            return at_once or not self._changed.wait_for(
                lambda: self._ordered() or self._paused, frame.captured - perf_counter()
            )

    def _publish(self, frame: Frame) -> None:
        self._pace.given(frame.position, frame.captured)
        with self._changed:
            if self._newest is not None and self._newest.epoch == frame.epoch:
                self._dropped += not self._paused
            self._newest, self._upcoming, self._position = frame, None, frame.position
            self._changed.notify_all()

    def _finish(self) -> None:
        if self.loop and self.source.seekable and self._position > 0:
            self.source.seek(0)
            self._pace.rewind(1 / (self.source.rate or 1))
            with self._changed:
                self._steps += self._paused
            return
        with self._changed:
            self._ended = self._target is None and self._steps >= 0
            self._steps = min(self._steps, 0)
            self._changed.notify_all()
