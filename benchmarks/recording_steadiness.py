"""Flicker is how much the map changes from one frame to the next where it changes most, averaged
over a still part of each sample clip, on the map's scale of 0 to 1. Trail is how far the heat's
centre falls behind a red disc that crosses one of those scenes, with sensor noise, at 30 frames a
second. A stall is timed from when a scripted camera or a loopback stream falls silent. The loss
is how far the last playable frame of an unfinished file is behind the last frame written.
"""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures import Figure, show
from quatsal import Detector, open_source
from quatsal.media.frame import Frame
from quatsal.media.recorder import Recorder
from quatsal.media.steady import Steady
from rigs import clips, doubles
from rigs.folders import DATA
from rigs.webcam import attached

_STILL = {"one-by-one-person-detection": 25, "car-detection": 30, "bottle-detection": 60}
"""How many frames of each clip pass before anything enters."""


def maps(frames: Iterable[Frame]) -> tuple[np.ndarray, np.ndarray]:
    """Unfiltered, and steadied."""
    detector, steady, pairs = Detector(), Steady(), []
    for frame in frames:
        result = detector(frame.picture, frame.time)
        pairs.append((result.grid, steady(result, frame.time).grid))
    raw, steadied = np.swapaxes(pairs, 0, 1)
    return raw, steadied


def flicker(name: str) -> Figure:
    with open_source(DATA / "clips" / f"{name}.mp4") as source:
        both = maps(itertools.islice(source, _STILL[name]))
    raw, steadied = (np.abs(np.diff(run, axis=0)).max(axis=(1, 2)).mean() for run in both)
    return Figure(f"Flicker, {name}", steadied, "", note=f"{raw:.3f} with `--no-steady`")


def trail(speed: int) -> Figure:
    with open_source(DATA / "clips" / "one-by-one-person-detection.mp4") as source:
        scene = next(source).image
    random, places = np.random.default_rng(0), np.arange(80, 680, speed)[:60]
    frames = []
    for index, x in enumerate(places):
        image = cv2.add(scene, random.normal(0, 3, scene.shape), dtype=cv2.CV_8U)
        frames.append(Frame(cv2.circle(image, (x, 250), 18, (40, 40, 220), -1), index / 30, index))
    columns = (np.arange(64) + 0.5) * scene.shape[1] / 64
    near = np.abs(columns - places[:, None]) < 150
    heats = (run[:, 22:34].sum(axis=1) ** 3 * near for run in maps(frames))
    raw, steadied = ((places - heat @ columns / heat.sum(axis=1))[8:].mean() for heat in heats)
    note = f"{raw:.1f} px with `--no-steady`; negative is ahead"
    return Figure(f"Trail at {speed} px a frame", round(steadied, 1), "px", note=note)


def stall(name: str, spec: int | str, silence: Callable[[], object]) -> Figure:
    with open_source(spec) as source:
        next(frame for frame in source if frame.time > 1)
        silence()
        start = time.perf_counter()
        doubles.until(lambda: source.reconnecting)
        return Figure(
            f"A stalled {name} is noticed in", time.perf_counter() - start, "s", at_most=3
        )


def loss(folder: Path, suffix: str) -> Figure:
    path, copy, worst = folder / f"a{suffix}", folder / f"copy{suffix}", 0.0
    with Recorder(path) as recorder:
        for index in range(150):
            recorder.write(clips.numbered(index), index / 30)
            if index >= 60:
                copy.write_bytes(path.read_bytes())
                worst = max(worst, index / 30 - clips.read_video(copy)[0][-1])
    return Figure(f"Most that a kill loses of a {suffix} file", worst, "s", at_most=2)


def measure() -> list[Figure]:
    figures = [*map(flicker, _STILL), *map(trail, (1, 4, 20))]
    with attached() as camera:
        figures.append(stall("camera", 0, camera.awake.clear))
    with tempfile.TemporaryDirectory() as name, doubles.http_server(Path(name)) as server:
        address = f"http://{server.address}/live"
        figures.append(stall("stream", address, lambda: setattr(server, "flowing", False)))
        figures += [loss(Path(name), suffix) for suffix in (".mp4", ".mkv")]
    return figures


if __name__ == "__main__":
    show(measure())
