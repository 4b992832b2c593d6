"""The strip above the picture: source, question, view, compare and record."""

from time import perf_counter

from PyQt6.QtCore import QPoint, QSize, Qt, QTimer
from PyQt6.QtGui import QFont, QResizeEvent
from PyQt6.QtWidgets import QMenu, QPushButton, QWidget

from quatsal_app.qt.controls import Segments, label, literal, row, styled, tool_button
from quatsal_app.qt.icons import icon
from quatsal_app.qt.theme import font
from quatsal_app.window.model.readouts import clock
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.link import Link

_SPACING = 4
_NARROWEST = 600


class Toolbar(QWidget):
    def __init__(self, link: Link, actions: Actions, sources: QMenu) -> None:
        super().__init__()
        self._model = link.model
        self.source = self._button("source", 156, 220)
        self.source.clicked.connect(lambda: sources.popup(self.source.mapToGlobal(QPoint(0, 34))))
        self.source.setAccessibleName("Source")
        self.source.setLayout(row(None, label(role="chevron"), margins=(0, 0, 9, 0)))
        self.record = self._button("record", 94, 94)
        self.record.setCheckable(True)
        self.record.clicked.connect(actions["record"].trigger)
        self.record.clicked.connect(self._show_recording)
        self._record_action = actions["record"]
        self._ticker = QTimer(self)
        self._ticker.setInterval(250)
        self._ticker.timeout.connect(self._show_recording)
        self.question, styles, panes = (
            Segments(actions.group(name), large=True) for name in ("question", "style", "panes")
        )
        self.question.setAccessibleName("Question")
        styles.setAccessibleName("View")
        panes.setAccessibleName("Compare")
        panes.setFixedWidth(124)
        names = "peaks", "regions", "draw", "inside", "snapshot", "controls"
        peaks, regions, draw, inside, snapshot, controls = (tool_button(actions[n]) for n in names)
        self._optional = [draw, snapshot, panes, styles, peaks, regions, inside]
        """In a narrow window the last of these make way. The menus have them all."""
        left = self.source, 4, self.question, 4, styles, peaks, regions, draw
        right = panes, inside, controls, 4, snapshot, self.record
        line = row(*left, None, *right, spacing=_SPACING, margins=(14, 6, 16, 9))
        line.setStretch(0, 100)
        self.setLayout(line)
        self._needs = line.minimumSize().width() - sum(map(_room_for, self._optional))
        self.setMinimumWidth(_NARROWEST)
        link.watch(self._show_source, "playback")
        link.watch(self._show_recording, "recording", "playback")

    @staticmethod
    def _button(role: str, narrowest: int, widest: int) -> QPushButton:
        button = styled(QPushButton(), role)
        button.setMinimumWidth(narrowest)
        button.setMaximumWidth(widest)
        button.setIconSize(QSize(18, 18))
        button.setFont(font(13, QFont.Weight.Medium))
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return button

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        spare = self.width() - self._needs
        for widget in self._optional:
            fits = _room_for(widget) <= spare
            spare -= _room_for(widget) * fits
            widget.setVisible(fits)
        if layout := self.layout():
            layout.activate()
        self._show_source()

    def _show_source(self) -> None:
        playback = self._model.playback
        name = self.source.fontMetrics().elidedText(
            playback.name or "Choose a source",
            Qt.TextElideMode.ElideMiddle,
            self.source.width() - 66,
        )
        self.source.setText(" " + literal(name))
        self.source.setIcon(icon(playback.kind or "file"))
        self.source.setAccessibleDescription(playback.name)

    def _show_recording(self) -> None:
        recording, action = self._model.recording, self._record_action
        self.record.setChecked(recording is not None)
        self.record.setEnabled(action.isEnabled())
        self.record.setToolTip(action.toolTip())
        self.record.setAccessibleName(action.iconText())
        self.record.setIcon(icon("stop", "panel") if recording else icon("record", "alarm"))
        self.record.setText(clock(perf_counter() - recording.since) if recording else "Record")
        (self._ticker.start if recording else self._ticker.stop)()


def _room_for(widget: QWidget) -> int:
    return (widget.minimumWidth() or widget.sizeHint().width()) + _SPACING
