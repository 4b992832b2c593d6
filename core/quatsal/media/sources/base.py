"""What every source of frames has in common."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from quatsal.errors import QuatsalError

if TYPE_CHECKING:
    from quatsal.media.extras import Extras
    from quatsal.media.frame import Frame
    from quatsal.media.sound import Sound

INSTANT = 1e-6
"""Times closer than this many seconds are the same time."""


class SourceError(QuatsalError):
    """A source that cannot be opened or read."""


class SourceWarning(UserWarning):
    """Part of a source could not be read; the rest was."""


class Source(ABC):
    """An iterator of frames, and a context manager. One thread at a time may use it."""

    kind: Literal["camera", "file", "stream", "images", "demo", "screen"]
    live = False
    """Whether frames come at their own pace, so that a slow reader misses some."""
    seekable = False
    duration: float | None = None
    """Seconds, if the source has a known end."""
    rate: float | None = None
    """Nominal frames per second. Go by each frame's `time`."""
    spacing: float | None = None
    """Seconds between frames at their closest, in a file that may hold some of them for longer."""
    endless = False
    sound: Sound | None = None
    extras: Extras | None = None
    """A video file's further sound tracks, subtitles and chapters."""
    dropped = 0
    """Frames of a live source that were replaced before anyone read them."""
    backlog = 0
    """Pixels of unread frames that a live source may keep, to ride out a burst."""
    files: Sequence[Path] = ()
    """The files that it reads."""
    idle = False
    """Set this while no frames are wanted, and a live source stays connected without decoding."""
    reconnecting = False

    def __init__(self, name: str) -> None:
        self.name = name
        """For people to read. It holds no password."""
        self.problems: list[str] = []
        """One line for each part that was damaged or unreadable, and so left out."""
        self.ended = False
        self._epoch = 0

    @abstractmethod
    def read(self, timeout: float | None = None) -> Frame | None:
        """The next frame. None if the source has `ended`, or is live and gave none in time."""

    def seek(self, time: float, *, count: bool = False) -> None:
        """Go to the frame that a player shows `time` seconds in.

        In a video, `Frame.index` is then reckoned from the rate. `count` makes it exact at a
        variable rate too, by reading the file up to there.
        """
        self._seek(max(time, 0.0))
        self._epoch += 1
        self.ended = False

    def _seek(self, time: float) -> None:
        raise SourceError(f"{self.name}: cannot seek in this source")

    def close(self) -> None:
        self.ended = True

    def _report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        if (frame := self.read()) is not None:
            return frame
        for problem in self.problems:
            warnings.warn(problem, SourceWarning, stacklevel=2)
        raise StopIteration

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
