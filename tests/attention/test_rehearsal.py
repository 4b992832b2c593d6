"""Nothing is compiled, or loaded from the cache, once a real head has begun to move."""

import subprocess
import sys

from rigs.folders import ROOT

# In a process of its own, where no kernel has run yet.
SCRIPT = """
import gc, sys, threading
import cv2
from numba.core.dispatcher import Dispatcher
from quatsal.attention import Angles, Head, Robot
from quatsal_app.robot.session import Session
from quatsal_app.robot.slides import Still
from quatsal_app.robot.toys import Toys
from tests.attention.mock_camera import view_from
from tests.displays import texture

def compiled():
    kernels = [item for item in gc.get_objects() if isinstance(item, Dispatcher)]
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}

class Servo(Head):
    place, before = Angles(), None
    def angles(self, time): return self.place
    def stop(self): pass
    def turn(self, aim, time):
        self.before = self.before or compiled()
        self.place += (aim - self.place) * 0.3

class Camera(Still):
    live = True
    def read(self, timeout=None):
        number = session.frames
        world = worlds[number > 30].copy()
        cv2.circle(world, (330 + 2 * number, 270), 8, (0, 0, 255), -1)
        self._picture = view_from(world, *robot.head.place)
        if number > 30:
            self._picture[:30] = self._picture[-30:] = 0
        states.add(str(robot.attention.state))
        if number > 80:
            session.stop.set()
        threading.Event().wait(0.02)
        return super().read()

worlds, states = [texture(seed, 720, 540) for seed in (1, 2)], set()
robot = Robot(Servo())
session = Session(robot, Camera("camera", None), Toys(visitors=False), threading.Event())
session.output = sys.argv[1]
session.run()
print("saccade" in states, sorted(compiled() - robot.head.before))
"""


def test_every_kernel_is_ready_before_the_first_turn(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "film.mp4"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "True []\n", done.stderr
