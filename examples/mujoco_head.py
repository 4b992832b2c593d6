"""The robot on a MuJoCo pan-tilt camera: it looks round a room, then follows a ball.

    pip install ".[mujoco]"
    python examples/mujoco_head.py eye.mp4      # without a display, put MUJOCO_GL=osmesa first

It also shows how little a new kind of head needs: `angles`, `turn` and `stop`.
"""

import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

import quatsal
from quatsal.attention import DEFAULTS, Angles, Head, Limits, Robot, Step
from quatsal.media.recorder import Recorder

RATE, LATENCY, BALL_ENTERS = 30, 0.1, 4.0


class MujocoHead(Head):
    """Two position servos, whose set points follow the aim at the speed limit, 100 ms late."""

    lag = LATENCY + 0.05
    jitter = 0.0

    def __init__(self) -> None:
        super().__init__(fov=60, limits=Limits(pan=(-45, 45), tilt=(-25, 25)))
        self.model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_suffix(".xml")))
        self.data = mujoco.MjData(self.model)
        self._orders: deque[tuple[float, Angles]] = deque()
        self._aim = Angles()

    def angles(self, time: float) -> Angles:
        return Angles(*np.degrees(self.data.qpos).tolist())

    def turn(self, aim: Angles, time: float) -> None:
        self._orders.append((time + LATENCY, aim))

    def stop(self) -> None:
        self._orders.clear()
        self._aim = Angles(*np.degrees(self.data.ctrl).tolist())

    def run_until(self, time: float) -> None:
        tick = self.model.opt.timestep
        while self.data.time < time - tick / 2:
            while self._orders and self._orders[0][0] <= self.data.time:
                self._aim = self._orders.popleft()[1]
            way = np.radians(tuple(self._aim)) - self.data.ctrl
            stride = np.radians(self.limits.speed) * tick
            self.data.ctrl += way * stride / max(np.linalg.norm(way), stride)
            mujoco.mj_step(self.model, self.data)


def ball_at(time: float) -> Angles:
    """The ball crosses the room at 20 degrees a second, 3 m from the camera."""
    return Angles(20 * (time - BALL_ENTERS) - 25, -5)


def simulate(seconds: float = 7, width: int = 640) -> Iterator[Step]:
    head = MujocoHead()
    with (
        Robot(head, quatsal.Detector(DEFAULTS, order="rgb")) as robot,
        mujoco.Renderer(head.model, width * 3 // 4, width) as renderer,
    ):
        for time in (np.arange(seconds * RATE) / RATE).tolist():
            head.run_until(time)
            if time >= BALL_ENTERS:
                pan, tilt = np.radians(tuple(ball_at(time)))
                ray = np.cos(tilt) * np.cos(pan), -np.cos(tilt) * np.sin(pan), np.sin(tilt)
                head.data.mocap_pos[0] = head.model.body("head").pos + 3 * np.array(ray)
            mujoco.mj_forward(head.model, head.data)
            renderer.update_scene(head.data, "eye")
            yield robot.step(renderer.render(), time)


if __name__ == "__main__":
    with Recorder(sys.argv[1] if sys.argv[1:] else "eye.mp4", rate=RATE) as recorder:
        for number, step in enumerate(simulate()):
            recorder.write(quatsal.overlay(step.view[..., ::-1], step.result), step.time)
            if number % 10 == 0:
                pan, tilt = step.camera.gaze
                print(f"{step.time:4.1f} s  {step.state:9} pan {pan:5.1f}  tilt {tilt:5.1f}")
