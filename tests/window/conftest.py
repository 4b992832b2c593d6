from contextlib import ExitStack

import av
import cv2
import pytest
from PyQt6.QtCore import QEvent, QSettings
from PyQt6.QtWidgets import QApplication

from quatsal_app.qt.startup import application
from quatsal_app.window.app import session
from tests.window.user import User, disc_picture


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    """Keeps the tests away from the user's own settings, folders and cameras."""
    monkeypatch.setenv("QUATSAL_CONFIG", str(tmp_path / "config"))
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path))  # Qt's file dialog
    for name in ("videos", "pictures"):
        monkeypatch.setattr(f"platformdirs.user_{name}_path", lambda name=name: tmp_path / name)
    monkeypatch.setattr("quatsal_app.window.work.player.list_cameras", list)
    monkeypatch.setattr("quatsal_app.window.widgets.cards._LINGER_MS", 10**6)  # on a slow machine
    return tmp_path / "config" / "window.json"


@pytest.fixture
def start(qtbot):
    """Starts the window on a source, and gives its user. A fault in the worker fails the test."""
    application()
    users = []
    with ExitStack() as stack:

        def start(source, *, wait=True, faults=0, **changes):
            own = stack.enter_context(ExitStack())
            window = own.enter_context(session(source and str(source), changes, size=(320, 180)))
            users.append((user := User(window, qtbot, own.close), faults))
            if wait:
                user.until(lambda: user.model.shot)
                user.settle()
            return user

        yield start
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for user, faults in users:
        assert len(user.faults) == faults, user.faults


@pytest.fixture(scope="session")
def still(tmp_path_factory):
    """A red disc at (240, 60) on grey."""
    path = tmp_path_factory.mktemp("still") / "disc.png"
    cv2.imwrite(str(path), disc_picture(240, 60))
    return path


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Two seconds at 25 frames a second, of a white disc that goes right by 5 pixels a frame."""
    path = tmp_path_factory.mktemp("clip") / "disc.mp4"
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", 25, width=320, height=240, pix_fmt="yuv420p")
        for index in range(50):
            picture = disc_picture(30 + 5 * index, 120, (255, 255, 255))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    return path
