"""The `gaze` algorithm: what the network expects people to look at, fused with QDCT's surprise."""

import math

import numpy as np

from quatsal.algorithm import Algorithm
from quatsal.arrays import Floats, Shape
from quatsal.kernels.resample import Filter, area_mean, convolve, enlarge, gaussian_matrix, resize
from quatsal.methods.gaze.layers import INPUT
from quatsal.methods.gaze.network import Network, fitted
from quatsal.methods.spectral.cosine import Qdct
from quatsal.settings import Settings

# Chosen on the validation photographs, among the values with which every pop-out wins.
_NETWORK_POWER, _SPECTRAL_POWER = 0.8, 0.15
_SURROUND, _LEAST_KEPT = 0.75, 0.1
_POP_OUT_SHARE, _POP_OUT_POWER, _LONE_PEAK = 0.17, 8, 0.12
_PRIOR_POWER = 0.7
# Not fitted, for want of eye-tracked video.
_MOTION_GAIN, _HALF_MOTION = 8.0, 0.02

_CELL = 3
"""Input pixels along a cell of the spectral map."""
_MULTIPLE = 48
"""The input's sides hold whole cells, and whole steps of the network's coarsest layer."""
_WIDEST = 4
_SIGMA = 2.5
_FLOOR = 1e-4


class Gaze(Algorithm):
    """The network knows faces, text and objects, and the spectral map knows the odd one out."""

    def __init__(self, settings: Settings, shape: Shape) -> None:
        self.shape = _input_shape(shape, max(shape) / max(settings.size))
        self._grid = shape
        self._cells = cells = self.shape[0] // _CELL, self.shape[1] // _CELL
        self._network = Network(self.shape)
        self._qdct = Qdct(Settings(motion=settings.motion), cells)
        self._motion_share = settings.motion / (1 + settings.motion)
        prior = resize(fitted()["prior"], cells) ** _PRIOR_POWER
        self._prior = prior if settings.center_bias else None
        # Each cell's weights sum to 1, so that those near a border lose nothing.
        blurs = (gaussian_matrix(count, _SIGMA) for count in cells)
        self._blur = Filter.of(*(blur / blur.sum(1)[:, None] for blur in blurs))

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        if motion is not None:
            # It was enlarged from the grid, so a mean would blur it a second time.
            motion = motion[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL].copy()
        small = np.stack([area_mean(plane, self._cells) for plane in rgb])
        spectral = self._qdct(small, motion) + _FLOOR
        expected = enlarge(self._network(rgb), self._cells)
        fused = np.exp(_NETWORK_POWER * expected + _SPECTRAL_POWER * np.log(spectral))
        if motion is not None:
            activity, share = self._smooth(motion), self._motion_share
            fused *= 1 - share + share * _MOTION_GAIN * activity / (activity + _HALF_MOTION)
        # Taking away the surround undoes part of the blur that the detector will add.
        fused = np.maximum(fused - _SURROUND * self._smooth(fused), _LEAST_KEPT * fused)
        fused += fused.sum() * self._pop_out(spectral)
        if self._prior is not None:
            fused *= self._prior
        return resize(fused, self._grid)

    def _pop_out(self, spectral: Floats) -> Floats:
        """The spectral map's top, with a total that is small unless one peak stands alone."""
        top = self._smooth(spectral) ** _POP_OUT_POWER
        top /= top.sum()
        # A peak that a border cuts short is taller than a lone one, and must not gain by that.
        height = float(top.max()) / _LONE_PEAK
        return top * (_POP_OUT_SHARE * min(height**2, 1 / height))

    def _smooth(self, plane: Floats) -> Floats:
        return convolve(*self._blur, plane)[:, : self._cells[1]]


def _input_shape(grid: Shape, zoom: float) -> Shape:
    """The grid's proportions with the area at which the network was fitted, times `zoom`.

    So `size` changes only the output, and things keep the size at which the network knows them.
    """
    aspect = min(max(grid[1] / grid[0], 1 / _WIDEST), _WIDEST)
    rows = zoom * math.sqrt(INPUT[0] * INPUT[1] / aspect)
    down, across = (max(round(side / _MULTIPLE), 1) for side in (rows, rows * aspect))
    return down * _MULTIPLE, across * _MULTIPLE
