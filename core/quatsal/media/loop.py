"""The one loop that takes frames from a feed, through a detector or a robot, to sinks."""

import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from time import perf_counter
from typing import Generic, Protocol, Self, TypeVar

from quatsal.files.outputs import Writer
from quatsal.media.frame import Frame

R = TypeVar("R")
R_contra = TypeVar("R_contra", contravariant=True)

_POLL = 0.1


class Feed(Protocol):
    """A source, an excerpt of one, or a capture that plays one."""

    @property
    def ended(self) -> bool: ...

    def read(self, timeout: float | None = None) -> Frame | None: ...


class Sink(Protocol[R_contra]):
    """Whatever consumes frames and their results."""

    def write(self, frame: Frame, result: R_contra) -> None: ...

    def close(self) -> None: ...


def drain(results: Iterable[tuple[Frame, R]], *sinks: Sink[R]) -> None:
    """Give everything to the sinks. They are closed however it ends; a `Writer` is told how."""
    with ExitStack() as stack:
        for sink in sinks:
            stack.enter_context(sink if isinstance(sink, Writer) else closing(sink))
        for frame, result in results:
            for sink in sinks:
                sink.write(frame, result)


class FrameLoop(Generic[R]):
    """Yields each frame with `look(frame)`, until the feed ends or `stop` is set.

    `reset` is called before the first frame, and after each seek, loop and reconnection. While no
    frame comes, `idle` is called ten times a second with the seconds since the last.
    """

    def __init__(
        self,
        feed: Feed,
        look: Callable[[Frame], R],
        reset: Callable[[], None],
        *,
        stop: threading.Event | None = None,
        idle: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self._feed, self._look, self._reset, self._idle = feed, look, reset, idle
        self._stop = stop or threading.Event()
        self._frame: Frame | None = None
        self._heard = perf_counter()

    def advance(self, timeout: float = _POLL) -> Frame | None:
        """Wait a moment for the next frame. For a caller with other work between frames."""
        frame = self._feed.read(timeout)
        if frame is None:
            self._idle(perf_counter() - self._heard)
            return None
        if self._frame is None or frame.epoch != self._frame.epoch:
            self._reset()
        self._frame, self._heard = frame, perf_counter()
        return frame

    def look(self) -> tuple[Frame, R]:
        """The latest frame and its result, which is computed anew, as a paused frame needs."""
        assert self._frame is not None
        return self._frame, self._look(self._frame)

    def run(self, *sinks: Sink[R]) -> None:
        drain(self, *sinks)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Frame, R]:
        while not (self._stop.is_set() or self._feed.ended):
            if self.advance():
                return self.look()
        raise StopIteration


class Counter:
    """A sink that counts frames, and tells `progress` how many of `total` are done."""

    def __init__(
        self, progress: Callable[[float, float | None], None], total: float | None
    ) -> None:
        self.frames = 0
        self._progress, self._total = progress, total

    def write(self, frame: Frame, result: object) -> None:
        self.frames += 1
        self._progress(self.frames, self._total)

    def close(self) -> None:
        pass
