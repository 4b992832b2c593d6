"""How well a window frames what people look at."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.result.saliency import Saliency
from quatsal.result.shares import attention, calibration

HEADROOM = 0.13
"""A face sits best this share of the window's height above its middle."""
_STEPS = 128
"""Places for a window along a whole side of the frame."""
_EDGE = 0.05
"""What is within this share of the window's edge is partly cut off."""
_OFF_CENTER = 0.06
"""What a thing loses by being at the window's edge and not in its middle."""
_THING = 0.07
"""How far a thing reaches from where people look at it, as a share of the longer side."""
_HEDGE = 0.75
"""Flattens a stream's maps. Their errors last, so their sum is less sure than it seems."""
_EVEN = 1e-3
"""Attention that is spread over every frame, which centres the window on a blank one."""


class Leeway(NamedTuple):
    """The places that a window can take along one side of the frame."""

    middles: NDArray[np.float64]
    """In pixels, evenly spaced."""
    window: int
    worth: Floats
    """For each place, how well it shows each cell: 0 to 1."""
    slices: Floats
    """For each place, how surely its edges cut through a thing in each cell: 0 to 1."""


def leeways(result: Saliency, size: tuple[int, int]) -> tuple[Leeway, Leeway]:
    """Across and down, for a window of `size` pixels that stays clear of any black bars."""
    (rows, columns), (width, height) = result.grid.shape, result.frame_size
    x, y, across, down = result.box
    reach = min(_THING * max(across, down), 0.3 * min(size))
    return (
        _leeway(columns, width, x, across, size[0], reach, 0.0),
        _leeway(rows, height, y, down, size[1], reach, HEADROOM),
    )


@lru_cache(64)
def _leeway(
    cells: int, side: int, first: int, length: int, window: int, reach: float, above: float
) -> Leeway:
    slack = (length - window) / 2
    count = 2 * math.ceil(slack / length * _STEPS) + 1
    middles = first + length / 2 + np.linspace(-slack, slack, count)
    if not slack:
        return Leeway(middles, window, *np.array([[[1] * cells], [[0] * cells]], np.float32))
    cell = side / cells
    places = (np.arange(cells) + 0.5) * cell
    offsets = (places - middles[:, None]) / window
    inside = np.clip((0.5 - abs(offsets)) / max(_EDGE, cell / window) + 0.25, 0, 1)
    worth = inside * np.maximum(1 - _OFF_CENTER * (2 * (offsets + above)) ** 2, 0.1)
    edges = middles[:, None] + np.array([-window, window])[:, None, None] / 2
    # At the picture's own border, an edge cuts nothing.
    free = np.clip((length / 2 - abs(edges - first - length / 2)) / reach, 0, 1)
    slices = (free * np.clip(1.5 - 1.5 * abs(places - edges) / reach, 0, 1)).sum(0)
    return Leeway(middles, window, *np.array([worth, slices], np.float32))


def strongest(shares: Floats) -> Floats:
    """The same total, moved to the map's highest peaks."""
    peaks = shares * shares * shares  # A power takes several times as long.
    return peaks * (shares.sum() / peaks.sum())


def looks(result: Saliency) -> Floats:
    """Each cell's share of viewers' looks, which lean to the middle of a composed picture."""
    # Stray looks would only pull a lone subject off centre.
    model = calibration(result.settings, moving := result.time is not None)
    model = model._replace(stray=0, power=model.power * (_HEDGE if moving else 1))
    return attention(result, model) * result.confidence + _middle(result.grid.shape)


def interest(result: Saliency) -> Floats:
    """As `looks`, with no lean to the middle, for a view that is not composed."""
    mass = result.grid * (result.confidence / (result.grid.sum() or 1))
    return mass + _middle(mass.shape)


@lru_cache(8)
def _middle(shape: tuple[int, int]) -> Floats:
    dome = np.outer(*(np.hanning(side + 2)[1:-1] for side in shape))
    return (dome * (_EVEN / dome.sum())).astype(np.float32)
