"""The same controller on physics and rendering that are not ours."""

import json
import math
import os
import subprocess
import sys
from ctypes.util import find_library
from importlib.util import find_spec

import numpy as np
import pytest

from rigs.folders import ROOT

# In its own process: MUJOCO_GL is read once, on import.
SCRIPT = """
import json
from examples.mujoco_head import simulate
print(json.dumps([(step.time, *step.camera.gaze) for step in simulate(width=192)]))
"""


@pytest.mark.skipif(not find_spec("mujoco"), reason="needs the mujoco extra")
@pytest.mark.skipif(not find_library("OSMesa"), reason="needs libosmesa6")
def test_it_looks_round_the_room_then_follows_the_ball():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=ROOT,
        env=os.environ | {"MUJOCO_GL": "osmesa"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    time, pan, tilt = np.transpose(json.loads(done.stdout))
    for x, y, z in ((4, 1.6, 0.16), (4, -1.7, 0.18), (5, -0.5, 2.3)):
        thing = np.degrees([math.atan2(-y, x), math.atan2(z - 1, math.hypot(x, y))])
        assert np.hypot(pan - thing[0], tilt - thing[1])[time < 4.2].min() < 3
    assert np.hypot(pan - (20 * (time - 4) - 25), tilt + 5)[time > 5.5].max() < 3
