"""Compiles kernels before they are needed, so that a stream never stops for one."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from quatsal.detector import Detector
from quatsal.drawing.heatmap import overlay
from quatsal.image.yuv import YuvImage
from quatsal.pipeline import Pipeline
from quatsal.registry import ALGORITHMS
from quatsal.result.saliency import Saliency
from quatsal.settings import COLOR_SPACES, Settings

_LIKELY_FIRST = "qdct", "gaze", "eigenpqft", "eigensr"
_STEP = 0.16
"""Seconds between rehearsed frames, so that `gaze` comes to its second look."""


def warm_up(settings: Settings) -> None:
    """Compile or load all that it takes to analyse 8-bit video and draw on it.

    That includes what only some frames need, such as pans, cuts and blank walls.
    """
    overlay(np.zeros((48, 64, 3), np.uint8), np.eye(2))
    for result in _rehearse(settings):
        result.peaks(), result.regions(), result.resized()


def _rehearse(settings: Settings) -> Iterator[Saliency]:
    blocks = np.random.default_rng(0).integers(40, 256, (16, 24, 3), np.uint8)
    scene = blocks.repeat(8, axis=0).repeat(8, axis=1)
    panned = [scene[:96, x : x + 128].copy() for x in (0, 2, 4)]
    faint = panned[0][::-1] // 32 + np.uint8(100)
    y, u, v = np.moveaxis(panned[0], 2, 0).copy()
    detector = Detector(settings)
    for index, frame in enumerate((*panned, faint, YuvImage(y, u, v))):
        yield detector(frame, index * _STEP)
    for index, frame in enumerate((*panned[:2], faint), 5):
        yield detector(frame, index * _STEP, pose=np.diag([1.0, 1 + index / 100, 1]))
    yield detector(np.pad(panned[0], ((32, 32), (0, 0), (0, 0))))


@contextmanager
def warming_up(algorithms: Sequence[str] = ()) -> Iterator[subprocess.Popen[bytes]]:
    """Meanwhile fill the cache on disk, for drawing and for `algorithms`, or all of them.

    That is done by another process, at low priority: a thread would hold the GIL for seconds.
    """
    names = algorithms or dict.fromkeys([*_LIKELY_FIRST, *ALGORITHMS])
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, *names]
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as process:
        try:
            if hasattr(os, "setpriority"):
                os.setpriority(os.PRIO_PROCESS, process.pid, 19)
            yield process
        finally:
            process.kill()


def _fill_the_cache(algorithms: list[str]) -> None:
    # The caller may be compiling the steps of a first picture. These are its last.
    rgb, grid = np.zeros((3, 48, 64), np.float32), np.eye(48, 64, dtype=np.float32)
    Pipeline(Settings(), grid.shape).finish(rgb, grid, grid)
    result = Saliency(grid, 1.0, (64, 48), Settings(), rgb, _confidence=1.0)
    overlay(np.zeros((48, 64, 3), np.uint8), result), result.peaks()
    for algorithm in algorithms:
        warm_up(Settings(algorithm=algorithm))
    for space in COLOR_SPACES:
        warm_up(Settings(color_space=space, scales=(1, 2)))


if __name__ == "__main__":
    _fill_the_cache(sys.argv[1:])
