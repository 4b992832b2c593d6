"""One control for each kind of value. Each emits what the user entered, for the model to judge."""

import html
from collections.abc import Mapping
from typing import Any

from PyQt6.QtCore import QModelIndex, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QFontMetrics, QPainter, QStandardItem, QStandardItemModel
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from quatsal.settings import as_text
from quatsal_app.qt.controls import Item, Segments, Slider, label, row
from quatsal_app.qt.theme import colors, font
from quatsal_app.window.widgets.annotations import write

_LABEL_WIDTH = 96
_CONTROL_WIDTH = 196
_POPUP_WIDTH = 400


class Field(QWidget):
    """A label and its control."""

    edited = pyqtSignal(object)

    def __init__(self, name: str, *controls: Item) -> None:
        super().__init__()
        self._label = label(role="muted")
        self._label.setFixedWidth(_LABEL_WIDTH)
        self.setLayout(row(self._label, *controls))
        self.rename(name)

    def rename(self, text: str, spoken: str = "") -> None:
        self._label.setText(text)
        for control in self.findChildren((QLineEdit, QComboBox, QCheckBox, Slider, Segments)):
            control.setAccessibleName(spoken or text)

    def explain(self, text: str, why_not: str | None = None) -> None:
        """Set the tooltip. With a reason `why_not`, the field is disabled and gives it instead."""
        self.setEnabled(why_not is None)
        self.setToolTip(f"<p>{html.escape(why_not or text)}</p>")
        self.setAccessibleDescription(why_not or text)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class TextBox(QLineEdit):
    entered = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFont(font(12))
        self.editingFinished.connect(self._finish)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


class TextField(Field):
    def __init__(self, name: str, *beside: Item) -> None:
        self.entry = TextBox()
        super().__init__(name, self.entry, *beside)
        self.entry.entered.connect(self.edited.emit)

    def show_value(self, value: Any) -> None:
        self.entry.show_text(as_text(value).replace(",", ", ").replace("x", " x "))


class NumberField(Field):
    """A slider from 0 to `top`, and a box for any other number."""

    def __init__(self, name: str, top: float, step: float) -> None:
        self._step = step
        self.slider = Slider(name, round(top / step))
        self.entry = TextBox()
        self.entry.setFixedWidth(52)
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        super().__init__(name, self.slider, 10, self.entry)
        self.slider.valueChanged.connect(lambda steps: self.edited.emit(round(steps * step, 6)))
        self.entry.entered.connect(self._enter)

    def _enter(self, text: str) -> None:
        # One number, so a comma can only be a decimal comma.
        try:
            self.edited.emit(float(text.replace(",", ".")))
        except ValueError:
            self.edited.emit(text)

    def show_value(self, value: float) -> None:
        self.slider.show_value(round(min(value / self._step, self.slider.maximum())))
        self.entry.show_text(as_text(value))


class SwitchField(Field):
    def __init__(self, name: str) -> None:
        self.box = QCheckBox()
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        super().__init__(name, self.box, None)
        self.box.clicked.connect(lambda on: self.edited.emit(on))

    def show_value(self, value: bool) -> None:
        self.box.setChecked(value)


class ListField(Field):
    def __init__(self, name: str, choices: Mapping[str, str]) -> None:
        self.list = QComboBox()
        # The default delegate ignores the style sheet.
        self.list.setItemDelegate(QStyledItemDelegate(self.list))
        self.list.setMaxVisibleItems(len(choices))
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for value, text in choices.items():
            self.list.addItem(text, value)
        super().__init__(name, self.list)
        self.list.activated.connect(lambda index: self.edited.emit(self.list.itemData(index)))

    def show_value(self, value: str) -> None:
        self.list.setCurrentIndex(self.list.findData(value))


class _DescribedItem(QStyledItemDelegate):
    """Writes an item's description after its name, and an item with no value as a heading."""

    def paint(
        self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        assert painter
        line, theme = QRectF(option.rect.adjusted(8, 0, -4, 0)), colors()
        if index.data(Qt.ItemDataRole.UserRole) is None:
            write(painter, line.adjusted(0, 6, 0, 0), index.data(), theme.accent, strong=True)
            return
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.fillRect(option.rect, QColor(theme.field))
        write(painter, QRectF(line), index.data(), theme.text, strong=True)
        line.setLeft(line.left() + 84)
        write(painter, line, index.data(Qt.ItemDataRole.AccessibleDescriptionRole), theme.muted)


class GroupedField(ListField):
    """A list with headings. `groups` gives each value's name and description."""

    def __init__(self, name: str, groups: Mapping[str, Mapping[str, tuple[str, str]]]) -> None:
        super().__init__(name, {})
        items, view = QStandardItemModel(self), self.list.view()
        for heading, choices in groups.items():
            items.appendRow(item := QStandardItem(heading))
            item.setFlags(Qt.ItemFlag.NoItemFlags)
            for value, (text, description) in choices.items():
                items.appendRow(item := QStandardItem(text))
                item.setData(value, Qt.ItemDataRole.UserRole)
                item.setData(description, Qt.ItemDataRole.AccessibleDescriptionRole)
        self.list.setModel(items)
        self.list.setItemDelegate(_DescribedItem(self.list))
        self.list.setMaxVisibleItems(items.rowCount())
        assert view
        view.setMinimumWidth(_POPUP_WIDTH)


class SegmentField(Field):
    def __init__(self, name: str, choices: Mapping[str, str]) -> None:
        self.segments = Segments(choices)
        super().__init__(name, self.segments)
        self.segments.chosen.connect(self.edited.emit)

    def show_value(self, value: str) -> None:
        self.segments.select(value)


def choice_field(name: str, choices: Mapping[str, str]) -> Field:
    """Segments if they fit on a line, or else a list."""
    metrics = QFontMetrics(font(12))
    width = sum(metrics.horizontalAdvance(text) + 18 for text in choices.values())
    return (SegmentField if width <= _CONTROL_WIDTH else ListField)(name, choices)
