"""What the window's benchmarks and tests stand on: a virtual screen, a clip and an event loop."""

import os
import struct
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from quatsal.arrays import Bytes

if TYPE_CHECKING:
    from quatsal_app.window.work.engine import Engine
    from quatsal_app.window.work.worker import Worker


@dataclass(frozen=True)
class Screen:
    folder: Path
    """For scratch files. A window on this screen keeps its settings here too."""
    environment: dict[str, str]

    def pixels(self) -> Bytes:
        """A live BGRA view of the screen, which Xvfb keeps in an XWD file."""
        dump = np.memmap(self.folder / "Xvfb_screen0", np.uint8, "r")
        header = struct.unpack_from(">25I", dump)
        start, width, height = header[0] + 12 * header[19], header[4], header[5]
        return dump[start : start + height * header[12]].reshape(height, -1, 4)[:, :width]


@contextmanager
def virtual_screen(width: int, height: int) -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", folder]
        command += ["-screen", "0", f"{width}x{height}x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout
                display = f":{int(server.stdout.readline())}"
                own = {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "QUATSAL_CONFIG": folder}
                yield Screen(Path(folder), os.environ | own)
            finally:
                server.terminate()


def write_clip(path: Path, size: tuple[int, int], rate: float, seconds: float) -> Path:
    """The demo scene over a drifting texture, which gives the decoder real work, as H.264."""
    import cv2

    from quatsal.media.recorder import Recorder
    from quatsal.media.sources.kinds import open_source

    (width, height), count = size, round(rate * seconds)
    grain = np.random.default_rng(0).integers(0, 40, (height // 6, width // 6, 3), np.uint8)
    texture = cv2.resize(grain, (width + 2 * count, height))
    with open_source("demo", rate=rate, size=size) as demo, Recorder(path, rate=rate) as recorder:
        for index, frame in zip(range(count), demo, strict=False):
            drifted = texture[:, 2 * index : 2 * index + width]
            recorder.write(cv2.add(frame.image, drifted), index / rate)
    return path


def wait(seconds: float) -> None:
    """Handle Qt's events for a while."""
    from PyQt6.QtCore import QEventLoop, Qt, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), Qt.TimerType.PreciseTimer, loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object], patience: float = 200) -> None:
    """Handle Qt's events until `condition` holds. The patience covers a first compilation."""
    deadline = perf_counter() + patience
    while not condition():
        if perf_counter() > deadline:
            raise TimeoutError("the window never got there")
        wait(0.002)


def catch_up(worker: "Worker") -> None:
    """Wait until the worker has done all that was asked of it so far, and drawn the outcome."""
    done = threading.Event()

    def after_a_turn(engine: "Engine") -> None:
        engine.player.wake()
        try:
            engine.turn()
        finally:
            done.set()

    worker.ask(after_a_turn)
    wait_until(done.is_set)
    wait(0)
