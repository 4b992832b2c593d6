"""``pixel * keep + add``, with both terms interpolated from the grid: one pass over the frame."""

from typing import Any

import numpy as np

from quatsal.arrays import Bytes, Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.matrix import BLOCK, banded_matmul, scratch
from quatsal.kernels.resample import interpolation, locate
from quatsal.kernels.simd import cast, load, prefetch, splat, store


@kernel
def blend(
    source: Bytes,
    out: Bytes,
    layout: tuple[int, int, int, int],
    terms: Floats,
    columns: int,
    channels: int,
) -> None:
    """Blend rows of `source` into `out`, which may be the same memory.

    `layout` is the number of rows, their length, and their pitch in `source` and in `out`. `terms`
    has a row of keep and a row of add for each row of the grid, and the last pair twice; each is
    of `columns` cells.
    """
    height, run, source_pitch, out_pitch = layout
    band = interpolation(columns, run // channels, channels)
    wide = scratch(4, band.shape[1])
    rows, widened = len(terms) // 2 - 1, -1
    y = 0
    while y < height:
        above, f0 = locate(y, rows, height)
        if above != widened:
            banded_matmul(terms[2 * above : 2 * above + 4], band, wide)
            widened = above
        # Up to three rows between the same two of the grid share each load of the terms.
        y1 = y + (y + 1 < height and locate(y + 1, rows, height)[0] == above)
        y2 = y1 + (y1 + 1 < height and locate(y1 + 1, rows, height)[0] == above)
        fractions = f0, locate(y1, rows, height)[1], locate(y2, rows, height)[1]
        starts = y * source_pitch, y1 * source_pitch, y2 * source_pitch
        targets = y * out_pitch, y1 * out_pitch, y2 * out_pitch
        for x in range(0, run - BLOCK + 1, BLOCK):
            for row in range(3):
                prefetch(source, starts[row] + 3 * source_pitch + x)
                prefetch(out, targets[row] + 3 * out_pitch + x)
            _mix(source, starts, out, targets, wide, fractions, x, splat(0, BLOCK))
        for x in range(run - run % BLOCK, run):
            _mix(source, starts, out, targets, wide, fractions, x, splat(0, 1))
        y = y2 + 1


@inline
def _mix(
    source: Bytes,
    starts: tuple[int, int, int],
    out: Bytes,
    targets: tuple[int, int, int],
    wide: Floats,
    fractions: tuple[np.float32, np.float32, np.float32],
    x: int,
    lanes: Any,
) -> None:
    keep, add = load(wide, (0, x), lanes), load(wide, (1, x), lanes)
    more_keep, more_add = load(wide, (2, x), lanes) - keep, load(wide, (3, x), lanes) - add
    # All are read before any is written, because two of the rows may be the same one.
    pixels = (
        load(source, starts[0] + x, lanes),
        load(source, starts[1] + x, lanes),
        load(source, starts[2] + x, lanes),
    )
    for row in range(3):
        kept = cast(pixels[row], np.float32) * (keep + more_keep * fractions[row])
        store(out, targets[row] + x, kept + (add + more_add * fractions[row]))
