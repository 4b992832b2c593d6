"""The fitted network: a picture in, the logs of where people look out."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.direct import Bound, Direct, Words, run
from quatsal.kernels.elementary import exp, log
from quatsal.kernels.jit import in_place
from quatsal.kernels.matrix import aligned
from quatsal.kernels.pairs import PAIRS, from_pairs, to_pairs
from quatsal.kernels.planes import summarize
from quatsal.kernels.simd import at, load, splat, store
from quatsal.methods.gaze.convolution import (
    BLOCK,
    GROUP,
    HARDSWISH,
    LINEAR,
    RELU,
    UNIT,
    Pairs,
    Taps,
    convolve,
    hard_sigmoid,
    pack,
    plan_taps,
)
from quatsal.methods.gaze.layers import CONTRAST_FLOOR, FACES, LAYERS, Activation, Layer

Weights = dict[str, np.ndarray]

WEIGHTS = Path(__file__).with_name("weights.npz")
_KEPT = {"maps", "faces", *(name for each in LAYERS + FACES for name in (each.skip, each.source))}
_HALFWAY = "2.1"
"""Half of a look's time is spent by the end of this layer, and no earlier one is read again."""
_ONE_PIXEL = plan_taps((1, 1), 0, (1, 1), 1, 1)
_ACTIVATIONS = {"none": LINEAR, "relu": RELU, "hardswish": HARDSWISH}


def fitted() -> Weights:
    """The arrays of `WEIGHTS`, shared by all who ask."""
    return _read(WEIGHTS)


@cache
def _read(path: Path) -> Weights:
    with np.load(path) as file:
        return unpack(dict(file))


def unpack(stored: Weights) -> Weights:
    """The arrays of a weights file, with each layer's laid out for `convolve`."""
    arrays: Weights = {name: array.astype(f32) for name, array in stored.items()}
    for name in [name.removesuffix(".scale") for name in arrays if name.endswith(".scale")]:
        parts = (arrays.pop(f"{name}.{part}") for part in ("weights", "scale", "bias"))
        arrays[f"{name}.weights"], arrays[f"{name}.terms"] = pack(*parts)
    return arrays


def _whole_groups(count: int) -> int:
    return count + -count % GROUP


def _pixels(count: int, pairs: int) -> Pairs:
    return aligned(_whole_groups(count), pairs).view(np.int32)


class _Steps(list[Bound]):
    """Kernels that run one after another, with no Python between them."""

    _table: Words | None = None

    def __call__(self) -> None:
        if self._table is None:  # A kernel has no address until it has been called.
            for step in self:
                step()
            self._table = np.array([step.words() for step in self])
        else:
            _RUN_ALL.call(self._table)


class Network:
    """Plans and buffers for pictures of one `shape`, whose sides are multiples of 16.

    It works in two halves, so that a stream can give each to a frame of its own.
    """

    def __init__(
        self, shape: Shape, weights: Weights, layers: tuple[Layer, ...] = LAYERS + FACES
    ) -> None:
        self._weights, self._steps = weights, _Steps()
        self._input, planned = _pixels(shape[0] * shape[1], 2), cache(plan_taps)
        self._outputs: dict[str | None, tuple[Pairs, Shape]] = {None: (_pixels(0, 0), (0, 0))}
        latest = self._input, shape
        # Layers take turns at two buffers, which so stay in the cache, unless they are read later.
        counts = [_whole_groups(shape[0] * shape[1] // layer.step**2) for layer in layers]
        sizes = [count * self._width(each.name) for count, each in zip(counts, layers, strict=True)]
        shared = aligned(max(sizes)), aligned(max(sizes))
        for index, layer in enumerate(layers):
            source, before = self._outputs[layer.source] if layer.source else latest
            cells = shape[0] // layer.step, shape[1] // layer.step
            memory = aligned(sizes[index]) if layer.name in _KEPT else shared[index % 2]
            out = memory[: sizes[index]].view(np.int32).reshape(counts[index], -1)
            taps = planned(before, source.shape[1], cells, layer.size, layer.dilation)
            self._add(layer.name, source, taps, layer.skip, layer.activation, out)
            if layer.gate:
                self._add_gate(layer.name, out[: cells[0] * cells[1]])
            latest = self._outputs[layer.name] = out, cells
            if layer.name == _HALFWAY:
                self._halfway, self._first_steps, self._steps = out, self._steps, _Steps()

    def begin(self, rgb: Floats) -> Pairs:
        """All that the second half needs of a picture."""
        _standardize(rgb, self._input)
        self._first_steps()
        return self._halfway.copy()

    def resume(self, halfway: Pairs) -> None:
        self._halfway[:] = halfway
        self._steps()

    def conclude(self, halfway: Pairs) -> Floats:
        """Three maps, at an eighth of the size.

        Two are the logs of the still map and the video map, which are of mean 1. The last is the
        chance that each cell is on a person's face or head.
        """
        self.resume(halfway)
        (logs, cells), (odds, _) = self._outputs["maps"], self._outputs["faces"]
        maps = np.empty((3, *cells), f32)
        _CONCLUDE.call(logs.view(np.int16), odds.view(np.int16), maps)
        return maps

    def planes(self, name: str, count: int) -> Floats:
        """After `resume`, the first channels of a layer that is read later."""
        pairs, (rows, cols) = self._outputs[name]
        values = pairs.view(np.int16)[: rows * cols, :count].T
        return np.multiply(values, f32(1 / UNIT), order="C").reshape(count, rows, cols)

    def _width(self, name: str) -> int:
        return len(self._weights[f"{name}.weights"]) * PAIRS

    def _add(
        self, name: str, source: Pairs, taps: Taps, skip: str | None, kind: Activation, out: Pairs
    ) -> None:
        own = self._weights[f"{name}.weights"], self._weights[f"{name}.terms"]
        self._steps.append(
            Bound(_CONVOLVE, source, taps, *own, self._outputs[skip][0], _ACTIVATIONS[kind], out)
        )

    def _add_gate(self, name: str, values: Pairs) -> None:
        means, gains = _pixels(1, values.shape[1]), _pixels(1, values.shape[1])
        hidden = _pixels(1, self._width(f"{name}.squeeze"))
        self._steps.append(Bound(_AVERAGE, values, means))
        self._add(f"{name}.squeeze", means, _ONE_PIXEL, None, "relu", hidden)
        self._add(f"{name}.excite", hidden, _ONE_PIXEL, None, "none", gains)
        self._steps.append(Bound(_GATE, gains, values))


@in_place
def _run_all(table: Words) -> None:
    for row in range(len(table)):
        run(table, row, (), None)


@in_place
def _standardize(rgb: Floats, pixels: Pairs) -> None:
    """So that the picture's exposure hardly matters."""
    mean = variance = f32(0)
    for i in range(rgb.size):
        mean += at(rgb, i)
    mean /= f32(rgb.size)
    for i in range(rgb.size):
        variance += (at(rgb, i) - mean) * (at(rgb, i) - mean)
    gain, count = f32(UNIT / (np.sqrt(variance / rgb.size) + CONTRAST_FLOOR)), rgb.size // 3
    for i in range(count):
        red = np.int32(np.rint((at(rgb, i) - mean) * gain))
        green = np.int32(np.rint((at(rgb, count + i) - mean) * gain))
        blue = np.int32(np.rint((at(rgb, 2 * count + i) - mean) * gain))
        store(pixels, 2 * i, red & 0xFFFF | green << 16)
        store(pixels, 2 * i + 1, blue)


@in_place
def _conclude(logs: NDArray[np.int16], odds: NDArray[np.int16], maps: Floats) -> None:
    cells = maps.size // 3
    for k in range(2):
        for i in range(cells):
            store(maps, k * cells + i, f32(at(logs, (i, k))) * f32(1 / UNIT))
        highest, total = summarize(maps[k], maps.shape[2])[1], f32(0)
        for i in range(k * cells, (k + 1) * cells):
            total += exp(at(maps, i) - highest)
        mean = highest + log(total / f32(cells))
        for i in range(k * cells, (k + 1) * cells):
            store(maps, i, at(maps, i) - mean)
    for i in range(cells):
        store(maps, 2 * cells + i, f32(1) / (f32(1) + exp(at(odds, (i, 0)) * f32(-1 / UNIT))))


@in_place
def _average(values: Pairs, means: Pairs) -> None:
    for j in range(0, values.shape[1], PAIRS):
        total = splat(0, BLOCK)
        for pixel in range(len(values)):
            total += from_pairs(load(values, (pixel, j), PAIRS))
        store(means, j, to_pairs(total / f32(len(values))))


@in_place
def _gate(gains: Pairs, values: Pairs) -> None:
    """Multiply each channel by the hard sigmoid of its gain."""
    for j in range(0, values.shape[1], PAIRS):
        gain = hard_sigmoid(from_pairs(load(gains, j, PAIRS)))
        for pixel in range(len(values)):
            store(values, (pixel, j), to_pairs(from_pairs(load(values, (pixel, j), PAIRS)) * gain))


_CONVOLVE, _AVERAGE, _GATE = map(Direct, (convolve, _average, _gate))
_RUN_ALL, _CONCLUDE = map(Direct, (_run_all, _conclude))
