"""The panel that shows the quaternion image and its spectrum."""

import html

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from quatsal.settings import COLOR_SPACES
from quatsal_app.qt.controls import column, label
from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.theme import colors
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.tiling import tile
from quatsal_app.window.widgets.annotations import round_corners, write
from quatsal_app.window.widgets.link import Link

_CAPTION = 22
_SIGNS = " Orange is positive and blue negative, on one scale for all four parts."
_PANELS = (
    ("Scalar", "The scalar part: motion times its weight." + _SIGNS),
    *((unit, f"The {unit} part: a colour channel times its weight." + _SIGNS) for unit in "ijk"),
    (
        "Log magnitude",
        "How strong each frequency is, with the lowest in the middle. Spectral saliency throws "
        "this away, so what is common counts for no more than what is rare.",
    ),
    (
        "Eigenangle",
        "Each frequency's angle from the scalar axis, from 0 (blue) to 180° (yellow). It plays the "
        "part of a complex number's phase: it says where things are.",
    ),
    (
        "Eigenaxis",
        "The direction of each frequency's vector part, with i, j and k as red, green and blue.",
    ),
)


class Inside(QWidget):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._model = link.model
        self._area = QWidget()
        self._aspect = 4 / 3
        self.tiles = [_Tile(link.model, index, self._area) for index in range(len(_PANELS))]
        self._heading = label("INSIDE THE QUATERNION", "heading")
        self.setLayout(column(self._heading, self._area, spacing=2, margins=(14, 12, 14, 12)))
        self._heading.setFixedHeight(16)
        self.setMinimumHeight(130)
        link.watch(self._refresh, "shot")

    def _refresh(self) -> None:
        shot = self._model.shot
        if not (shot and shot.panels):
            return
        rows, columns = shot.panels[0].shape[:2]
        if columns / rows != self._aspect:
            self._aspect = columns / rows
            self.resizeEvent(None)
        for item in self.tiles:
            item.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        space = (self._area.width(), self._area.height())
        tiling = tile(len(self.tiles), space, self._aspect, 10, _CAPTION)
        for item, corner in zip(self.tiles, tiling.corners, strict=True):
            item.setGeometry(*corner, tiling.size[0], tiling.size[1] + _CAPTION)


class _Tile(QWidget):
    def __init__(self, model: Model, index: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._model, self._index = model, index
        self._name, explanation = _PANELS[index]
        self.setAccessibleName(self._name)
        self.setAccessibleDescription(explanation)
        self.setToolTip(f"<p>{html.escape(explanation)}</p>")

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shot, theme = self._model.shot, colors()
        area = QRectF(self.rect().adjusted(0, _CAPTION, 0, 0))
        line = QRectF(0, 0, self.width(), _CAPTION - 4)
        with QPainter(self) as painter:
            if shot and shot.panels:
                painter.drawImage(area, to_qimage(shot.panels[self._index]))
            else:
                painter.fillRect(area, QColor(theme.field))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            round_corners(painter, area, 5, theme.panel)
            write(painter, line, self._name, theme.text, strong=True)
            write(painter, line, self._term(), theme.muted)

    def _term(self) -> str:
        settings = self._model.state.settings
        names = ("motion", *COLOR_SPACES[settings.color_space].channels)
        if self._index >= len(names):
            return ""
        weight = (settings.motion, *settings.channel_weights)[self._index]
        return f"{weight:g} \N{MULTIPLICATION SIGN} {names[self._index]}"
