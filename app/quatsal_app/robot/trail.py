"""What the head has lately done, kept for drawing."""

from collections import deque
from typing import NamedTuple

from quatsal.attention import Angles, Robot, State, Step, VirtualHead
from quatsal.image.picture import Picture
from quatsal.media.steady import Steady
from quatsal_app.robot.atlas import Atlas, Panorama, Whole

SECONDS = 12.0


class Glance(NamedTuple):
    time: float
    state: State
    gaze: Angles


class Trail:
    step: Step

    def __init__(self, robot: Robot) -> None:
        head = robot.head
        self.robot = robot
        self.atlas: Atlas = Whole(head) if isinstance(head, VirtualHead) else Panorama(head)
        self.glances: deque[Glance] = deque()
        self._steady = Steady()

    def add(self, picture: Picture, step: Step) -> None:
        self.step, self.heat = step, self._steady(step.result, step.time)
        self.atlas.add(picture, step.camera)
        if self.glances and step.time < self.glances[-1].time:  # a clip has looped
            self.glances.clear()
        while self.glances and step.time - self.glances[0].time > SECONDS:
            self.glances.popleft()
        if step.camera:
            self.glances.append(Glance(step.time, step.state, step.camera.gaze))
