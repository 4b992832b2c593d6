"""How well a window frames what people look at."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.result.saliency import Saliency

HEADROOM = 0.13
"""A face sits best this share of the window's height above its middle."""
_STEPS = 128
"""Places for a window along a whole side of the frame."""
_POWER = 1.0
_EDGE = 0.12
"""What is within this share of the window's edge is partly cut off."""
_OFF_CENTER = 0.2
"""What a thing loses by being at the window's edge and not in its middle."""
_EVEN = 1e-3
"""Attention that is spread over every frame, which centres the window on a blank one."""


class Travel(NamedTuple):
    """The places that a window can take along one side of the frame."""

    middles: NDArray[np.float64]
    """As shares of that side."""
    worth: Floats
    """For each of them, how well it shows each cell: 0 to 1."""


@lru_cache(64)
def travel(cells: int, share: float, above: float = 0.0) -> Travel:
    """For a window that spans `share` of the side, and is best with its subject `above` centre."""
    slack = (1 - share) / 2
    middles = 0.5 + np.linspace(-slack, slack, 2 * int(np.ceil(slack * _STEPS)) + 1)
    if not slack:
        return Travel(middles, np.ones((1, cells), np.float32))
    offsets = ((np.arange(cells) + 0.5) / cells - middles[:, None]) / share
    edge = max(_EDGE, 1 / (cells * share))
    inside = np.clip((0.5 - abs(offsets)) / edge + 0.25, 0, 1)
    worth = inside * (1 - _OFF_CENTER * (2 * (offsets + above)) ** 2)
    return Travel(middles, worth.astype(np.float32))


def travels(result: Saliency, size: tuple[int, int]) -> tuple[Travel, Travel]:
    """Across and down, for a window of `size` pixels."""
    (rows, columns), (width, height) = result.grid.shape, result.frame_size
    return travel(columns, size[0] / width), travel(rows, size[1] / height, HEADROOM)


def interest(result: Saliency) -> Floats:
    """Each cell's share of the attention. It sums to 1, or to next to nothing in a blank frame."""
    mass = result.grid**_POWER
    mass *= result.confidence / (mass.sum() or 1)
    return mass + _middle(mass.shape)


@lru_cache(8)
def _middle(shape: tuple[int, int]) -> Floats:
    dome = np.outer(*(np.hanning(side + 2)[1:-1] for side in shape))
    return (dome * (_EVEN / dome.sum())).astype(np.float32)
