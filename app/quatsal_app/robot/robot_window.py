"""The demo's window. The robot runs and draws on its own thread; this shows it and takes input."""

import random
import threading

from PyQt6.QtCore import QEventLoop, QPointF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QAction, QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QComboBox, QMainWindow, QPushButton, QWidget

from quatsal.attention import VirtualHead
from quatsal.registry import ALGORITHMS
from quatsal_app.qt.controls import column, holder, label, row, rule, tool_button
from quatsal_app.qt.icons import icon
from quatsal_app.qt.qimages import to_qimage
from quatsal_app.qt.theme import colors
from quatsal_app.robot.dashboard import SIZE, Dashboard
from quatsal_app.robot.session import Session
from quatsal_app.robot.toys import Toys
from quatsal_app.robot.trail import Trail

_HINT = "Click the scene to drop a ball; drag or throw one."


class RobotStage(QWidget):
    """Shows the newest dashboard, and hands the mouse to the toys."""

    _drawn = pyqtSignal()

    def __init__(self, toys: Toys | None) -> None:
        super().__init__()
        self.image: QImage | None = None
        self._toys = toys
        self._next = self.dashboard = Dashboard(SIZE, colors())
        self._drawn.connect(self.update)
        self.setMinimumSize(720, 400)
        self.setMouseTracking(True)
        self.setAccessibleName("The scene, the camera's view and the inhibition map")

    def present(self, trail: Trail) -> None:
        """For the robot's thread."""
        dashboard = self._next
        self.image, self.dashboard = to_qimage(dashboard.draw(trail)), dashboard
        self._drawn.emit()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        scale = self.devicePixelRatioF()
        size = round(self.width() * scale), round(self.height() * scale)
        self._next = Dashboard(size, colors(), scale)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if (image := self.image) is not None:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.rect(), image)
            else:
                painter.fillRect(self.rect(), QColor(colors().stage))
                painter.setPen(QColor(colors().muted))
                waiting = "Starting. The first run compiles its kernels, which takes a moment."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, waiting)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and self._toys and self._over_scene(event.position()):
            self._toys.grab(*self._share(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self._toys:
            self._toys.drag(*self._share(event.position()))
            shapes = Qt.CursorShape
            hand = shapes.ClosedHandCursor if event.buttons() else shapes.OpenHandCursor
            self.setCursor(hand if self._over_scene(event.position()) else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._toys:
            self._toys.let_go()

    def _share(self, point: QPointF) -> tuple[float, float]:
        (left, top, width, height), size = self.dashboard.scene, self.dashboard.size
        x, y = point.x() / self.width() * size[0], point.y() / self.height() * size[1]
        return (x - left) / width, (y - top) / height

    def _over_scene(self, point: QPointF) -> bool:
        return all(0 <= share <= 1 for share in self._share(point))


class RobotWindow(QMainWindow):
    told = pyqtSignal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        toys = session.toys if isinstance(session.robot.head, VirtualHead) else None
        self.stage = RobotStage(toys)
        self.pause = self._action("Pause", "Space")
        self.pause.triggered.connect(lambda: self._set_paused(not session.paused))
        self._set_paused(False)
        self._action("Close", "Ctrl+W", "Ctrl+Q").triggered.connect(self.close)

        self.algorithms = QComboBox()
        self.algorithms.setAccessibleName("Algorithm")
        self.algorithms.setMaxVisibleItems(len(ALGORITHMS))
        self.algorithms.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for entry in ALGORITHMS.values():
            self.algorithms.addItem(entry.label, entry.name)
        self.algorithms.setCurrentText(session.robot.detector.settings.entry.label)
        self.algorithms.currentIndexChanged.connect(self._choose_algorithm)

        self.drop, self.clear = self._button("Drop a ball", "B"), self._button("Clear", "C")
        self.drop.clicked.connect(lambda: session.toys.drop(random.uniform(0.35, 0.65), 0.5))
        self.clear.clicked.connect(session.toys.clear)
        hint = _HINT if toys else ""
        self.note = label(hint, "muted")
        self.told.connect(lambda text: self.note.setText(text or hint))
        controls = (self.drop, self.clear) if toys else ()
        items = (tool_button(self.pause), self.algorithms, 6, *controls, None, self.note)
        page = column(row(*items, spacing=6, margins=(12, 8, 16, 8)), rule(), self.stage)
        page.setStretch(2, 1)
        self.setCentralWidget(holder(page))
        self.stage.setFocus()
        self.setWindowTitle(f"{session.source.name} - quatsal robot")
        self.resize(1280, 720)

    def _action(self, name: str, *keys: str) -> QAction:
        action = QAction(name, self)
        action.setShortcuts(keys)
        self.addAction(action)
        return action

    def _button(self, name: str, key: str) -> QPushButton:
        button = QPushButton(name)
        button.setShortcut(key)
        button.setToolTip(f"{name} ({key})")
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return button

    def _set_paused(self, paused: bool) -> None:
        self._session.paused = paused
        self.pause.setIcon(icon("play" if paused else "pause"))
        self.pause.setText("Go on (Space)" if paused else "Stop the head (Space)")

    def _choose_algorithm(self) -> None:
        self._session.algorithm = self.algorithms.currentData()


def show(session: Session) -> None:
    """Run the session in a window, until either ends. Raises what the robot's thread met."""
    window, loop, timer = RobotWindow(session), QEventLoop(), QTimer()
    session.notify = window.told.emit
    failures: list[Exception] = []

    def work() -> None:
        try:
            session.run(window.stage.present)
        except Exception as error:
            failures.append(error)

    def watch() -> None:  # also lets Python see a Ctrl-C
        if session.stop.is_set() or not (thread.is_alive() and window.isVisible()):
            loop.quit()

    thread = threading.Thread(target=work, name="quatsal robot")
    timer.timeout.connect(watch)
    timer.start(50)
    window.show()
    thread.start()
    try:
        loop.exec()
    finally:
        timer.stop()
        session.stop.set()
        window.close()
        thread.join()
    if failures:
        raise failures[0]
