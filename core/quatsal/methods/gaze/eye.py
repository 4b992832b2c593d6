"""Shows the network a picture of any shape, at the size at which it knows things."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

from quatsal.arrays import Floats, Shape
from quatsal.image.shrink import Shrunk
from quatsal.kernels.resample import area_means
from quatsal.methods.gaze.convolution import Pairs
from quatsal.methods.gaze.network import Network, Weights

CELLS, _PIXELS = 64 * 48, 304 * 224
"""The areas of the spectral map and of the network's input, at one scale."""
_GROWTH = 0.75
"""At other scales the second goes by this power of the first, or things outgrow the network."""
_SHAPES_KEPT = 6
_WIDEST, _SHORTEST = 4, 3
"""In aspect, and in steps, so that the head has a whole block of cells."""


class Glimpse(NamedTuple):
    """A picture's green in detail, and what the network's first half made of the picture."""

    green: Floats
    halfway: Pairs


class Eye:
    """Beside a spectral map of `cells`."""

    def __init__(self, cells: Shape, weights: Weights) -> None:
        # By the cells alone, as a stream's memory outlasts any change of settings that keeps them.
        self._pixels = _PIXELS * (cells[0] * cells[1] / CELLS) ** _GROWTH
        self._half = cells[0] // 2, cells[1] // 2
        self._networks = lru_cache(_SHAPES_KEPT)(partial(Network, weights=weights))

    def begin(self, picture: Shrunk) -> Glimpse:
        shape = fit_shape(picture.aspect, self._pixels, 16)
        detail = picture[shape]
        return Glimpse(detail[1], self._networks(shape).begin(detail))

    def conclude(self, glimpse: Glimpse) -> Floats:
        """The network's three maps, on half the cells each way."""
        maps = self._networks(glimpse.green.shape).conclude(glimpse.halfway)
        return area_means(maps, self._half)


def fit_shape(aspect: float, area: float, step: int) -> Shape:
    """About so wide and so large, with sides that are multiples of `step`.

    So `size` changes only the output, and things keep the size at which the network knows them.
    """
    longer = min(max(aspect, 1 / aspect), _WIDEST)
    short = max(round(math.sqrt(area / longer) / step), _SHORTEST) * step
    long = max(int(area / short / step + 0.25) * step, short)
    return (short, long) if aspect >= 1 else (long, short)
