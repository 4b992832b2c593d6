"""Turns a pan-tilt camera toward what stands out, as an eye does.

>>> import quatsal
>>> from quatsal.attention import Robot, VirtualHead
>>> with Robot(VirtualHead(view=0.5)) as robot, quatsal.open_source("demo") as source:
...     for frame, _ in zip(source, range(30)):
...         step = robot.step(frame.picture, frame.time)
"""

from quatsal.attention.controller import Attention, State
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.head import Head, HeadError, Limits
from quatsal.attention.robot import DEFAULTS, Robot, Step
from quatsal.attention.virtual import VirtualHead
from quatsal.attention.visca import ViscaHead

__all__ = [
    "DEFAULTS",
    "Angles",
    "Attention",
    "Camera",
    "Head",
    "HeadError",
    "Limits",
    "Robot",
    "State",
    "Step",
    "VirtualHead",
    "ViscaHead",
]
