"""One picture from a source."""

from dataclasses import dataclass, field
from functools import cached_property
from time import perf_counter

from quatsal.arrays import Bytes
from quatsal.image.picture import Picture, Size, size_of
from quatsal.image.yuv import YuvImage

SLIDE_SECONDS = 1.0
"""How long each photograph of a folder is shown when no rate is given."""


@dataclass(eq=False)
class Frame:
    """An upright picture with square pixels, and when it was taken."""

    picture: Picture = field(repr=False)
    """BGR or `YuvImage`, whichever costs nothing. The detector and the overlay take both."""
    time: float | None
    """Seconds from the start of the source, or None for a photograph."""
    index: int
    name: str = ""
    epoch: int = 0
    """Changes with every seek, loop and reconnection: reset the detector when it does."""
    captured: float = field(default_factory=perf_counter)
    """`time.perf_counter()` when the frame arrived or fell due."""

    @cached_property
    def image(self) -> Bytes:
        """The picture as uint8 BGR, of shape (height, width, 3)."""
        if isinstance(self.picture, YuvImage):
            from quatsal.image.convert import to_bgr

            return to_bgr(self.picture)
        return self.picture

    @property
    def size(self) -> Size:
        return size_of(self.picture)

    @property
    def position(self) -> float:
        """Where `Source.seek` finds this frame: its time, or a photograph's place in the show."""
        return self.index * SLIDE_SECONDS if self.time is None else self.time
