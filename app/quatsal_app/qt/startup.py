"""Starts Qt, or says what is missing. Left to itself, Qt aborts with a page of hints."""

from __future__ import annotations

import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from quatsal.errors import QuatsalError

if TYPE_CHECKING:
    from PyQt6.QtWidgets import QApplication

_WITHOUT_DISPLAY = "`quatsal record` and `quatsal map` need no display"
_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 "
    "libxcb-xkb1"
)


@cache
def application() -> QApplication:
    """The application, in quatsal's theme. Call it on the main thread, before importing widgets."""
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        # Importing opencv-python points these at its own, older Qt.
        if "cv2" in Path(os.environ.get(name, "")).parts:
            del os.environ[name]
    _check_system()

    from PyQt6.QtWidgets import QApplication

    from quatsal_app.qt.theme import dress

    running = QApplication.instance()
    app = running if isinstance(running, QApplication) else _connect()
    app.setApplicationName("quatsal")
    dress(app)
    return app


def _check_system() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM")
    if sys.platform == "linux" and not platform and not os.environ.get("WAYLAND_DISPLAY"):
        platform = "xcb"
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise QuatsalError(
            f"no display for the window: run it on a desktop or over `ssh -X`; {_WITHOUT_DISPLAY}"
        )
    try:
        from PyQt6 import QtCore, QtWidgets  # noqa: F401

        plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
        if platform == "xcb":
            ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        raise QuatsalError(
            f"Qt needs a system library ({error}); on Debian or Ubuntu run "
            f"`sudo apt install {_PACKAGES}`"
        ) from None


def _connect() -> QApplication:
    from PyQt6.QtCore import QtMsgType, qInstallMessageHandler
    from PyQt6.QtWidgets import QApplication

    said: list[str] = []

    def listen(kind: QtMsgType, _context: object, text: str | None) -> None:
        said.append(" ".join(str(text).split()))
        if kind == QtMsgType.QtFatalMsg:
            # Qt aborts as soon as this returns, so there is no raising from here.
            advice = f"check DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM; {_WITHOUT_DISPLAY}"
            print(f"quatsal: Qt cannot start ({said[0]}): {advice}", file=sys.stderr, flush=True)
            os._exit(1)

    previous = qInstallMessageHandler(listen)
    app = QApplication(["quatsal"])
    qInstallMessageHandler(previous)
    return app
