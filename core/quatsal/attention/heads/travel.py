"""How far a camera's motors go, found from the positions that it refuses."""

import numpy as np
from numpy.typing import NDArray

from quatsal.attention.geometry import Angles

_END = 2**15
"""The first position that a message cannot hold."""


def _outward(position: Angles) -> NDArray[np.float64]:
    """Steps toward each of the four ends."""
    return np.array([-position.pan, position.pan, -position.tilt, position.tilt])


class Travel:
    """Closes in on each end by halves. Positions are in motor steps."""

    def __init__(self) -> None:
        self._taken, self._refused = np.full(4, -np.inf), np.full(4, float(_END))
        self._unsure = False

    @property
    def ends(self) -> tuple[Angles, Angles]:
        left, right, down, up = (self._refused - 1).tolist()
        return Angles(-left, -down), Angles(right, up)

    def clip(self, goal: Angles) -> Angles:
        """The nearest position that is worth asking for."""
        reach = np.where(self._refused < _END, (self._taken + self._refused) // 2, _END - 1)
        if self._unsure:
            reach[:2] = self._taken[:2]
        return Angles(*np.clip(tuple(goal), -reach[::2], reach[1::2]).tolist())

    def reach(self, position: Angles) -> None:
        """The camera has been here."""
        self._taken = np.maximum(self._taken, _outward(position))
        self._refused[self._refused <= self._taken] = _END

    def accept(self, goal: Angles) -> None:
        self.reach(goal)
        self._unsure = False

    def refuse(self, goal: Angles) -> bool:
        """Whether the end of its travel can be why the camera refused this position."""
        new = _outward(goal) > self._taken
        # If it may be either motor, the next move takes only the tilt to a new place.
        self._unsure = bool(new.sum() > 1)
        if not self._unsure:
            self._refused[new] = np.minimum(self._refused, _outward(goal))[new]
        return bool(new.any())
