"""The `gaze` algorithm: what the network expects people to look at, fused with QDCT's surprise."""

import numpy as np
from numpy import float32 as f32

from quatsal.algorithm import Algorithm, Moment
from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Direct
from quatsal.kernels.elementary import exp
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import BLOCK, matmul, scratch, window
from quatsal.kernels.planes import summarize
from quatsal.kernels.resample import Plain, filtered, resize
from quatsal.kernels.simd import at, load, maximum, minimum, splat, store
from quatsal.methods.gaze.cues import FACE, LEAST_SPECTRAL, MOVING, Cues, Recollection
from quatsal.methods.gaze.eye import CELLS, Eye, fit_shape
from quatsal.methods.gaze.network import Weights, fitted
from quatsal.methods.gaze.smoothing import blur, doubling
from quatsal.methods.spectral.cosine import Qdct
from quatsal.settings import Settings

# Chosen on the validation photographs, among the values with which every pop-out wins.
_SPECTRAL_POWER = 0.2
_POP_OUT, _LONE_PEAK = 8, 0.12
"""A lone peak gains so many times the map's mean: enough among equals, but not against a face."""


class Gaze(Algorithm):
    """The network knows faces, text and objects, and the spectral map knows the odd one out."""

    blur = 0.15

    def __init__(self, settings: Settings, shape: Shape, weights: Weights | None = None) -> None:
        self._weights, self._grid = weights or fitted(), shape
        zoom = max(shape) / max(settings.size)
        self.shape = cells = fit_shape(shape[1] / shape[0], CELLS * zoom**2, 4)
        self._half = cells[0] // 2, cells[1] // 2
        self._eye = Eye(cells, self._weights)
        self._qdct, self._cues = Qdct(settings, cells), Cues(cells, self._eye)
        self._narrow = blur(cells, 1.5, 2)
        self._filters = doubling(self._half).filter, blur(cells, 2.5).filter
        self._motion_gain = 2 * (settings.motion / (1 + settings.motion))
        self._units = [self._weights.get(f"head.{part}") for part in ("hidden", "floors", "out")]
        self._priors = None
        if settings.center_bias:
            self._priors = [np.exp(resize(each, cells)) for each in self._weights["priors"]]

    def __call__(self, rgb: Floats, motion: Floats | None) -> Floats:
        spectral = self._qdct(rgb, motion)
        logs, _, self.faces = self._eye.conclude(self._eye.begin(self.picture))
        logs = logs + _SPECTRAL_POWER * np.log(self._narrow(spectral) + LEAST_SPECTRAL)
        return self._finish(logs, spectral, video=False)

    def advance(
        self, rgb: Floats, moment: Moment, memory: Recollection | None
    ) -> tuple[Floats, Recollection]:
        spectral, cues, memory = self.observe(rgb, moment, memory)
        logs, self.faces = self._head(cues), cues[FACE].copy()
        if self._motion_gain != 1:
            cues[MOVING] = 0
            logs += (self._motion_gain - 1) * (logs - self._head(cues))
        return self._finish(logs, spectral, video=True), memory

    def observe(
        self, rgb: Floats, moment: Moment, memory: Recollection | None
    ) -> tuple[Floats, Floats, Recollection]:
        """A frame's spectral map, the head's cues, and the new memory. The head is fitted on it."""
        spectral = self._qdct(rgb, moment.motion)
        return spectral, *self._cues(self.picture, spectral, moment, memory)

    def _head(self, cues: Floats) -> Floats:
        logs = np.empty(self._half, f32)
        _WEIGH.call(cues.reshape(len(cues), -1), *self._units, logs)
        return logs

    def _finish(self, logs: Floats, spectral: Floats, *, video: bool) -> Floats:
        fused = np.empty(self.shape, f32)
        _FUSE.call(logs, spectral, self._filters, fused)
        if self._priors:
            fused *= self._priors[video]
        return resize(fused, self._grid)


@kernel
def _weigh(cues: Floats, hidden: Floats, floors: Floats, out: Floats, logs: Floats) -> None:
    """``logs = out @ maximum(hidden @ cues, floors)``."""
    units = scratch(len(hidden), BLOCK)
    for start in range(0, logs.size, BLOCK):
        first = minimum(start, logs.size - BLOCK)
        matmul(hidden, window(cues, (0, first), (len(cues), BLOCK)), units)
        total = splat(0, BLOCK)
        for n in range(len(hidden)):
            total += maximum(load(units, n * BLOCK, BLOCK), at(floors, n)) * at(out, n)
        store(logs, first, total)


@kernel
def _fuse(logs: Floats, spectral: Floats, filters: tuple[Plain, Plain], out: Floats) -> None:
    """Enlarge a log map, and add the spectral map's top, in full only if one peak stands alone."""
    rows, cols = out.shape
    fine, top = filtered(filters[0], logs), filtered(filters[1], spectral)
    highest = summarize(fine, cols)[1]
    for y in range(rows):
        for x in range(cols):
            store(fine, (y, x), exp(at(fine, (y, x)) - highest))
            store(top, (y, x), (at(top, (y, x)) + LEAST_SPECTRAL) ** 8)
    _, peak, mean = summarize(top, cols)
    alone = min(float(peak / mean) / out.size / _LONE_PEAK, 1.0) ** 2
    gain = f32(_POP_OUT * summarize(fine, cols)[2] * alone / peak)
    for y in range(rows):
        for x in range(cols):
            store(out, (y, x), at(fine, (y, x)) + gain * at(top, (y, x)))


_WEIGH, _FUSE = Direct(_weigh), Direct(_fuse, strided=(0, 1))
