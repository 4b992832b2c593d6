"""From a frame to its full-size map, as a camera delivers frames: wait 1/30 s, write a fresh frame,
and time one call through the Python API, with default settings, on one thread. Rivals take turns,
and figures are medians. numba is limited to AVX2; OpenCV and FFTW are not limited. The peer is
OpenCV contrib's `StaticSaliencySpectralResidual`, which works on grey alone and has no motion. The
floor is a vectorised scan of the frame, and the filling of a new float32 map.

    uv run --with opencv-contrib-python-headless python -m benchmarks.camera
"""

import argparse
import os
import platform
import sys
import time

import numpy as np

import quatsal
from benchmarks.core import ALGORITHMS, footage, peer, people, scan
from quatsal_app.bench.rivals import Clip
from quatsal_app.bench.timing import as_a_camera

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+f16c"}
VGA, HD, FULL_HD = (640, 480), (1280, 720), (1920, 1080)
SCENES = "FourPeople", "BasketballDrill", "BQMall", "RaceHorsesC", "PartyScene", "Keiba"


def all_cuts(size: tuple[int, int]) -> Clip:
    clip, *others = (footage(name, size, 0) for name in SCENES)
    clip.frames = [each.frames[0] for each in (clip, *others)]
    return clip


def to_map(algorithm: str):
    detector = quatsal.Detector(algorithm=algorithm)
    return lambda frame, time: detector(frame, time).resized()


def leads(count: int, clock) -> None:
    theirs = peer()
    cases = {
        "640x480, people at a table": people(VGA),
        "1280x720, the same": people(HD),
        "1920x1080, the same": people(FULL_HD),
        "640x480, basketball": footage("BasketballDrill", VGA),
        "640x480, a pan": footage("Keiba", VGA),
        "640x480, every frame a cut": all_cuts(VGA),
    }
    print("| Frames | Algorithm | µs | OpenCV, µs | Floor, µs | Lead | Over the floor |")
    print("| --- " * 7 + "|")
    for label, clip in cases.items():
        rivals = {name: to_map(name) for name in ALGORITHMS} | {
            "peer": lambda frame, _: theirs(frame),
            "floor": lambda frame, _: (scan(frame), np.full(frame.shape[:2], 1, np.float32)),
        }
        times = as_a_camera(rivals, clip, count, clock)
        took = {name: np.median(each) * 1e6 for name, each in times.items()}
        for name in ALGORITHMS:
            ours, other, floor = took[name], took["peer"], took["floor"]
            print(
                f"| {label} | `{name}` | {ours:.0f} | {other:.0f} | {floor:.0f} "
                f"| {other / ours:.2f}x | {ours / floor:.2f}x |",
                flush=True,
            )


def tails(count: int, clock) -> None:
    rivals = {name: quatsal.Detector(algorithm=name) for name in ALGORITHMS}
    print("\n| 1920x1080 to the grid, every frame a cut | Median, µs | p99, µs |")
    print("| --- " * 3 + "|")
    for name, times in as_a_camera(rivals, all_cuts(FULL_HD), count, clock).items():
        print("| `{}` | {:.0f} | {:.0f} |".format(name, *np.percentile(times * 1e6, (50, 99))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100, help="for each rival and case")
    parser.add_argument("--cpu-time", action="store_true", help="the thread's, on a busy machine")
    given = parser.parse_args()
    if platform.machine() in ("x86_64", "AMD64") and "NUMBA_CPU_NAME" not in os.environ:
        os.execve(sys.executable, sys.orig_argv, os.environ | AVX2)  # numba reads it at import
    clock = time.thread_time if given.cpu_time else time.perf_counter
    leads(given.frames, clock)
    tails(3 * given.frames, clock)
