"""Reports numba's progress through the kernels that it has not compiled before."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


@contextmanager
def watch_compiling(report: Callable[[str], None]) -> Iterator[None]:
    """Call `report` with the module of each kernel that this thread is about to compile.

    Kernels that are called by one being compiled are part of its step, so `report` may raise.
    """
    thread = threading.current_thread()

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, started: Any) -> None:
            if threading.current_thread() is thread:
                if not self.depth:
                    report(started.data["dispatcher"].py_func.__module__)
                self.depth += 1

        def on_end(self, ended: Any) -> None:
            if threading.current_thread() is thread:
                self.depth = max(self.depth - 1, 0)

    with event.install_listener("numba:compile", Listener()):
        yield
