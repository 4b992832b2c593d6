"""Finds the things that move in one frame."""

from typing import NamedTuple

import cv2
import numpy as np

from quatsal.arrays import Floats
from quatsal.attention.geometry import Angles, Camera

_BLUR, _REACH = 0.03, 0.08
"""Gaussian widths, as shares of the frame: of a small mover, and of the search around one."""


class Mover(NamedTuple):
    angles: Angles
    strength: float
    """From 0 to 1: how much moves there, and how far it stands out."""


class Movers:
    """Given a frame's `Evidence` of motion, and its saliency."""

    def __init__(self, evidence: Floats | None, saliency: Floats, camera: Camera) -> None:
        self._camera, self._evidence = camera, evidence
        if evidence is not None:
            rows, columns = evidence.shape
            self._side = max(rows, columns)
            self._cell = camera.size[0] / columns, camera.size[1] / rows
            self._axes = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)
            blurred = cv2.GaussianBlur(
                evidence, (0, 0), _BLUR * self._side, borderType=cv2.BORDER_CONSTANT
            )
            self._strength = blurred * (0.5 + 0.5 * saliency)

    def near(self, place: Angles) -> Mover | None:
        """The middle of the movement around a direction, by mean shift."""
        if self._evidence is None:
            return None
        x, y = self._on_grid(place)
        strength = float(self._strength[self._around(x, y, 1.5)].max(initial=0))
        for _ in range(3):
            across, down = self._bell(0, x), self._bell(1, y)
            by_column, by_row = (down @ self._evidence) * across, (self._evidence @ across) * down
            mass = float(by_row.sum())
            if mass < 1e-3:
                return None
            x, y = float(by_column @ self._axes[0]) / mass, float(by_row @ self._axes[1]) / mass
        pixel = (x + 0.5) * self._cell[0] - 0.5, (y + 0.5) * self._cell[1] - 0.5
        return Mover(self._camera.angles(*pixel), strength)

    def strongest(self, at_least: float, apart_from: list[Angles]) -> Mover | None:
        """The strongest mover that is not at one of some directions."""
        if self._evidence is None:
            return None
        strength = self._strength.copy()
        for place in apart_from:
            strength[self._around(*self._on_grid(place), 2.5)] = 0
        _, most, _, (x, y) = cv2.minMaxLoc(strength)
        if most < at_least:
            return None
        peak = self._camera.angles((x + 0.5) * self._cell[0], (y + 0.5) * self._cell[1])
        return self.near(peak)

    def _on_grid(self, place: Angles) -> tuple[float, float]:
        x, y = self._camera.pixel(place)
        return (x + 0.5) / self._cell[0] - 0.5, (y + 0.5) / self._cell[1] - 0.5

    def _around(self, x: float, y: float, reaches: float) -> tuple[slice, ...]:
        reach = reaches * _REACH * self._side
        return tuple(slice(max(round(c - reach), 0), max(round(c + reach) + 1, 0)) for c in (y, x))

    def _bell(self, axis: int, middle: float) -> Floats:
        return np.exp(((self._axes[axis] - middle) / (_REACH * self._side)) ** 2 * -0.5)
