"""From pixels to pan-tilt angles and back, through a pinhole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(slots=True, unsafe_hash=True)  # not frozen, which makes creating one three times slower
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


@dataclass
class Camera:
    """A pinhole camera on a pan-tilt mount, at the moment of one frame.

    `size` is the frame's width and height, and `fov` its width in degrees. Pixel (0, 0) is the
    middle of the top left pixel.
    """

    size: tuple[int, int]
    fov: float
    gaze: Angles
    adrift: bool = False
    """Whether the scene shifts otherwise than `gaze` says."""
    focal: float = field(init=False, repr=False)
    """In pixels."""
    center: tuple[float, float] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        width, height = self.size
        self.focal = width / 2 / math.tan(math.radians(self.fov) / 2)
        self.center = (width - 1) / 2, (height - 1) / 2

    @property
    def pose(self) -> NDArray[np.float64]:
        """K R, which takes a ray (right, down, ahead) of the mount's base to a pixel."""
        (x, y), focal = self.center, self.focal
        (sin_pan, cos_pan), (sin_tilt, cos_tilt) = map(_sine_and_cosine, self.gaze)
        rotation = [
            [cos_pan, 0, -sin_pan],
            [sin_tilt * sin_pan, cos_tilt, sin_tilt * cos_pan],
            [cos_tilt * sin_pan, -sin_tilt, cos_tilt * cos_pan],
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
        sin_pan, cos_pan = _sine_and_cosine(direction.pan - self.gaze.pan)
        up, level = _sine_and_cosine(direction.tilt)
        sine, cosine = _sine_and_cosine(self.gaze.tilt)
        depth = level * cos_pan * cosine + up * sine
        if depth < 1e-6:
            return 1e9, 1e9
        right, below = level * sin_pan, level * cos_pan * sine - up * cosine
        scale = self.focal / depth
        return self.center[0] + right * scale, self.center[1] + below * scale

    def chart(self, direction: Angles) -> complex:
        """A direction as across + down * 1j on a flat chart of the scene, in about degrees."""
        return complex(direction.pan, -direction.tilt)

    def unchart(self, place: complex) -> Angles:
        return Angles(place.real, -place.imag)

    @property
    def span(self) -> complex:
        """The frame's size on that chart, at the scale of its middle."""
        (x, y), middle = self.center, self.chart(self.gaze)
        across, down = (self.chart(self.angles(*p)) - middle for p in ((x + 1, y), (x, y + 1)))
        return complex(min(across.real * self.size[0], 360), down.imag * self.size[1])

    def sees(self, direction: Angles, margin: float = 0.0) -> bool:
        """Whether a direction is in the frame, by at least `margin` of its width and height."""
        shares = zip(self.pixel(direction), self.size, strict=True)
        return all(margin <= (place + 0.5) / side <= 1 - margin for place, side in shares)


@dataclass
class Window(Camera):
    """A part of a wider pinhole picture. It slides where a camera would turn."""

    offset: tuple[float, float] = field(init=False, repr=False)
    """Pixels from the middle of the wide picture to the middle of the window."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.offset = self.flat(self.gaze)

    @property
    def pose(self) -> NDArray[np.float64]:
        return np.array((1.0, 0, -self.offset[0], 0, 1, -self.offset[1], 0, 0, 1)).reshape(3, 3)

    def angles(self, x: float, y: float) -> Angles:
        right, below = x - self.center[0] + self.offset[0], y - self.center[1] + self.offset[1]
        pan, tilt = math.atan2(right, self.focal), math.atan2(0 - below, self.focal)
        return Angles(math.degrees(pan), math.degrees(tilt))

    def pixel(self, direction: Angles) -> tuple[float, float]:
        right, below = self.flat(direction)
        return right - self.offset[0] + self.center[0], below - self.offset[1] + self.center[1]

    def chart(self, direction: Angles) -> complex:
        return complex(*self.flat(direction)) * math.degrees(1 / self.focal)

    def unchart(self, place: complex) -> Angles:
        slopes = math.radians(place.real), math.radians(-place.imag)
        return Angles(*(math.degrees(math.atan(slope)) for slope in slopes))

    def flat(self, direction: Angles) -> tuple[float, float]:
        """A direction as pixels from the middle of the wide picture."""
        pan, tilt = math.radians(direction.pan), math.radians(direction.tilt)
        return self.focal * math.tan(pan), -self.focal * math.tan(tilt)


def _sine_and_cosine(degrees: float) -> tuple[float, float]:
    return math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
