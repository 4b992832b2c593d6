"""Measures how late a real camera's pictures arrive, from its own turns.

Nobody knows that delay to within a frame, and pursuit is unstable if it is misjudged by two.
"""

import numpy as np

from quatsal.arrays import Floats, Shape
from quatsal.attention.geometry import Angles
from quatsal.attention.heads.interface import Reports
from quatsal.image.intake import as_frame
from quatsal.image.picture import Picture, size_of
from quatsal.image.shrink import shrink
from quatsal.motion.matching import match

DELAYS = np.arange(0, 1.5, 0.01)
_GRID = 48, 64
_MIDDLE = np.array([31.5, 23.5, 1])
_STILL = 0.003
"""A smaller shift between two frames, as a share of their width, tells nothing."""
_ENOUGH, _AGREED = 6, 0.85
"""The frames with a shift, and the correlation, that settle it."""
_KEEP = 0.998


def green(picture: Picture, shape: Shape) -> Floats:
    return shrink(as_frame(picture, "bgr"), shape)[1]


class VideoDelay:
    """The delay at which the pictures' shifts correlate best with the head's reported turns."""

    def __init__(self) -> None:
        self.seconds = 0.1
        self.known = False
        self._last: tuple[float, Floats] | None = None
        self._sums = np.zeros((3, len(DELAYS)))
        self._count = 0

    def add(self, picture: Picture, time: float, reports: Reports, per_degree: Angles) -> None:
        """Take in a frame. The reports are in motor steps."""
        now = time, green(picture, _GRID)
        last, self._last = self._last or now, now
        if (step := match(last[1], now[1]).step) is None:
            return
        moved = step @ _MIDDLE
        across, down = (moved / moved[2] - _MIDDLE)[:2] / _GRID[::-1]
        width, height = size_of(picture)
        shift = np.array([-across, down * height / width])
        if np.hypot(*shift) < _STILL:
            return
        turns = np.diff(reports.sample(np.subtract.outer([last[0], time], DELAYS)), axis=0)[0]
        turns /= tuple(per_degree)
        self._sums *= _KEEP
        self._sums += np.broadcast_arrays(turns @ shift, (turns**2).sum(axis=1), shift @ shift)
        self._count += 1
        correlation = self._sums[0] / np.sqrt(self._sums[1] * self._sums[2] + 1e-12)
        if self._count >= _ENOUGH and correlation.max() > _AGREED:
            self.seconds, self.known = float(DELAYS[correlation.argmax()]), True
