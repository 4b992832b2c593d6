"""One layer of the network, on (pixels, channels) arrays whose channels are padded to `BLOCK`.

Values are 16-bit multiples of 1/`UNIT`, in pairs, and weights are bytes, so the sums are exact.
Where each output pixel reads from is planned as a table, so strides, dilation, enlarging and
repeated edges all cost nothing here.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import aligned, scratch
from quatsal.kernels.pairs import LIMIT, PAIRS, dot_pairs, from_pairs, to_pairs
from quatsal.kernels.simd import at, cast, load, maximum, minimum, splat, store

Taps = NDArray[np.int32]
Pairs = NDArray[np.int32]

BLOCK, GROUP = 2 * PAIRS, 6
"""Channels and pixels computed at once: with their operands, they fill AVX2's 16 registers."""
_BATCH = 8
"""Groups that are summed before their activation, which so has the registers to itself."""
UNIT = 128
"""So values are clipped at 256, which is twice what photographs reach."""
LINEAR, RELU, HARDSWISH = range(3)
_UNPACKED = [*range(0, BLOCK, 2), *range(1, BLOCK, 2)]
"""A block's channels, in the order of their lanes."""


def plan_taps(source: Shape, pitch: int, target: Shape, size: int, dilation: int) -> Taps:
    """Where the size x size pixels of `source` start that each `GROUP` of `target` reads.

    Beyond a border the edge is repeated. Zeros there would tell the network where the middle is.
    """
    reach = (np.arange(size) - size // 2) * dilation
    rows, cols = (
        (np.arange(after)[:, None] * max(before // after, 1) + reach) // max(after // before, 1)
        for before, after in zip(source, target, strict=True)
    )
    rows, cols = rows.clip(0, source[0] - 1), cols.clip(0, source[1] - 1)
    taps = (rows[:, None, :, None] * source[1] + cols[None, :, None, :]).reshape(-1, size * size)
    taps = np.pad(taps * pitch, ((0, -len(taps) % GROUP), (0, 0)), "edge")
    return taps.reshape(-1, GROUP, size * size).swapaxes(1, 2).astype(np.int32, order="C")


def pack(weights: np.ndarray, scale: Floats, bias: Floats) -> tuple[Pairs, Floats]:
    """Whole (outputs, inputs, rows, cols) weights, and each output's scale and bias, laid out."""

    def in_blocks(each: np.ndarray) -> np.ndarray:
        whole = np.concatenate([each, np.zeros((-len(each) % BLOCK, *each.shape[1:]), each.dtype)])
        return whole.reshape(-1, BLOCK, *each.shape[1:])[:, _UNPACKED]

    outputs, inputs = weights.shape[:2]
    even = np.zeros((outputs, inputs + inputs % 2, weights[0, 0].size), np.int16)
    even[:, :inputs] = weights.reshape(outputs, inputs, -1)
    if inputs == 1:  # Each channel takes its own half of a pair.
        even[1::2] = even[1::2, ::-1]
    pairs = in_blocks(even.swapaxes(1, 2).copy().view(np.int32)).transpose(0, 2, 3, 1)
    packed = aligned(*pairs.shape).view(np.int32)
    packed[:] = pairs
    terms = in_blocks(np.column_stack([scale.ravel(), bias * UNIT]))
    return packed, terms.swapaxes(1, 2).astype(f32, order="C")


@kernel
def convolve(
    source: Pairs,
    taps: Taps,
    weights: Pairs,
    terms: Floats,
    skip: Pairs,
    activation: int,
    out: Pairs,
) -> None:
    """``out = activation(source * weights + bias + skip)``, in whole `GROUP`s of pixels.

    An empty `skip` is left out. Weights with one pair of inputs are depthwise.
    """
    sums, floor = scratch(_BATCH * GROUP, BLOCK), f32(0 if activation == RELU else -LIMIT)
    pitch = out.shape[1]
    for first in range(0, len(taps), _BATCH):
        count = minimum(_BATCH, len(taps) - first) * GROUP
        for block in range(len(weights)):
            _sum_groups(source, taps, first, weights, block, sums)
            scale, bias = load(terms, (block, 0, 0), BLOCK), load(terms, (block, 1, 0), BLOCK)
            start = first * GROUP * pitch + block * PAIRS
            # Each case has a loop of its own, as a branch would take as long as a pixel.
            if len(skip):
                for pixel in range(count):
                    earlier = from_pairs(load(skip, start + pixel * pitch, PAIRS))
                    store(sums, pixel * BLOCK, load(sums, pixel * BLOCK, BLOCK) * scale + earlier)
                scale = splat(1, BLOCK)
            if activation == HARDSWISH:
                for pixel in range(count):
                    total = load(sums, pixel * BLOCK, BLOCK) * scale + bias
                    store(out, start + pixel * pitch, _clipped(total * hard_sigmoid(total)))
            else:
                for pixel in range(count):
                    total = load(sums, pixel * BLOCK, BLOCK) * scale + bias
                    store(out, start + pixel * pitch, _clipped(maximum(total, floor)))


@inline
def _clipped(values: Any) -> Any:
    return to_pairs(minimum(values, LIMIT))


@in_place
def _sum_groups(
    source: Pairs, taps: Taps, first: int, weights: Pairs, block: int, sums: Floats
) -> None:
    _, count, inputs, _ = weights.shape
    for group in range(first, minimum(first + _BATCH, len(taps))):
        s0 = s1 = s2 = s3 = s4 = s5 = cast(splat(0, BLOCK), weights)
        if inputs == 1:
            for tap in range(count):
                t, j = (group * count + tap) * GROUP, block * PAIRS
                row = load(weights, (block * count + tap) * BLOCK, BLOCK)
                s0 += dot_pairs(row, load(source, at(taps, t) + j, PAIRS))
                s1 += dot_pairs(row, load(source, at(taps, t + 1) + j, PAIRS))
                s2 += dot_pairs(row, load(source, at(taps, t + 2) + j, PAIRS))
                s3 += dot_pairs(row, load(source, at(taps, t + 3) + j, PAIRS))
                s4 += dot_pairs(row, load(source, at(taps, t + 4) + j, PAIRS))
                s5 += dot_pairs(row, load(source, at(taps, t + 5) + j, PAIRS))
        else:
            for tap in range(count):
                t = (group * count + tap) * GROUP
                q0, q1, q2 = at(taps, t), at(taps, t + 1), at(taps, t + 2)
                q3, q4, q5 = at(taps, t + 3), at(taps, t + 4), at(taps, t + 5)
                for k in range(inputs):
                    row = load(weights, ((block * count + tap) * inputs + k) * BLOCK, BLOCK)
                    s0 += dot_pairs(row, at(source, q0 + k))
                    s1 += dot_pairs(row, at(source, q1 + k))
                    s2 += dot_pairs(row, at(source, q2 + k))
                    s3 += dot_pairs(row, at(source, q3 + k))
                    s4 += dot_pairs(row, at(source, q4 + k))
                    s5 += dot_pairs(row, at(source, q5 + k))
        pixel = (group - first) * GROUP
        store(sums, pixel * BLOCK, s0)
        store(sums, (pixel + 1) * BLOCK, s1)
        store(sums, (pixel + 2) * BLOCK, s2)
        store(sums, (pixel + 3) * BLOCK, s3)
        store(sums, (pixel + 4) * BLOCK, s4)
        store(sums, (pixel + 5) * BLOCK, s5)


@inline
def hard_sigmoid(vector: Any) -> Any:
    return minimum(maximum(vector, -3 * UNIT), 3 * UNIT) * f32(1 / 6 / UNIT) + f32(0.5)
