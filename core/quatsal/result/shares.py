"""How much of the attention an area of the frame gets."""

import numpy as np
from numpy.typing import ArrayLike

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.errors import SettingsError
from quatsal.image.picture import Size
from quatsal.image.shrink import shrink


def density(grid: Floats, confidence: float) -> Floats:
    """Each cell's share of the attention. Where nothing stands out, it is spread evenly."""
    total = float(grid.sum())
    sure = confidence if total else 0.0
    return grid * np.float32(sure / (total or 1)) + np.float32((1 - sure) / grid.size)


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
