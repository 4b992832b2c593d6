"""Ctrl-C and SIGTERM as a request to finish."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class StopRequest(threading.Event):
    status = 0
    """The exit status of a job that the signal cut short: 128 plus its number, as shells expect."""


@contextmanager
def stop_requests() -> Iterator[StopRequest]:
    """Yield an event that Ctrl-C, SIGTERM or a closed terminal sets, so that files get finished.

    The third signal ends the program at once. (A launcher such as `uv run` may repeat the first.)
    """
    stop, received = StopRequest(), []

    def handle(number: int, frame: object) -> None:
        received.append(number)
        stop.status = 128 + number
        if len(received) == 2:
            signal.signal(number, signal.SIG_DFL)
        # Not set here: this may have interrupted the same thread inside the event's lock.
        threading.Thread(target=stop.set).start()

    # Under nohup, hang-ups stay ignored.
    numbers = [n for n in _SIGNALS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
