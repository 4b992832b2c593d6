"""The built-in scene: three crowds, each with one member that differs in one way."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.image.picture import Size
from quatsal.media.frame import Frame
from quatsal.media.sources.base import INSTANT, Source

SIZE, RATE = (1280, 720), 30.0
ROUND_SECONDS = 4.0
"""The odd ones out change places this often."""
KINDS = ("color", "orientation", "motion")

_COLUMNS, _ROWS = 4, 7
_TURNS = ((1, 1), (2, 5), (1, 3), (2, 2), (1, 5), (2, 4), (1, 2))
_FADE_SECONDS = 0.5
_SKY, _HORIZON, _GLOW = (58, 30, 18), (84, 48, 44), (26, 20, 6)
_TEAL, _CORAL, _SAND, _BLUE = (150, 140, 62), (84, 96, 255), (176, 206, 226), (196, 138, 112)
_SUBPIXEL = 4


class Demo(Source):
    """Endless, and on its own clock: frame `n` is the scene at `n / rate` seconds."""

    kind = "demo"
    endless = True
    rate: float

    def __init__(
        self, name: str = "demo", rate: float | None = None, size: Size | None = None
    ) -> None:
        super().__init__(name)
        self.rate = rate or RATE
        self._size = width, height = size or SIZE
        self._pitch = min(width / 16, height / 9)
        self._index = 0
        self._backdrop = _dusk(self._size)
        self._scene = self._backdrop.copy()
        for kind in KINDS:
            for column, row in np.ndindex(_COLUMNS, _ROWS):
                self._draw(self._scene, kind, self._center(kind, column, row), 0, 0)

    def read(self, timeout: float | None = None) -> Frame | None:
        if self.ended:
            return None
        index, time = self._index, self._index / self.rate
        self._index += 1
        image = self._scene.copy()
        phase = time % ROUND_SECONDS
        ramp = min(phase / _FADE_SECONDS, (ROUND_SECONDS - phase) / _FADE_SECONDS, 1)
        oddness = 1 if time < _FADE_SECONDS else ramp * ramp * (3 - 2 * ramp)
        half = self._pitch / 2
        for kind, (x, y) in self.targets(time).items():
            cell = np.s_[round(y - half) : round(y + half), round(x - half) : round(x + half)]
            image[cell] = self._backdrop[cell]
            self._draw(image, kind, (x, y), oddness, time)
        return Frame(image, time, index, self.name, self._epoch)

    def targets(self, time: float) -> dict[str, tuple[float, float]]:
        """Where each odd one out is, in pixels."""
        turn = int(time / ROUND_SECONDS)
        return {
            kind: self._center(kind, *_TURNS[(turn + number) % len(_TURNS)])
            for number, kind in enumerate(KINDS)
        }

    def _seek(self, time: float) -> None:
        self._index = int((time + INSTANT) * self.rate)

    def _center(self, kind: str, column: int, row: int) -> tuple[float, float]:
        across = (KINDS.index(kind) - 1) * (_COLUMNS + 1) + column - (_COLUMNS - 1) / 2
        down = row - (_ROWS - 1) / 2
        return self._size[0] / 2 + across * self._pitch, self._size[1] / 2 + down * self._pitch

    def _draw(
        self, image: Bytes, kind: str, center: tuple[float, float], oddness: float, time: float
    ) -> None:
        at = complex(*center)
        if kind == "color":
            color = [
                usual + (odd - usual) * oddness for usual, odd in zip(_TEAL, _CORAL, strict=True)
            ]
            _capsule(image, at, 0, 0.27 * self._pitch, color)
        elif kind == "orientation":
            reach = 0.3 * self._pitch * np.exp(1j * math.pi * (oddness / 2 - 0.25))
            _capsule(image, at, reach, 0.09 * self._pitch, _SAND)
        else:
            orbit = 0.27 * self._pitch * oddness * np.exp(2j * math.pi * 1.25 * time)
            _capsule(image, at + orbit, 0, 0.2 * self._pitch, _BLUE)


def _capsule(
    image: Bytes, center: complex, reach: complex, radius: float, color: Sequence[float]
) -> None:
    """A bar with round ends at `center` plus and minus `reach`, or a disc if that is zero."""
    arc = radius * np.exp(1j * (np.angle(reach) + np.linspace(-math.pi / 2, math.pi / 2, 24)))
    outline = center + np.concatenate([reach + arc, -reach - arc])
    points = np.round(outline.view(np.float64).reshape(-1, 2) * 2**_SUBPIXEL).astype(np.int32)
    cv2.fillConvexPoly(image, points, color, cv2.LINE_AA, _SUBPIXEL)


def _dusk(size: Size) -> Bytes:
    down, across = np.mgrid[0:1:36j, 0:1:64j][..., None]
    glow = np.exp(-((across - 0.5) ** 2 + (down - 0.55) ** 2) / 0.18)
    small = (1 - down) * _SKY + down * _HORIZON + glow * _GLOW
    return np.asarray(cv2.resize(small.round().astype(np.uint8), size), np.uint8)
