"""The named areas of the source, each with its share of the attention."""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QLabel, QWidget

from quatsal_app.qt.controls import column, holder, label, note, row, text_button, tool_button
from quatsal_app.qt.icons import icon
from quatsal_app.qt.theme import font
from quatsal_app.window.model import area_edits
from quatsal_app.window.model.readouts import percent
from quatsal_app.window.panels.fields import TextBox
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.link import Link

_HINT = (
    "Does it get seen? Draw an area on the picture to read its share of the attention. "
    "“Where people look” gives the truest shares."
)
_COLUMNS = {
    "Share": "Of the attention in this frame",
    "Lift": "That share over the area's share of the picture: above 1 is more than its due",
}
_FIGURE_WIDTH = 46


class _Row(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = TextBox()
        self.name.setAccessibleName("Name of the area")
        self.share, self.lift = _figure(), _figure()
        self.remove = QAction(icon("close"), "Remove the area", self)
        self.setLayout(row(self.name, self.share, self.lift, 6, tool_button(self.remove)))


class AreasPanel(QWidget):
    def __init__(self, link: Link, actions: Actions, picture: QWidget) -> None:
        super().__init__()
        self._model, self._picture = link.model, picture
        self.rows: list[_Row] = []
        self._list = column(spacing=2)
        self._heading = holder(
            row(label("Name", "note"), None, *(_figure(*item) for item in _COLUMNS.items()), 38)
        )
        draw = text_button(actions["draw"], "Draw an area")
        load, save = (text_button(actions[f"{v.lower()}_areas"], f"{v}…") for v in ("Load", "Save"))
        buttons = row(draw, load, save, spacing=6)
        items = note(_HINT), 4, buttons, 6, self._heading, self._list, None
        self.setLayout(column(*items, spacing=6, margins=(16, 14, 16, 8)))
        link.watch(self._show_names, "state", "playback")
        link.watch(self._show_shares, "shot")

    def rename(self, name: str) -> None:
        """Let the user type over an area's name."""
        entry = self.rows[list(self._model.areas).index(name)].name
        entry.setFocus()
        entry.selectAll()

    def _show_names(self) -> None:
        names = list(self._model.areas)
        for index in range(len(self.rows), len(names)):
            self.rows.append(item := _Row())
            item.name.entered.connect(partial(self._rename, index))
            item.name.returnPressed.connect(self._picture.setFocus)
            item.remove.triggered.connect(partial(self._remove, index))
            self._list.addWidget(item)
        for index, item in enumerate(self.rows):
            item.setVisible(index < len(names))
        for item, name in zip(self.rows, names, strict=False):
            if not item.name.isModified():
                item.name.show_text(name)
        self._heading.setVisible(bool(names))

    def _show_shares(self) -> None:
        if not (self.isVisible() and (shot := self._model.shot)):
            return
        shares = shot.views[min(self._model.state.selected, len(shot.views) - 1)].shares
        for item, (name, area) in zip(self.rows, self._model.areas.items(), strict=False):
            share, due = shares.get(name), area_edits.extent(area, shot.size)
            item.share.setText("\N{EN DASH}" if share is None else percent(share))
            item.lift.setText(f"{share / due:.1f}\N{MULTIPLICATION SIGN}" if share and due else "")

    def showEvent(self, event: object) -> None:
        self._show_shares()

    def _rename(self, index: int, text: str) -> None:
        for old in list(self._model.areas)[index : index + 1]:
            self._model.edit_areas(partial(area_edits.renamed, old=old, new=text.strip()))

    def _remove(self, index: int, _checked: bool = False) -> None:
        self._model.edit_areas(lambda areas: area_edits.without(areas, list(areas)[index]))


def _figure(text: str = "", meaning: str = "") -> QLabel:
    figure = label(text, "note" if text else "")
    figure.setFont(font(12))
    figure.setFixedWidth(_FIGURE_WIDTH)
    figure.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    figure.setToolTip(meaning)
    return figure
