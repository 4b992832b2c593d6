"""The `gaze` algorithm: what the network expects people to look at, fused with QDCT's surprise."""

import math

import numpy as np

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.kernels.resample import resize
from quatsal.methods.gaze.cues import FACE, MOVING, Cues, Recollection
from quatsal.methods.gaze.layers import INPUT
from quatsal.methods.gaze.network import Network, Weights, fitted
from quatsal.methods.gaze.smoothing import blur, doubling
from quatsal.methods.spectral.cosine import Qdct
from quatsal.settings import Settings

# Chosen on the validation photographs, among the values with which every pop-out wins.
_SPECTRAL_POWER = 0.2
_POP_OUT, _LONE_PEAK = 8, 0.12
"""A lone peak gains so many times the map's mean: enough among equals, but not against a face."""

_CELL, _STEP = 4, 16
"""Input pixels along a cell of the spectral map, and of the network's coarsest layer."""
_WIDEST = 4
_FLOOR = 1e-4


class Gaze(Algorithm):
    """The network knows faces, text and objects, and the spectral map knows the odd one out."""

    blur = 0.25

    def __init__(self, settings: Settings, shape: Shape, weights: Weights | None = None) -> None:
        self._weights, self._grid = weights or fitted(), shape
        self._input = rows, cols = _input_shape(shape, max(shape) / max(settings.size))
        self.shape = cells = rows // _CELL, cols // _CELL
        self._half = cells[0] // 2, cells[1] // 2
        self._network = Network(self._input, self._weights)
        self._qdct, self._cues = Qdct(settings, cells), Cues(cells)
        self._narrow, self._wide = blur(cells, 1.5, 2), blur(cells, 2.5)
        self._double = doubling(self._half)
        self._motion_gain = 2 * (settings.motion / (1 + settings.motion))
        self._priors = None
        if settings.center_bias:
            self._priors = [np.exp(resize(each, cells)) for each in self._weights["priors"]]

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        spectral = self._qdct(rgb, motion) + _FLOOR
        _, logs, self.faces = self._see()
        logs = logs[0] + _SPECTRAL_POWER * self._surprise(spectral)
        return self._finish(logs, spectral, video=False)

    def advance(
        self, rgb: Floats, moment: Moment, memory: Recollection | None
    ) -> tuple[Floats, Recollection]:
        spectral, cues, memory = self.observe(rgb, moment, memory)
        logs, self.faces = self._head(cues), cues[FACE].reshape(self._half).copy()
        if self._motion_gain != 1:
            cues[MOVING] = 0
            logs += (self._motion_gain - 1) * (logs - self._head(cues))
        return self._finish(logs.reshape(self._half), spectral, video=True), memory

    def observe(
        self, rgb: Floats, moment: Moment, memory: Recollection | None
    ) -> tuple[Floats, Floats, Recollection]:
        """A frame's spectral map, the head's cues, and the new memory. The head is fitted on it."""
        spectral = self._qdct(rgb, moment.motion) + _FLOOR
        return spectral, *self._cues(rgb, self._surprise(spectral), moment, memory, self._see)

    def _see(self) -> tuple[Floats, Floats, Floats]:
        detail = self.look(self._input)
        return detail, self._network(detail), self._network.faces()

    def _surprise(self, spectral: Floats) -> Floats:
        return np.log(self._narrow(spectral))

    def _head(self, cues: Floats) -> Floats:
        weights = self._weights
        hidden = weights["head.hidden"] @ cues
        np.maximum(hidden, weights["head.floors"], out=hidden)
        return weights["head.out"] @ hidden

    def _finish(self, logs: Floats, spectral: Floats, *, video: bool) -> Floats:
        fused = np.exp(self._double(logs - logs.max()))
        fused += _POP_OUT / fused.size * fused.sum() * self._pop_out(spectral)
        if self._priors:
            fused *= self._priors[video]
        return resize(fused, self._grid)

    def _pop_out(self, spectral: Floats) -> Floats:
        """The spectral map's top, whose height falls short of 1 unless one peak stands alone."""
        top = np.square(np.square(np.square(self._wide(spectral))))
        peak = top.max()
        return top * (min(peak / top.sum() / _LONE_PEAK, 1) ** 2 / peak)


def _input_shape(grid: Shape, zoom: float) -> Shape:
    """The grid's proportions with the area at which the network was fitted, times `zoom`.

    So `size` changes only the output, and things keep the size at which the network knows them.
    """
    aspect = min(max(grid[1] / grid[0], 1 / _WIDEST), _WIDEST)
    rows = zoom * math.sqrt(INPUT[0] * INPUT[1] / aspect)
    down, across = (max(round(side / _STEP), 1) for side in (rows, rows * aspect))
    return down * _STEP, across * _STEP
