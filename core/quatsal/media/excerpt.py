"""Working through a source, or a part of it, without dropping a frame."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import perf_counter

from quatsal.detector import Detector
from quatsal.media.frame import Frame
from quatsal.media.source import INSTANT, Source, SourceError
from quatsal.result import Saliency

_POLL = 0.1
_BACKLOG_PIXELS = 80_000_000


@dataclass
class Excerpt:
    """The frames of `source` from `start` for `duration` seconds, or until `stop` is set.

    `notify` is told when a live source is lost and when it is back.
    """

    source: Source
    start: float = 0.0
    duration: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        source = self.source
        if source.duration is not None and self.start >= source.duration:
            raise self._too_late()
        if self.start and (source.seekable or source.kind == "demo"):
            source.seek(self.start, count=True)
        source.backlog = _BACKLOG_PIXELS

    @property
    def frames(self) -> float | None:
        """About how many frames there will be."""
        rest = math.inf if self.source.duration is None else self.source.duration - self.start
        seconds = min(rest, self.duration or math.inf)
        rate = self.source.rate or (1 if self.source.kind == "images" else None)
        return max(round(seconds * rate), 1) if rate and seconds < math.inf else None

    def __iter__(self) -> Iterator[Frame]:
        source, end = self.source, self.start + (self.duration or math.inf)
        # With no end in sight, the demo scene would fill the disk as fast as it can be drawn.
        paced = source.endless and not source.live and self.duration is None
        zero, lost, given = None, False, False
        while not self.stop.is_set():
            frame = source.read(_POLL)
            if source.reconnecting != lost:
                lost = not lost
                self.notify(f"{source.name}: {'lost; reconnecting' if lost else 'connected again'}")
            if frame is None:
                zero = perf_counter() if zero is None and lost else zero
                if source.ended or (lost and zero is not None and perf_counter() > zero + end):
                    break
                continue
            if not given:
                zero = perf_counter() - frame.position
            if frame.position >= end - INSTANT:
                break
            if frame.position >= self.start - INSTANT:
                if paced and zero is not None:
                    self.stop.wait(zero + frame.position - perf_counter())
                given = True
                yield frame
        if not given and not self.stop.is_set():
            raise SourceError(f"{source.name}: gave no frames") if lost else self._too_late()

    def results(self, detector: Detector) -> Iterator[tuple[Frame, Saliency]]:
        """Each frame with its saliency."""
        epoch = None
        for frame in self:
            if frame.epoch != epoch:
                epoch = frame.epoch
                detector.reset()
            yield frame, detector(frame.picture, frame.time)

    def _too_late(self) -> SourceError:
        span = f"from {self.start:g} s" + (f" for {self.duration:g} s" if self.duration else "")
        length = f"; it lasts {self.source.duration:.2f} s" if self.source.duration else ""
        return SourceError(f"{self.source.name}: has no frames {span}{length}")
