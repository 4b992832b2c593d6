"""``pixel * keep + add``, with both terms interpolated from the grid: one pass over the frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from quatsal.arrays import Bytes, Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.matrix import BLOCK, banded_matmul, scratch
from quatsal.kernels.resample import locate
from quatsal.kernels.simd import cast, load, prefetch, store


@kernel
def blend(
    source: Bytes,
    out: Bytes,
    layout: tuple[int, int, int, int],
    terms: Floats,
    band: Floats,
    first: NDArray[np.intp],
) -> None:
    """Blend rows of `source` into `out`, which may be the same memory.

    `layout` is the number of rows, their length, and their pitch in `source` and in `out`. `terms`
    has a row of keep and a row of add for each row of the grid, and the last pair twice.
    """
    height, run, source_pitch, out_pitch = layout
    wide = scratch(4, band.shape[1])
    widened = -1
    for y in range(height):
        above, fraction = locate(y, len(terms) // 2 - 1, height)
        if above != widened:
            banded_matmul(terms[2 * above : 2 * above + 4], band, first, wide)
            widened = above
        start, target = y * source_pitch, y * out_pitch
        for x in range(0, run - BLOCK + 1, BLOCK):
            prefetch(source, start + source_pitch + x)
            prefetch(out, target + out_pitch + x)
            store(out, target + x, _mix(load(source, start + x, BLOCK), wide, x, fraction))
        for x in range(run - run % BLOCK, run):
            store(out, target + x, _mix(load(source, start + x, 1), wide, x, fraction))


@inline
def _mix(pixels: Any, wide: Floats, x: int, fraction: np.float32) -> Any:
    values = cast(pixels, np.float32)
    top = values * load(wide, (0, x), pixels) + load(wide, (1, x), pixels)
    bottom = values * load(wide, (2, x), pixels) + load(wide, (3, x), pixels)
    return top + (bottom - top) * fraction
