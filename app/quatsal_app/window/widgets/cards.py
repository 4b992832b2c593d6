"""Messages and progress, floating over the stage."""

from collections.abc import Callable

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer, QUrl
from PyQt6.QtGui import QAction, QDesktopServices
from PyQt6.QtWidgets import QFrame, QLabel, QProgressBar, QPushButton, QWidget

from quatsal_app.qt.controls import column, holder, label, note, row, styled, tool_button
from quatsal_app.qt.icons import icon
from quatsal_app.window.widgets.link import Link

_MARGIN = 26
_LINGER_MS = 6000
_PATIENCE_MS = 400
"""A shorter wait than this is not worth a card."""
_LONGEST = 400
_WIDEST = 720


class _Card(QFrame):
    """Keeps its place on the stage: `drop` of the way down, and at most `widest` across."""

    def __init__(self, stage: QWidget, drop: float, widest: int) -> None:
        super().__init__(stage)
        self._stage, self._drop, self._widest = stage, drop, widest
        styled(self, "card").hide()
        stage.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        width = min(self._widest, self._stage.width() - 2 * _MARGIN)
        height = self.heightForWidth(width)
        top = _MARGIN + self._drop * (self._stage.height() - height - 2 * _MARGIN)
        self.setGeometry((self._stage.width() - width) // 2, int(top), width, height)

    def _appear(self) -> None:
        self.show()
        self._place()
        self.raise_()


class Banner(_Card):
    """The latest notice, with ways on from it."""

    def __init__(
        self, link: Link, stage: QWidget, open_source: Callable[[str], None], browse: QAction
    ) -> None:
        super().__init__(stage, 0, _WIDEST)
        self._model = link.model
        self._sign = QLabel()
        self.text = label()
        self.text.setWordWrap(True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.retry, self.browse, self.demo, self.reveal = (
            QPushButton(text) for text in ("Try again", "Open a file…", "Demo scene", "Show folder")
        )
        self.retry.clicked.connect(lambda: open_source(self._source))
        self.browse.clicked.connect(browse.trigger)
        self.demo.clicked.connect(lambda: open_source("demo"))
        self.reveal.clicked.connect(lambda: QDesktopServices.openUrl(self._folder))
        for button in (self.retry, self.demo, self.reveal):
            button.clicked.connect(self._dismiss)
        self._source, self._folder = "", QUrl()
        buttons = (self.retry, self.browse, self.demo)
        for button in (*buttons, self.reveal):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._ways = holder(row(*buttons, None, spacing=6, margins=(28, 4, 0, 6)))
        close = QAction(icon("close"), "Dismiss", self)
        close.triggered.connect(self._dismiss)
        top = row(self._sign, self.text, self.reveal, tool_button(close), spacing=10)
        top.setStretch(1, 1)
        self.setLayout(column(top, self._ways, margins=(14, 7, 7, 7)))
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._dismiss)
        link.watch(self._refresh, "notice")

    def _dismiss(self) -> None:
        self._model.publish(notice=None)

    def _refresh(self) -> None:
        self._timer.stop()
        notice = self._model.notice
        if not notice:
            self.hide()
            return
        sign = icon("info", "accent") if notice.level == "info" else icon("warning", "alarm")
        self._sign.setPixmap(sign.pixmap(18))
        text = notice.text
        half = _LONGEST // 2
        self.text.setText(text if len(text) <= _LONGEST else f"{text[:half]}…{text[-half:]}")
        self.setAccessibleName(text)
        self._source = notice.source or ""
        self._ways.setVisible(notice.source is not None)
        self._folder = QUrl.fromLocalFile(str(notice.file.parent)) if notice.file else QUrl()
        self.reveal.setVisible(notice.file is not None)
        if notice.level == "info":
            self._timer.start(_LINGER_MS)
        words = self.text.fontMetrics().horizontalAdvance(self.text.text())
        buttons = 420 if notice.source is not None else 0
        self._widest = min(max(words + 100 + 120 * bool(notice.file), buttons), _WIDEST)
        self._appear()


class Progress(_Card):
    """What the worker is waiting for."""

    def __init__(self, link: Link, stage: QWidget) -> None:
        super().__init__(stage, 0.5, 380)
        self._model = link.model
        self.title, self.detail = label(role="title"), label(role="note")
        self.detail.setWordWrap(True)
        bar = QProgressBar()
        bar.setRange(0, 0)
        bar.setTextVisible(False)
        bar.setAccessibleName("Working")
        self.setLayout(column(self.title, self.detail, 6, bar, spacing=5, margins=(20, 18, 20, 20)))
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._appear)
        link.watch(self._refresh, "busy", "opening")

    def _refresh(self) -> None:
        model = self._model
        task = model.busy or (("Opening", model.opening[:_LONGEST]) if model.opening else None)
        if not task:
            self._timer.stop()
            self.hide()
            return
        self.title.setText(task[0])
        self.detail.setText(task[1])
        self._place()
        if self.isHidden() and not self._timer.isActive():
            self._timer.start(_PATIENCE_MS)


class ExportProgress(_Card):
    """How far an export has got, and a way to stop it."""

    def __init__(self, link: Link, stage: QWidget, stop: Callable[[], None]) -> None:
        super().__init__(stage, 1, 420)
        self._model = link.model
        self.title, self.bar, self.stop = note(""), QProgressBar(), QPushButton("Stop")
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Exporting")
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stop.clicked.connect(lambda: stop())
        line = row(column(self.title, self.bar, spacing=7), self.stop, spacing=14)
        line.setStretch(0, 1)
        self.setLayout(column(line, margins=(16, 12, 12, 14)))
        link.watch(self._refresh, "export")

    def _refresh(self) -> None:
        if not (export := self._model.export):
            self.hide()
            return
        self.title.setText(f"Exporting {export.file.name}: {export.percent}%")
        self.bar.setValue(export.percent)
        self._appear()
