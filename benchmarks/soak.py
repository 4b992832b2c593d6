"""Seeded random use of the real window under Xvfb: switches, seeks, source changes and recording.

Memory is the process's resident size, with the window put back in one fixed state and freed pages
returned to the system. Its growth is taken from a third of the way in, by when the kernels are
loaded, to the end. The tests run a short form.
"""

import argparse
import ctypes
import gc
import json
import platform
import random
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import psutil
from PyQt6.QtCore import QPointF
from PyQt6.QtWidgets import QApplication

from benchmarks.figures import Figure, show
from quatsal.analysis.areas import Area
from quatsal.media.sources.kinds import open_source
from quatsal.settings import DESCRIPTIONS
from quatsal_app.qt.startup import application
from quatsal_app.window.app import session
from quatsal_app.window.main_window import MainWindow
from quatsal_app.window.model.state import CHOICES, CROPS, WindowState
from quatsal_app.window.model.updates import notice_of
from rigs.folders import ROOT
from rigs.window_rig import catch_up, virtual_screen, wait, wait_until, write_clip

_ASIDE = {"about", "keys", "manual", "quit"}
"""These, and the commands whose names end in an ellipsis, would open a dialog or close it all."""
_VALUES = {
    "weights": (None, "equal", "0,0,0", "1,0,0", "0,2,0.5", "junk"),
    "motion": (0, 0.5, 1, 4, -1),
    "axis": ("1,1,1", "1,0,0", "0,-1,2", "0,0,0"),
    "scales": (1, 1, "1,2", "0.5,1", 99),
    "sigma": (0, 0.02, 0.039, 0.2),
    "size": ("64x48", "64x48", "32x24", "96x54", "7x5", "1x1", "0x0"),
}

ACTIONS = 10_000


def soak(folder: Path, count: int, seed: int = 0) -> dict[str, float]:
    """Take `count` actions. Call it with Qt started, and its settings kept in a scratch folder."""
    sources, chance = _sources(folder), random.Random(seed)
    threads, faults, sizes = set(threading.enumerate()), [], []
    with session("demo", {}, size=(320, 180)) as window:
        model = window.model

        def note_faults(field: str) -> None:
            if field == "notice" and (notice := model.notice) and notice.level == "bug":
                faults.append(notice.text)

        model.observers.append(note_faults)
        hook, sys.excepthook = sys.excepthook, lambda _, error, __: model.tell(notice_of(error))
        model.change(folder=str(folder / "out"))
        actions, weights = zip(*_actions(window, sources, chance).items(), strict=True)
        for number in range(1, count + 1):
            chance.choices(actions, weights)[0]()
            wait(chance.choice((0, 0, 0.003, 0.02)))
            if chance.random() < 0.2:
                catch_up(window.worker)
            if number in (count // 3, count):
                sizes.append(_size_at_rest(window))
        sys.excepthook = hook
    leaked = set(threading.enumerate()) - threads
    for thread in leaked:
        thread.join(3)
    recordings = list(folder.glob("out/*.mp4"))
    return {
        "exceptions": len(faults),
        "threads": sum(thread.is_alive() for thread in leaked),
        "growth": sizes[1][0] - sizes[0][0],
        "widgets": sizes[1][1] - sizes[0][1],
        "recordings": len(recordings),
        "unplayable": sum(not _plays(file) for file in recordings),
    }


def _sources(folder: Path) -> list[str]:
    (folder / "photos").mkdir()
    for number, size in enumerate(((320, 240), (121, 203), (1, 1), (500, 40))):
        with open_source("demo", size=size) as demo:
            cv2.imwrite(str(folder / "photos" / f"{number}.png"), next(demo).image)
    (folder / "broken.mp4").write_bytes(b"not a video")
    write_clip(folder / "wide.mp4", (320, 180), 30, 1)
    write_clip(folder / "tall.mp4", (120, 160), 25, 0.4)
    names = ("wide.mp4", "wide.mp4", "tall.mp4", "photos", "photos/0.png", "broken.mp4", "missing")
    return ["demo", *(str(folder / name) for name in names)]


def _actions(
    window: MainWindow, sources: list[str], chance: random.Random
) -> dict[Callable[[], object], int]:
    """Each kind of action, and how often it is taken."""
    commands = [
        action
        for name, action in window.commands.items()
        if name not in _ASIDE and not action.text().endswith("…")
    ]
    bar = window.transport.bar

    def configure() -> None:
        name = chance.choice(list(DESCRIPTIONS))
        values = _VALUES.get(name) or DESCRIPTIONS[name].choices or (True, False)
        window.model.configure(**{name: chance.choice(values)})

    def mark() -> None:
        area = Area([chance.uniform(1, 300) for _ in range(4)], chance.choice((None, 0.5)))
        window.model.edit_areas(lambda areas: {**areas, "area": area})

    def export() -> None:
        if window.commands["export"].isEnabled():
            path = Path(window.model.state.folder, f"export-{chance.randrange(3)}.mp4")
            window.worker.export(str(path), crop=chance.random() < 0.5)

    return {
        mark: 3,
        export: 1,
        lambda: window.model.change(crop=chance.choice(list(CROPS))): 3,
        lambda: window.stage.pan(QPointF(chance.gauss(0, 200), chance.gauss(0, 200))): 3,
        configure: 30,
        lambda: chance.choice(commands).trigger(): 35,
        lambda: bar.setValue(chance.randint(0, bar.maximum())): 12,
        lambda: window.dialogs.take(chance.choice(sources)): 8,
        lambda: window.model.change(colormap=chance.choice(CHOICES["colormap"])): 3,
        lambda: window.model.change(opacity=chance.random()): 3,
        lambda: window.stage.panes[0].pointed.emit((chance.random(), chance.random())): 3,
        lambda: window.resize(chance.randint(600, 1280), chance.randint(300, 720)): 3,
        window.commands["record"].trigger: 3,
    }


def _size_at_rest(window: MainWindow) -> tuple[float, int]:
    """Megabytes, and the number of widgets."""
    model = window.model
    catch_up(window.worker)
    if model.recording:
        window.worker.toggle_recording()
    window.worker.stop_export()
    model.edit_areas(lambda _: {"area": Area((0, 0, 9, 9))})  # its row is kept for the next
    model.edit(lambda state: WindowState(folder=state.folder))
    window.showNormal()
    window.resize(1280, 720)
    window.worker.open("demo")
    catch_up(window.worker)
    wait_until(
        lambda: (
            not model.opening
            and model.playback.kind == "demo"
            and model.playback.status != "starting"
        )
    )
    catch_up(window.worker)
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / 1e6, len(QApplication.allWidgets())


def _plays(file: Path) -> bool:
    try:
        with av.open(file) as container:
            return any(True for _ in container.decode(video=0))
    except av.FFmpegError:
        return False


def measure(count: int = ACTIONS) -> list[Figure]:
    with virtual_screen(1280, 720) as screen:
        command = [sys.executable, "-m", "benchmarks.soak", f"--actions={count}", "--inside"]
        output = subprocess.check_output(
            [*command, screen.folder], env=screen.environment, cwd=ROOT
        )
    found = json.loads(output)
    made = f"of {found['recordings']}"
    return [
        Figure(f"Exceptions in {count:,} actions", found["exceptions"], "", at_most=0),
        Figure("Threads left running", found["threads"], "", at_most=0),
        Figure("Recordings that do not play", found["unplayable"], "", at_most=0, note=made),
        Figure("Growth in memory", found["growth"], "MB", at_most=25),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=ACTIONS)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        application()
        print(json.dumps(soak(arguments.inside, arguments.actions)))
    else:
        show(measure(arguments.actions))
