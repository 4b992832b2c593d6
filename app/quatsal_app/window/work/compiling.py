"""Keeps the window alive while numba compiles the kernels that it has not met before."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numba.core import event


class Stopped(BaseException):
    """Unwinds a long compilation when the window closes."""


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


class Rehearsal:
    """Does a job on a thread of its own, only so that its kernels get compiled."""

    def __init__(self, job: Callable[[], object], done: Callable[[], None]) -> None:
        self.running = True
        self._stopping = False
        self._thread = threading.Thread(
            target=self._run, args=(job, done), name="quatsal rehearsal", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        """Returns when the kernel in hand is finished."""
        self._stopping = True
        self._thread.join()

    def _run(self, job: Callable[[], object], done: Callable[[], None]) -> None:
        def check(module: str) -> None:
            if self._stopping:
                raise Stopped

        # What fails here fails again when it is done in earnest, and is reported then.
        with suppress(Stopped, Exception), watch_compiling(check):
            job()
        self.running = False
        done()
