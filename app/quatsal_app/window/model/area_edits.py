"""Drawing, moving and naming areas. Places are in the frame's pixels."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from quatsal.analysis.areas import Area
from quatsal.errors import SettingsError

Areas = Mapping[str, Area]


class Grip(NamedTuple):
    """The edges of an area that follow the pointer. With all four, it moves."""

    name: str
    area: Area
    left: bool
    top: bool
    right: bool
    bottom: bool

    def dragged(self, across: float, down: float, frame: tuple[int, int]) -> Area:
        """The area after a drag by so much, in whole pixels inside the frame."""
        x, y, width, height = self.area.box
        x, width = _dragged(x, width, self.left, self.right, across, frame[0])
        y, height = _dragged(y, height, self.top, self.bottom, down, frame[1])
        return dataclasses.replace(self.area, box=(x, y, width, height))


def grip_at(areas: Areas, x: float, y: float, reach: float) -> Grip | None:
    """The smallest area at a place. An edge is taken from up to `reach` away."""
    for name, area in sorted(areas.items(), key=lambda item: item[1].box[2] * item[1].box[3]):
        left, top, width, height = area.box
        if -reach <= x - left <= width + reach and -reach <= y - top <= height + reach:
            across, down = min(reach, width / 4), min(reach, height / 4)
            x, y = x - left, y - top
            edges = x < across, y < down, x > width - across, y > height - down
            return Grip(name, area, *(edges if any(edges) else [True] * 4))
    return None


def new_grip(areas: Areas, x: float, y: float) -> Grip:
    """The far corner of a new area that starts at a place."""
    name = next(name for n in itertools.count(1) if (name := f"Area {n}") not in areas)
    return Grip(name, Area((x, y, 1e-3, 1e-3)), False, False, True, True)


def renamed(areas: Areas, old: str, new: str) -> Areas:
    if not new:
        raise SettingsError("An area needs a name.")
    if new != old and new in areas:
        raise SettingsError(f"There is already an area named {new}.")
    return {new if name == old else name: area for name, area in areas.items()}


def without(areas: Areas, name: str | None) -> Areas:
    return {other: area for other, area in areas.items() if other != name}


def extent(area: Area, frame: tuple[int, int]) -> float:
    """The share of the frame that an area covers."""
    x, y, width, height = area.box
    across, down = min(x + width, frame[0]) - max(x, 0), min(y + height, frame[1]) - max(y, 0)
    return max(across, 0) * max(down, 0) / (frame[0] * frame[1])


def _dragged(
    start: float, length: float, first: bool, last: bool, step: float, side: int
) -> tuple[int, int]:
    if first and last:
        step = max(min(step, side - start - length), -start)
        return round(start + step), max(round(length), 1)
    ends = start + step * first, start + length + step * last
    low, high = sorted(min(max(round(end), 0), side) for end in ends)
    return min(low, side - 1), max(high - low, 1)
