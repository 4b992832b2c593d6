"""What is painted over a picture: peaks, areas, the crop, the legend and the pointer's value."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen, QRegion

from quatsal.drawing.marks import Box
from quatsal_app.qt.theme import font
from quatsal_app.window.model.readouts import percent
from quatsal_app.window.model.updates import Shot, View

_WHITE = QColor("white")
_INK = QColor(12, 12, 16, 200)
_SHADOW = QColor(0, 0, 0, 90)
_VEIL = QColor(0, 0, 0, 150)
_AREA = QColor("#5fe3ff")
_CENTER = Qt.AlignmentFlag.AlignCenter


def round_corners(painter: QPainter, area: QRectF, radius: float, behind: str) -> None:
    """Cover the corners of `area`, which is far cheaper than clipping a picture to them."""
    corners = QPainterPath()
    corners.addRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))
    corners.addRoundedRect(area, radius, radius)
    painter.fillPath(corners, QColor(behind))


def write(
    painter: QPainter,
    line: QRectF,
    text: str,
    color: str,
    *,
    strong: bool = False,
    last: bool = False,
) -> None:
    """Write as much of `text` as fits at the start or the end of `line`, and take that off it."""
    painter.setFont(font(12, QFont.Weight.DemiBold if strong else QFont.Weight.Normal))
    painter.setPen(QColor(color))
    metrics = painter.fontMetrics()
    fitted = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
    side = Qt.AlignmentFlag.AlignRight if last else Qt.AlignmentFlag.AlignLeft
    painter.drawText(line, side | Qt.AlignmentFlag.AlignVCenter, fitted)
    used = metrics.horizontalAdvance(fitted) + 7
    line.adjust(*((0, 0, -used, 0) if last else (used, 0, 0, 0)))


def draw_marks(painter: QPainter, area: QRectF, view: View) -> None:
    rings, boxes, badge, line = view.marks.place(area.width(), area.height())
    path = QPainterPath()
    for box in boxes:
        path.addRect(QRectF(*box))
    for ring in rings:
        path.addEllipse(QPointF(ring.x, ring.y), ring.radius, ring.radius)
    _outline(painter, path.translated(area.topLeft()), line)
    painter.setFont(font(round(0.68 * badge), QFont.Weight.Bold))
    for number, ring in enumerate(rings, 1):
        disc = QRectF(0, 0, badge, badge)
        disc.moveCenter(area.topLeft() + QPointF(*ring.badge))
        _plate(painter, disc, str(number), _WHITE, _INK)


def box_on(area: QRectF, shot: Shot, box: Box) -> QRectF:
    """Where a box of the frame's pixels is, when the shot is painted on `area`."""
    (x, y, width, height), (left, top, *size) = box, shot.box
    across, down = area.width() / size[0], area.height() / size[1]
    placed = QRectF((x - left) * across, (y - top) * down, width * across, height * down)
    return placed.translated(area.topLeft())


def draw_crop(painter: QPainter, area: QRectF, box: QRectF) -> None:
    """Dim all but `box`."""
    seen = QRegion(area.toAlignedRect()).subtracted(QRegion(box.toRect()))
    painter.save()
    painter.setClipRegion(seen, Qt.ClipOperation.IntersectClip)
    painter.fillRect(area, _VEIL)
    painter.restore()
    _frame(painter, box.adjusted(1, 1, -1, -1), _WHITE, 1.5)


def draw_area(
    painter: QPainter, area: QRectF, box: QRectF, name: str, share: float | None, *, chosen: bool
) -> None:
    """A named box. Without a share, as outside its span of time, it is faint."""
    if not box.intersects(area):
        return
    painter.setOpacity(0.45 if share is None else 1)
    _frame(painter, box, _AREA, 2)
    for corner in (box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()) * chosen:
        painter.fillRect(QRectF(corner.x() - 3.5, corner.y() - 3.5, 7, 7), _WHITE)
    painter.setFont(font(12, QFont.Weight.DemiBold))
    text = painter.fontMetrics().elidedText(
        " ".join(name.split()), Qt.TextElideMode.ElideRight, 160
    )
    text += "" if share is None else f"  {percent(share)}"
    plate = QRectF(box.left() - 1, box.top() - 24, _width(painter, text), 20)
    _plate(painter, _keep_within(plate, area), text, _AREA, _INK.darker())
    painter.setOpacity(1)


def draw_legend(
    painter: QPainter, area: QRectF, view: View, ramp: QImage, value: float | None
) -> None:
    """The colour map from 0 to its top, with a tick at `value`."""
    painter.setFont(font(11, QFont.Weight.Medium))
    roomy = area.width() > 500
    start, end = f"{view.layer.capitalize()}   0" if roomy else "0", _number(view, view.top, "g")
    left, right = (painter.fontMetrics().horizontalAdvance(text) for text in (start, end))
    length = min(120, area.width() / 5)
    margin, height = (10, 24) if roomy else (7, 18)
    plate = QRectF(0, 0, left + length + right + 36, height)
    if plate.width() + margin > area.width():
        return
    plate.moveBottomLeft(area.bottomLeft() + QPointF(margin, -margin))
    bar = QRectF(plate.left() + left + 18, plate.center().y() - 3, length, 6)
    _plate(painter, plate, "")
    words = plate.adjusted(11, 0, -11, 0)
    painter.drawText(words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft, start)
    painter.drawText(words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, end)
    painter.drawImage(bar, ramp)
    if value is not None:
        x = bar.left() + length * min(value / view.top, 1)
        painter.fillRect(QRectF(x - 1, bar.top() - 3, 2, 12), _WHITE)


def draw_probe(painter: QPainter, area: QRectF, view: View, point: QPointF, value: float) -> None:
    """The value at a place, beside a dot."""
    dot = QPainterPath()
    dot.addEllipse(point, 2, 2)
    _outline(painter, dot, 1.6)
    text = _number(view, value, ".2f")
    painter.setFont(font(12, QFont.Weight.DemiBold))
    plate = QRectF(point.x() + 12, point.y() + 12, _width(painter, text), 22)
    _plate(painter, _keep_within(plate, area), text)


def draw_remark(painter: QPainter, area: QRectF, text: str) -> None:
    painter.setFont(font(11, QFont.Weight.Medium))
    room = int(area.width()) - 40
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
    _plate(painter, QRectF(area.left() + 10, area.top() + 10, _width(painter, text), 24), text)


def _number(view: View, value: float, style: str) -> str:
    return f"{value:.0f} px" if view.layer == "scale" else format(value, style)


def _width(painter: QPainter, text: str) -> int:
    return painter.fontMetrics().horizontalAdvance(text) + 20


def _keep_within(box: QRectF, area: QRectF) -> QRectF:
    box.moveLeft(max(area.left() + 2, min(box.left(), area.right() - box.width() - 2)))
    box.moveTop(max(area.top() + 2, min(box.top(), area.bottom() - box.height() - 2)))
    return box


def _frame(painter: QPainter, box: QRectF, color: QColor, width: float) -> None:
    """Four strips, which cost far less than a stroked path."""
    for ink, half in (_SHADOW, width / 2 + 1), (color, width / 2):
        for y in box.top(), box.bottom():
            painter.fillRect(
                QRectF(box.left() - half, y - half, box.width() + 2 * half, 2 * half), ink
            )
        for x in box.left(), box.right():
            painter.fillRect(QRectF(x - half, box.top(), 2 * half, box.height()), ink)


def _outline(painter: QPainter, path: QPainterPath, width: float) -> None:
    painter.strokePath(path, QPen(_SHADOW, width + 2))
    painter.strokePath(path, QPen(_WHITE, width))


def _plate(
    painter: QPainter, box: QRectF, text: str, fill: QColor = _INK, ink: QColor = _WHITE
) -> None:
    path = QPainterPath()
    path.addRoundedRect(box, box.height() / 2, box.height() / 2)
    painter.fillPath(path, fill)
    painter.setPen(ink)
    painter.drawText(box, _CENTER, text)
