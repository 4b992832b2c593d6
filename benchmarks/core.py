"""Through the public Python API with default settings and motion on, one thread each. The frames
are sixteen consecutive ones of people at a table, at each size, played to and fro, so they come
from the last-level cache at 640x480 and mostly from main memory above that. Rivals take turns in
bursts of 100 calls in one process; figures are medians. The peer is OpenCV contrib's
`StaticSaliencySpectralResidual`, which works on grey alone and samples a few thousand pixels. The
floors are a vectorised scan of the frame, and that plus filling a new float32 map.
"""

import threading
from time import perf_counter

import cv2
import numpy as np

import quatsal
from benchmarks.figures import Figure, show
from quatsal.kernels.jit import kernel
from quatsal.kernels.simd import LANES, lane, load
from quatsal_app.bench.rivals import Clip, opencv_peer
from quatsal_app.bench.timing import interleave
from rigs.folders import DATA

SIZES = (640, 480), (1280, 720), (1920, 1080), (3840, 2160)
ALGORITHMS = "qdct", "eigenpqft"
_SCAN = 8 * LANES


def footage(name: str, size: tuple[int, int], skip: int = 30) -> Clip:
    return Clip(str(DATA / "gaze" / "hevc" / f"{name}.avi"), size, skip)


def people(size: tuple[int, int]) -> Clip:
    return footage("FourPeople", size)


def medians(calls: dict, count: int) -> dict[str, float]:
    """In microseconds."""
    return {name: np.median(times) * 1e6 for name, times in interleave(calls, count, 100).items()}


@kernel
def scan(pixels):
    total = load(pixels, 0, _SCAN)
    for i in range(0, pixels.size - _SCAN + 1, _SCAN):
        total += load(pixels, i, _SCAN)
    return lane(total, pixels[0] % _SCAN)


def peer():
    if not (found := opencv_peer()):
        raise SystemExit("run it with: uv run --with opencv-contrib-python-headless python -m ...")
    return found


def opencv_overlay(frame: np.ndarray, grid: np.ndarray) -> np.ndarray:
    heat = cv2.resize((grid * 255).astype(np.uint8), frame.shape[1::-1])
    return cv2.addWeighted(frame, 0.5, cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO), 0.5, 0)


def at_size(size: tuple[int, int], theirs) -> list[Figure]:
    clip, label = people(size), "{}x{}".format(*size)
    result = quatsal.Detector()(clip.frames[0])

    def overlay(frame):
        # A result finds its confidence once, on first use; that belongs to the overlay's cost.
        result._confidence = None
        return quatsal.overlay(frame, result)

    calls = {
        "peer": clip.feeding(theirs),
        "read": clip.feeding(scan),
        "fill": clip.feeding(lambda frame: (scan(frame), np.full(size[::-1], 1, np.float32))),
        "overlay": clip.feeding(overlay),
        "opencv overlay": clip.feeding(lambda frame: opencv_overlay(frame, result.grid)),
    }
    for name in ALGORITHMS:
        calls[name] = detect = clip.detecting(quatsal.Settings(algorithm=name))
        calls[f"{name} map"] = lambda number, detect=detect: detect(number).resized()
    took = medians(calls, 1000 if size[1] < 1080 else 200)

    def both(what, ours, floor):
        data = {"ours": took[ours], "peer": took["peer"], "floor": took[floor]}
        note = ", ".join(f"{name} {value:,.0f} µs" for name, value in data.items())
        lead, over = took["peer"] / took[ours], took[ours] / took[floor]
        return [
            Figure(f"{what}: faster than the peer", lead, "x", note=note, data=data),
            Figure(f"{label}, the same: time over the floor", over, "x"),
        ]

    figures = []
    for name in ALGORITHMS:
        figures += both(f"{label}, `{name}`, frame to map", f"{name} map", "fill")
        figures += both(f"{label}, `{name}`, frame to grid", name, "read")
    ours, opencv = took["overlay"], took["opencv overlay"]
    what = f"{label}, `overlay`: faster than `resize` + `applyColorMap` + `addWeighted`"
    note = f"ours {ours:,.0f} µs, OpenCV {opencv:,.0f} µs"
    return [*figures, Figure(what, opencv / ours, "x", note=note)]


def frames_a_second(calls: list, count: int) -> float:
    """With each of `calls` on a thread of its own."""

    def work(call):
        for number in range(count):
            call(number)

    workers = [threading.Thread(target=work, args=(call,)) for call in calls]
    start = perf_counter()
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return len(calls) * count / (perf_counter() - start)


def threads(size: tuple[int, int]) -> Figure:
    clips, count = [people(size), people(size)], 300_000_000 // (size[0] * size[1])
    detectors = [clip.detecting(quatsal.Settings()) for clip in clips]
    scans = [clip.feeding(scan) for clip in clips]
    teams = detectors[:1], detectors, scans[:1], scans
    rates = np.median([[frames_a_second(team, count) for team in teams] for _ in range(5)], axis=0)
    what = "{}x{}, two detectors on two threads and two clips: frames over one's".format(*size)
    note = f"{rates[1]:,.0f} frames a second; a bare scan gains {rates[3] / rates[2]:.2f}x"
    return Figure(what, rates[1] / rates[0], "x", note=note)


def measure() -> list[Figure]:
    theirs = peer()
    return [*(row for size in SIZES for row in at_size(size, theirs)), *map(threads, SIZES[::2])]


if __name__ == "__main__":
    show(measure())
