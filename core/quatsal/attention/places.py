"""The still things worth a look, remembered after the head has turned away from them."""

import math
from typing import NamedTuple

import numpy as np

from quatsal.attention.geometry import Angles, Camera
from quatsal.attention.heads.interface import Limits
from quatsal.attention.inhibition import Inhibition
from quatsal.result.saliency import Saliency

_PEAKS = 10
_MEMORY = 30.0
_MARGIN = 0.08
"""Near the frame's edge a thing is seen too badly to replace the memory of it."""
_FAINT, _CLEAR = 0.015, 0.2
"""Ranges of colour around a peak: below the first it is an echo of whitening, not a thing."""
_SAME = 0.03
_NO_RETURN = 1.2
_OUT_OF_REACH = 0.6
WORTH_A_LOOK = 0.25
_CURIOSITY = 0.5
"""The worth of a direction that is far from any that the head has lately faced."""
_STRIDES = [Angles(0.6 * pan, 0.4 * tilt) for pan in (-1, 0, 1) for tilt in (-1, 0, 1)]


class Place(NamedTuple):
    angles: Angles
    value: float
    seen: float
    unseen: bool = False
    """It is only a direction, in which the head has not looked."""


class PlaceMemory:
    def __init__(self) -> None:
        self._places: list[Place] = []
        self._origins: list[tuple[Angles, float]] = []
        self._faced = Inhibition(1, 2 * _MEMORY)

    def survey(self, result: Saliency, camera: Camera, time: float, power: float = 1) -> None:
        """Replace what was known of this view by its peaks, each raised to a `power`."""
        found = []
        for x, y, value in result.peaks(_PEAKS):
            # Every map is stretched to 1; contrast makes the peaks of different views comparable.
            contrast = (_contrast(result, x, y) - _FAINT) / (_CLEAR - _FAINT)
            worth = math.sqrt(value**power * min(max(contrast, 0), 1))
            if worth > WORTH_A_LOOK:
                found.append(Place(camera.angles(x, y), worth, time))
        self._places = found + [
            place
            for place in self._places
            if time - place.seen < _MEMORY
            and not camera.sees(place.angles, _MARGIN)
            and all(abs(place.angles - new.angles) > _SAME * camera.fov for new in found)
        ]
        self._faced.radius = 0.4 * camera.fov
        self._faced.mark(camera.gaze, time)

    def leave(self, gaze: Angles, time: float) -> None:
        """Note where a saccade starts, so that the next does not swing straight back."""
        self._origins = [*self._origins[-3:], (gaze, time)]

    def forget(self, around: Angles, radius: float) -> None:
        """Drop what was thought to stand where something now moves."""
        self._places = [place for place in self._places if abs(place.angles - around) > radius]

    def best(
        self, inhibition: Inhibition, camera: Camera, limits: Limits, time: float
    ) -> Place | None:
        """The winner, with its value after inhibition."""
        if not self._places:
            return None
        pans, tilts, values = np.transpose([(*place.angles, place.value) for place in self._places])
        origins = [origin for origin, left in self._origins if time - left < _NO_RETURN]
        for index, place in enumerate(self._places):
            aim = limits.clip(place.angles)
            beyond = min(abs(aim - place.angles) / inhibition.radius, 1)
            back = any(abs(aim - origin) < 0.75 * inhibition.radius for origin in origins)
            values[index] *= 0 if back else 1 - beyond * (1 - _OUT_OF_REACH)
        things = [place.angles for place in self._places if place.value > _CURIOSITY]
        values *= 1 - inhibition.at(pans, tilts, time)
        best = self._places[values.argmax()]._replace(value=float(values.max()))
        # One thing alone is watched. Where there are several, there may be more beyond the view.
        several = any(abs(other - things[0]) > 2 * inhibition.radius for other in things)
        if best.value >= _CURIOSITY or not several:
            return best
        ways = [limits.clip(camera.gaze + stride * camera.fov) for stride in _STRIDES]
        pans, tilts = np.transpose([tuple(way) for way in ways])
        fresh = _CURIOSITY * (1 - self._faced.at(pans, tilts, time))
        way = Place(ways[fresh.argmax()], float(fresh.max()), time, unseen=True)
        return way if way.value > best.value else best


def _contrast(result: Saliency, x: float, y: float) -> float:
    rows, columns = result.grid.shape
    row, column = int(y / result.frame_size[1] * rows), int(x / result.frame_size[0] * columns)
    reach = max(max(rows, columns) // 16, 1)
    patch = result.rgb[
        :, max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
    ]
    return float(np.ptp(patch, axis=(1, 2)).max())
