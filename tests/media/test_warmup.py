import subprocess
import sys

import pytest

from quatsal.media.warmup import warming_up

AFTER_WARMING_UP = """
import sys
import numpy as np
from quatsal import Detector, Settings, overlay
from quatsal.kernels.cache import KernelCache
from quatsal.media.warmup import warm_up
from tests import displays

warm_up(settings := Settings(algorithm=sys.argv[1]))
KernelCache.load_overload = None  # Asking for any other kernel now fails.
world, detector = displays.texture(0, 800, 480), Detector(settings)
frames = [world[:, x : x + 640] for x in (0, 0, 9, 18)] + [displays.texture(1)]
frames += [displays.with_noise(frames[0] * 0 + 90, 4, np.random.default_rng(0))]
results = [detector(frame, index / 9) for index, frame in enumerate(frames)]
assert [bool(result.peaks()) for result in results] == [True] * 5 + [False]
assert results[4].cut and results[0].regions()
overlay(frames[0], results[0])
"""


@pytest.mark.parametrize("algorithm", ["qdct", "gaze"])
def test_a_stream_needs_no_further_kernel(request, algorithm):
    command = [sys.executable, "-c", AFTER_WARMING_UP, algorithm]
    subprocess.run(command, check=True, cwd=request.config.rootpath)


def test_warming_up_in_the_background_succeeds_or_ends_with_its_caller():
    with warming_up(["qdct"]) as finished:
        assert finished.wait() == 0
    with warming_up() as cut_short:
        pass
    assert cut_short.returncode not in (None, 0)
