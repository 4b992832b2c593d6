"""Paints a pane. The screen and every file that the window saves are painted by this."""

from typing import TYPE_CHECKING

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPainterPath

from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.swatches import DARK, Colors
from quatsal_app.qt.theme import font
from quatsal_app.window.model import readouts
from quatsal_app.window.model.area_edits import Areas
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import Shot
from quatsal_app.window.widgets import annotations

if TYPE_CHECKING:
    from quatsal.arrays import Bytes

CAPTION = 28
_GAP = 8


def annotate(
    painter: QPainter,
    area: QRectF,
    shot: Shot,
    index: int,
    state: WindowState,
    areas: Areas,
    *,
    chosen: str | None = None,
    value: float | None = None,
) -> None:
    """All that goes over a pane's picture. The `chosen` area gets handles, and `value` a tick."""
    view = shot.views[index]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.save()
    painter.setClipRect(area)
    if view.crop:
        annotations.draw_crop(painter, area, annotations.box_on(area, shot, view.crop))
    annotations.draw_marks(painter, area, view)
    for name, item in areas.items():
        box, share = annotations.box_on(area, shot, item.box), view.shares.get(name)
        annotations.draw_area(painter, area, box, name, share, chosen=name == chosen)
    if view.remark:
        annotations.draw_remark(painter, area, view.remark)
    if state.legend and index == state.selected and state.style != "spotlight":
        annotations.draw_legend(painter, area, view, to_qimage(shot.ramp), value)
    painter.restore()


def draw_caption(
    painter: QPainter, area: QRectF, shot: Shot, index: int, theme: Colors, *, lit: bool, end: str
) -> None:
    """The strip above `area` that names a compared pane, with `end` at its end."""
    view, left, top = shot.views[index], area.left(), area.top() - CAPTION
    painter.fillRect(QRectF(left, top, area.width(), CAPTION), QColor(theme.stage))
    badge = QPainterPath()
    badge.addRoundedRect(QRectF(left, top + 2, 18, 18), 5, 5)
    painter.fillPath(badge, QColor(theme.accent if lit else theme.raised))
    painter.setFont(font(11, QFont.Weight.Bold))
    painter.setPen(QColor(theme.panel if lit else theme.text))
    name = readouts.PANE_NAMES[index]
    painter.drawText(badge.boundingRect(), Qt.AlignmentFlag.AlignCenter, name)
    line = QRectF(left + 26, top + 2, area.width() - 26, 18)
    details = readouts.pane_details(view.settings, [other.settings for other in shot.views])
    annotations.write(painter, line, view.settings.entry.label, theme.text, strong=True)
    annotations.write(painter, line, end, theme.muted, last=True)
    annotations.write(painter, line, details, theme.muted)


def paint_sheet(shot: Shot, state: WindowState, columns: int, scale: float) -> "Bytes":
    """All panes as one BGRA picture, for a file. Any thread may call; a lone view is painted on."""
    import numpy as np

    canvas, count = shot.views[0].image, len(shot.views)
    height, width = canvas.shape[:2]
    gap, caption = (round(scale * length) * (count > 1) for length in (_GAP, CAPTION))
    across, down = width + gap, height + caption + gap
    corners = [
        (gap + n % columns * across, gap + caption + n // columns * down) for n in range(count)
    ]
    if count > 1:
        shape = corners[-1][1] + height + gap, gap + min(columns, count) * across, 4
        canvas = np.empty(shape, np.uint8)
        to_qimage(canvas, writable=True).fill(QColor(DARK.stage))
        for view, (x, y) in zip(shot.views, corners, strict=True):
            canvas[y : y + height, x : x + width] = view.image
    image = to_qimage(canvas, writable=True)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        for index, corner in enumerate(corners):
            area = QRectF(*(length / scale for length in (*corner, width, height)))
            annotate(painter, area, shot, index, state, shot.areas)
            if count > 1:
                draw_caption(painter, area, shot, index, DARK, lit=False, end="")
    return canvas
