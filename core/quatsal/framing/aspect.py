"""The shape and the size of a crop."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from quatsal.errors import SettingsError

if TYPE_CHECKING:
    from quatsal.image.picture import Box

CROP_DEFAULTS: dict[str, Any] = {"algorithm": "gaze"}
"""A crop should keep what people look at."""
MAX_ZOOM = 16
MAX_RATIO = 20
MAX_SIDE = 8192
_LEAST_SIDE = 32
"""So "16x9" is a shape, and "160x90" a size too."""
_NUMBER = r"\s*(\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9})\s*"
_FORM = re.compile(rf"{_NUMBER}(?:([:/xX\u00d7]){_NUMBER})?")


@dataclass(frozen=True)
class Aspect:
    """A crop is the largest box of this shape that fits the frame, made `zoom` times smaller."""

    ratio: float
    """Width over height."""
    zoom: float = 1.0
    pixels: tuple[int, int] | None = None
    """The size to which cropped pictures are scaled."""

    def __post_init__(self) -> None:
        if not 1 / MAX_RATIO <= self.ratio <= MAX_RATIO:
            raise SettingsError(f"the aspect must be from 1:{MAX_RATIO} to {MAX_RATIO}:1")
        if not 1 <= self.zoom <= MAX_ZOOM:
            raise SettingsError(
                f"zoom must be from 1 (the largest crop that fits) to {MAX_ZOOM}, not {self.zoom:g}"
            )
        if self.pixels and max(self.pixels) > MAX_SIDE:
            raise SettingsError(f"a crop can be scaled to at most {MAX_SIDE} pixels a side")

    @classmethod
    def of(cls, aspect: str | float | tuple[float, float], zoom: float = 1.0) -> Self:
        """Read "9:16", 1.91, (4, 5), or a size in pixels such as "1080x1920"."""
        if isinstance(aspect, float):
            return cls(aspect, zoom)
        text = ":".join(map(str, aspect)) if isinstance(aspect, tuple | list) else str(aspect)
        match = _FORM.fullmatch(text)
        sides = (
            [float(n.replace(",", ".")) for n in (match[1], match[3] or "1")] if match else [0.0]
        )
        # A lone "9,16" could be a pair or a decimal.
        if not match or not all(sides) or (not match[2] and "," in text):
            raise SettingsError(
                f"the aspect must be a shape such as 9:16 or a size such as 1080x1920, not {text!r}"
            )
        width, height = sides
        whole = width.is_integer() and height.is_integer()
        sized = match[2] not in (None, ":", "/") and whole and min(sides) >= _LEAST_SIDE
        return cls(width / height, zoom, (int(width), int(height)) if sized else None)

    def size_in(self, bounds: Box, multiple: int = 1) -> tuple[int, int]:
        """The crop's width and height within `bounds`. Video wants a `multiple` of 2."""
        frame = bounds[2:]
        height = min(frame[1], frame[0] / self.ratio) / self.zoom
        across, down = (
            min(max(math.floor(side / multiple + 0.5), 1), most // multiple) * multiple or most
            for side, most in zip((height * self.ratio, height), frame, strict=True)
        )
        return across, down


def box_around(middle: tuple[float, float], size: tuple[int, int], bounds: Box) -> Box:
    """The box of `size` inside `bounds` that is nearest to being centred on `middle`."""
    x, y = (
        min(max(round(place - side / 2), first), first + length - side)
        for place, side, first, length in zip(middle, size, bounds[:2], bounds[2:], strict=True)
    )
    return x, y, *size
