"""The kernels behind `shrink`: the one pass over a frame's pixels."""

from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.image.pixels import ROUNDING, Pixels
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.lanes import bits_as, lane_sum, load_columns, magnitude, paired, unpaired
from quatsal.kernels.matrix import scratch
from quatsal.kernels.simd import (
    at,
    cast,
    item_size,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
)

STRIP = 64
"""Elements of a row that are read at once, so the shortest row."""
WIDE = 16
"""Elements of a row that are added at once as floats, and the furthest that pixels may be apart."""

_MOST_WHOLE_ROWS = 257
"""The sum of so many bytes still fits in two."""
_AT_ONCE = 12
"""Rows that are read side by side: about as many as a processor can keep track of."""
_ALONG_A_ROW, _DOWN_THE_FRAME = 384, 12_000
"""Bytes that are fetched ahead: of each of those rows, and of a row that is read alone."""


@kernel
def sum_cells(pixels: Pixels, out: Floats, white: int | None, backwards: int) -> bool:
    """Sum each band of rows into a line, then each four lines into cells.

    A pixel's channels are adjacent. `white` is None for floats. Returns whether any float that it
    met was NaN or out of range.
    """
    (height, width, channels), (planes, rows, columns) = pixels.shape, out.shape
    step = pixels.strides[1] // item_size(pixels)
    run = (width - 1) * step + channels
    lines, cells = scratch(5, (run // STRIP + 3) * STRIP - WIDE), scratch(8, 4 * columns + 8)
    gain = f32(rows * columns / (height * width * (1 if white is None else white)))
    floating, suspect = white is None, False
    for top in range(0, rows, 4):
        for band in range(4):
            # The band's edges, in 1/rows of a pixel.
            start = minimum(top + band, rows - 1) * height
            stop, line = start + height, band * lines.shape[1]
            first, whole = -(-start // rows), 0
            if white is not None:
                whole = minimum(maximum(stop // rows - first, 0), _MOST_WHOLE_ROWS)
                _sum_whole_rows(pixels, run, first, first + whole, lines, line)
            for x in range(run if whole else 0, run + STRIP, WIDE):
                store(lines, line + x, splat(0, WIDE))
            for row in range(start // rows, -(-stop // rows)):
                if not first <= row < first + whole:
                    share = (minimum(stop, (row + 1) * rows) - maximum(start, row * rows)) / rows
                    suspect |= _add_row(pixels, run, row, f32(share), lines, line) & floating
        _sum_columns(lines, width, step, cells)
        count = minimum(rows - top, 4) * columns
        for channel in range(planes):
            start = ((planes - 1 - channel if backwards else channel) * rows + top) * columns
            for i in range(count):
                value = at(cells, (4 + channel) * cells.shape[1] + i) * gain
                store(out, start + i, value)
                suspect |= floating & (value != value)
    return suspect


@in_place
def _sum_whole_rows(
    pixels: Pixels, run: int, first: int, stop: int, lines: Floats, line: int
) -> None:
    """Set a line to the sum of some rows of whole numbers. The last line holds the sums so far."""
    pitch, zero = pixels.strides[0] // item_size(pixels), paired(cast(splat(0, STRIP), pixels))[0]
    kept, half = bits_as(zero, lines), STRIP // 4 * item_size(pixels)
    lead = _ALONG_A_ROW // item_size(pixels)
    for top in range(first, stop, _AT_ONCE):
        bottom, here = minimum(top + _AT_ONCE, stop), 4 * lines.shape[1]
        for strip in range(0, run, STRIP):
            x, both, odd = minimum(strip, run - STRIP), zero, zero
            if top > first:
                both = bits_as(load(lines, here, kept), zero)
                odd = bits_as(load(lines, here + half, kept), zero)
            # Past the end of a row comes the one that takes its place in the next turn.
            ahead = x + lead + (x + lead >= run) * ((bottom - top) * pitch - run)
            for row in range(top, bottom):
                prefetch(pixels, row * pitch + ahead)
                more_both, more_odd = paired(load(pixels, row * pitch + x, STRIP))
                both, odd = both + more_both, odd + more_odd
            if bottom < stop:
                store(lines, here, bits_as(both, lines))
                store(lines, here + half, bits_as(odd, lines))
            else:
                store(lines, line + x, unpaired(both, odd))
            here += 2 * half


@in_place
def _add_row(pixels: Pixels, run: int, row: int, share: f32, lines: Floats, line: int) -> bool:
    """Add a share of a row to a line. Tells whether any float in it is out of range."""
    size = item_size(pixels)
    start, ahead = row * pixels.strides[0] // size, _DOWN_THE_FRAME // size
    # The last run overlaps its neighbour, so it is added up first and stored last.
    last = cast(load(pixels, start + run - WIDE, WIDE), lines)
    furthest, last = magnitude(last - 0.5), load(lines, line + run - WIDE, WIDE) + last * share
    for x in range(0, run - WIDE, WIDE):
        prefetch(pixels, start + x + ahead)
        values = cast(load(pixels, start + x, WIDE), lines)
        store(lines, line + x, load(lines, line + x, WIDE) + values * share)
        furthest = maximum(magnitude(values - 0.5), furthest)
    store(lines, line + run - WIDE, last)
    return bool(lane_sum(maximum(furthest - (0.5 + ROUNDING), 0)) > 0)


@in_place
def _sum_columns(lines: Floats, width: int, step: int, cells: Floats) -> None:
    """Weigh each pixel by how much of it the cell covers, and then part the channels.

    The upper half of `cells` gets four values a cell, and the lower a channel a row. Lengths are in
    1/columns of a pixel, so that they are whole numbers.
    """
    pitch, columns = lines.shape[1], cells.shape[1] // 4 - 2
    index, left, each = 0, columns, f32(1 / columns)
    for x in range(columns):
        c0 = c1 = c2 = c3 = splat(0, 4)
        wanted = width
        while wanted:
            part = minimum(wanted, left)
            share = f32(part) * each
            c0 += load(lines, index, 4) * share
            c1 += load(lines, index + pitch, 4) * share
            c2 += load(lines, index + 2 * pitch, 4) * share
            c3 += load(lines, index + 3 * pitch, 4) * share
            wanted, left = wanted - part, left - part
            if not left:
                index, left = index + step, columns
                while wanted >= columns:
                    c0 += load(lines, index, 4)
                    c1 += load(lines, index + pitch, 4)
                    c2 += load(lines, index + 2 * pitch, 4)
                    c3 += load(lines, index + 3 * pitch, 4)
                    wanted, index = wanted - columns, index + step
        store(cells, 4 * x, c0)
        store(cells, 4 * (x + columns), c1)
        store(cells, 4 * (x + 2 * columns), c2)
        store(cells, 4 * (x + 3 * columns), c3)
    for i in range(0, 4 * columns, 8):
        first, second, third, _ = load_columns(cells, 4 * i, 4)
        store(cells, (4, i), first)
        store(cells, (5, i), second)
        store(cells, (6, i), third)
