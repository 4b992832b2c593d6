"""Keeps a heatmap from flickering, without making it trail."""

import math

import cv2
import numpy as np

from quatsal.arrays import Floats
from quatsal.result.saliency import Saliency

_SETTLE_SECONDS = 0.4
"""The time constant of the average, where the picture is still."""
_USUAL_INTERVAL = 1 / 30
_NOISE, _CHANGE = 0.04, 0.09
"""A cell of the picture that changes by less than the first is still; by the second, it moves."""
_USUAL_RANGE = 0.6
"""A dimmer or flatter picture than this has its changes judged in proportion."""
_FAINT, _SLACK = 0.7, 0.08
"""Heat below the first falls at once, but rises only when it is short by up to the second. The
shimmer that this removes is hard to see, but costly to encode."""
_REACH = 3
"""How far a change in the picture changes the map, in sigmas of the map's blur."""


class Steady:
    """Averages maps over time where the picture stands still, and passes them on where it moves.

    Whitening makes a map of sensor and codec noise too, so only the picture can tell which.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Pass the next map on unchanged. A change of settings or frame size does this too."""
        self._last: Saliency | None = None
        self._time: float | None = None

    def __call__(self, result: Saliency, time: float | None = None) -> Saliency:
        """`result` with a steadier map. Without times, frames are taken to be 1/30 s apart."""
        last = self._last
        interval = _USUAL_INTERVAL if time is None or self._time is None else time - self._time
        self._time = time
        same = last and (last.settings, last.frame_size) == (result.settings, result.frame_size)
        if last is None or not same or interval <= 0:
            self._picture: Floats = result.rgb.copy()
            self._average: Floats = result.grid.copy()
            self._last = result
            return result
        slow = 1 - math.exp(-interval / _SETTLE_SECONDS)
        # Against an average, not the frame before, so that slow movement adds up and is seen.
        difference = result.rgb - self._picture
        self._picture += slow * difference
        contrast = min(max(float(np.ptp(result.rgb)) / _USUAL_RANGE, 0.2), 1)
        change = np.abs(difference).max(axis=0) / contrast
        moving = np.clip((change - _NOISE) / (_CHANGE - _NOISE), 0, 1)
        reach = round(_REACH * result.settings.sigma * max(result.settings.size)) | 1
        near = cv2.dilate(moving, np.ones((3 * reach, 3 * reach), np.uint8))
        share = np.maximum(cv2.blur(near, (reach, reach)), slow)
        self._average += share * (result.grid - self._average)
        slack = np.clip(_SLACK * (_FAINT - self._average) / (_FAINT / 2), 0, _SLACK)
        self._last = result.with_grid(last.grid.clip(self._average - slack, self._average))
        return self._last
