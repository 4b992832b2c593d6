"""Turns a pan-tilt camera toward what stands out, as an eye does.

>>> import quatsal
>>> from quatsal.attention import Robot, VirtualHead
>>> with Robot(VirtualHead(view=0.5)) as robot, quatsal.open_source("demo") as source:
...     for frame, _ in zip(source, range(30)):
...         step = robot.step(frame.picture, frame.time)
"""

from quatsal.attention.controller import Attention
from quatsal.attention.follow import Follow
from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Head, HeadError, Limits
from quatsal.attention.heads.virtual import VirtualHead
from quatsal.attention.heads.visca import ViscaHead
from quatsal.attention.robot import DEFAULTS, PEOPLE, Robot, Step
from quatsal.attention.target import State

__all__ = [
    "DEFAULTS",
    "PEOPLE",
    "Angles",
    "Attention",
    "Camera",
    "Follow",
    "Head",
    "HeadError",
    "Limits",
    "Robot",
    "State",
    "Step",
    "VirtualHead",
    "ViscaHead",
]
