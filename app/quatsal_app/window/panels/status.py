"""The status bar: what is playing, the frame rate, the core's latency and the drops."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from quatsal_app.qt.controls import Item, holder, label, row
from quatsal_app.qt.theme import font
from quatsal_app.window.model.meter import Meter
from quatsal_app.window.model.readouts import milliseconds
from quatsal_app.window.widgets.link import Link

_FIGURES = {
    "Frame rate": (50, "Frames painted in the last second"),
    "Core": (58, "The selected pane's time from frame to saliency grid"),
    "Dropped": (40, "Frames that arrived and were never painted"),
}


class Status(QStatusBar):
    def __init__(self, link: Link, meter: Meter) -> None:
        super().__init__()
        self._model, self._meter = link.model, meter
        self.setSizeGripEnabled(False)
        self.summary = label(role="note")
        self.summary.setAccessibleName("Source status")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.figures: dict[str, QLabel] = {}
        items: list[Item] = []
        for name, (width, meaning) in _FIGURES.items():
            self.figures[name] = figure = label()
            figure.setFont(font(12))
            figure.setFixedWidth(width)
            figure.setAccessibleName(name)
            pair = holder(row(label(name, "note"), figure, spacing=6))
            pair.setToolTip(meaning)
            items.append(pair)
        line = row(self.summary, *items, spacing=14, margins=(12, 2, 0, 2))
        line.setStretch(0, 1)
        self.addPermanentWidget(holder(line), 1)
        # Figures that changed on every frame could not be read.
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setTimerType(Qt.TimerType.CoarseTimer)
        self._timer.timeout.connect(self._refresh)
        link.watch(self._schedule, "shot")
        link.watch(self._refresh, "playback", "preparing")

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(400 if self._model.playback.playing else 0)

    def _refresh(self) -> None:
        playback, shot, rate = self._model.playback, self._model.shot, self._meter.rate
        words = [playback.status.capitalize() if playback.moving else ""]
        if shot:
            words += ["{} \N{MULTIPLICATION SIGN} {}".format(*shot.size), shot.name]
        words += ["Preparing this view, once only…"] * self._model.preparing
        self.summary.setText("  ·  ".join(filter(None, words)))
        views = shot.views[self._model.state.selected :] if shot else ()
        self.figures["Frame rate"].setText(f"{rate:.0f} fps" if rate else "\N{EN DASH}")
        self.figures["Core"].setText(milliseconds(views[0].latency) if views else "\N{EN DASH}")
        self.figures["Dropped"].setText(str(self._meter.dropped))
