"""How much of the attention an area of the frame gets.

A map ranks places, but its values are not shares of looks. `attention` makes them so, with numbers
that `python -m benchmarks.shares` fits to eye tracking.
"""

from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.errors import SettingsError
from quatsal.image.picture import Box, Size
from quatsal.image.shrink import shrink
from quatsal.settings import Settings

_SCREENFUL = 2.4
"""A picture that is longer than this many times its breadth is scrolled, and has no one centre."""


class ShareModel(NamedTuple):
    """Looks fall by the map to a `power`, or `stray`; either way they lean to the centre."""

    power: float
    stray: float
    across: float
    down: float
    """How fast the lean falls off: its log is -across * x^2 - down * y^2, from the centre."""
    error: float | None = None
    """The mean error of a box's share, against eye tracking that was held out."""


CALIBRATIONS = {
    # By algorithm, centre bias, and whether it is a stream. Other algorithms borrow QDCT's.
    ("gaze", False, False): ShareModel(1.26, 0.04, 5.26, 6.62, 0.054),
    ("gaze", False, True): ShareModel(0.9, 0.15, 10.59, 10.53, 0.065),
    ("gaze", True, False): ShareModel(1, 0, 0, 0, 0.052),
    ("gaze", True, True): ShareModel(1, 0, 0, 0, 0.057),
    ("qdct", False, False): ShareModel(1.1, 0.01, 6.16, 6.49, 0.082),
    ("qdct", False, True): ShareModel(0.66, 0.01, 13.48, 13.16, 0.09),
}


class Mapped(Protocol):
    """What is needed of a `Saliency`."""

    grid: Floats
    frame_size: Size
    settings: Settings
    time: float | None

    @property
    def confidence(self) -> float: ...

    @property
    def box(self) -> Box: ...


@lru_cache(16)
def calibration(settings: Settings, moving: bool) -> ShareModel:
    """It has an `error` only for the settings that were measured."""
    gaze = settings.algorithm == "gaze"
    name, centered = "gaze" if gaze else "qdct", gaze and settings.center_bias
    found = CALIBRATIONS[name, centered, moving]
    measured = settings == Settings(algorithm=name, center_bias=centered)
    return found if measured else found._replace(error=None)


def attention(result: Mapped, fit: ShareModel | None = None) -> Floats:
    """Each cell's share of the looks. Where nothing stands out, they are spread evenly."""
    grid, fit = result.grid, fit or calibration(result.settings, result.time is not None)
    lean = _lean(grid.shape, result.frame_size, result.box, fit.across, fit.down)
    drawn = grid ** np.float32(fit.power) * lean
    total = float(drawn.sum())
    sure = result.confidence if total else 0.0
    drawn *= np.float32(sure * (1 - fit.stray) / (total or 1))
    return drawn + lean * np.float32(sure * fit.stray) + np.float32((1 - sure) / grid.size)


@lru_cache(16)
def _lean(shape: Shape, frame_size: Size, box: Box, across: float, down: float) -> Floats:
    """It adds up to 1, all within `box`."""

    def profile(axis: int, falloff: float) -> Matrix:
        start, length, cells = box[axis], box[axis + 2], shape[1 - axis]
        place = ((np.arange(cells) + 0.5) * frame_size[axis] / cells - start) / length - 0.5
        bell = np.exp(-falloff * place**2 * (length <= _SCREENFUL * box[3 - axis]))
        return bell * _overlap(start, length, frame_size[axis], cells)

    lean = np.outer(profile(1, down), profile(0, across))
    return (lean / lean.sum()).astype(np.float32)


def coverage(area: ArrayLike, frame_size: Size, shape: Shape) -> Matrix:
    """How much of each cell of a grid of `shape` lies in a box or a mask, from 0 to 1."""
    width, height = frame_size
    try:
        values = np.asarray(area)
    except ValueError:
        values = np.empty(0)
    if values.dtype.kind in "buif" and values.shape == (height, width):
        return shrink((values != 0).astype(np.uint8) * np.uint8(255), shape)[0]
    if values.dtype.kind not in "uif" or values.shape != (4,):
        given = f"an array of {values.shape}" if values.ndim > 1 else repr(area)[:60]
        raise SettingsError(
            f"an area is (x, y, width, height), or a mask of ({height}, {width}), not {given}"
        )
    x, y, across, down = values.tolist()
    if not np.isfinite(values).all() or min(across, down) < 0:
        raise SettingsError(f"a box must be finite, with sides of 0 or more, not {area!r}")
    return np.outer(_overlap(y, down, height, shape[0]), _overlap(x, across, width, shape[1]))


def _overlap(start: float, length: float, pixels: int, cells: int) -> Matrix:
    edges = np.arange(cells + 1.0).clip(start * cells / pixels, (start + length) * cells / pixels)
    return edges[1:] - edges[:-1]
