"""Where peaks and boxes go on a picture. The screen and recordings both draw from this."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from quatsal.result.saliency import Saliency

FULL_MOTION = 0.25
"""The change in luma that a picture of the motion channel shows at full brightness."""

Box = tuple[float, float, float, float]
"""x, y, width and height."""


class Ring(NamedTuple):
    """A circle round a peak, and the middle of the badge with its number."""

    x: float
    y: float
    radius: float
    badge: tuple[float, float]


class Placed(NamedTuple):
    """Marks on a picture of a known size, from its top left corner."""

    rings: list[Ring]
    boxes: list[Box]
    badge: float
    """The diameter of a badge."""
    line: float
    """The width of a line."""


class Marks(NamedTuple):
    """What is marked of a result. Places and lengths are shares of the width and height."""

    peaks: list[tuple[float, float, float | None]]
    """x, y and, where the algorithm finds one, the diameter as a share of the width."""
    boxes: list[Box]

    @classmethod
    def of(cls, result: Saliency, peaks: int, *, boxes: bool) -> Marks:
        width, height = result.frame_size
        found = []
        for x, y, _ in result.peaks(peaks) if peaks else ():
            diameter = result.scale_at(x, y)
            found.append(((x + 0.5) / width, (y + 0.5) / height, diameter and diameter / width))
        regions = [region.box for region in result.regions()] if boxes else []
        return cls(
            found, [(x / width, y / height, w / width, h / height) for x, y, w, h in regions]
        )

    def within(self, part: Box) -> Marks:
        """Those that show in a part of the picture, in shares of that part."""
        left, top, width, height = part
        peaks = [
            ((x - left) / width, (y - top) / height, d and d / width) for x, y, d in self.peaks
        ]
        boxes = [
            ((x - left) / width, (y - top) / height, w / width, h / height)
            for x, y, w, h in self.boxes
        ]
        return Marks(peaks, [(x, y, w, h) for x, y, w, h in boxes if -w < x < 1 and -h < y < 1])

    def place(self, width: float, height: float) -> Placed:
        """Marks grow with the picture, so that a recording looks as the screen did."""
        badge = max(min(max(width, height), 2 * min(width, height)) / 64, 14)
        line = badge / 10

        def inside(x: float, y: float, margin: float) -> tuple[float, float]:
            return max(min(x, width - margin), margin), max(min(y, height - margin), margin)

        rings = []
        for across, down, diameter in self.peaks:
            x, y = across * width, down * height
            radius = max(diameter * width / 2, badge / 4) if diameter else 1.5 * badge
            aside = max(radius + badge / 5, badge) * 0.5**0.5
            # The badge of a peak that is out of sight stays out of sight, and keeps its number.
            seen = 0 <= across <= 1 and 0 <= down <= 1
            middle = x + aside, y - aside
            rings.append(Ring(x, y, radius, inside(*middle, badge / 2 + line) if seen else middle))
        boxes = []
        for x, y, across, down in self.boxes:
            left, top = inside(x * width, y * height, line)
            right, bottom = inside((x + across) * width, (y + down) * height, line)
            boxes.append((left, top, right - left, bottom - top))
        return Placed(rings, boxes, badge, line)
