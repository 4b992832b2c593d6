"""The `gaze` algorithm: what the network expects people to look at, fused with QDCT's surprise."""

import math

import numpy as np
from numpy import float32 as f32

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Direct
from quatsal.kernels.elementary import exp
from quatsal.kernels.jit import kernel
from quatsal.kernels.planes import summarize
from quatsal.kernels.resample import Plain, filtered, resize
from quatsal.kernels.simd import at, store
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
        self._narrow = blur(cells, 1.5, 2)
        self._filters = doubling(self._half).filter, blur(cells, 2.5).filter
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
        fused = np.empty(self.shape, f32)
        _FUSE.call(logs, spectral, self._filters, fused)
        if self._priors:
            fused *= self._priors[video]
        return resize(fused, self._grid)


@kernel
def _fuse(logs: Floats, spectral: Floats, filters: tuple[Plain, Plain], out: Floats) -> None:
    """Enlarge a log map, and add the spectral map's top, in full only if one peak stands alone."""
    rows, cols = out.shape
    fine, top = filtered(filters[0], logs), filtered(filters[1], spectral)
    highest = summarize(fine, cols)[1]
    for y in range(rows):
        for x in range(cols):
            store(fine, (y, x), exp(at(fine, (y, x)) - highest))
            store(top, (y, x), at(top, (y, x)) ** 8)
    _, peak, mean = summarize(top, cols)
    alone = min(float(peak / mean) / out.size / _LONE_PEAK, 1.0) ** 2
    gain = f32(_POP_OUT * summarize(fine, cols)[2] * alone / peak)
    for y in range(rows):
        for x in range(cols):
            store(out, (y, x), at(fine, (y, x)) + gain * at(top, (y, x)))


_FUSE = Direct(_fuse, strided=(0, 1))


def _input_shape(grid: Shape, zoom: float) -> Shape:
    """The grid's proportions with the area at which the network was fitted, times `zoom`.

    So `size` changes only the output, and things keep the size at which the network knows them.
    """
    aspect = min(max(grid[1] / grid[0], 1 / _WIDEST), _WIDEST)
    rows = zoom * math.sqrt(INPUT[0] * INPUT[1] / aspect)
    down, across = (max(round(side / _STEP), 1) for side in (rows, rows * aspect))
    return down * _STEP, across * _STEP
