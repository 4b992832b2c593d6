"""One search between consecutive frames, which tells a cut from a pan, and measures the pan."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.lanes import lane_sum
from quatsal.kernels.matrix import scratch
from quatsal.kernels.resample import on_standard_grid
from quatsal.kernels.simd import at, lane, load, minimum, splat, store
from quatsal.motion.camera_fit import BLOCK, HALF, SUMS, fit, relit, sum_gradients
from quatsal.motion.warp import Pose, blurred

_REACH = 8
"""Shifts from -8 to 7 cells are tried, on both axes."""
_SHIFTS = 2 * _REACH
_SAMPLES = 4
"""On each side of a block. The frames are blurred, so every second cell is enough."""
_COARSE = 4
"""A whip pan is sought on a grid this much coarser, where the same reach is half the frame."""
_NOISE = f32(0.004**2)
"""The mean squared difference of two blurred blocks that are as good as equal."""
_UNEXPLAINED = f32(0.3)
"""The share of a block's variance that a match may leave."""
_WHIP, _CUT = 0.25, 0.55
"""Shares of lost blocks at which to look further afield, and to call it a cut."""
_FEWEST = 3
_WHITE, _DARKER = f32(0.9), f32(0.05)
_VARIANCE, _LEAST = range(2)


class Match(NamedTuple):
    cut: bool
    """Whether most of what can be seen is new, even after a pan or in another light."""
    step: Pose | None
    """The homography from the earlier frame's cells to this one's, if the camera moved."""


def match(before: Floats, now: Floats) -> Match:
    """Compare the luma of two frames, each packed in memory."""
    shape, step = now.shape, np.empty((3, 3))
    if shape != (48, 64):
        before, now = on_standard_grid(np.stack([before, now]))
    cut, moved = _SEARCH.call(before, now, shape, step)
    return Match(cut, step if moved else None)


@kernel
def search(before: Floats, now: Floats, grid: Shape, step: Matrix) -> tuple[bool, bool]:
    """Whether there was a cut, and whether the camera moved by `step`, in cells of a `grid`.

    The frames are on the standard grid.
    """
    old, new = _soften(before), _soften(now)
    count = new.size // BLOCK**2
    blocks, sums = scratch(count, 2), scratch(count, SUMS)
    down, across, gone = 0, 0, 1.0
    for whip in range(2):
        if whip:
            down, across = _match_blocks(_coarsen(old), _coarsen(new), 0, 0, blocks)
            down, across = down * _COARSE, across * _COARSE
        down, across = _match_blocks(old, new, down, across, blocks)
        sum_gradients(old, new, down, across, sums)
        if fit(sums, new.shape, down, across, step):
            _count_in_cells(step, 0, grid[1], new.shape[1])
            _count_in_cells(step, 1, grid[0], new.shape[0])
            return False, True
        gone = min(gone, _share_gone(old, new, blocks, sums))
        if gone < _WHIP:
            break
    return gone > _CUT, False


_SEARCH = Direct(search)


@in_place
def _count_in_cells(step: Matrix, axis: int, cells: int, standard: int) -> None:
    """On one axis, make `step` speak of a grid's `cells`, and not of the places that `fit` has."""
    scale, middle = standard / cells / HALF, (cells - 1) / 2
    for i in range(3):
        store(step, (i, axis), at(step, (i, axis)) * scale)
        store(step, (i, 2), at(step, (i, 2)) - at(step, (i, axis)) * middle)
    for i in range(3):
        store(step, (axis, i), at(step, (axis, i)) / scale + at(step, (2, i)) * middle)


@kernel
def _soften(plane: Floats) -> Floats:
    """A blur with a sigma of one cell, which leaves the rim as it is."""
    rows, columns = plane.shape
    for _ in range(2):
        out = scratch(rows, columns)
        for i in range(columns + 1, plane.size - columns - 1):
            store(out, i, blurred(plane, i))
        for x in range(0, columns, BLOCK):
            store(out, (0, x), load(plane, (0, x), BLOCK))
            store(out, (rows - 1, x), load(plane, (rows - 1, x), BLOCK))
        for y in range(rows):
            store(out, (y, 0), at(plane, (y, 0)))
            store(out, (y, columns - 1), at(plane, (y, columns - 1)))
        plane = out
    return plane


@kernel
def _coarsen(plane: Floats) -> Floats:
    out = scratch(plane.shape[0] // _COARSE, plane.shape[1] // _COARSE)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            total = splat(0, _COARSE)
            for row in range(_COARSE):
                total += load(plane, (y * _COARSE + row, x * _COARSE), _COARSE)
            store(out, (y, x), lane_sum(total) * f32(1 / _COARSE**2))
    return out


@kernel
def _bordered(plane: Floats, down: int, across: int) -> Floats:
    """`plane` from (`down`, `across`) on, with `_REACH` more cells all round; its edges repeat."""
    rows, columns = plane.shape
    out = scratch(rows + _SHIFTS, columns + _SHIFTS)
    start = _REACH - across
    for y in range(out.shape[0]):
        row = min(max(y - _REACH + down, 0), rows - 1)
        for x in range(0, out.shape[1], _COARSE):
            if start <= x < start + columns:
                store(out, (y, x), load(plane, (row, x - start), _COARSE))
            else:
                store(out, (y, x), splat(at(plane, (row, (x >= start) * (columns - 1))), _COARSE))
    return out


@kernel
def _match_blocks(
    old: Floats, new: Floats, down: int, across: int, blocks: Floats
) -> tuple[int, int]:
    """Try each block of `old` in `new`, at every shift about (`down`, `across`); give the best.

    `blocks` gets each one's variance, and the least mean squared difference that it met.
    """
    new = _bordered(new, down, across)
    stride = 2 if old.size > 256 else 1
    side, share = _SAMPLES * stride, f32(1 / _SAMPLES**2)
    wide = old.shape[1] // side
    votes, samples = scratch(_SHIFTS, _SHIFTS), scratch(_SAMPLES, _SAMPLES)
    for i in range(votes.size):
        # Of equal matches, as in a regular pattern, the nearest wins.
        store(votes, i, 0.01 * (abs(i // _SHIFTS - _REACH) + abs(i % _SHIFTS - _REACH)))
    for block in range(old.size // side**2):
        top, left = block // wide * side, block % wide * side
        for y in range(_SAMPLES):
            for x in range(_SAMPLES):
                store(samples, (y, x), at(old, (top + y * stride, left + x * stride)))
        values = load(samples, 0, 16)
        mean = lane_sum(values) * share
        variance = lane_sum((values - mean) * (values - mean)) * share
        least, weight = splat(1, _SHIFTS), f32(1) / (variance + _NOISE)
        for shift in range(_SHIFTS):
            offset = cost = splat(0, _SHIFTS)
            for y in range(_SAMPLES):
                row_offset = row_cost = splat(0, _SHIFTS)
                for x in range(_SAMPLES):
                    shifted = load(new, (top + y * stride + shift, left + x * stride), _SHIFTS)
                    difference = shifted - at(samples, (y, x))
                    row_offset += difference
                    row_cost += difference * difference
                offset, cost = offset + row_offset, cost + row_cost
            offset, cost = offset * share, cost * share
            least = minimum(least, cost)
            # A block has one vote at most, however much contrast it has, and whatever the light.
            vote = minimum((cost - offset * offset) * weight, 1)
            store(votes, (shift, 0), load(votes, (shift, 0), _SHIFTS) + vote)
        lowest = lane(least, 0)
        for i in range(_SHIFTS):
            lowest = min(lowest, lane(least, i))
        store(blocks, (block, _VARIANCE), variance)
        store(blocks, (block, _LEAST), lowest)
    best = 0
    for i in range(votes.size):
        if at(votes, i) < at(votes, best):
            best = i
    return down + best // _SHIFTS - _REACH, across + best % _SHIFTS - _REACH


@in_place
def _share_gone(old: Floats, new: Floats, blocks: Floats, sums: Floats) -> float:
    """The share of the blocks that show anything which were not found; 0 if they are few.

    The white of a flash shows nothing. Unlike a cut to a white title, it makes nothing darker.
    """
    darker = 0
    for i in range(new.size):
        darker += at(new, i) < at(old, i) - _DARKER
    flash = darker < new.size / 500
    gone = telling = visible = 0
    wide = new.shape[1] // BLOCK
    for block in range(len(blocks)):
        middle = block // wide * BLOCK + BLOCK // 2, block % wide * BLOCK + BLOCK // 2
        if not flash or at(new, middle) < _WHITE:
            variance = at(blocks, (block, _VARIANCE))
            missing = at(blocks, (block, _LEAST)) > _UNEXPLAINED * variance + _NOISE
            missing &= not relit(sums, block)
            gone += missing
            telling += missing or variance > _NOISE
            visible += 1
    return gone / telling if gone > max(visible / 4, _FEWEST) else 0.0
