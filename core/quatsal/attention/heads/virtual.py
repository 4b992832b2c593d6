"""A head without hardware: a window that moves over a wider picture."""

import math
from collections import deque

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.attention.geometry import Angles, Camera, Window
from quatsal.attention.heads.interface import PATIENCE, Head, Limits, within
from quatsal.image.picture import Picture, size_of
from quatsal.image.yuv import YuvImage

_TICK = 0.01
_GAIN = 20.0
"""Speed for each degree still to go, near the aim."""


class VirtualHead(Head):
    """Sees the share `view` of the source's width, and moves as a motor would.

    Commands take effect after `latency` seconds; `acceleration` is in degrees a second squared.
    The window never leaves the picture, whatever the limits allow.
    """

    limits = Limits(tilt=(-90, 90))
    jitter = 0.0
    real = False
    corner = (0, 0)
    """The source pixel at the window's top left, in the latest frame."""

    def __init__(
        self,
        fov: float = 60.0,
        limits: Limits | None = None,
        *,
        view: float = 0.5,
        latency: float = 0.1,
        acceleration: float = 1500.0,
    ) -> None:
        super().__init__(fov, limits)
        self.view = within("view", view, 0.05, 1)
        self.latency = within("latency", latency, 0, 2)
        self.acceleration = within("acceleration", acceleration, 10, 1e6)
        self.lag = latency + 1 / _GAIN
        self._allowed = self.limits
        self._source = self._size = (0, 0)
        self._commands: deque[tuple[float, Angles]] = deque()
        self._aim: Angles | None = None
        self._place, self._velocity = self.limits.clip(Angles()), 0j
        self._clock = math.inf

    def angles(self, time: float) -> Angles:
        if not 0 <= time - self._clock <= 4 * PATIENCE:
            self.stop()
            self._clock, self._velocity = time, 0j
        ticks = math.ceil((time - self._clock) / _TICK - 1e-6)
        for left in range(ticks, 0, -1):
            step = (time - self._clock) / left
            while self._commands and self._commands[0][0] <= self._clock + step / 2:
                self._aim = self._commands.popleft()[1]
            self._drive(step)
            self._clock += step
        self._clock = time
        return self._place

    def turn(self, aim: Angles, time: float) -> None:
        self._commands.append((time + self.latency, aim))

    def stop(self) -> None:
        self._commands.clear()
        self._aim = None

    def see(self, picture: Picture, time: float) -> tuple[Picture, Camera]:
        source = size_of(picture)
        if source != self._source:
            self._fit(source)
        middle, (spare_x, spare_y) = self._middle, self._spare
        right, below = middle.flat(self.angles(time))
        left, top = self.corner = round(spare_x + right), round(spare_y + below)
        # The camera is that of the whole pixels cut out, so the detector is told the exact shift.
        gaze = middle.angles(middle.center[0] + left - spare_x, middle.center[1] + top - spare_y)
        return _crop(picture, left, top, *self._size), Window(self._size, self.fov, gaze)

    @property
    def look(self) -> tuple[float, float]:
        """The source pixel at the window's centre, in the latest frame."""
        return self.corner[0] + (self._size[0] - 1) / 2, self.corner[1] + (self._size[1] - 1) / 2

    def _fit(self, source: tuple[int, int]) -> None:
        width = round(source[0] * self.view)
        # Over a panorama the window is no flatter than 16:9.
        height = min(max(round(source[1] * self.view), round(width * 9 / 16)), source[1])
        # Even, so that it holds a whole number of chroma samples.
        width, height = width // 2 * 2 or 1, height // 2 * 2 or 1
        self._source, self._size = source, (width, height)
        self._middle = middle = Window(self._size, self.fov, Angles())
        self._spare = spare_x, spare_y = (source[0] - width) / 2, (source[1] - height) / 2
        corner = middle.angles(middle.center[0] + spare_x, middle.center[1] - spare_y)
        self.limits = self._allowed.inside(corner, corner * -1)
        self._place = self.limits.clip(self._place)

    def _drive(self, step: float) -> None:
        aim, place = self._aim or self._place, self._place
        error = complex(aim.pan - place.pan, aim.tilt - place.tilt)
        distance = abs(error)
        if distance < 1e-3 and abs(self._velocity) < 0.1:
            return
        # No faster than it can brake from, with some force to spare.
        speed = min(self.limits.speed, _GAIN * distance, math.sqrt(self.acceleration * distance))
        change = error * (speed / (distance or 1)) - self._velocity
        self._velocity += change * min(1, self.acceleration * step / (abs(change) or 1))
        turn = self._velocity * step
        self._place = self.limits.clip(Angles(place.pan + turn.real, place.tilt + turn.imag))


def _crop(picture: Picture, left: int, top: int, width: int, height: int) -> Picture:
    if not isinstance(picture, YuvImage):
        return picture[top : top + height, left : left + width]

    def chroma(plane: Bytes) -> Bytes:
        # A cut through samples takes the mean of both sides. Either alone would shift the colours
        # by a pixel, and they would seem to move.
        rows = _either_side(top, height, picture.shape[0], plane.shape[0])
        columns = _either_side(left, width, picture.shape[1], plane.shape[1])
        before, after = (plane[side] for side in zip(rows, columns, strict=True))
        return np.asarray(cv2.addWeighted(before, 0.5, after, 0.5, 0), np.uint8)

    luma = picture.y[top : top + height, left : left + width]
    return YuvImage(luma, chroma(picture.u), chroma(picture.v), picture.matrix, picture.full_range)


def _either_side(start: int, length: int, pixels: int, samples: int) -> list[slice]:
    """The samples of a run of pixels, with its start rounded down and then up."""
    count = max(round(length * samples / pixels), 1)
    first = min(start * samples / pixels, samples - count)
    return [slice(whole, whole + count) for whole in (math.floor(first), math.ceil(first))]
