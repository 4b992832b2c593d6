"""A source, or a part of it, as a feed of the frame loop."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import perf_counter

from quatsal.detector import Detector
from quatsal.media.capture import Capture
from quatsal.media.frame import Frame
from quatsal.media.loop import FrameLoop
from quatsal.media.pace import Pace
from quatsal.media.sources.base import INSTANT, Source, SourceError
from quatsal.media.warmup import warm_up
from quatsal.result.saliency import Saliency

_BACKLOG_PIXELS = 80_000_000


@dataclass
class Excerpt:
    """The frames of `source` from `start` for `duration` seconds, or until `stop` is set.

    `notify` is told when a live source is lost and when it is back. No frame is dropped,
    unless they come through a `capture` that plays the source in real time.
    """

    source: Source
    start: float = 0.0
    duration: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda message: None
    capture: Capture | None = None

    def __post_init__(self) -> None:
        source = self.source
        if self.start and (source.seekable or source.kind == "demo"):
            source.seek(self.start, count=True)
        if source.duration is not None and self.start >= source.duration:  # a seek may correct it
            raise self._too_late()
        source.backlog = 0 if self.capture else _BACKLOG_PIXELS
        self.ended = self._lost = self._given = False
        self._zero: float | None = None
        self._upcoming: Frame | None = None
        # With no end in sight, the demo scene would fill the disk as fast as it can be drawn.
        unbounded = source.endless and not (source.live or self.duration or self.capture)
        self._pace = Pace() if unbounded else None

    @property
    def frames(self) -> float | None:
        """About how many frames there will be."""
        rest = math.inf if self.source.duration is None else self.source.duration - self.start
        seconds = min(rest, self.duration or math.inf)
        rate = self.source.rate or (1 if self.source.kind == "images" else None)
        return max(round(seconds * rate), 1) if rate and seconds < math.inf else None

    def read(self, timeout: float | None = None) -> Frame | None:
        """The next frame, or None if there is none yet or the excerpt has `ended`."""
        feed, end = self.capture or self.source, self.start + (self.duration or math.inf)
        frame, self._upcoming = self._upcoming or feed.read(timeout), None
        self._follow_connection()
        if frame is None:
            overdue = self._lost and self._zero is not None and perf_counter() > self._zero + end
            self.ended = feed.ended or overdue
        else:
            if not self._given:
                self._zero = perf_counter() - frame.position
            self.ended = frame.position >= end - INSTANT
        if self.ended and not self._given:
            name = self.source.name
            raise SourceError(f"{name}: gave no frames") if self._lost else self._too_late()
        if frame is None or self.ended or not self._belongs(frame):
            return None
        if self._pace:
            self.stop.wait(self._pace.due(frame.position) - perf_counter())
        self._given = True
        return frame

    def results(self, detector: Detector) -> FrameLoop[Saliency]:
        """Each frame with its saliency. Iterate over it, or `run` it into sinks."""
        if self.source.live:  # its clock starts at the first read, and does not wait for a compiler
            warm_up(detector.settings)
        return FrameLoop(
            self, lambda frame: detector(frame.picture, frame.time), detector.reset, stop=self.stop
        )

    def __iter__(self) -> Iterator[Frame]:
        frames = FrameLoop(self, lambda frame: None, lambda: None, stop=self.stop)
        return (frame for frame, _ in frames)

    def _belongs(self, frame: Frame) -> bool:
        """A frame from before the start does, if it is still shown a whole frame's time after."""
        source = self.source
        if frame.position >= self.start - INSTANT:
            return True
        if source.spacing is None or self.capture:
            return False
        self._upcoming = source.read()
        until = self._upcoming.position if self._upcoming else source.duration or 0
        return until >= self.start + source.spacing - INSTANT

    def _follow_connection(self) -> None:
        if self.source.reconnecting != self._lost:
            self._lost = not self._lost
            news = "lost; reconnecting" if self._lost else "connected again"
            self.notify(f"{self.source.name}: {news}")
        if self._lost and self._zero is None:
            self._zero = perf_counter()

    def _too_late(self) -> SourceError:
        span = f"from {self.start:g} s" + (f" for {self.duration:g} s" if self.duration else "")
        length = f"; it lasts {self.source.duration:.2f} s" if self.source.duration else ""
        return SourceError(f"{self.source.name}: has no frames {span}{length}")
