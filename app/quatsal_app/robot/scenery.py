"""The demo's backdrop: a bay at dusk, with a handful of things worth a look."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from quatsal.arrays import Bytes

SIZE = (1280, 720)
_FINE = 2
"""It is drawn this much larger and then reduced, for smooth edges."""
_HORIZON = 430
_SKY = {0: "#1d2747", 200: "#3b4470", 350: "#7b6888", _HORIZON: "#b88a8a"}
_SEA = {_HORIZON + 1: "#5d5c80", 520: "#35416a", SIZE[1]: "#1b2644"}


class _Pen:
    """Draws in pixels from an origin."""

    def __init__(self, image: Image.Image, x: float = 0, y: float = 0) -> None:
        self._draw, self._origin = ImageDraw.Draw(image, "RGBA"), (x, y)

    def polygon(self, color: str, *points: float) -> None:
        self._draw.polygon(self._place(points), color)

    def box(self, color: str, *corners: float) -> None:
        self._draw.rectangle(self._place(corners), color)

    def oval(self, color: str, x: float, y: float, across: float, down: float) -> None:
        self._draw.ellipse(self._place((x - across, y - down, x + across, y + down)), color)

    def _place(self, points: tuple[float, ...]) -> list[float]:
        return ((np.reshape(points, (-1, 2)) + self._origin) * _FINE).ravel().tolist()


def scenery() -> Bytes:
    """The picture, as BGR."""
    image = Image.fromarray(_gradient(_SKY | _SEA)).resize([side * _FINE for side in SIZE])
    pen, random = _Pen(image), np.random.default_rng(4)
    for x, y, size in random.uniform((0, 0, 0.5), (SIZE[0], 260, 1.3), (110, 3)):
        pen.oval("#ffffff70", x, y, size, size)
    for x, y, size in random.uniform((0, _HORIZON + 8, 8), (*SIZE, 34), (150, 3)):
        pen.oval("#c9c2e61c", x, y, size, 0.9)
    across = np.arange(0, SIZE[0] + 1, 4)
    for color, height, phase in (("#6a5f83", 70, 0.4), ("#504e74", 36, 2.9)):
        waves = sum(np.sin(across * n / 170 + phase * n * n) / n for n in (1, 2.3, 4.1, 9))
        ridge = np.column_stack([across, _HORIZON - height * (0.65 + 0.33 * waves)])
        pen.polygon(color, 0, _HORIZON, *ridge.ravel(), SIZE[0], _HORIZON)
    pen.oval("#222c48", 130, 560, 330, 92)
    pen.oval("#1a2339", 60, 650, 400, 120)
    pen.oval("#222c48", 1130, 520, 260, 52)
    things: dict[Callable[[_Pen], None], tuple[int, int]] = {
        _moon: (905, 165),
        _balloon: (440, 205),
        _lighthouse: (300, 488),
        _boat: (650, 470),
        _cabin: (1000, 482),
        _buoy: (800, 575),
    }
    for draw, place in things.items():
        draw(_Pen(image, *place))
    return np.array(image.reduce(_FINE))[..., ::-1].copy()


def _gradient(stops: dict[int, str]) -> Bytes:
    colors = np.array([list(bytes.fromhex(color[1:])) for color in stops.values()])
    channels = [np.interp(range(SIZE[1]), list(stops), channel) for channel in colors.T]
    return np.transpose(channels).round().astype(np.uint8)[:, None]


def _moon(pen: _Pen) -> None:
    for halo in range(62, 27, -3):
        pen.oval("#f6eecb06", 0, 0, halo, halo)
    pen.oval("#f6eecb", 0, 0, 26, 26)
    for x, y, size in ((-8, -7, 6), (10, 4, 4), (-3, 13, 3)):
        pen.oval("#e0d6ae", x, y, size, size)


def _balloon(pen: _Pen) -> None:
    pen.polygon("#e8483f", -22, 16, 22, 16, 6, 39, -6, 39)
    for color, across in (("#e8483f", 27), ("#ffc94d", 18), ("#e8483f", 7)):
        pen.oval(color, 0, 0, across, 29)
    pen.box("#2a2238", -5, 39, -4.5, 46)
    pen.box("#2a2238", 4.5, 39, 5, 46)
    pen.box("#9a6238", -6, 46, 6, 54)


def _lighthouse(pen: _Pen) -> None:
    for band, color in enumerate(("#e9e4e0", "#dd4440") * 2):
        low, high, wide = -20 * band, -20 * band - 20, 17 - 1.8 * band
        pen.polygon(color, -wide, low, wide, low, wide - 1.8, high, 1.8 - wide, high)
    for length in range(30, 220, 12):
        pen.polygon("#ffe9a005", 0, -90, length, -90 - length / 8, length, -90 + length / 8)
    pen.box("#ffe27a", -7, -97, 7, -82)
    pen.box("#2a2238", -13, -83, 13, -80)
    pen.polygon("#2a2238", -11, -97, 11, -97, 0, -109)


def _boat(pen: _Pen) -> None:
    pen.oval("#ffffff18", 0, 32, 36, 4)
    pen.polygon("#f4f1ea", 1, -36, 1, 14, 30, 14)
    pen.polygon("#4fd0d8", -2, -26, -2, 14, -24, 14)
    pen.polygon("#a8502f", -30, 18, 34, 18, 24, 29, -22, 29)


def _cabin(pen: _Pen) -> None:
    pen.box("#2a2238", 12, -52, 19, -34)
    pen.box("#a5473c", -26, -28, 26, 2)
    pen.polygon("#2a2238", -33, -27, 33, -27, 0, -50)
    for left in (-18, 5):
        pen.box("#ffd966", left, -20, left + 13, -7)


def _buoy(pen: _Pen) -> None:
    pen.oval("#ffffff18", 0, 19, 26, 4)
    pen.polygon("#35d07f", -13, 10, 13, 10, 5, -18, -5, -18)
    pen.box("#1f9c5c", -17, 9, 17, 17)
    pen.oval("#d9ffe6", 0, -23, 5, 5)
