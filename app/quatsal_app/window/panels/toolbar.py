"""The strip above the picture: source, view, compare and record."""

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


class Toolbar(QWidget):
    def __init__(self, link: Link, actions: Actions, sources: QMenu) -> None:
        super().__init__()
        self._model = link.model
        self.source = self._button("source", 120, 220)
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
        styles, panes = (Segments(actions.group(name), large=True) for name in ("style", "panes"))
        styles.setAccessibleName("View")
        panes.setAccessibleName("Compare")
        panes.setFixedWidth(132)
        peaks, regions, inside, snapshot, controls = (
            tool_button(actions[name])
            for name in ("peaks", "regions", "inside", "snapshot", "controls")
        )
        items = (self.source, 10, styles, 6, peaks, regions, None, 10, panes, 6, inside, controls)
        line = row(*items, 14, snapshot, 2, self.record, spacing=4, margins=(14, 6, 16, 9))
        line.setStretch(0, 100)
        self.setLayout(line)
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
