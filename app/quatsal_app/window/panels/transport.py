"""The strip below the picture: play, step, seek, loop, zoom and export."""

from PyQt6.QtWidgets import QWidget

from quatsal_app.qt.controls import Slider, label, row, styled, text_button, tool_button
from quatsal_app.qt.theme import font
from quatsal_app.window.model.readouts import clock
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.work.worker import Worker

_STEPS = 2000


class Transport(QWidget):
    def __init__(self, link: Link, worker: Worker, actions: Actions) -> None:
        super().__init__()
        self._model, self._worker = link.model, worker
        self.bar = Slider("Position", _STEPS)
        self.bar.setSingleStep(_STEPS // 100)
        self.bar.setPageStep(_STEPS // 10)
        self.bar.valueChanged.connect(self._seek)
        self.now, self.end = label(), label(role="muted")
        for text in (self.now, self.end):
            text.setFont(font(12))
        back, play, forward, loop, full = (
            tool_button(actions[name]) for name in ("back", "play", "forward", "loop", "fullscreen")
        )
        closer, further, wide, export = (
            tool_button(actions[name]) for name in ("zoom_in", "zoom_out", "zoom_width", "export")
        )
        self.zoom = text_button(actions["zoom_fit"], "")
        self.zoom.setAccessibleName("Zoom")
        self.zoom.setFont(font(12))
        self.zoom.setFixedWidth(50)
        styled(self.zoom, "flat")
        playing = back, play, forward, 10, self.now, 8, self.bar, 8, self.end, 10, loop, export
        items = (*playing, 10, further, self.zoom, closer, wide, full)
        self.setLayout(row(*items, spacing=2, margins=(10, 6, 10, 6)))
        link.watch(self._refresh, "shot", "playback")

    def _seek(self, steps: int) -> None:
        self._worker.seek(steps / _STEPS * (self._model.playback.duration or 0))

    def _refresh(self) -> None:
        playback, shot = self._model.playback, self._model.shot
        position = shot.position if shot else 0
        duration = playback.duration if playback.seekable else None
        self.bar.setEnabled(bool(duration))
        self.bar.show_value(round(_STEPS * position / duration) if duration else 0)
        if playback.kind == "folder" and playback.rate and duration:
            now, end = f"{position * playback.rate + 1:.0f}", f"{duration * playback.rate:.0f}"
        elif playback.moving:
            now, end = clock(position), clock(duration) if duration else "Live"
        else:
            now = end = ""
        if shot:
            self.zoom.setText(f"{shot.views[0].image.shape[1] / shot.box[2]:.0%}")
        self.now.setText(now)
        self.end.setText(end)
