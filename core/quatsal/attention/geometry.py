"""From pixels to pan-tilt angles and back, through a pinhole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Angles:
    """A direction in degrees, or a rate of turn: pan to the right, then tilt upward."""

    pan: float = 0.0
    tilt: float = 0.0

    def __iter__(self) -> Iterator[float]:
        return iter((self.pan, self.tilt))

    def __add__(self, other: "Angles") -> "Angles":
        return Angles(self.pan + other.pan, self.tilt + other.tilt)

    def __sub__(self, other: "Angles") -> "Angles":
        return Angles(self.pan - other.pan, self.tilt - other.tilt)

    def __mul__(self, factor: float) -> "Angles":
        return Angles(self.pan * factor, self.tilt * factor)

    def __abs__(self) -> float:
        return math.hypot(self.pan, self.tilt)


@dataclass(frozen=True)
class Camera:
    """A pinhole camera on a pan-tilt mount, at the moment of one frame.

    `size` is the frame's width and height, and `fov` its width in degrees. Pixel (0, 0) is the
    middle of the top left pixel.
    """

    size: tuple[int, int]
    fov: float
    gaze: Angles

    @cached_property
    def focal(self) -> float:
        """The focal length in pixels."""
        return self.size[0] / 2 / math.tan(math.radians(self.fov) / 2)

    @property
    def center(self) -> tuple[float, float]:
        return (self.size[0] - 1) / 2, (self.size[1] - 1) / 2

    @cached_property
    def pose(self) -> NDArray[np.float64]:
        """K R, which takes a ray (right, down, ahead) of the mount's base to a pixel."""
        (x, y), focal = self.center, self.focal
        (sin_pan, cos_pan), (sin_tilt, cos_tilt) = map(_sine_and_cosine, self.gaze)
        rotation = [
            [cos_pan, 0, -sin_pan],
            [sin_tilt * sin_pan, cos_tilt, sin_tilt * cos_pan],
            _ray(self.gaze),
        ]
        return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]) @ rotation

    def angles(self, x: float, y: float) -> Angles:
        """The pan and tilt that would put this pixel in the middle of the frame."""
        right, below = x - self.center[0], y - self.center[1]
        sine, cosine = _sine_and_cosine(self.gaze.tilt)
        ahead, up = self.focal * cosine + below * sine, self.focal * sine - below * cosine
        return Angles(
            self.gaze.pan + math.degrees(math.atan2(right, ahead)),
            math.degrees(math.atan2(up, math.hypot(right, ahead))),
        )

    def pixel(self, direction: Angles) -> tuple[float, float]:
        """Where a direction falls in the frame; far outside it, if it is behind the camera."""
        x, y, depth = (self.pose @ _ray(direction)).tolist()
        return (x / depth, y / depth) if depth > 1e-6 else (1e9, 1e9)

    def sees(self, direction: Angles, margin: float = 0.0) -> bool:
        """Whether a direction is in the frame, by at least `margin` of its width and height."""
        shares = zip(self.pixel(direction), self.size, strict=True)
        return all(margin <= (place + 0.5) / side <= 1 - margin for place, side in shares)


@dataclass(frozen=True)
class Window(Camera):
    """A part of a wider pinhole picture. It slides where a camera would turn."""

    @cached_property
    def offset(self) -> tuple[float, float]:
        """Pixels from the middle of the wide picture to the middle of the window."""
        return self._flat(self.gaze)

    @cached_property
    def pose(self) -> NDArray[np.float64]:
        return np.array([[1, 0, -self.offset[0]], [0, 1, -self.offset[1]], [0, 0, 1]])

    def angles(self, x: float, y: float) -> Angles:
        right, below = x - self.center[0] + self.offset[0], y - self.center[1] + self.offset[1]
        return Angles(*(math.degrees(math.atan2(side, self.focal)) for side in (right, 0 - below)))

    def pixel(self, direction: Angles) -> tuple[float, float]:
        right, below = self._flat(direction)
        return right - self.offset[0] + self.center[0], below - self.offset[1] + self.center[1]

    def _flat(self, direction: Angles) -> tuple[float, float]:
        right, up = (self.focal * math.tan(math.radians(angle)) for angle in direction)
        return right, -up


def _sine_and_cosine(degrees: float) -> tuple[float, float]:
    return math.sin(math.radians(degrees)), math.cos(math.radians(degrees))


def _ray(direction: Angles) -> list[float]:
    (sin_pan, cos_pan), (sin_tilt, cos_tilt) = map(_sine_and_cosine, direction)
    return [cos_tilt * sin_pan, -sin_tilt, cos_tilt * cos_pan]
