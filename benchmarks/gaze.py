"""`gaze`: the whole `Detector` call on one thread, on changing colour frames of a pan across a
photograph, as stills and as a stream with motion. Medians of interleaved bursts.
"""

from importlib.resources import files

import numpy as np

from benchmarks.figures import Figure, show
from benchmarks.wavelet import pan, stream
from quatsal import Detector
from quatsal.image.shrink import shrink
from quatsal.methods.gaze.layers import INPUT
from quatsal.methods.gaze.network import Network
from quatsal_app.bench.timing import interleave


def measure() -> list[Figure]:
    frames, detector = pan(640, 480), Detector(algorithm="gaze")
    network, rgb = Network(INPUT), shrink(frames[0], INPUT)

    def still(n: int):
        return detector(frames[n % len(frames)])

    targeted = {
        "`gaze`, a 640x480 still": still,
        "the same, with the map at full size": lambda n: still(n).resized(),
        "`gaze`, a 640x480 stream": stream(frames, algorithm="gaze"),
    }
    calls = targeted | {
        "`gaze`, a 480x640 stream": stream(pan(480, 640), algorithm="gaze"),
        "`gaze`, a 1920x1080 stream": stream(pan(1920, 1080), algorithm="gaze"),
        "`gaze`, a 640x480 stream at scales 1,2": stream(frames, algorithm="gaze", scales=(1, 2)),
        "the network alone": lambda _: network(rgb),
    }
    weights = files("quatsal.methods.gaze").joinpath("weights.npz").read_bytes()
    return [
        Figure(name, 1e3 * float(np.median(took)), "ms", at_most=1 if name in targeted else None)
        for name, took in interleave(calls, 400).items()
    ] + [Figure("`gaze`'s weights", len(weights) / 1000, "KB", at_most=300)]


if __name__ == "__main__":
    show(measure())
