"""Notices when the picture shifts otherwise than the head has turned, as when its base moves."""

import math

import numpy as np

from quatsal.arrays import Floats
from quatsal.attention.geometry import Camera
from quatsal.motion.matching import match
from quatsal.motion.warp import Pose, pose_on_grid
from quatsal.result.saliency import Saliency

_LEAST, _SHARE = 0.05, 0.25
"""The disagreement that counts: so many cells, and this share of the head's own turn."""
_CONVINCED, _MEMORY = 0.25, 1.0
"""Seconds of disagreement that settle it, and that are remembered."""


class Drift:
    def __init__(self) -> None:
        self._last: tuple[float, Floats, Pose] | None = None
        self._case = 0.0
        self.found = False

    def add(self, result: Saliency, camera: Camera, time: float) -> None:
        green = result.rgb[1]
        pose = pose_on_grid(camera.pose, camera.size[::-1], green.shape)
        last, self._last = self._last, (time, green, pose)
        if last is None or last[1].shape != green.shape or time <= last[0]:
            return
        disagree = False
        if (step := match(last[1], green).step) is not None:
            middle = np.array([green.shape[1] / 2, green.shape[0] / 2, 1])
            seen, turned = step @ middle, pose @ np.linalg.solve(last[2], middle)
            seen, turned = seen / seen[2], turned / turned[2]
            disagree = math.dist(seen, turned) > _LEAST + _SHARE * math.dist(turned, middle)
        change = min(time - last[0], _CONVINCED / 2) * (1 if disagree else -1)
        self._case = min(max(self._case + change, 0), _MEMORY)
        self.found = self._case > (0 if self.found else _CONVINCED)
