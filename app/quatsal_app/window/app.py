"""Runs the window, from restoring its state to saving it."""

import ctypes
import gc
import platform
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from PyQt6.QtCore import QEventLoop, Qt, QTimer

from quatsal.errors import SettingsError
from quatsal.media.sources.base import SourceWarning
from quatsal.settings import Settings
from quatsal_app.interrupts import stop_requests
from quatsal_app.window.main_window import MainWindow
from quatsal_app.window.model import store
from quatsal_app.window.model.observed import Model
from quatsal_app.window.model.state import WindowState
from quatsal_app.window.model.updates import notice_of
from quatsal_app.window.widgets.sheet import paint_sheet
from quatsal_app.window.work.worker import Worker

_SWITCH_SECONDS = 0.0005
_SIGNAL_POLL_MS = 200
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def run(window: MainWindow) -> None:
    """Handle events until the window is closed, which Ctrl-C and SIGTERM also do."""
    loop, timer = QEventLoop(), QTimer()
    window.closed.connect(loop.quit)
    sys.excepthook, hook = lambda _, error, __: window.model.tell(notice_of(error)), sys.excepthook
    try:
        with stop_requests() as stop:
            # Python only sees a signal while it is running.
            timer.timeout.connect(lambda: stop.is_set() and window.close())
            timer.start(_SIGNAL_POLL_MS)
            loop.exec()
    finally:
        timer.stop()
        sys.excepthook = hook


@contextmanager
def session(
    source: str | None,
    changes: Mapping[str, Any],
    rate: float | None = None,
    size: tuple[int, int] | None = None,
) -> Iterator[MainWindow]:
    """Show the window in its stored state, with `changes` to the selected pane's settings.

    On leaving, any recording is finished and the state is stored.
    """
    _reuse_memory()
    path = store.default_path()
    state, notice = store.load(path)
    model = Model(_changed(state, changes))
    worker = Worker(model, paint_sheet, rate, size)
    window = MainWindow(model, worker)
    if notice:
        model.tell(notice)
    # The window shows what a source has to say.
    quiet = warnings.catch_warnings(action="ignore", category=SourceWarning)
    with _short_pauses(window), quiet:
        window.show()
        worker.open(source)
        worker.start()
        try:
            yield window
        finally:
            window.close()
            try:
                store.save(model.state, path)
            finally:
                worker.join()
                window.deleteLater()


def _reuse_memory() -> None:
    """Have glibc give each frame the memory of the one before."""
    if platform.libc_ver()[0] == "glibc":
        set_option = ctypes.CDLL(None).mallopt
        # Every source and recording brings new threads, whose own heaps would hoard freed frames.
        set_option(_M_ARENA_MAX, 1)
        # Fresh pages from the system take twice as long as the drawing that fills them.
        set_option(_M_MMAP_THRESHOLD, 32 << 20)
        set_option(_M_TRIM_THRESHOLD, 128 << 20)


def _changed(state: WindowState, changes: Mapping[str, Any]) -> WindowState:
    try:
        return state.with_settings(state.settings.replace(**changes))
    except SettingsError:
        # The flags may be sound, and only clash with what was restored.
        return state.with_settings(Settings().replace(**changes))


@contextmanager
def _short_pauses(window: MainWindow) -> Iterator[None]:
    """Keep the interpreter from holding up the GUI thread."""
    # A paint takes the GIL many times, and would wait 5 ms for each while the worker imports.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A full collection over all that numba leaves behind takes several frames' time.
    window.stage.painted.connect(lambda _: gc.freeze(), Qt.ConnectionType.SingleShotConnection)
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(interval)
