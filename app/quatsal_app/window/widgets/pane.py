"""One picture on the stage, with its caption."""

from PyQt6.QtCore import QEvent, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.theme import colors, font
from quatsal_app.window.model import readouts
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.updates import Shot, View
from quatsal_app.window.widgets import annotations

CAPTION = 28
_RADIUS = 8


class Pane(QWidget):
    """Paints its view of the newest shot. The worker has already scaled it to the screen."""

    pointed = pyqtSignal(object)
    """Where the pointer is, as shares of the picture; None once it leaves."""
    painted = pyqtSignal(object)
    double_clicked = pyqtSignal()

    def __init__(self, model: Model, index: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._model, self._index = model, index
        self.caption = 0
        self.rounded = True
        self.pointer: tuple[float, float] | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName(f"Pane {readouts.PANE_NAMES[index]}")

    @property
    def picture(self) -> QRectF:
        return QRectF(self.rect().adjusted(0, self.caption, 0, 0))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shot = self._model.shot
        with QPainter(self) as painter:
            if not shot or self._index >= len(shot.views):
                painter.fillRect(self.rect(), QColor(colors().stage))
                return
            self._draw_picture(painter, shot, shot.views[self._index])
            if self.caption:
                self._draw_caption(painter, shot, shot.views[self._index])
        self.painted.emit(shot)

    def _draw_picture(self, painter: QPainter, shot: Shot, view: View) -> None:
        area, state = self.picture, self._model.state
        painter.drawImage(area, to_qimage(view.image))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        annotations.draw_marks(painter, area, view)
        if view.remark:
            annotations.draw_remark(painter, area, view.remark)
        selected = self._index == state.selected
        if state.legend and selected and state.style != "spotlight":
            value = view.value_at(*self.pointer) if self.pointer else None
            annotations.draw_legend(painter, area, view, to_qimage(shot.ramp), value)
        if self.pointer:
            annotations.draw_probe(painter, area, view, *self.pointer)
        if self.rounded:
            annotations.round_corners(painter, area, _RADIUS, colors().stage)
        if selected and self.caption:
            path = QPainterPath()
            path.addRoundedRect(area.adjusted(1, 1, -1, -1), _RADIUS - 1, _RADIUS - 1)
            painter.strokePath(path, QPen(QColor(colors().accent), 2))

    def _draw_caption(self, painter: QPainter, shot: Shot, view: View) -> None:
        theme, selected = colors(), self._index == self._model.state.selected
        painter.fillRect(0, 0, self.width(), self.caption, QColor(theme.stage))
        line = QRectF(0, 2, self.width(), 18)
        badge = QPainterPath()
        badge.addRoundedRect(QRectF(0, 2, 18, 18), 5, 5)
        painter.fillPath(badge, QColor(theme.accent if selected else theme.raised))
        painter.setFont(font(11, QFont.Weight.Bold))
        painter.setPen(QColor(theme.panel if selected else theme.text))
        name = readouts.PANE_NAMES[self._index]
        painter.drawText(badge.boundingRect(), Qt.AlignmentFlag.AlignCenter, name)
        line.setLeft(26)

        details = readouts.pane_details(view.settings, [other.settings for other in shot.views])
        annotations.write(painter, line, view.settings.entry.label, theme.text, strong=True)
        annotations.write(
            painter, line, readouts.milliseconds(view.latency), theme.muted, last=True
        )
        annotations.write(painter, line, details, theme.muted)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        area = self.picture
        if event and area.contains(event.position()):
            place = event.position() - area.topLeft()
            self.pointed.emit((place.x() / area.width(), place.y() / area.height()))
        else:
            self.pointed.emit(None)

    def leaveEvent(self, event: QEvent | None) -> None:
        self.pointed.emit(None)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self._model.change(selected=self._index)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.double_clicked.emit()
