"""The kernels behind `shrink`: the one pass over a frame's pixels."""

from typing import Any

import numpy as np

from quatsal.arrays import Floats
from quatsal.image.pixels import ROUNDING, Pixels
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.simd import (
    at,
    cast,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
    sum_groups,
)

STRIP = 128
"""Elements of a row that are read at once, so the shortest row."""
WIDE = 16
"""Elements of a line that are weighed at once, so the furthest that pixels may be apart."""

_LANE_NUMBERS = np.arange(WIDE, dtype=np.uint16)
_SMALL_BAND_BYTES = 26_000
_PREFETCH_BYTES = 12_000

Cover = tuple[int, int, np.float32, np.float32]
"""The first and last row that a band touches, and how much of each it covers."""


@kernel
def sum_cells(
    memory: Pixels,
    height: int,
    width: int,
    channels: int,
    pitch: int,
    pixel: tuple[int, ...],
    white: int,
    like: Pixels,
    backwards: bool,
    out: Floats,
) -> bool:
    """Sum each band of rows into a line, then each four lines into cells.

    `memory` is flat, with rows `pitch` apart and pixels ``len(pixel)`` apart; `like` gives the type
    to sum rows in. Returns whether any float that it met was NaN or out of range.
    """
    planes, rows, columns = out.shape
    run = (width - 1) * len(pixel) + channels
    lines = scratch(4, (run // STRIP + 3) * STRIP - WIDE)
    sums = scratch(1, lines.shape[1])[0].view(like.dtype)
    cells = scratch(4, 4 * columns)
    gain = np.float32(rows / (height * width * white))
    suspect = False
    for top in range(0, rows, 4):
        for band in range(4):
            cover = _cover(min(top + band, rows - 1), rows, height)
            _sum_rows(memory, pitch, run, cover, sums, lines, band * lines.shape[1])
            if isinstance(at(memory, 0), (np.float32, np.float64)):
                suspect |= _any_astray(memory, pitch, run, cover)
        _sum_columns(lines, width, pixel, cells)
        for channel in range(planes):
            start = ((planes - 1 - channel if backwards else channel) * rows + top) * columns
            for i in range(min(rows - top, 4) * columns):
                store(out, start + i, at(cells, 4 * i + channel) * gain)
    return suspect


@inline
def _cover(cell: int, cells: int, pixels: int) -> Cover:
    start, stop = cell * pixels, (cell + 1) * pixels
    first, last = start // cells, (stop - 1) // cells
    head = min(stop, (first + 1) * cells) - start
    tail = stop - last * cells if last > first else 0
    return first, last, np.float32(head / cells), np.float32(tail / cells)


@inline
def _fetch(memory: Pixels, index: int, ahead: int, like: Pixels) -> Any:
    for part in range(0, STRIP, 64):
        prefetch(memory, index + ahead + part)
    return cast(load(memory, index, STRIP), like)


@in_place
def _sum_rows(
    memory: Pixels, pitch: int, run: int, cover: Cover, sums: Pixels, lines: Floats, line: int
) -> None:
    """Add up the rows that a band touches, then take back the parts that lie outside it.

    A small band is summed in registers. A large one is read a row at a time, well behind a
    prefetch, because main memory delivers one stream faster than several.
    """
    first, last, head, tail = cover
    count, row_bytes = last - first + 1, run * memory.itemsize
    rest = first if count * row_bytes <= _SMALL_BAND_BYTES else last
    ahead = max(last - rest + 1, _PREFETCH_BYTES // row_bytes + 1) * pitch
    zero = cast(splat(0, STRIP), sums)
    # The last strip overlaps its neighbour, but has a place of its own in `sums`.
    for row in range(first, rest):
        for strip in range(0, run, STRIP):
            values = _fetch(memory, row * pitch + min(strip, run - STRIP), ahead, sums)
            store(sums, strip, values + load(sums, strip, STRIP) if row > first else values)
    # With no inner row, taking back nearly all of a row would only add rounding noise.
    whole = np.float32(count > 2)
    for strip in range(0, run, STRIP):
        x = min(strip, run - STRIP)
        total, row = load(sums, strip, STRIP) if rest > first else zero, rest
        while row <= last:
            total += _fetch(memory, row * pitch + x, ahead, sums)
            row += 1
        band = cast(total, lines) * whole
        if head != whole or tail != whole:
            band += cast(load(memory, first * pitch + x, STRIP), lines) * (head - whole)
            band += cast(load(memory, last * pitch + x, STRIP), lines) * (tail - whole)
        store(lines, line + x, band)
    store(lines, line + run, splat(0, STRIP))


@in_place
def _any_astray(memory: Pixels, pitch: int, run: int, cover: Cover) -> bool:
    """Whether a band, still in the cache from being summed, has a NaN or a value out of range."""
    astray = False
    for row in range(cover[0], cover[1] + 1):
        for i in range(row * pitch, row * pitch + run):
            astray |= not abs(at(memory, i) - np.float32(0.5)) <= np.float32(0.5 + ROUNDING)
    return astray


@in_place
def _sum_columns(lines: Floats, width: int, pixel: tuple[int, ...], cells: Floats) -> None:
    """Weigh a few pixels at a time by how much of each the cell covers.

    Lengths are in 1/columns of a pixel, so that they are whole numbers.
    """
    step, columns = len(pixel), cells.shape[1] // 4
    starts = cast(load(_LANE_NUMBERS, 0, WIDE) / step, np.float32) * columns
    first = covered = 0
    for x in range(columns):
        c0 = c1 = c2 = c3 = splat(0, WIDE)
        index, start = first * step, -covered
        while start < width:
            left = starts + start
            weights = maximum(minimum(left + columns, width) - maximum(left, 0), 0)
            c0 += load(lines, (0, index), WIDE) * weights
            c1 += load(lines, (1, index), WIDE) * weights
            c2 += load(lines, (2, index), WIDE) * weights
            c3 += load(lines, (3, index), WIDE) * weights
            index, start = index + WIDE // step * step, start + WIDE // step * columns
        store(cells, (0, 4 * x), sum_groups(c0, pixel))
        store(cells, (1, 4 * x), sum_groups(c1, pixel))
        store(cells, (2, 4 * x), sum_groups(c2, pixel))
        store(cells, (3, 4 * x), sum_groups(c3, pixel))
        first, covered = first + width // columns, covered + width % columns
        if covered >= columns:
            first, covered = first + 1, covered - columns
