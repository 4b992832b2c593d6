"""Small widgets and layouts that the panels are built from."""

from collections.abc import Mapping
from typing import TypeVar

from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QAction, QMouseEvent
from PyQt6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | int | None
"""In a row or column, a number is a gap of that many pixels, and None takes up the slack."""
Margins = tuple[int, int, int, int]


def styled(widget: W, role: str) -> W:
    """Give `widget` one of the style sheet's roles."""
    widget.setProperty("role", role)
    return widget


def label(text: str = "", role: str = "") -> QLabel:
    """A label whose text is never read as markup."""
    widget = styled(QLabel(text), role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    return widget


def note(text: str) -> QLabel:
    """A small paragraph."""
    widget = label(text, "note")
    widget.setWordWrap(True)
    return widget


def literal(text: str) -> str:
    """`text` for a menu or button, where "&" would mark a shortcut and a tab would start one."""
    return " ".join(text.split()).replace("&", "&&")


def rule(*, upright: bool = False) -> QFrame:
    """A hairline."""
    line = styled(QFrame(), "rule")
    (line.setFixedWidth if upright else line.setFixedHeight)(1)
    return line


def row(*items: Item, spacing: int = 0, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margins)


def column(*items: Item, spacing: int = 0, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margins)


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], spacing: int, margins: Margins
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if isinstance(item, QWidget):
            box.addWidget(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        elif item is None:
            box.addStretch(1)
        else:
            box.addSpacing(item)
    return box


def holder(layout: QLayout) -> QWidget:
    """A plain widget around `layout`."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def tool_button(action: QAction) -> QToolButton:
    """A flat icon button that follows `action`."""
    button = styled(QToolButton(), "tool")
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setIconSize(QSize(19, 19))
    button.setFixedSize(32, 30)
    return button


def text_button(action: QAction, text: str) -> QPushButton:
    """A button with words of its own that follows `action`."""
    button = QPushButton(text)
    button.setCheckable(action.isCheckable())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def follow() -> None:
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())
        button.setToolTip(action.toolTip())

    follow()
    action.changed.connect(follow)
    button.clicked.connect(action.trigger)
    return button


class Segments(QFrame):
    """A few choices side by side, each a name with its text, or with an action to follow."""

    chosen = pyqtSignal(str)

    def __init__(self, choices: Mapping[str, str | QAction], *, large: bool = False) -> None:
        super().__init__()
        styled(self, "segments").setProperty("large", large)
        self.buttons = {name: QToolButton() for name in choices}
        group = QButtonGroup(self)
        for name, choice in choices.items():
            button = self.buttons[name]
            if isinstance(choice, QAction):
                button.setDefaultAction(choice)
                button.setIconSize(QSize(17, 17))
            else:
                button.setText(choice)
                button.setCheckable(True)
                group.addButton(button)
            button.setAccessibleName(button.text())
            button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _, name=name: self.chosen.emit(name))
        self.setLayout(row(*self.buttons.values(), margins=(1, 1, 1, 1)))

    def select(self, name: str) -> None:
        self.buttons[name].setChecked(True)


class Slider(QSlider):
    """A horizontal slider that jumps to where it is pressed."""

    _HANDLE = 14

    def __init__(self, name: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, steps)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton:
            place, span = event.pos().x() - self._HANDLE // 2, self.width() - self._HANDLE
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), place, span))
        super().mousePressEvent(event)

    def show_value(self, value: int) -> None:
        """Move without a signal, unless the user is holding it."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(min(value, self.maximum()))
            self.blockSignals(False)
