"""One picture on the stage, with its caption, and what the pointer does on it."""

from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.theme import colors
from quatsal_app.window.model import readouts
from quatsal_app.window.model.area_edits import Grip, grip_at, new_grip
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Shot
from quatsal_app.window.widgets import annotations, sheet

_RADIUS = 8
_REACH = 6
"""How near the pointer must be to an edge to take it. A shorter drag is a click."""
_Cursor = Qt.CursorShape


class Pane(QWidget):
    """Paints its view of the newest shot. The worker has already scaled it to the screen."""

    pointed = pyqtSignal(object)
    """Where the pointer is, as shares of the frame; None once it leaves."""
    painted = pyqtSignal(object)
    double_clicked = pyqtSignal()
    panned = pyqtSignal(QPointF)
    naming = pyqtSignal(str)
    """The user has drawn this area, or asks to rename it."""

    def __init__(self, model: Model, index: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._model, self._index = model, index
        self.caption = 0
        self.rounded = True
        self.pointer: tuple[float, float] | None = None
        self._grip: Grip | None = None
        self._pressed: QPointF | None = None
        """Where on the screen a drag began or, for a pan, has got to."""
        self._new = self._moved = False
        self.setMouseTracking(True)
        self.setCursor(_Cursor.CrossCursor)
        self.setAccessibleName(f"Pane {readouts.PANE_NAMES[index]}")

    @property
    def picture(self) -> QRectF:
        return QRectF(self.rect().adjusted(0, self.caption, 0, 0))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shot = self._model.shot
        with QPainter(self) as painter:
            if not shot or self._index >= len(shot.views):
                painter.fillRect(self.rect(), QColor(colors().stage))
                if self._model.preparing:
                    painter.setPen(QColor(colors().muted))
                    painter.drawText(self.picture, Qt.AlignmentFlag.AlignCenter, "Preparing…")
                return
            self._draw(painter, shot)
        self.painted.emit(shot)

    def _draw(self, painter: QPainter, shot: Shot) -> None:
        model, index, area, theme = self._model, self._index, self.picture, colors()
        view, selected = shot.views[index], index == model.state.selected
        painter.drawImage(area, to_qimage(view.image))
        value = view.value_at(*self.pointer) if self.pointer else None
        sheet.annotate(
            painter, area, shot, index, model.state, model.areas, chosen=model.area, value=value
        )
        if self.pointer:
            place = self.pointer[0] * shot.size[0], self.pointer[1] * shot.size[1], 0, 0
            point = annotations.box_on(area, shot, place).topLeft()
            annotations.draw_probe(painter, area, view, point, value or 0)
        if self.rounded:
            annotations.round_corners(painter, area, _RADIUS, theme.stage)
        if self.caption:
            latency = readouts.milliseconds(view.latency)
            sheet.draw_caption(painter, area, shot, index, theme, lit=selected, end=latency)
        if selected and self.caption:
            path = QPainterPath()
            path.addRoundedRect(area.adjusted(1, 1, -1, -1), _RADIUS - 1, _RADIUS - 1)
            painter.strokePath(path, QPen(QColor(theme.accent), 2))

    def _in_frame(self, shot: Shot, point: QPointF) -> tuple[float, float, float]:
        """A point as pixels of the frame, and how many of those there are to one of the pane's."""
        area, (x, y, width, height) = self.picture, shot.box
        across, down = width / area.width(), height / area.height()
        return x + point.x() * across, y + (point.y() - area.top()) * down, across

    def _grip_at(self, event: QMouseEvent) -> Grip | None:
        if not (shot := self._model.shot):
            return None
        x, y, scale = self._in_frame(shot, event.position())
        if self._model.drawing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return new_grip(self._model.areas, x, y)
        return grip_at(self._model.areas, x, y, _REACH * scale)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        model = self._model
        model.change(selected=self._index)
        if event and event.button() == Qt.MouseButton.LeftButton:
            self._grip = grip = self._grip_at(event)
            self._pressed, self._moved = event.globalPosition(), False
            self._new = grip is not None and grip.name not in model.areas
            model.publish(area=grip and grip.name)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if not (event and (shot := self._model.shot)):
            return
        x, y, scale = self._in_frame(shot, event.position())
        if self._pressed is None:
            self.setCursor(self._cursor(self._grip_at(event)))
            inside = self.picture.contains(event.position())
            self.pointed.emit((x / shot.size[0], y / shot.size[1]) if inside else None)
            return
        step = event.globalPosition() - self._pressed
        self._moved = self._moved or step.manhattanLength() >= _REACH
        if not self._moved:
            return
        self.pointed.emit(None)
        if grip := self._grip:
            area = grip.dragged(step.x() * scale, step.y() * scale, shot.size)
            self._model.edit_areas(lambda areas: {**areas, grip.name: area})
        else:
            self._pressed = event.globalPosition()
            self.panned.emit(step)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        grip, self._grip, self._pressed = self._grip, None, None
        if grip and self._new and grip.name in self._model.areas:
            self._model.publish(drawing=False)
            self.naming.emit(grip.name)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if not (event and (grip := self._grip_at(event))):
            self.double_clicked.emit()
        elif grip.name in self._model.areas:
            self.naming.emit(grip.name)

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointed.emit(None)

    def _cursor(self, grip: Grip | None) -> Qt.CursorShape:
        if not grip:
            return _Cursor.OpenHandCursor if self._model.viewport.zoomed else _Cursor.CrossCursor
        if grip.name not in self._model.areas:
            return _Cursor.CrossCursor
        if grip.left and grip.right:
            return _Cursor.SizeAllCursor
        if not (grip.top or grip.bottom):
            return _Cursor.SizeHorCursor
        if not (grip.left or grip.right):
            return _Cursor.SizeVerCursor
        return _Cursor.SizeFDiagCursor if grip.left == grip.top else _Cursor.SizeBDiagCursor
