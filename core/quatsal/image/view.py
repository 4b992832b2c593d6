"""What of a frame is analysed: its levels, the picture between its bars, and its screenfuls."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

from quatsal.arrays import Shape
from quatsal.image.bars import Bars, find_bars
from quatsal.image.levels import FULL, Levels, find_levels, leveled
from quatsal.image.picture import Box, Size
from quatsal.image.pixels import Pixels
from quatsal.image.yuv import YuvImage

_TALLEST, _WIDEST = 2.4, 2.8
"""Past any phone's screen, and past the widest cinema film."""
_THINNEST = 32
_MOST_SCREENFULS = 64
_SCREEN, _NARROWEST = 1280, 0.25
"""A page narrower than a screen, such as a phone's, is not magnified: it has fewer columns."""


class Outlook(NamedTuple):
    """How one frame is seen. A stream passes it on to the next, so that it holds steady."""

    shape: Shape = (0, 0)
    levels: Levels = FULL
    bars: Bars | None = None

    @property
    def box(self) -> Box | None:
        return self.bars.box if self.bars else None


def find_view(
    pixels: Pixels | YuvImage, time: float, held: Outlook | None
) -> tuple[Outlook | None, Pixels | YuvImage]:
    """The frame's view, or None if it is plain, and the frame at that view's levels."""
    if held and held.shape != pixels.shape[:2]:
        held = None
    levels, deep = FULL, False
    if isinstance(pixels, YuvImage):
        plane = pixels.y[..., None]
    else:
        if deep := pixels.itemsize > 1:
            levels = find_levels(pixels, held.levels if held else None)
            pixels = leveled(pixels, levels)
        plane = pixels
    bars = find_bars(plane, time, held.bars if held else None)
    return Outlook(plane.shape[:2], levels, bars) if bars or deep else None, pixels


def part_of(pixels: Pixels | YuvImage, box: Box) -> Pixels | YuvImage:
    """The pixels in `box`, without a copy."""
    x, y, across, down = box
    if not isinstance(pixels, YuvImage):
        return pixels[y : y + down, x : x + across]
    height, width = pixels.shape
    luma, u, v = (
        plane[_within(y, down, height, len(plane)), _within(x, across, width, plane.shape[1])]
        for plane in pixels.planes
    )
    return YuvImage(luma, u, v, pixels.matrix, pixels.full_range)


def _within(start: int, length: int, pixels: int, samples: int) -> slice:
    """The samples of a plane that lie wholly in a span of pixels; at least one."""
    first = min(-(-start * samples // pixels), samples - 1)
    return slice(first, max((start + length) * samples // pixels, first + 1))


class Screenfuls(NamedTuple):
    """The grid of a long picture, and the screenfuls that cover it, each half over the last."""

    shape: Shape
    piece: Shape
    """The grid of each screenful."""
    corners: tuple[tuple[int, int], ...]
    """The row and column of each one's first cell."""
    boxes: tuple[Box, ...]


@lru_cache(32)
def screenfuls(frame_size: Size, grid_size: Size) -> Screenfuls | None:
    """None unless the picture is a long page or a panorama."""
    (width, height), (columns, rows) = frame_size, grid_size
    tall = height > width
    if tall:
        columns = ceil(columns * min(max(width / _SCREEN, _NARROWEST), 1))
    length, breadth = (height, width) if tall else (width, height)
    cells, other = (rows, columns) if tall else (columns, rows)
    count = min(length / breadth * other / cells, _MOST_SCREENFULS)
    if length <= (_TALLEST if tall else _WIDEST) * breadth or count < 1.1 or breadth < _THINNEST:
        return None
    total = ceil(count * cells - 1e-9)
    steps = ceil(2 * (total - cells) / cells)
    starts = [round(step * (total - cells) / steps) for step in range(steps + 1)]
    spans = [(s * length // total, ceil((s + cells) * length / total)) for s in starts]
    if tall:
        boxes = tuple((0, start, width, stop - start) for start, stop in spans)
        return Screenfuls(
            (total, columns), (rows, columns), tuple((start, 0) for start in starts), boxes
        )
    boxes = tuple((start, 0, stop - start, height) for start, stop in spans)
    return Screenfuls((rows, total), (rows, columns), tuple((0, start) for start in starts), boxes)
