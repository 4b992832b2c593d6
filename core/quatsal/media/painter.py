"""Draws a `Layout`."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import cv2
import numpy as np

from quatsal.drawing import overlay
from quatsal.media import marks
from quatsal.media.frame import Picture, size_of
from quatsal.media.layout import Layout, describe
from quatsal.pixels import check_size
from quatsal.yuv import YuvImage

if TYPE_CHECKING:
    from quatsal.arrays import Bytes
    from quatsal.result import Saliency

_FULL_MOTION = 0.25
"""The change of brightness that the inset shows as white."""


def paint(layout: Layout, picture: Picture, result: Saliency) -> Picture:
    if layout.width:
        from quatsal.media.convert import resized

        width, height = size_of(picture)
        size = layout.width, max(round(height * layout.width / width), 1)
        check_size(*size)
        picture = resized(picture, size)
    if not isinstance(picture, YuvImage) and picture.ndim == 2:
        picture = np.dstack([picture] * 3)
    paired = layout.style == "side-by-side"
    canvas, out = _pair(picture) if paired else (None, None)
    style = "overlay" if paired else layout.style
    drawn = overlay(
        picture, result, style=style, colormap=layout.colormap, opacity=layout.opacity, out=out
    )
    _annotate(layout, drawn, result)
    return drawn if canvas is None else canvas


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


def _annotate(layout: Layout, picture: Picture, result: Saliency) -> None:
    width, height = size_of(picture)
    zoom = width / result.frame_size[0]
    unit = max(round(min(width, height) / 48), 7) * 2
    line, margin = max(unit // 14, 1), unit // 4 * 2
    for region in result.regions() if layout.boxes else ():
        x, y, across, down = (round(side * zoom) for side in region.box)
        marks.outline(picture, (x, y, across, down), line)
    for number, peak in enumerate(result.peaks(layout.peaks) if layout.peaks else (), 1):
        aside = 0.0
        if diameter := result.scale_at(peak.x, peak.y):
            marks.ring(picture, peak.x * zoom, peak.y * zoom, diameter * zoom / 2, line)
            aside = (diameter * zoom + unit) / 8**0.5  # the number touches the ring from outside
        # Towards the middle, so that it stays in the picture.
        x, y = (
            round(place * zoom + math.copysign(aside, side / 2 - place * zoom) - unit / 2)
            for place, side in ((peak.x, width), (peak.y, height))
        )
        marks.stamp(picture, marks.badge(number, unit), x, y)
    if layout.inset:
        size = max(width // 5, 1), max(height // 5, 1)
        level = cv2.convertScaleAbs(np.sqrt(result.motion / _FULL_MOTION), alpha=255)
        x = width - margin - size[0]
        marks.paste(picture, np.asarray(cv2.resize(level, size), np.uint8), x, margin)
        marks.outline(picture, (x, margin, *size), 1)
        marks.stamp(picture, marks.label("motion", unit * 2 // 3, size[0]), x + 2, margin + 2)
    if layout.caption:
        text = marks.label(describe(result.settings), unit, width - 2 * margin)
        marks.stamp(picture, text, margin, height - margin - len(text))
