"""The sizes and rates that a camera offers, and which of them to take."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quatsal.image.picture import Size

USUAL_RATE = 30.0
_USUAL_PIXELS = 1280 * 720
_FLUENT_RATE = 23.0
_COSTS = {"mjpeg": 1, "h264": 2, "hevc": 2, "bayer": 3, "gray": 4, "gray16le": 4}
"""Plain colour pixels come first: they need no decoding, and have no delay."""


@dataclass(frozen=True)
class Mode:
    """A size and a rate that a camera can give together."""

    width: int
    height: int
    rate: float | None
    """Frames per second, if the camera says."""
    format: str
    """FFmpeg's name of the pixel format or codec."""

    @property
    def size(self) -> Size:
        return self.width, self.height

    def __str__(self) -> str:
        return describe(self.size, self.rate)


def describe(size: Size | None, rate: float | None) -> str:
    """Such as "1280x720 at 30 fps"."""
    parts = [size and f"{size[0]}x{size[1]}", rate and f"{round(rate, 2):g} fps"]
    return " at ".join(part for part in parts if part)


def rates_within(slowest: float, fastest: float, asked: float | None) -> set[float]:
    """The rates worth offering of a camera that takes any in a range."""
    return {min(max(rate, slowest), fastest) for rate in (fastest, USUAL_RATE, asked or fastest)}


def distinct(modes: Iterable[Mode]) -> tuple[Mode, ...]:
    """Each size and rate once, in its best format. The largest and fastest come first."""
    best: dict[str, Mode] = {}
    for mode in sorted(modes, key=lambda mode: _COSTS.get(mode.format.split("_")[0], 0)):
        best.setdefault(str(mode), mode)
    return tuple(sorted(best.values(), key=lambda mode: (mode.size, mode.rate or 0), reverse=True))


def nearest(modes: Sequence[Mode], rate: float | None, size: Size | None) -> Mode:
    """The mode nearest to `size`, then to `rate`. By default: fluent, in the camera's own shape."""

    def off(value: float | None, wanted: float) -> float:
        return round(abs(math.log((value or wanted) / wanted)), 2)

    def slowness(mode: Mode) -> float:
        return max(_FLUENT_RATE - (mode.rate or _FLUENT_RATE), 0)

    def alike(one: Mode, other: Mode) -> bool:
        return off(one.width / one.height, other.width / other.height) <= 0.02

    # Smaller modes are often cropped or squeezed, and a shape that is always slow is for stills.
    least = min(map(slowness, modes))
    fluent = [mode for mode in modes if slowness(mode) == least]
    shapes = (mode for mode in modes if any(alike(mode, other) for other in fluent))
    full = max(shapes, key=lambda mode: mode.size)

    def distance(mode: Mode) -> tuple[float, ...]:
        pace = off(mode.rate, rate or USUAL_RATE)
        if size:
            sides = off(mode.width, size[0]) + off(mode.height, size[1])
            return mode.size != size, sides, pace
        area = off(mode.width * mode.height, _USUAL_PIXELS)
        return pace if rate else slowness(mode), not alike(mode, full), area, pace

    return min(modes, key=distance)
