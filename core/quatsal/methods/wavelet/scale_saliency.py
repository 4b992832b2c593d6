"""What wavelet and pixel scale saliency share."""

import numpy as np

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.image.color import Mixer
from quatsal.kernels.planes import summarize
from quatsal.settings import Settings

MAX_CELLS = 256
"""The longest side of a map. A larger grid gets this map enlarged, which bounds time and memory."""
LEAST_CONTRAST = 1e-3
"""Keeps rounding noise in a flat frame from counting as detail."""


class ScaleSaliency(Algorithm):
    """The map's sides are multiples of `step`, and a cell is `detail` x `detail` input pixels."""

    scale: Floats

    def __init__(self, settings: Settings, shape: Shape, *, detail: int, step: int = 1) -> None:
        reduction = max(1, max(shape) / MAX_CELLS)
        rows, columns = (max(1, round(side / reduction / step)) * step for side in shape)
        self.shape = (rows * detail, columns * detail)
        self.scale = np.zeros((rows, columns), np.float32)
        self._map = np.zeros((rows, columns), np.float32)
        self._mixer = Mixer(settings, self.shape)
        self._colors = [n for n, weight in enumerate(settings.channel_weights, 1) if weight]

    def _planes(self, rgb: Floats, motion: Floats | None) -> list[Floats]:
        """The weighted channels, without those that are switched off."""
        components = self._mixer(rgb, motion)
        used = self._colors if motion is None else [0, *self._colors]
        return [components[n] for n in used or [0]]


def extents(planes: list[Floats]) -> tuple[list[tuple[float, float]], float]:
    """Each plane's least and greatest value, and the frame's contrast: the widest such range."""
    ranges = [
        (float(low), float(high)) for low, high, _ in (summarize(p, p.shape[1]) for p in planes)
    ]
    return ranges, max(LEAST_CONTRAST, *(high - low for low, high in ranges))
