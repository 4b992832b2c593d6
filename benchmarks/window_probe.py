"""The half of `benchmarks.window` that runs inside the window's process, and prints JSON."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter, process_time

import numpy as np
from PyQt6.QtCore import Qt, QTimer

from quatsal.settings import DESCRIPTIONS
from quatsal_app.qt.startup import application
from quatsal_app.window.app import run, session
from quatsal_app.window.main_window import MainWindow
from quatsal_app.window.model.state import CHOICES
from quatsal_app.window.model.updates import Shot
from rigs.window_rig import wait, wait_until

_SECONDS = 12
_OTHER_VALUES = {
    "weights": ("equal", None),
    "motion": (3, 1),
    "axis": ("1,0,0", "1,1,1"),
    "scales": ("1,2", 1),
    "sigma": (0.1, 0.039),
    "size": ("256x192", "64x48"),
}


def _play(window: MainWindow, clip: str, size: tuple[int, int]) -> None:
    window.setGeometry(0, 0, *size)
    window.worker.open(clip)
    wait_until(lambda: window.model.shot and window.model.shot.size == size)
    wait(1)


def _cpu_percent(seconds: float) -> float:
    start = process_time()
    wait(seconds)
    return 100 * (process_time() - start) / seconds


def _drops(window: MainWindow) -> dict[str, float]:
    serials: set[int] = set()
    connection = window.stage.painted.connect(lambda shot: serials.add(shot.serial))
    cpu = _cpu_percent(_SECONDS)
    window.stage.painted.disconnect(connection)
    # Against the clock too, as a source that runs slow drops nothing.
    due = max(max(serials) - min(serials) + 1, 60 * _SECONDS)
    return {"dropped": 100 * (1 - len(serials) / due), "playing_cpu": cpu}


def _latency(window: MainWindow) -> dict[str, float]:
    delays: dict[int, float] = {}

    def flushed(shot: Shot) -> None:
        delays.setdefault(shot.serial, 1e3 * (perf_counter() - shot.captured))

    connection = window.stage.painted.connect(flushed, Qt.ConnectionType.QueuedConnection)
    wait(_SECONDS)
    window.stage.painted.disconnect(connection)
    median, p99 = np.percentile(list(delays.values()), (50, 99))
    return {"latency_median": median, "latency_p99": p99}


def _switches(window: MainWindow) -> Iterator[tuple[str, Callable[[], None]]]:
    for name, description in DESCRIPTIONS.items():
        values = _OTHER_VALUES.get(name) or description.choices[::-1] or (True, False)
        for value in values:
            yield f"{name} {value}", partial(window.model.configure, **{name: value})
    for name in ("style", "layer", "colormap"):
        for value in CHOICES[name][::-1]:
            yield f"{name} {value}", partial(window.model.change, **{name: value})
    toggles = ("peaks", "regions", "legend", "inside", "controls") * 2
    for name in (*toggles, "panes.2", "panes.4", "panes.1"):
        yield name, window.commands[name].trigger
    for index in (1, 0):
        yield "tab", partial(window.tabs.setCurrentIndex, index)


def _stall(window: MainWindow, switch: Callable[[], None]) -> float:
    ticks, timer = [perf_counter()], QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start(1)
    switch()
    for _ in range(4):
        shot = window.model.shot
        wait_until(lambda shot=shot: window.model.shot is not shot or window.model.notice)
    wait(0.05)
    if window.model.notice:
        raise RuntimeError(window.model.notice.text)
    return 1e3 * np.diff(ticks).max()


def _probe(window: MainWindow, hd: str, full_hd: str) -> dict[str, object]:
    _play(window, full_hd, (1920, 1080))
    found: dict[str, object] = {**_drops(window)}
    window.model.configure(algorithm="gaze")
    wait_until(lambda: window.model.shot.views[0].settings.algorithm == "gaze")
    wait(1)
    found |= {f"gaze_{name}": value for name, value in _drops(window).items()}
    window.model.configure(algorithm="qdct")
    _play(window, hd, (1280, 720))
    found |= _latency(window)
    stalls = [(_stall(window, switch), name) for name, switch in _switches(window)]
    found["stall"], found["at"] = max(stalls)
    themes = (partial(window.model.change, theme=name) for name in ("light", "dark"))
    found["theme_stall"] = max(_stall(window, switch) for switch in themes)
    window.worker.toggle_playing()
    wait(1)
    return found | {"paused_cpu": _cpu_percent(3)}


def main(hd: str, full_hd: str) -> None:
    application()
    with session("demo", {}) as window:

        def probe() -> None:
            try:
                print(json.dumps(_probe(window, hd, full_hd)))
            finally:
                window.close()

        QTimer.singleShot(0, probe)
        run(window)


if __name__ == "__main__":
    main(*sys.argv[1:])
