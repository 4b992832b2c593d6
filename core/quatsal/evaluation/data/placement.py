"""From a tracker's positions to a picture's pixels."""

from dataclasses import dataclass

import numpy as np

from quatsal.errors import SettingsError
from quatsal.evaluation.data.headings import Coordinates
from quatsal.evaluation.data.samples import Doubles
from quatsal.settings import choose

_ZOOMS = {"fit": np.min, "fill": np.max, "stretch": np.asarray, "none": np.ones_like}
"""The zoom, from how many times a picture goes into the screen across and down."""


@dataclass
class Placement:
    """What the user says of how the pictures were shown. `load_dataset` describes the fields."""

    screen: tuple[int, int] | None
    scaling: str
    y_up: bool | None

    def __post_init__(self) -> None:
        self.scaling = choose("scaling", self.scaling, _ZOOMS)
        if self.scaling != "fit" and not self.screen:
            raise SettingsError("--scaling needs the size of the screen, as in --screen 1920x1080")

    def pixels(self, points: Doubles, size: tuple[int, int], given: Coordinates) -> Doubles:
        screen = None if given.on == "picture" else self.screen
        if given.shares:
            points = points * (screen or size) - 0.5
        if screen:
            zoom = _ZOOMS[self.scaling](np.divide(screen, size))  # type: ignore[operator]
            points = (points + 0.5 - (screen - zoom * np.array(size)) / 2) / zoom - 0.5
        if given.y_up if self.y_up is None else self.y_up:
            points = points * (1, -1) + (0, size[1] - 1)
        return points
