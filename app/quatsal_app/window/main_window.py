"""Puts the panels together, and minds the window's own state: layout, full screen and closing."""

from PyQt6.QtCore import QByteArray, QEvent, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PyQt6.QtWidgets import (
    QWIDGETSIZE_MAX,
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QComboBox,
    QMainWindow,
    QScrollArea,
    QSlider,
    QSplitter,
    QTabBar,
    QTabWidget,
    QWidget,
)

from quatsal_app.qt.controls import column, holder, row, rule
from quatsal_app.qt.theme import apply_theme
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.readouts import PANE_NAMES
from quatsal_app.window.panels.areas_panel import AreasPanel
from quatsal_app.window.panels.crop_panel import CropPanel
from quatsal_app.window.panels.detector_panel import DetectorPanel
from quatsal_app.window.panels.display_panel import DisplayPanel
from quatsal_app.window.panels.inside import Inside
from quatsal_app.window.panels.menus import Menus
from quatsal_app.window.panels.status import Status
from quatsal_app.window.panels.toolbar import Toolbar
from quatsal_app.window.panels.transport import Transport
from quatsal_app.window.widgets.actions import Actions
from quatsal_app.window.widgets.cards import Banner, ExportProgress, Progress
from quatsal_app.window.widgets.dialogs import Dialogs
from quatsal_app.window.widgets.link import Link
from quatsal_app.window.widgets.stage import Stage
from quatsal_app.window.work.worker import Worker

_SIZE = QSize(1280, 720)
_TITLE_BAR = 32
_SIDEBAR_WIDTH = 328
_NARROW, _TALL = 860, 640
_TABS = ("Detector", "Display", "Areas", "Crop")
_CONTROL_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home)


class MainWindow(QMainWindow):
    closed = pyqtSignal()

    def __init__(self, model: Model, worker: Worker) -> None:
        super().__init__()
        self.model, self.worker = model, worker
        self._theme = model.state.theme
        apply_theme(self._theme)
        self._link = link = Link(model, self)
        self.dialogs = Dialogs(model, worker, self)
        self.stage, self.inside = Stage(link), Inside(link)
        self.commands = Actions(link, worker, self.dialogs, self.stage, self)
        self.menus = Menus(link, worker, self.dialogs, self.commands, self)
        self.toolbar = Toolbar(link, self.commands, self.menus.sources)
        self.transport = Transport(link, worker, self.commands)
        self.status = Status(link, self.stage.meter)
        self.banner = Banner(link, self.stage, self.dialogs.reopen, self.commands["file"])
        self.progress = Progress(link, self.stage)
        self.exporting = ExportProgress(link, self.stage, worker.stop_export)
        self.areas = AreasPanel(link, self.commands, self.stage)
        self.crop = CropPanel(link, self.commands)
        self.detector, self.display = DetectorPanel(link), DisplayPanel(link)
        self._assemble()
        self.stage.double_clicked.connect(self.commands["fullscreen"].trigger)
        self.stage.naming.connect(self._name_area)
        self.stage.setFocus()
        self.setAcceptDrops(True)
        screen = self.screen()
        room = screen.availableSize() - QSize(0, _TITLE_BAR) if screen else _SIZE
        self.resize(_SIZE.boundedTo(room))
        self.restoreGeometry(QByteArray.fromBase64(model.state.geometry.encode(errors="ignore")))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        link.watch(self._follow_state, "state")
        link.watch(self._show_title, "playback")

    def _assemble(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.setMinimumWidth(_SIDEBAR_WIDTH)
        self.tabs.setAccessibleName("Controls")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        panels = self.detector, self.display, self.areas, self.crop
        for title, panel in zip(_TABS, panels, strict=True):
            scroller = QScrollArea()
            scroller.setWidget(panel)
            scroller.setWidgetResizable(True)
            scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.tabs.addTab(scroller, title)
        self._rules = rule(upright=True), rule()
        self._sidebar = holder(row(self._rules[0], column(self._rules[1], self.tabs)))
        self._splitter = QSplitter(Qt.Orientation.Vertical)
        self._splitter.setHandleWidth(1)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.addWidget(self.stage)
        self._splitter.addWidget(self.inside)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([1, self.model.state.inside_height])
        self._splitter.splitterMoved.connect(self._keep_split)
        top, bottom = holder(column(self.toolbar, rule())), holder(column(rule(), self.transport))
        self._middle = middle = row(self._splitter, self._sidebar)
        middle.setStretch(0, 1)
        self.setCentralWidget(holder(column(top, middle, bottom)))
        for bar in (top, bottom):
            bar.setFixedHeight(bar.sizeHint().height())
        self.setMenuBar(self.menus.bar)
        self.setStatusBar(self.status)
        self._chrome: tuple[QWidget, ...] = (self.menus.bar, top, bottom, self.status)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """In a narrow window the controls go below the picture, which keeps the full width."""
        below = self.width() < _NARROW and self.height() >= _TALL
        ways = QBoxLayout.Direction
        self._middle.setDirection(ways.TopToBottom if below else ways.LeftToRight)
        self._rules[0].setVisible(not below)
        self._rules[1].setVisible(below)
        self.tabs.setMaximumWidth(QWIDGETSIZE_MAX if below else _SIDEBAR_WIDTH)
        self.tabs.setMaximumHeight(self.height() * 3 // 10 if below else QWIDGETSIZE_MAX)
        super().resizeEvent(event)

    def _name_area(self, name: str) -> None:
        self.model.change(controls=True)
        self.tabs.setCurrentIndex(_TABS.index("Areas"))
        self.areas.rename(name)

    def _keep_split(self) -> None:
        self.model.change(inside_height=self.inside.height())

    def _follow_state(self) -> None:
        state, full = self.model.state, self.isFullScreen()
        for widget in self._chrome:
            widget.setVisible(not full)
        self._sidebar.setVisible(state.controls and not full)
        self.inside.setVisible(state.inside)
        self.commands["escape"].setEnabled(full)
        pane = f" {PANE_NAMES[state.selected]}" if len(state.panes) > 1 else ""
        if self.tabs.tabText(0) != f"Detector{pane}":
            self.tabs.setTabText(0, f"Detector{pane}")
        if state.theme != self._theme:
            self._theme = state.theme
            apply_theme(state.theme)

    def _show_title(self) -> None:
        # Qt reads a lone "[*]" in a title as the place for an asterisk.
        name = self.model.playback.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name} \N{EN DASH} quatsal" if name else "quatsal")

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.WindowStateChange and self.centralWidget():
            self._follow_state()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # A control reached by Tab keeps the keys that would otherwise play and seek.
            focus = QApplication.focusWidget()
            control = isinstance(focus, QAbstractButton | QSlider | QComboBox | QTabBar)
            if control and event.key() in _CONTROL_KEYS:
                event.accept()
                return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        if event and self.dialogs.offered(event.mimeData()):
            # Never accept a move, after which the sender may delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent | None) -> None:
        if event and (name := self.dialogs.offered(event.mimeData())):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.dialogs.take(name)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self._link.cut()
        self.model.change(geometry=self.saveGeometry().toBase64().data().decode())
        self.worker.stop()
        self.closed.emit()
