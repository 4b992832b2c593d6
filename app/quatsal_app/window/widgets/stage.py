"""Lays out the panes, and tells the worker how large to draw."""

from time import perf_counter

from PyQt6.QtCore import QRect, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.theme import colors, font
from quatsal_app.window.model.meter import Meter
from quatsal_app.window.model.state import MAX_PANES
from quatsal_app.window.model.tiling import tile
from quatsal_app.window.model.updates import Playback, Shot
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.widgets.pane import CAPTION, Pane

_MARGIN = 14


class Stage(QWidget):
    double_clicked = pyqtSignal()
    painted = pyqtSignal(object)
    """A shot has reached the screen."""

    def __init__(self, link: Link) -> None:
        super().__init__()
        self._model = link.model
        self._arranged: object = None
        self._playback = Playback()
        self.meter = Meter()
        self.panes = [Pane(link.model, index, self) for index in range(MAX_PANES)]
        for pane in self.panes:
            pane.pointed.connect(self._point)
            pane.double_clicked.connect(self.double_clicked)
        self.panes[0].painted.connect(self._count)
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Picture")
        link.watch(self._refresh, "shot", "state", "busy", "opening")
        link.watch(self._follow_playback, "playback")

    def _refresh(self) -> None:
        self._arrange()
        for widget in self.panes if self._model.shot else [self]:
            widget.update()

    def _arrange(self) -> None:
        model, ratio = self._model, self.devicePixelRatioF()
        shot, count = model.shot, len(model.state.panes)
        aspect = shot.size[0] / shot.size[1] if shot else 16 / 9
        window = self.window()
        bare = count == 1 and window is not None and window.isFullScreen()
        arrangement = (self.size(), ratio, aspect, count, bare, shot is None)
        if arrangement == self._arranged:
            return
        self._arranged = arrangement
        margin, caption = 0 if bare else _MARGIN, CAPTION if count > 1 else 0
        space = (self.width() - 2 * margin, self.height() - 2 * margin)
        tiling = tile(count, space, aspect, _MARGIN, caption)
        width, height = tiling.size
        for pane, (x, y) in zip(self.panes, tiling.corners, strict=False):
            pane.caption, pane.rounded = caption, not bare
            # At a fractional ratio a pane's edge shares its pixels with the stage.
            pane.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, ratio.is_integer())
            pane.setGeometry(QRect(margin + x, margin + y, width, height + caption))
        for index, pane in enumerate(self.panes):
            pane.setVisible(shot is not None and index < count)
        model.publish(viewport=(round(width * ratio), round(height * ratio)))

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
        self.meter.interrupt()
        self._playback = playback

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
