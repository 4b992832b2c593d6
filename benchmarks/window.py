"""The real window under Xvfb, which draws in software on the same cores.

H.264 clips of the demo scene over a drifting texture play at 60 frames a second in a window of the
clip's own size. A frame is dropped if it was never painted. Latency runs from when a frame fell
due (or was decoded, if that came later) until its paint has gone to the X server. A stall is the
longest gap between the ticks of a 1 ms timer on the GUI thread, while every control is switched in
turn. The first picture is timed from launching the command until the screen's own pixels show it,
with compiled kernels on disk and without.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.figures import Figure, show
from rigs.folders import ROOT
from rigs.window_rig import Screen, virtual_screen, write_clip


def measure() -> list[Figure]:
    with virtual_screen(1920, 1080) as screen:
        hd, full_hd = (
            write_clip(screen.folder / f"{size[1]}p.mp4", size, 60, 3)
            for size in ((1280, 720), (1920, 1080))
        )
        command = [sys.executable, "-m", "benchmarks.window_probe", hd, full_hd]
        found = json.loads(subprocess.check_output(command, env=screen.environment, cwd=ROOT))
        start = statistics.median(_first_picture(screen, hd) for _ in range(3))
        cold = _first_picture(screen, hd, NUMBA_CACHE_DIR=str(screen.folder / "empty"))
    return [
        Figure("Frames dropped at 1080p, 60 fps", found["dropped"], "%", at_most=1),
        Figure("Processor use meanwhile", found["playing_cpu"], "%", note="of one core"),
        Figure("Frames dropped at 1080p, 60 fps, with gaze", found["gaze_dropped"], "%", at_most=1),
        Figure("Processor use with gaze", found["gaze_playing_cpu"], "%", note="of one core"),
        Figure("Capture to paint at 720p, median", found["latency_median"], "ms"),
        Figure("Capture to paint at 720p, p99", found["latency_p99"], "ms", at_most=10),
        Figure("Longest stall on switching a setting", found["stall"], "ms", 30, note=found["at"]),
        Figure("Stall on switching the theme", found["theme_stall"], "ms", at_most=30),
        Figure("First picture after a warm start", start, "s", at_most=1.5),
        Figure("First picture with an empty cache", cold, "s"),
        Figure("Processor use while paused", found["paused_cpu"], "%", 1, note="of one core"),
    ]


def _first_picture(screen: Screen, clip: Path, **more: str) -> float:
    (screen.folder / "window.json").unlink(missing_ok=True)
    row = screen.pixels()[400]
    start = time.perf_counter()
    command = [sys.executable, "-m", "quatsal_app", clip]
    with subprocess.Popen(command, env=screen.environment | more) as window:
        # The clip is blue, and the window's own colours are greys.
        while (row[:, 0].astype(int) - row[:, 2] > 30).sum() < 300:
            if window.poll() is not None:
                raise RuntimeError("the window closed by itself")
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        window.terminate()
    time.sleep(0.1)  # for the screen to clear
    return seconds


if __name__ == "__main__":
    show(measure())
