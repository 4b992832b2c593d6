"""Small marks drawn on a picture of either kind: rings, boxes, text and insets."""

from functools import lru_cache

import cv2
import numpy as np

from quatsal.arrays import Bytes
from quatsal.drawing.marks import Box
from quatsal.image.picture import Picture, size_of
from quatsal.image.yuv import YuvImage

WHITE, INK = (255, 255, 255), (24, 18, 16)
_SHADE = 0.7
"""Opacity of the dark ground that keeps a white mark legible on any picture."""
_OVERSAMPLE = 3
_BITS = 4


def stamp(picture: Picture, patch: Bytes, x: int, y: int) -> None:
    """Blend a BGRA `patch` onto `picture` with its top left at (x, y). It may overhang."""
    width, height = size_of(picture)
    patch = patch[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    if not patch.size:
        return
    x, y = max(x, 0), max(y, 0)
    layers = patch.astype(np.float32)
    alpha = layers[..., 3:] / 255
    if not isinstance(picture, YuvImage):
        area = picture[y : y + patch.shape[0], x : x + patch.shape[1], :3]
        area[:] = area + alpha * (layers[..., :3] - area) + 0.5
        return
    matrix = picture.from_rgb[:, [2, 1, 0, 3]] * np.array([1, 1, 1, 255], np.float32)
    inks = cv2.transform(layers[..., :3], matrix) * alpha
    for channel, plane in enumerate(picture.planes):
        across, down = round(width / plane.shape[1]), round(height / plane.shape[0])
        area = plane[y // down :, x // across :][
            : -(-patch.shape[0] // down), : -(-patch.shape[1] // across)
        ]
        ink = cv2.resize(inks[..., channel], size_of(area))
        cover = cv2.resize(alpha[..., 0], size_of(area))
        area[:] = area * (1 - cover) + ink + 0.5


def outline(picture: Picture, box: Box, line: int) -> None:
    """A white rectangle with a dark edge."""
    x, y, width, height = box
    corners = _fixed(x, y), _fixed(x + width, y + height)
    for pixels, ink, thickness in _strokes(picture, line):
        cv2.rectangle(pixels, *corners, ink, thickness, cv2.LINE_AA, _BITS)


def ring(picture: Picture, x: float, y: float, radius: float, line: int) -> None:
    """A white circle with a dark edge."""
    for pixels, ink, thickness in _strokes(picture, line):
        cv2.circle(
            pixels, _fixed(x, y), round(radius * 2**_BITS), ink, thickness, cv2.LINE_AA, _BITS
        )


def _fixed(x: float, y: float) -> tuple[int, int]:
    """OpenCV counts from the middle of the first pixel."""
    return round((x - 0.5) * 2**_BITS), round((y - 0.5) * 2**_BITS)


def _strokes(picture: Picture, line: int) -> list[tuple[Bytes, tuple[int, ...], int]]:
    pixels = picture.y if isinstance(picture, YuvImage) else picture
    white = 235 if isinstance(picture, YuvImage) and not picture.full_range else 255
    return [
        (pixels, (*[level] * 3, 255), width) for level, width in ((48, line + 1), (white, line))
    ]


@lru_cache(maxsize=128)
def badge(number: int, diameter: int) -> Bytes:
    """A number on a white disc, as a BGRA patch."""
    from PIL import Image, ImageDraw, ImageFont

    side = diameter * _OVERSAMPLE
    image = Image.new("RGBA", (side, side), (*WHITE, 0))
    draw = ImageDraw.Draw(image)
    draw.ellipse((0, 0, side - 1, side - 1), WHITE)
    font = ImageFont.load_default(side * 0.68)
    draw.text((side / 2, side / 2), str(number), INK, font, "mm", stroke_width=side / 80)
    return np.asarray(image.reduce(_OVERSAMPLE))


@lru_cache(maxsize=8)
def label(text: str, height: int, widest: int) -> Bytes:
    """A line of text on a dark ground, as a BGRA patch. Smaller type keeps it within `widest`."""
    from PIL import Image, ImageDraw, ImageFont

    length = ImageFont.load_default(height * 0.6).getlength(text) + height
    height = max(int(height * min(widest / length, 1)), 8)
    font = ImageFont.load_default(height * 0.6)
    image = Image.new("RGBA", (round(font.getlength(text)) + height, height), (*INK, 0))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle(
        (0, 0, image.width - 1, height - 1), height // 5, (*INK, round(255 * _SHADE))
    )
    draw.text((height / 2, height / 2), text, WHITE, font, "lm")
    return np.asarray(image)


def paste(picture: Picture, grey: Bytes, x: int, y: int) -> None:
    """Put a grey picture on `picture` with its top left at (x, y), if it fits."""
    width, height = size_of(picture)
    right, bottom = x + grey.shape[1], y + grey.shape[0]
    if x < 0 or y < 0 or right > width or bottom > height:
        return
    if not isinstance(picture, YuvImage):
        picture[y:bottom, x:right, :3] = grey[..., None]
        return
    limited = not picture.full_range
    picture.y[y:bottom, x:right] = (
        cv2.convertScaleAbs(grey, None, 219 / 255, 16) if limited else grey
    )
    across, down = round(width / picture.u.shape[1]), round(height / picture.u.shape[0])
    for plane in picture.u, picture.v:
        plane[y // down : bottom // down, x // across : right // across] = 128
