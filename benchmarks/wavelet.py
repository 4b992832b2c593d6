"""Scale saliency: the whole `Detector` call on one thread, with default settings, on changing
640x480 colour frames of a pan across a photograph, so that all four channels are in use. Medians of
interleaved bursts. The yardstick is the same algorithm in plain PyWavelets, NumPy and OpenCV.
"""

from collections.abc import Callable

import cv2
import numpy as np

from benchmarks.figures import Figure, show
from benchmarks.wavelet_plain import PlainWss
from quatsal import Detector
from quatsal_app.bench.timing import interleave
from rigs.folders import DATA

TARGETS = {"dwt": 2, "qwt": 5, "dwptbb": 16, "qwptbb": 16}
"""Milliseconds."""
PSS_TARGET = 16
FRAMES = 16


def pan(width: int, height: int) -> list[np.ndarray]:
    photograph = cv2.imread(str(DATA / "gaze" / "crowd" / "stimuli" / "001.jpg"))
    wide = cv2.resize(photograph, (width + 2 * FRAMES, height), interpolation=cv2.INTER_CUBIC)
    return [wide[:, 2 * n : 2 * n + width].copy() for n in range(FRAMES)]


def stream(frames: list[np.ndarray], **settings: object) -> Callable[[int], object]:
    detector = Detector(**settings)
    return lambda n: detector(frames[n % FRAMES], time=n / 30)


def measure() -> list[Figure]:
    cv2.setNumThreads(1)
    frames, plain = pan(640, 480), PlainWss()
    cases = {
        f"`{algorithm}`, `{transform}`": ({"algorithm": algorithm, "transform": transform}, target)
        for transform, target in TARGETS.items()
        for algorithm in ("wss", "dis")
    } | {"`pss`": ({"algorithm": "pss"}, PSS_TARGET)}
    calls = {name: stream(frames, **settings) for name, (settings, _) in cases.items()}
    calls["plain"] = lambda n: plain(frames[n % FRAMES])
    calls["1080p"] = stream(pan(1920, 1080), algorithm="wss", transform="dwt")
    took = {name: 1e3 * float(np.median(each)) for name, each in interleave(calls, 200).items()}

    maps = PlainWss()(frames[0]), Detector(algorithm="wss", transform="dwt")(frames[0]).grid
    agreement = np.corrcoef(*(each.ravel() for each in maps))[0, 1]
    return [
        *(Figure(name, took[name], "ms", at_most=target) for name, (_, target) in cases.items()),
        Figure(
            "`wss`, `dwt`: speed-up over PyWavelets and NumPy",
            took["plain"] / took["`wss`, `dwt`"],
            "x",
            at_least=4,
            note=f"those take {took['plain']:.2f} ms; the maps correlate at {agreement:.4f}",
        ),
        Figure("`wss`, `dwt`, from 1920x1080", took["1080p"], "ms"),
        *(_largest(frames, algorithm=name, transform="qwptbb") for name in ("wss", "pss")),
    ]


def _largest(frames: list[np.ndarray], **settings: str) -> Figure:
    call = stream(frames, size=(1024, 768), **settings)
    took = np.median(interleave({"": call}, 10, burst=10)[""])
    name = "`pss`" if settings["algorithm"] == "pss" else "`wss`, `qwptbb`"
    return Figure(f"{name}, on a 1024x768 grid", 1e3 * float(took), "ms")


if __name__ == "__main__":
    show(measure())
