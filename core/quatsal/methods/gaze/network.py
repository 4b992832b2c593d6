"""The fitted network: a picture in, the logs of where people look out."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import in_place
from quatsal.kernels.matrix import aligned
from quatsal.kernels.simd import at, load, store
from quatsal.methods.gaze.convolution import BLOCK, Taps, convolve, hard_sigmoid, pack, plan_taps
from quatsal.methods.gaze.layers import CONTRAST_FLOOR, FACES, LAYERS, Activation, Layer

Weights = dict[str, Floats]

WEIGHTS = Path(__file__).with_name("weights.npz")
_NOTHING = aligned(0, BLOCK)
_KEPT = {"maps", "faces", *(name for each in LAYERS + FACES for name in (each.skip, each.source))}
_ONE_PIXEL = plan_taps((1, 1), (1, 1), 1, 1)
_FLOOR_AND_SWISH = {"none": (-np.inf, False), "relu": (0.0, False), "hardswish": (-np.inf, True)}


def fitted() -> Weights:
    """The arrays of `WEIGHTS`, shared by all who ask."""
    return _read(WEIGHTS)


@cache
def _read(path: Path) -> Weights:
    with np.load(path) as file:
        return unpack(dict(file))


def unpack(stored: dict[str, np.ndarray]) -> Weights:
    """The arrays of a weights file, with each layer's scaled and laid out for `convolve`."""
    arrays = {name: array.astype(f32) for name, array in stored.items()}
    for name in [name.removesuffix(".scale") for name in arrays if name.endswith(".scale")]:
        arrays[f"{name}.weights"] = pack(arrays[f"{name}.weights"] * arrays.pop(f"{name}.scale"))
        bias = arrays[f"{name}.bias"]
        arrays[f"{name}.bias"] = np.pad(bias, (0, -len(bias) % BLOCK))
    return arrays


class Network:
    """Plans and buffers for pictures of one `shape`, whose sides are multiples of 16."""

    def __init__(
        self, shape: Shape, weights: Weights, layers: tuple[Layer, ...] = LAYERS + FACES
    ) -> None:
        self._weights, self._steps = weights, list[Callable[[], None]]()
        self._pixels, planned = aligned(shape[0] * shape[1], 3), cache(plan_taps)
        outputs: dict[str | None, tuple[Floats, Shape]] = {None: (_NOTHING, (0, 0))}
        latest = self._pixels, shape
        # Layers take turns at two buffers, which so stay in the cache, unless they are read later.
        counts = {layer: shape[0] * shape[1] // layer.step**2 for layer in layers}
        widths = {layer: len(weights[f"{layer.name}.bias"]) for layer in layers}
        shared = aligned(2, max(counts[layer] * widths[layer] for layer in layers))
        self.planes: dict[str, Floats] = {}
        """After a call, the (channels, rows, columns) of the layers that are read later."""
        for index, layer in enumerate(layers):
            source, before = outputs[layer.source] if layer.source else latest
            size = counts[layer] * widths[layer]
            cells = shape[0] // layer.step, shape[1] // layer.step
            memory = aligned(size) if layer.name in _KEPT else shared[index % 2, :size]
            out = memory.reshape(-1, widths[layer])
            taps = planned(before, cells, layer.size, layer.dilation)
            self._add(layer.name, source, taps, outputs[layer.skip][0], layer.activation, out)
            if layer.gate:
                self._add_gate(layer.name, out)
            if layer.name in _KEPT:
                self.planes[layer.name] = out.T[: layer.channels].reshape(-1, *cells)
            latest = outputs[layer.name] = out, cells

    def __call__(self, rgb: Floats) -> Floats:
        """The logs of the still map and the video map, at an eighth of the size and of mean 1."""
        _standardize(rgb, self._pixels)
        for step in self._steps:
            step()
        logs = self.planes["maps"].copy()
        logs -= logs.max((1, 2), keepdims=True)
        return logs - np.log(np.exp(logs).mean((1, 2), keepdims=True))

    def faces(self) -> Floats:
        """After a call, the chance that each cell of the maps is on a person's face or head."""
        return 0.5 + 0.5 * np.tanh(0.5 * self.planes["faces"][0])

    def _add(
        self, name: str, source: Floats, taps: Taps, skip: Floats, kind: Activation, out: Floats
    ) -> None:
        weights, bias = self._weights[f"{name}.weights"], self._weights[f"{name}.bias"]
        self._steps.append(
            partial(convolve, source, taps, weights, bias, skip, *_FLOOR_AND_SWISH[kind], out)
        )

    def _add_gate(self, name: str, values: Floats) -> None:
        means, gains = aligned(1, values.shape[1]), aligned(1, values.shape[1])
        hidden = aligned(1, len(self._weights[f"{name}.squeeze.bias"]))
        self._steps.append(partial(_average, values, means))
        self._add(f"{name}.squeeze", means, _ONE_PIXEL, _NOTHING, "relu", hidden)
        self._add(f"{name}.excite", hidden, _ONE_PIXEL, _NOTHING, "none", gains)
        self._steps.append(partial(_gate, gains, values))


@in_place
def _standardize(rgb: Floats, pixels: Floats) -> None:
    """So that the picture's exposure hardly matters."""
    mean = variance = f32(0)
    for i in range(rgb.size):
        mean += at(rgb, i)
    mean /= f32(rgb.size)
    for i in range(rgb.size):
        variance += (at(rgb, i) - mean) * (at(rgb, i) - mean)
    gain, count = f32(1 / (np.sqrt(variance / rgb.size) + CONTRAST_FLOOR)), len(pixels)
    for i in range(count):
        store(pixels, 3 * i, (at(rgb, i) - mean) * gain)
        store(pixels, 3 * i + 1, (at(rgb, count + i) - mean) * gain)
        store(pixels, 3 * i + 2, (at(rgb, 2 * count + i) - mean) * gain)


@in_place
def _average(values: Floats, means: Floats) -> None:
    for j in range(0, values.shape[1], BLOCK):
        total = load(values, j, BLOCK)
        for pixel in range(1, len(values)):
            total += load(values, (pixel, j), BLOCK)
        store(means, j, total / f32(len(values)))


@in_place
def _gate(gains: Floats, values: Floats) -> None:
    """Multiply each channel by the hard sigmoid of its gain."""
    for j in range(0, values.shape[1], BLOCK):
        gain = hard_sigmoid(load(gains, j, BLOCK))
        for pixel in range(len(values)):
            store(values, (pixel, j), load(values, (pixel, j), BLOCK) * gain)
