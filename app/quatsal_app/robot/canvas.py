"""Smooth lines and text on a BGRA array, with no need of Qt or a display."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from quatsal.arrays import Bytes
from quatsal.drawing.stamps import stamp

_BITS = 4


def bgra(color: str) -> tuple[int, ...]:
    return *reversed(bytes.fromhex(color[1:])), 255


class Canvas:
    """Places are in pixels. Line widths, radii and type are in points of `scale` pixels."""

    def __init__(self, pixels: Bytes, scale: float) -> None:
        self.pixels, self.scale = pixels, scale
        self.size = np.array(pixels.shape[1::-1])

    def part(self, x: int, y: int, width: int, height: int) -> "Canvas":
        return Canvas(self.pixels[y : y + height, x : x + width], self.scale)

    def fill(self, color: str) -> None:
        cv2.rectangle(self.pixels, (0, 0), self.size.tolist(), bgra(color), -1)

    def line(self, points: Any, color: str, width: float = 1, *, closed: bool = False) -> None:
        thickness = max(round(width * self.scale), 1)
        cv2.polylines(
            self.pixels, [_fixed(points)], closed, bgra(color), thickness, cv2.LINE_AA, _BITS
        )

    def circle(self, middle: Any, radius: float, color: str, width: float = 0) -> None:
        """A ring, or with no width a disc."""
        thickness = max(round(width * self.scale), 1) if width else -1
        where, size = _fixed(middle).tolist(), round(radius * self.scale * 2**_BITS)
        cv2.circle(self.pixels, where, size, bgra(color), thickness, cv2.LINE_AA, _BITS)

    def text(self, words: str, x: float, y: float, color: str, *, right: bool = False) -> None:
        """Write from (or up to) x, centred on y."""
        patch = _lettering(words, round(13 * self.scale), color)
        left = round(x - patch.shape[1] * right)
        stamp(self.pixels, patch, left, round(y - patch.shape[0] / 2))


def _fixed(points: Any) -> Any:
    return np.clip(np.multiply(points, 2**_BITS), -(2**19), 2**19).round().astype(np.int32)


@lru_cache(maxsize=8)
def _font(pixels: int) -> Any:
    return ImageFont.load_default(pixels)


@lru_cache(maxsize=512)
def _lettering(words: str, pixels: int, color: str) -> Bytes:
    font, ink = _font(pixels), bgra(color)[:3]
    image = Image.new("RGBA", (round(font.getlength(words)) + 2, 2 * pixels), (*ink, 0))
    ImageDraw.Draw(image).text((0, pixels), words, (*ink, 255), font, "lm")
    return np.asarray(image)
