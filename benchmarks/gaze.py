"""`gaze`: the whole `Detector` call on one thread, on footage of people brought to 640x480 and 30
frames a second. A stream's mean counts, as the network runs on only some frames.
"""

from collections.abc import Callable
from itertools import islice

import cv2
import numpy as np

from benchmarks.figures import Figure, show
from quatsal import Detector, open_source
from quatsal.image.shrink import shrink
from quatsal.methods.gaze.network import WEIGHTS, Network, fitted
from quatsal_app.bench.rivals import RATE, opencv_peer
from quatsal_app.bench.timing import as_a_camera, interleave
from rigs.folders import DATA

CLIPS = {"a talking head": "Johnny", "a conversation": "FourPeople", "a moving crowd": "BQMall"}


def footage(name: str, size: tuple[int, int] = (640, 480)) -> list[np.ndarray]:
    """Three seconds of a clip of 60 frames a second, there and back."""
    with open_source(DATA / "gaze" / "hevc" / f"{name}.avi") as source:
        frames = [cv2.resize(frame.image, size) for frame in islice(source, 60, 240, 2)]
    return frames + frames[-2:0:-1]


def streaming(frames: list[np.ndarray], **settings: object) -> Callable[[int], object]:
    detector = Detector(algorithm="gaze", **settings)
    return lambda n: detector(frames[n % len(frames)], time=n / RATE)


def measure() -> list[Figure]:
    clips = {title: footage(name) for title, name in CLIPS.items()}
    frames, detector = clips["a conversation"], Detector(algorithm="gaze")
    network, rgb = Network((224, 304), fitted()), shrink(frames[0], (224, 304))
    calls = {title: streaming(clip) for title, clip in clips.items()} | {
        "a still": lambda n: detector(frames[n % len(frames)]),
        "the network alone": lambda _: network.conclude(network.begin(rgb)),
        "the conversation at 1920x1080": streaming(footage("FourPeople", (1920, 1080))),
        "the conversation at scales 1,2": streaming(frames, scales=(1, 2)),
    }
    for call in calls.values():  # Some kernels are compiled only once the picture has moved.
        for n in range(-RATE, 0):
            call(n)
    if peer := opencv_peer():
        calls["OpenCV"] = lambda n: peer(frames[n % len(frames)])
    took = {title: 1e3 * seconds for title, seconds in interleave(calls, 500).items()}
    yardstick, figures = took.pop("OpenCV", None), []
    for title, each in took.items():
        limit = 1 if title in CLIPS else 4 if title == "a still" else None
        note = "" if yardstick is None else f"{each.mean() / yardstick.mean():.1f} times OpenCV's"
        figures.append(Figure(f"`gaze`, {title}", each.mean(), "ms", at_most=limit, note=note))
    slowest = max(np.percentile(took[title], 99) for title in CLIPS)
    paced = as_a_camera({"gaze": Detector(algorithm="gaze")}, frames, len(frames))["gaze"]
    return [
        *figures,
        Figure("`gaze`, the conversation at a camera's pace", 1e3 * paced.mean(), "ms", at_most=1),
        Figure("`gaze`, the 99th percentile of a stream", slowest, "ms", at_most=4),
        Figure("`gaze`'s weights", WEIGHTS.stat().st_size / 1000, "KB", at_most=1500),
    ]


if __name__ == "__main__":
    show(measure())
