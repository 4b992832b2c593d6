"""Frame to grid with motion on, for inputs and settings other than the usual, beside a packed BGR
frame of the same number of pixels under default settings, in interleaved bursts. The frames are
sixteen of people at a table. The worst p99 is over every spectral algorithm and colour space.
"""

import copy
import itertools

import cv2
import numpy as np

import quatsal
from benchmarks.core import medians, people
from benchmarks.figures import Figure, show
from quatsal import Settings
from quatsal.settings import COLOR_SPACES
from quatsal_app.bench.timing import interleave

SPECTRAL = "qdct", "eigenpqft", "eigensr", "pqft", "dct", "pft", "sr"


def planar(frame: np.ndarray) -> quatsal.YuvImage:
    y, v, u = cv2.split(cv2.cvtColor(frame, cv2.COLOR_BGR2YCrCb))
    return quatsal.YuvImage(y, u[::2, ::2].copy(), v[::2, ::2].copy(), "bt601", full_range=True)


LAYOUTS = {
    "BGRA": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
    "grey": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
    "YUV 4:2:0": planar,
    "a crop": lambda frame: np.pad(frame, ((9, 9), (101, 101), (0, 0)))[9:-9, 101:-101],
    "`[..., ::-1]`": lambda frame: frame[..., ::-1],
    "`[:, ::-1]`": lambda frame: frame[:, ::-1],
    "`[::2, ::2]`": lambda frame: frame.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "`rot90`": np.rot90,
    "planar": lambda frame: np.moveaxis(np.moveaxis(frame, 2, 0).copy(), 0, 2),
    "uint16": lambda frame: frame * np.uint16(257),
    "float32": lambda frame: frame / np.float32(255),
}
SETTINGS = {
    "Lab": {"color_space": "lab"},
    "`sr`": {"algorithm": "sr"},
    "a 32x24 grid": {"size": (32, 24)},
    "a 75x45 grid": {"size": (75, 45)},
    "a 128x96 grid": {"size": (128, 96)},
    "scales 1,2": {"scales": (1, 2)},
    "no `stabilize`": {"stabilize": False},
}


def variations(size: tuple[int, int], awkward: list[tuple[int, int]]) -> list[Figure]:
    clip, default = people(size), Settings()
    calls = {"usual": clip.detecting(default), "RGB order": clip.detecting(default, "rgb")}
    pixels = {}
    for other in awkward:
        name = "{}x{} instead".format(*other)
        calls[name], pixels[name] = people(other).detecting(default), np.prod(other) / np.prod(size)
    for name, change in LAYOUTS.items():
        changed = copy.copy(clip)
        changed.frames = [change(frame) for frame in clip.frames]
        calls[name] = changed.detecting(default)
    calls |= {name: clip.detecting(Settings(**changes)) for name, changes in SETTINGS.items()}
    detector = quatsal.Detector()
    calls["held"] = clip.feeding(lambda frame: detector(frame).resized())
    calls["one call"] = clip.feeding(quatsal.saliency)
    took = medians(calls, 300)

    label = "{}x{}".format(*size)
    usual, held, one_call = took.pop("usual"), took.pop("held"), took.pop("one call")
    figures = [
        Figure(
            f"{label}, {name}",
            time / usual / pixels.get(name, 1),
            "x",
            note=f"{time:,.0f} µs against {usual:,.0f}",
        )
        for name, time in took.items()
    ]
    what = f"{label}, `quatsal.saliency` in a loop, over a kept `Detector`"
    return [*figures, Figure(what, one_call / held, "x", note=f"{one_call:,.0f} µs")]


def tails(size: tuple[int, int]) -> list[Figure]:
    clip = people(size)
    calls = {
        f"`{algorithm}`, {space}": clip.detecting(Settings(algorithm=algorithm, color_space=space))
        for algorithm, space in itertools.product(SPECTRAL, COLOR_SPACES)
    }
    took = {name: np.percentile(times, (50, 99)) for name, times in interleave(calls, 500).items()}
    slowest = max(took, key=lambda name: took[name][1])
    jumpiest = max(took, key=lambda name: took[name][1] / took[name][0])
    median, p99 = took[jumpiest]
    label = "{}x{}".format(*size)
    return [
        Figure(f"{label}, worst p99", took[slowest][1] * 1000, "ms", note=slowest),
        Figure(f"{label}, worst p99 over its median", p99 / median, "x", note=jumpiest),
    ]


def measure() -> list[Figure]:
    return [
        *tails((640, 480)),
        *tails((1920, 1080)),
        *variations((640, 480), [(681, 511), (480, 640)]),
        *variations((1920, 1080), [(1366, 768), (1080, 1920)]),
    ]


if __name__ == "__main__":
    show(measure())
