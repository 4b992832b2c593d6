"""One layer of the network, on (pixels, channels) arrays.

Where each output pixel reads from is planned as a table, so strides, dilation, enlarging and
repeated edges all cost nothing here.
"""

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Floats, Shape
from quatsal.kernels.jit import kernel
from quatsal.kernels.matrix import BLOCK, aligned
from quatsal.kernels.simd import at, load, maximum, store

Taps = NDArray[np.int32]

GROUP = 6
"""Pixels computed at once: twelve sums, two weights and an input fit in AVX2's 16 registers."""


def plan_taps(source: Shape, target: Shape, size: int, dilation: int) -> Taps:
    """For each pixel of `target`, the size x size pixels of `source` that it reads.

    Beyond a border the edge is repeated. Zeros there would tell the network where the middle is.
    """
    reach = (np.arange(size) - size // 2) * dilation
    rows, cols = (
        (np.arange(after)[:, None] * before // after + reach).clip(0, before - 1)
        for before, after in zip(source, target, strict=True)
    )
    taps = rows[:, None, :, None] * source[1] + cols[None, :, None, :]
    return taps.reshape(-1, size * size).astype(np.int32)


def pack(weights: Floats) -> Floats:
    """Lay (outputs, inputs, rows, cols) weights out in the order in which `convolve` reads them."""
    outputs, inputs = weights.shape[:2]
    blocks = weights.reshape(outputs // BLOCK, BLOCK, inputs, -1).transpose(0, 3, 2, 1)
    packed = aligned(*blocks.shape)
    packed[:] = blocks
    return packed


@kernel
def convolve(
    source: Floats, taps: Taps, weights: Floats, bias: Floats, skip: Floats, out: Floats
) -> None:
    """``out = max(0, source * weights + bias + skip)``; an empty `skip` is left out."""
    last, inputs = len(out) - 1, source.shape[1]
    for block in range(len(weights)):
        j = block * BLOCK
        for p0 in range(0, last + 1, GROUP):
            p1, p2, p3 = min(p0 + 1, last), min(p0 + 2, last), min(p0 + 3, last)
            p4, p5 = min(p0 + 4, last), min(p0 + 5, last)
            s0 = s1 = s2 = s3 = s4 = s5 = load(bias, j, BLOCK)
            for tap in range(taps.shape[1]):
                q0, q1, q2 = at(taps, (p0, tap)), at(taps, (p1, tap)), at(taps, (p2, tap))
                q3, q4, q5 = at(taps, (p3, tap)), at(taps, (p4, tap)), at(taps, (p5, tap))
                for k in range(inputs):
                    row = load(weights, (block, tap, k, 0), BLOCK)
                    s0 += row * at(source, (q0, k))
                    s1 += row * at(source, (q1, k))
                    s2 += row * at(source, (q2, k))
                    s3 += row * at(source, (q3, k))
                    s4 += row * at(source, (q4, k))
                    s5 += row * at(source, (q5, k))
            for pixel, total in ((p0, s0), (p1, s1), (p2, s2), (p3, s3), (p4, s4), (p5, s5)):
                if len(skip):
                    total += load(skip, (pixel, j), BLOCK)
                store(out, (pixel, j), maximum(total, 0))
