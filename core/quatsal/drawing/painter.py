"""The steps that turn a frame and its result into a picture to save."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from quatsal.drawing import stamps
from quatsal.drawing.heatmap import overlay
from quatsal.drawing.marks import FULL_MOTION, Marks
from quatsal.image.picture import Picture, size_of
from quatsal.image.pixels import check_size
from quatsal.image.yuv import YuvImage

if TYPE_CHECKING:
    from quatsal.arrays import Bytes
    from quatsal.result.saliency import Saliency


def scaled(picture: Picture, width: int) -> Picture:
    from quatsal.image.convert import resized

    old = size_of(picture)
    size = width, max(round(old[1] * width / old[0]), 1)
    check_size(*size)
    return resized(picture, size)


def heated(
    picture: Picture, result: Saliency, style: str, colormap: str, opacity: float
) -> tuple[Picture, Picture]:
    """A new picture, and the part of it that has the map: its right half if "side-by-side"."""
    if not isinstance(picture, YuvImage) and picture.ndim == 2:
        picture = np.dstack([picture] * 3)
    paired = style == "side-by-side"
    canvas, out = _pair(picture) if paired else (None, None)
    style = "overlay" if paired else style
    drawn = overlay(picture, result, style=style, colormap=colormap, opacity=opacity, out=out)
    return drawn if canvas is None else canvas, drawn


def _pair(picture: Picture) -> tuple[Picture, Picture]:
    """A canvas with the picture on its left, and a view of its right half."""
    if not isinstance(picture, YuvImage):
        canvas, right = _doubled(picture, picture.shape[1])
        return canvas, right
    # Both halves must start on a chroma sample.
    step = round(picture.y.shape[1] / picture.u.shape[1])
    columns = picture.u.shape[1]
    y, u, v = (
        _doubled(plane, half)
        for plane, half in zip(picture.planes, (columns * step, columns, columns), strict=True)
    )
    return replace(picture, y=y[0], u=u[0], v=v[0]), replace(picture, y=y[1], u=u[1], v=v[1])


def _doubled(pixels: Bytes, half: int) -> tuple[Bytes, Bytes]:
    width = pixels.shape[1]
    canvas = np.empty((pixels.shape[0], half + width, *pixels.shape[2:]), np.uint8)
    canvas[:, :width] = pixels
    canvas[:, width:half] = pixels[:, -1:]
    return canvas, canvas[:, half:]


def mark(picture: Picture, result: Saliency, peaks: int, boxes: bool) -> None:
    rings, outlines, badge, line = Marks.of(result, peaks, boxes=boxes).place(*size_of(picture))
    for box in outlines:
        stamps.outline(picture, box, round(line))
    for number, ring in enumerate(rings, 1):
        stamps.ring(picture, ring.x, ring.y, ring.radius, round(line))
        x, y = (round(middle - badge / 2) for middle in ring.badge)
        stamps.stamp(picture, stamps.badge(number, round(badge)), x, y)


def inset_motion(picture: Picture, result: Saliency) -> None:
    (width, height), (unit, margin) = size_of(picture), _type_and_margin(picture)
    size = max(width // 5, 1), max(height // 5, 1)
    level = cv2.convertScaleAbs(np.sqrt(result.motion / FULL_MOTION), alpha=255)
    x = width - margin - size[0]
    stamps.paste(picture, np.asarray(cv2.resize(level, size), np.uint8), x, margin)
    stamps.outline(picture, (x, margin, *size), 1)
    stamps.stamp(picture, stamps.label("motion", unit * 2 // 3, size[0]), x + 2, margin + 2)


def caption(picture: Picture, words: str) -> None:
    (width, height), (unit, margin) = size_of(picture), _type_and_margin(picture)
    text = stamps.label(words, unit, width - 2 * margin)
    stamps.stamp(picture, text, margin, height - margin - len(text))


def _type_and_margin(picture: Picture) -> tuple[int, int]:
    unit = max(round(min(size_of(picture)) / 48), 7) * 2
    return unit, unit // 4 * 2
