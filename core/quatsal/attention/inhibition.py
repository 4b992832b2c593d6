"""Inhibition of return, kept in pan-tilt angles so that it survives the head's own turns."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quatsal.attention.geometry import Angles

_LIFE = 4
"""Time constants after which a spot is forgotten."""


class Inhibition:
    """Spots of `radius` degrees, each fading by a factor of e in `decay` seconds."""

    def __init__(self, radius: float, decay: float) -> None:
        self.radius, self.decay = radius, decay
        self.spots: list[tuple[Angles, float]] = []

    def mark(self, place: Angles, time: float) -> None:
        """Inhibit a place in full, as of `time`."""
        self.spots = [
            (spot, then)
            for spot, then in self.spots
            if time - then < _LIFE * self.decay and abs(spot - place) > self.radius / 4
        ] + [(place, time)]

    def at(self, pan: ArrayLike, tilt: ArrayLike, time: float) -> NDArray[np.float64]:
        """The inhibition of some directions, from 0 to 1. `pan` and `tilt` broadcast."""
        pans, tilts, times = np.reshape([(*spot, then) for spot, then in self.spots], (-1, 3)).T
        squares = np.subtract.outer(pan, pans) ** 2 + np.subtract.outer(tilt, tilts) ** 2
        # Flatter on top than a Gaussian: a peak is never found twice at quite the same place.
        levels = np.exp((times - time) / self.decay - (squares / self.radius**2) ** 2)
        return levels.max(axis=-1, initial=0)
