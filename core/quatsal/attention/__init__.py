"""Turns a pan-tilt camera toward what stands out, as an eye does.

>>> import quatsal
>>> from quatsal.attention import Robot, VirtualHead
>>> with Robot(VirtualHead(view=0.5)) as robot, quatsal.open_source("demo") as source:
...     for frame, _ in zip(source, range(30)):
...         step = robot.step(frame.picture, frame.time)
"""

from quatsal.attention.controller import Attention, State
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Head, HeadError, Limits
from quatsal.attention.heads.virtual import VirtualHead
from quatsal.attention.heads.visca import ViscaHead
from quatsal.attention.robot import DEFAULTS, Robot, Step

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
