"""Lays out the panes, zooms and pans them, and tells the worker what to draw."""

from time import perf_counter

from PyQt6.QtCore import QEvent, QPointF, QRect, Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QHideEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.theme import colors, font
from quatsal_app.window.model.meter import Meter
from quatsal_app.window.model.state import MAX_PANES
from quatsal_app.window.model.tiling import Tiling, tile
from quatsal_app.window.model.updates import Playback, Shot, Viewport
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.widgets.pane import Pane
from quatsal_app.window.widgets.sheet import CAPTION

_MARGIN = 14
_LARGEST_PIXEL = 8
"""Zooming ends where a pixel of the frame is this many points wide."""


class Stage(QWidget):
    double_clicked = pyqtSignal()
    painted = pyqtSignal(object)
    """A shot has reached the screen."""
    naming = pyqtSignal(str)

    def __init__(self, link: Link) -> None:
        super().__init__()
        self._model = link.model
        self._arranged: object = None
        self._playback = Playback()
        self.zoom = 1.0
        """1 shows the whole frame."""
        self._middle = QPointF(0.5, 0.5)
        """Of the part on show, in shares of the frame."""
        self.meter = Meter()
        self.panes = [Pane(link.model, index, self) for index in range(MAX_PANES)]
        for pane in self.panes:
            pane.pointed.connect(self._point)
            pane.double_clicked.connect(self.double_clicked)
            pane.panned.connect(self.pan)
            pane.naming.connect(self.naming)
        self.panes[0].painted.connect(self._count)
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Picture")
        link.watch(self._refresh, "shot", "state", "busy", "opening", "area", "preparing")
        link.watch(self._follow_playback, "playback")

    def _refresh(self) -> None:
        self._arrange()
        for widget in self.panes if self._model.shot else [self]:
            widget.update()

    def zoom_by(self, factor: float, point: QPointF | None = None) -> None:
        """What is at `point` of the stage, or else in the middle, stays in its place."""
        if not (shot := self._model.shot):
            return
        most = max(_LARGEST_PIXEL * shot.size[0] / self._tiling(1).whole[0], self._widest(), 2)
        pane = self.childAt(point.toPoint()) if point else None
        aside = QPointF()
        if point and isinstance(pane, Pane):
            aside = point - QPointF(pane.pos()) - pane.picture.center()
        self._middle += self._in_shares(aside)
        self.zoom = min(max(self.zoom * factor, 1), most)
        self._middle -= self._in_shares(aside)
        self._arrange()

    def fit(self) -> None:
        self.zoom_by(0)

    def fit_width(self) -> None:
        """Fill the width, starting from the top. If it is filled, show the whole again."""
        if self.zoom == 1:
            self._middle.setY(0)
        self.zoom = 1 if self.zoom == self._widest() else self._widest()
        self._arrange()

    def pan(self, step: QPointF) -> None:
        self._middle -= self._in_shares(step)
        self._arrange()

    def _widest(self) -> float:
        tiling = self._tiling(1)
        fitted = min(tiling.room[0], tiling.room[1] * self._aspect)
        return max(tiling.room[0] / max(fitted, 1e-6), 1)

    def _in_shares(self, step: QPointF) -> QPointF:
        width, height = self._tiling(self.zoom).whole
        return QPointF(step.x() / width, step.y() / height)

    @property
    def _aspect(self) -> float:
        return shot.size[0] / shot.size[1] if (shot := self._model.shot) else 16 / 9

    @property
    def _margin(self) -> int:
        window = self.window()
        bare = len(self._model.state.panes) == 1 and window is not None and window.isFullScreen()
        return 0 if bare else _MARGIN

    def _tiling(self, zoom: float) -> Tiling:
        count, margin = len(self._model.state.panes), self._margin
        space = (self.width() - 2 * margin, self.height() - 2 * margin)
        return tile(count, space, self._aspect, _MARGIN, CAPTION * (count > 1), zoom)

    def _arrange(self) -> None:
        model, ratio, margin = self._model, self.devicePixelRatioF(), self._margin
        shot, count = model.shot, len(model.state.panes)
        view = self.zoom, self._middle.x(), self._middle.y()
        arrangement = (self.size(), ratio, self._aspect, count, margin, shot is None, view)
        if arrangement == self._arranged:
            return
        self._arranged = arrangement
        tiling, caption = self._tiling(self.zoom), CAPTION * (count > 1)
        width, height = tiling.size
        for pane, (x, y) in zip(self.panes, tiling.corners, strict=False):
            pane.caption, pane.rounded = caption, bool(margin)
            # At a fractional ratio a pane's edge shares its pixels with the stage.
            pane.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, ratio.is_integer())
            pane.setGeometry(QRect(margin + x, margin + y, width, height + caption))
        for index, pane in enumerate(self.panes):
            pane.setVisible(shot is not None and index < count)
        across, down = width / tiling.whole[0], height / tiling.whole[1]
        left = min(max(self._middle.x() - across / 2, 0), 1 - across)
        top = min(max(self._middle.y() - down / 2, 0), 1 - down)
        self._middle = QPointF(left + across / 2, top + down / 2)
        size, part = (round(width * ratio), round(height * ratio)), (left, top, across, down)
        model.publish(viewport=Viewport(size, part, tiling.columns, ratio))

    def _point(self, place: tuple[float, float] | None) -> None:
        for pane in self.panes:
            pane.pointer = place
            pane.update()

    def _count(self, shot: Shot) -> None:
        if self._model.playback.playing:
            self.meter.painted(shot.serial, perf_counter())
        self.painted.emit(shot)

    def _follow_playback(self) -> None:
        playback = self._model.playback
        if playback.spec != self._playback.spec:
            self.meter.dropped = 0
            self.fit()
        self.meter.interrupt()
        self._playback = playback

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if not event:
            return
        turn, keys = event.angleDelta(), event.modifiers()
        if keys & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.25 ** (turn.y() / 120), event.position())
        else:
            step = QPointF(event.pixelDelta() or turn)
            sideways = keys & Qt.KeyboardModifier.ShiftModifier and not step.x()
            self.pan(QPointF(step.y(), 0) if sideways else step)

    def event(self, event: QEvent | None) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_by(1 + event.value(), self.mapFromGlobal(event.globalPosition()))
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._arrange()

    def hideEvent(self, event: QHideEvent | None) -> None:
        self.meter.interrupt()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        model = self._model
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colors().stage))
            if not (model.shot or model.busy or model.opening or model.playback.spec):
                painter.setFont(font(15))
                painter.setPen(QColor(colors().muted))
                hint = "Drop a video, a picture or a folder here"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
