"""What the worker tells the widgets. Each report is frozen, so any thread may read it."""

from __future__ import annotations

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from quatsal.errors import QuatsalError
from quatsal.media.sources.addresses import is_address

if TYPE_CHECKING:
    from quatsal.arrays import Bytes, Floats
    from quatsal.drawing.marks import Box, Marks
    from quatsal.media.sources.cameras.modes import Mode
    from quatsal.settings import Settings
    from quatsal_app.window.model.area_edits import Areas


@dataclass(frozen=True)
class Notice:
    """A message for the user, with what it is about: a `file` to show or a `source` to retry."""

    text: str
    level: Literal["info", "warning", "bug"] = "info"
    file: Path | None = None
    source: str | None = None


def notice_of(error: BaseException, source: str | None = None) -> Notice:
    """The message for a failure. One that was not foreseen also goes to standard error, in full."""
    if source and is_address(source) and not isinstance(error, QuatsalError):
        # A library's own words may quote the address, password and all.
        return Notice(
            f"{source}: cannot be read ({type(error).__name__})", "warning", source=source
        )
    if isinstance(error, OSError) and error.filename:
        return Notice(f"{error.filename}: {error.strerror}", "warning", source=source)
    if isinstance(error, QuatsalError | OSError):
        return Notice(str(error), "warning", source=source)
    traceback.print_exception(error)
    return Notice(f"Something went wrong: {type(error).__name__}: {error}", "bug", source=source)


class Playback(NamedTuple):
    """The open source. `spec` is what would open it again, less any password."""

    spec: str = ""
    name: str = ""
    kind: str = ""
    status: str = ""
    moving: bool = False
    """Whether it can play, which a single picture cannot."""
    seekable: bool = False
    duration: float | None = None
    rate: float | None = None
    mode: Mode | None = None
    """What a camera gives, of its `modes`."""
    modes: tuple[Mode, ...] = ()

    @property
    def finite(self) -> bool:
        """Whether all of it can be rendered to a video."""
        return self.seekable and self.moving and self.duration is not None

    @property
    def playing(self) -> bool:
        return self.status in ("starting", "playing", "reconnecting")


@dataclass(frozen=True)
class RecordingStatus:
    file: Path
    since: float
    """By `time.perf_counter`."""


class ExportStatus(NamedTuple):
    file: Path
    percent: int


class Viewport(NamedTuple):
    """How the panes are on the screen."""

    size: tuple[int, int] = (640, 360)
    """Of each picture, in device pixels."""
    part: Box = (0, 0, 1, 1)
    """What it shows of the frame, in shares of its width and height."""
    columns: int = 1
    ratio: float = 1.0
    """Device pixels to a point."""

    @property
    def zoomed(self) -> bool:
        return min(self.part[2:]) < 1


@dataclass(frozen=True, eq=False)
class View:
    """One pane's picture, ready to paint."""

    settings: Settings
    image: Bytes
    values: Floats
    """The map on show, on the grid."""
    layer: str
    top: float
    """The value at the bright end of the colour map."""
    marks: Marks
    """Of the part on show."""
    shares: dict[str, float]
    """Of the attention, for each area that counts at this time."""
    crop: Box | None
    latency: float
    """Seconds from frame to grid."""
    remark: str

    def value_at(self, x: float, y: float) -> float:
        rows, columns = self.values.shape
        return float(self.values[min(int(y * rows), rows - 1), min(int(x * columns), columns - 1)])


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything drawn from one frame."""

    views: tuple[View, ...]
    panels: tuple[Bytes, ...]
    """The selected pane's quaternion and spectrum; empty while they are hidden."""
    ramp: Bytes
    """The colour map, as a picture one pixel high."""
    size: tuple[int, int]
    box: Box
    """The frame's pixels that are on show."""
    areas: Areas
    position: float
    captured: float
    name: str = ""
    serial: int = 0
    """Counts the frames that the source has offered, shown or not."""
