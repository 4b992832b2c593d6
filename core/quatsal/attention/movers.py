"""Finds the things that move in one frame."""

from typing import NamedTuple

import cv2

from quatsal.arrays import Floats
from quatsal.attention.geometry import Angles, Camera
from quatsal.kernels.jit import kernel
from quatsal.kernels.resample import convolve, gaussian

_BLUR, REACH = 0.03, 0.08
"""Shares of the frame: the Gaussian width of a small mover, and the least reach of any."""
_WINDOW = 1.9
"""The radius of the search around a mover, in reaches."""
_SPREAD = 0.9
_FAINT = 0.25
_ALONE = 0.8


class Mover(NamedTuple):
    angles: Angles
    strength: float
    """From 0 to 1: how much moves there, and how far it stands out."""
    reach: float = REACH
    """How far it extends, as a share of the frame."""

    @property
    def small(self) -> bool:
        return self.reach < 1.5 * REACH


class MoverFinder:
    """Given a frame's `Evidence` of motion, and its saliency."""

    def __init__(self, evidence: Floats | None, saliency: Floats, camera: Camera) -> None:
        self._camera, self._evidence = camera, evidence
        rows, columns = saliency.shape
        self._side = max(rows, columns)
        self._cell = camera.size[0] / columns, camera.size[1] / rows
        if evidence is not None:
            blurred = convolve(*gaussian((rows, columns), _BLUR * self._side), evidence)
            self._strength = blurred[:, :columns] * (0.5 + 0.5 * saliency)

    def near(self, place: Angles) -> Mover | None:
        """The middle of the movement around a direction, by mean shift."""
        return self._climb(*self._on_grid(place))

    def strongest(self, at_least: float, apart_from: list[Mover]) -> Mover | None:
        """The strongest mover that is none of some others."""
        if self._evidence is None:
            return None
        strength = self._strength.copy() if apart_from else self._strength
        for other in apart_from:
            strength[_around(*self._on_grid(other.angles), 2.5 * other.reach * self._side)] = 0
        _, most, _, peak = cv2.minMaxLoc(strength)
        return self._climb(*peak) if most >= at_least else None

    def alone(self, mover: Mover) -> bool:
        """Whether it is about all that moves, and not one of a crowd or part of a shimmer."""
        if self._evidence is None:
            return False
        own = self._evidence[_around(*self._on_grid(mover.angles), 1.5 * mover.reach * self._side)]
        return bool(own.sum() > _ALONE * self._evidence.sum())

    def _climb(self, x: float, y: float) -> Mover | None:
        if self._evidence is None:
            return None
        x, y, reach = _mean_shift(self._evidence, float(x), float(y), REACH * self._side)
        if not reach:
            return None
        strength = float(self._strength[_around(x, y, 1.5 * reach)].max(initial=0))
        pixel = (x + 0.5) * self._cell[0] - 0.5, (y + 0.5) * self._cell[1] - 0.5
        return Mover(self._camera.angles(*pixel), strength, reach / self._side)

    def _on_grid(self, place: Angles) -> tuple[float, float]:
        x, y = self._camera.pixel(place)
        return (x + 0.5) / self._cell[0] - 0.5, (y + 0.5) / self._cell[1] - 0.5


def _around(x: float, y: float, reach: float) -> tuple[slice, ...]:
    return tuple(slice(max(round(c - reach), 0), max(round(c + reach) + 1, 0)) for c in (y, x))


@kernel
def _mean_shift(evidence: Floats, x: float, y: float, least: float) -> tuple[float, float, float]:
    """The centre, and the reach, which is 0 if the window holds nothing.

    The window widens with what it holds, so that a person's limbs count as one mover. Of a plain
    thing only two edges move, each as clearly as its background allows. So the window's top is
    flat and a faint cell counts as much as a clear one, or the centre would slide to one edge.
    """
    reach = least
    for _ in range(5):
        mass = total = across = down = 0.0
        for row in range(evidence.shape[0]):
            for column in range(evidence.shape[1]):
                level = evidence[row, column]
                if level > 0:
                    square = ((column - x) ** 2 + (row - y) ** 2) / (_WINDOW * reach) ** 2
                    inside = max(1 - square**4, 0.0)
                    weight = inside * min(level / _FAINT, 1.0)
                    mass, total = mass + inside * level, total + weight
                    across, down = across + weight * column, down + weight * row
        if mass < 0.01:
            return x, y, 0.0
        x, y, reach = across / total, down / total, min(max(_SPREAD * mass**0.5, least), 3 * least)
    return x, y, reach
