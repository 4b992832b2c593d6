"""The still things worth a look, remembered after the head has turned away from them."""

from typing import NamedTuple

import numpy as np

from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.head import Limits
from quatsal.attention.inhibition import Inhibition
from quatsal.result import Saliency

_PEAKS = 10
_MEMORY = 30.0
_MARGIN = 0.08
"""Near the frame's edge a thing is seen too badly to replace the memory of it."""
_FAINT, _CLEAR = 0.02, 0.25
"""Ranges of colour around a peak: below the first it is an echo of whitening, not a thing."""
_OUT_OF_REACH = 0.6


class Place(NamedTuple):
    angles: Angles
    value: float
    seen: float


class Places:
    def __init__(self) -> None:
        self._places: list[Place] = []

    def survey(self, result: Saliency, camera: Camera, time: float) -> None:
        """Replace what was known of this view by its peaks."""
        self._places = [
            place
            for place in self._places
            if time - place.seen < _MEMORY and not camera.sees(place.angles, _MARGIN)
        ]
        for x, y, value in result.peaks(_PEAKS):
            # Every map is stretched to 1; contrast makes the peaks of different views comparable.
            worth = value * np.interp(_contrast(result, x, y), (_FAINT, _CLEAR), (0, 1)) ** 0.5
            angles = camera.angles(x, y)
            self._places = [
                place
                for place in self._places
                if place.seen == time or abs(place.angles - angles) > camera.fov / 30
            ] + [Place(angles, float(worth), time)]

    def best(self, inhibition: Inhibition, limits: Limits, time: float) -> Place | None:
        """The winner, with its value after inhibition."""
        if not self._places:
            return None
        pans, tilts, values = np.transpose([(*place.angles, place.value) for place in self._places])
        beyond = [abs(limits.clip(place.angles) - place.angles) for place in self._places]
        values *= np.interp(beyond, (0, inhibition.radius), (1, _OUT_OF_REACH))
        values *= 1 - inhibition.at(pans, tilts, time)
        return self._places[values.argmax()]._replace(value=values.max())


def _contrast(result: Saliency, x: float, y: float) -> float:
    rows, columns = result.grid.shape
    row, column = int(y / result.frame_size[1] * rows), int(x / result.frame_size[0] * columns)
    reach = max(max(rows, columns) // 16, 1)
    patch = result.rgb[
        :, max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
    ]
    return float(np.ptp(patch, axis=(1, 2)).max())
