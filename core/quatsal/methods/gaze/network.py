"""The fitted network: a picture in, the log of where people look out."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.matrix import aligned
from quatsal.kernels.simd import at, load, store
from quatsal.methods.gaze.convolution import Taps, convolve, pack, plan_taps
from quatsal.methods.gaze.layers import CONTRAST_FLOOR, LAYERS, PATCH


@cache
def fitted() -> dict[str, Floats]:
    """The shipped arrays by name, each layer's weights scaled and packed. Not to be changed."""
    with files("quatsal.methods.gaze").joinpath("weights.npz").open("rb") as file:
        arrays = {name: array.astype(f32) for name, array in np.load(file).items()}
    for layer in LAYERS:
        scale = arrays.pop(f"{layer.name}.scale")[:, None, None, None]
        arrays[f"{layer.name}.weights"] = pack(arrays[f"{layer.name}.weights"] * scale)
    return arrays


class Network:
    """Plans and buffers for pictures of one `shape`, whose sides are multiples of 16."""

    def __init__(self, shape: Shape) -> None:
        arrays = fitted()
        cells = shape[0] // PATCH, shape[1] // PATCH
        source = self._patches = aligned(cells[0] * cells[1], 3 * PATCH * PATCH)
        outputs: dict[str, Floats] = {}
        self._steps = []
        for layer in LAYERS:
            before, cells = cells, (shape[0] // layer.step, shape[1] // layer.step)
            out = outputs[layer.name] = aligned(cells[0] * cells[1], layer.channels)
            taps = plan_taps(before, cells, layer.size, layer.dilation)
            weights, bias, context = (
                arrays.get(f"{layer.name}.{part}", out[:0])
                for part in ("weights", "bias", "context")
            )
            skip = outputs[layer.skip] if layer.skip else out[:0]
            self._steps.append((source, taps, weights, bias, context, skip, out))
            source = out
        self._last, self._readout = source, arrays["readout"]
        self._out = aligned(*cells)

    def __call__(self, rgb: Floats) -> Floats:
        """The log map, less its maximum, at an eighth of the size; valid until the next call."""
        _cut_patches(rgb, self._patches)
        for step in self._steps:
            _layer(*step)
        _read_out(self._last, self._readout, self._out)
        return self._out


@kernel
def _cut_patches(rgb: Floats, patches: Floats) -> None:
    """Standardise the picture, so that its exposure hardly matters, and cut it up."""
    mean = variance = f32(0)
    for i in range(rgb.size):
        mean += at(rgb, i)
    mean /= f32(rgb.size)
    for i in range(rgb.size):
        variance += (at(rgb, i) - mean) * (at(rgb, i) - mean)
    gain = f32(1 / (np.sqrt(variance / rgb.size) + CONTRAST_FLOOR))
    across = rgb.shape[2] // PATCH
    for y in range(rgb.shape[1] // PATCH):
        for x in range(across):
            for run in range(3 * PATCH):
                values = load(rgb, (run // PATCH, y * PATCH + run % PATCH, x * PATCH), PATCH)
                store(patches, (y * across + x, run * PATCH), (values - mean) * gain)


@kernel
def _layer(
    source: Floats,
    taps: Taps,
    weights: Floats,
    bias: Floats,
    context: Floats,
    skip: Floats,
    out: Floats,
) -> None:
    if len(context):
        bias, total = bias.copy(), np.zeros(source.shape[1], f32)
        for pixel in range(len(source)):
            for k in range(len(total)):
                total[k] += at(source, (pixel, k))
        for j in range(len(bias)):
            bias[j] += _dot(context, j, total) / f32(len(source))
    convolve(source, taps, weights, bias, skip, out)


@kernel
def _read_out(last: Floats, weights: Floats, out: Floats) -> None:
    highest = f32(-np.inf)
    for pixel in range(len(last)):
        value = _dot(last, pixel, weights)
        store(out, pixel, value)
        highest = max(highest, value)
    for pixel in range(len(last)):
        store(out, pixel, at(out, pixel) - highest)


@inline
def _dot(matrix: Floats, row: int, vector: Floats) -> f32:
    total = f32(0)
    for k in range(len(vector)):
        total += at(matrix, (row, k)) * at(vector, k)
    return total
