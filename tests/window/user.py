"""Works the window with the pointer and keyboard, and looks at it."""

import cv2
import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage, QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog, QLineEdit

from quatsal_app.window.widgets.annotations import box_on
from rigs.window_rig import catch_up, wait_until


def disc_picture(x, y, color=(0, 0, 255), radius=12):
    return cv2.circle(np.full((240, 320, 3), 110, np.uint8), (x, y), radius, color, -1)


class User:
    until = staticmethod(wait_until)

    def __init__(self, window, qtbot, leave):
        self.window, self.model, self._qtbot, self.leave = window, window.model, qtbot, leave
        self.faults = []
        self.model.observers.append(self._note_fault)
        window.activateWindow()
        self.until(window.isActiveWindow)

    def _note_fault(self, field):
        if field == "notice" and (notice := self.model.notice) and notice.level == "bug":
            self.faults.append(notice.text)

    @property
    def view(self):
        return self.model.shot.views[self.model.state.selected]

    @property
    def message(self):
        banner = self.window.banner
        return banner.text.text() if banner.isVisible() else ""

    def settle(self):
        """Wait for the worker, twice over: its first answer may change the layout."""
        catch_up(self.window.worker)
        self.until(lambda: not self.model.preparing)
        catch_up(self.window.worker)

    def click(self, widget, **where):
        assert widget.isVisible()
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, **where)
        self.settle()

    def press(self, keys):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def point(self, x, y):
        """Where the first pane shows a place in the frame."""
        area = self.window.stage.panes[0].picture
        return box_on(area, self.model.shot, (x, y, 0, 0)).topLeft().toPoint()

    def drag(self, start, end, keys=Qt.KeyboardModifier.NoModifier):
        """From one place in the frame to another."""
        pane, left = self.window.stage.panes[0], Qt.MouseButton.LeftButton
        start, end = self.point(*start), self.point(*end)
        QTest.mousePress(pane, left, keys, start)
        QTest.mouseMove(pane, end)
        QTest.mouseRelease(pane, left, keys, end)
        self.settle()

    def type(self, entry, text):
        entry.selectAll()
        self._qtbot.keyClicks(entry, text)
        self._qtbot.keyClick(entry, Qt.Key.Key_Return)
        self.settle()

    def choose(self, field, name):
        if hasattr(field, "segments"):
            self.click(field.segments.buttons[name])
            return
        assert field.list.findData(name) >= 0
        while steps := field.list.findData(name) - field.list.currentIndex():
            self._qtbot.keyClick(field.list, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
        self.settle()

    def pick_file(self, keys, path):
        """`keys` open the dialog, or else name the command that does."""
        if keys in self.window.commands:
            self.window.commands[keys].trigger()
        else:
            self.press(keys)
        (dialog,) = (item for item in self.window.findChildren(QFileDialog) if item.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def wait_for_source(self, name):
        self.until(lambda: self.model.playback.name == name)
        self.until(lambda: self.model.playback.status != "starting")
        self.settle()

    def pause_at(self, seconds):
        """Pause a 25 fps clip on the frame at `seconds`, with the frames before it seen."""
        if self.model.playback.playing:
            self.press("Space")
        self.window.worker.seek(0)
        for index in range(round(seconds * 25) + 1):
            if index:
                self.window.commands["forward"].trigger()
            self.until(lambda index=index: round(self.model.shot.position * 25) == index)
            self.settle()

    def seen(self, widget=None):
        """A widget's pixels as BGR; by default, the first pane's."""
        image = (widget or self.window.stage.panes[0]).grab().toImage()
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
        return pixels.reshape(image.height(), image.width(), 4)[..., :3].astype(int)
