"""One layer of the network, on (pixels, channels) arrays whose channels are padded to `BLOCK`.

Where each output pixel reads from is planned as a table, so strides, dilation, enlarging and
repeated edges all cost nothing here.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.matrix import aligned
from quatsal.kernels.simd import at, load, maximum, minimum, store

Taps = NDArray[np.int32]

BLOCK, GROUP = 16, 6
"""Channels and pixels computed at once: with their operands, they fill AVX2's 16 registers."""


def plan_taps(source: Shape, target: Shape, size: int, dilation: int) -> Taps:
    """For each pixel of `target`, the size x size pixels of `source` that it reads.

    Beyond a border the edge is repeated. Zeros there would tell the network where the middle is.
    """
    reach = (np.arange(size) - size // 2) * dilation
    rows, cols = (
        (np.arange(after)[:, None] * max(before // after, 1) + reach) // max(after // before, 1)
        for before, after in zip(source, target, strict=True)
    )
    rows, cols = rows.clip(0, source[0] - 1), cols.clip(0, source[1] - 1)
    taps = rows[:, None, :, None] * source[1] + cols[None, :, None, :]
    return taps.reshape(-1, size * size).astype(np.int32)


def pack(weights: Floats) -> Floats:
    """Lay (outputs, inputs, rows, cols) weights out in the order in which `convolve` reads them."""
    whole = np.pad(weights, ((0, -len(weights) % BLOCK), (0, 0), (0, 0), (0, 0)))
    blocks = whole.reshape(len(whole) // BLOCK, BLOCK, weights.shape[1], -1).transpose(0, 3, 2, 1)
    packed = aligned(*blocks.shape)
    packed[:] = blocks
    return packed


@in_place
def convolve(
    source: Floats,
    taps: Taps,
    weights: Floats,
    bias: Floats,
    skip: Floats,
    floor: float,
    swish: bool,
    out: Floats,
) -> None:
    """``out = max(source * weights + bias + skip, floor)``, or with `swish` its hard swish.

    An empty `skip` is left out. Weights with one input are depthwise.
    """
    last, inputs, pitch = len(out) - 1, weights.shape[2], source.shape[1]
    for p0 in range(0, last + 1, GROUP):
        p1, p2, p3 = min(p0 + 1, last), min(p0 + 2, last), min(p0 + 3, last)
        p4, p5 = min(p0 + 4, last), min(p0 + 5, last)
        for block in range(len(weights)):
            j = block * BLOCK
            s0 = s1 = s2 = s3 = s4 = s5 = load(bias, j, BLOCK)
            for tap in range(taps.shape[1]):
                q0, q1 = at(taps, (p0, tap)) * pitch, at(taps, (p1, tap)) * pitch
                q2, q3 = at(taps, (p2, tap)) * pitch, at(taps, (p3, tap)) * pitch
                q4, q5 = at(taps, (p4, tap)) * pitch, at(taps, (p5, tap)) * pitch
                if inputs == 1:
                    row = load(weights, (block, tap, 0, 0), BLOCK)
                    s0 += row * load(source, q0 + j, BLOCK)
                    s1 += row * load(source, q1 + j, BLOCK)
                    s2 += row * load(source, q2 + j, BLOCK)
                    s3 += row * load(source, q3 + j, BLOCK)
                    s4 += row * load(source, q4 + j, BLOCK)
                    s5 += row * load(source, q5 + j, BLOCK)
                    continue
                for k in range(inputs):
                    row = load(weights, (block, tap, k, 0), BLOCK)
                    s0 += row * at(source, q0 + k)
                    s1 += row * at(source, q1 + k)
                    s2 += row * at(source, q2 + k)
                    s3 += row * at(source, q3 + k)
                    s4 += row * at(source, q4 + k)
                    s5 += row * at(source, q5 + k)
            for pixel, total in ((p0, s0), (p1, s1), (p2, s2), (p3, s3), (p4, s4), (p5, s5)):
                if len(skip):
                    total += load(skip, (pixel, j), BLOCK)
                if swish:
                    total *= hard_sigmoid(total)
                store(out, (pixel, j), maximum(total, floor))


@inline
def hard_sigmoid(vector: Any) -> Any:
    return minimum(maximum(vector * f32(1 / 6) + f32(0.5), 0), 1)
