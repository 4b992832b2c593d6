"""Block matching between consecutive frames: tells a cut from a pan, and measures the pan."""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from quatsal.arrays import Floats
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.planes import summarize
from quatsal.kernels.resample import convolve, gaussian, on_standard_grid
from quatsal.kernels.simd import at, load, splat, store

_BLOCK = 8
_REACH = 8
"""Shifts from -8 to 7 cells of the 64x48 grid are tried, on both axes."""
_SHIFTS = 2 * _REACH
_SIGMA = 1.0
_NOISE = 0.004**2
"""The mean squared difference of two blurred blocks that are as good as equal."""
_UNEXPLAINED = 0.3
"""The share of a block's variance that a match may leave."""
_CUT = 0.55
_FLAT = 0.0015**2
"""The mean squared gradient of a block that cannot show a shift."""
_AGREEMENT = 0.3
"""Cells."""
_SPREAD = 0.8


def is_cut(before: Floats, now: Floats) -> bool:
    """Whether most of what can be seen in `now` is not in `before`, even after a pan."""
    old, new, rows, columns = _prepare(before, now)
    if not _unmatched(*_match(_bordered(old, columns, 0, 0), new, rows, columns)):
        return False
    # A whip pan is beyond the blocks' reach, so give them a start by phase correlation.
    window = np.outer(np.hanning(rows), np.hanning(columns))
    first, second = (
        np.fft.rfft2((p[:, :columns] - p[:, :columns].mean()) * window) for p in (old, new)
    )
    cross = first * second.conj()
    peak = np.fft.irfft2(cross / np.sqrt(abs(cross) + 1e-12), (rows, columns)).argmax()
    down = (peak // columns + rows // 2) % rows - rows // 2
    across = (peak % columns + columns // 2) % columns - columns // 2
    return _unmatched(*_match(_bordered(old, columns, int(down), int(across)), new, rows, columns))


@kernel
def _unmatched(costs: Floats, variances: Floats) -> bool:
    unexplained = telling = 0
    for block in range(len(costs)):
        missing = summarize(costs[block], _SHIFTS)[0] > _UNEXPLAINED * variances[block] + _NOISE
        unexplained += missing
        telling += missing or variances[block] > _NOISE
    return unexplained > max(_CUT * telling, len(costs) / 4)


def camera_shift(before: Floats, now: Floats) -> NDArray[np.float64]:
    """The translation from `before`'s cells to `now`'s, as a homography.

    It is the identity unless most blocks, from one side of the frame to the other, agree on one
    shift. A large object before a still camera therefore keeps its motion.
    """
    old, new, rows, columns = _prepare(before, now)
    old = _bordered(old, columns, 0, 0)
    costs, variances = _match(old, new, rows, columns)
    # Each block has one vote at most, however much contrast it has.
    votes = (costs / (costs + (0.5 * variances + _NOISE)[:, None, None])).sum(axis=0)
    down, across = (int(index) - _REACH for index in np.unravel_index(votes.argmin(), votes.shape))

    # Lucas-Kanade, block by block, for the fraction of a cell.
    xx, xy, yy, xt, yt, tt = sums = _gradient_sums(old, new, rows, columns, down, across)
    textured = xx + yy > _FLAT
    homography = np.eye(3)
    if textured.mean() <= 0.5:
        return homography
    u, v = np.median(np.array(_solve(*sums[:5]))[:, textured], axis=1)
    for _ in range(2):
        left = tt + 2 * (u * xt + v * yt) + u * u * xx + 2 * u * v * xy + v * v * yy
        agree = textured & (left < _AGREEMENT**2 * (xx + yy) / 2 + _FLAT)
        if agree.mean() <= 0.5:
            return homography
        u, v = _solve(*(sums[:5] @ (agree / (xx + yy + _NOISE))))
    sides = np.flatnonzero(agree.reshape(rows // _BLOCK, -1).any(axis=0))
    if np.ptp(sides) + 1 >= _SPREAD * (columns // _BLOCK):
        homography[:2, 2] = (u - across) * now.shape[1] / columns, (v - down) * now.shape[0] / rows
    return homography


def _solve(xx: Floats, xy: Floats, yy: Floats, xt: Floats, yt: Floats) -> tuple[Any, Any]:
    """The least-squares shift, damped along a straight edge, where it cannot be seen."""
    damping = 0.01 * (xx + yy) + 1e-12
    a, d = xx + damping, yy + damping
    determinant = a * d - xy * xy
    return (xy * yt - d * xt) / determinant, (xy * xt - a * yt) / determinant


def _prepare(before: Floats, now: Floats) -> tuple[Floats, Floats, int, int]:
    """Both frames blurred on the standard grid, and that grid's shape."""
    old, new = on_standard_grid(before[None])[0], on_standard_grid(now[None])[0]
    blur = gaussian(new.shape, _SIGMA, extend=True)
    return convolve(*blur, old), convolve(*blur, new), new.shape[0], new.shape[1]


@kernel
def _bordered(plane: Floats, columns: int, down: int, across: int) -> Floats:
    """`plane` from (`down`, `across`) on, with `_REACH` more cells all round; its edges repeat."""
    rows = plane.shape[0]
    out = np.empty((rows + _SHIFTS, columns + _SHIFTS), f32)
    start = _REACH - across
    for y in range(out.shape[0]):
        row = min(max(y - _REACH + down, 0), rows - 1)
        for x in range(0, out.shape[1], 8):
            edge = at(plane, (row, 0 if x < start else columns - 1))
            store(out, (y, x), splat(edge, 8))
        for x in range(max(start, 0), min(start + columns, out.shape[1])):
            store(out, (y, x), at(plane, (row, x - start)))
    return out


@kernel
def _match(old: Floats, new: Floats, rows: int, columns: int) -> tuple[Floats, Floats]:
    """Each block's mean squared difference at every shift, and its variance.

    The frames are blurred, so every second cell on each axis is enough.
    """
    wide = columns // _BLOCK
    costs = np.empty((rows // _BLOCK * wide, _SHIFTS, _SHIFTS), f32)
    variances = np.empty(len(costs), f32)
    share = f32(4 / _BLOCK**2)
    for block in range(len(costs)):
        top, left = block // wide * _BLOCK, block % wide * _BLOCK
        for down in range(_SHIFTS):
            total = splat(0, _SHIFTS)
            for y in range(0, _BLOCK, 2):
                for x in range(0, _BLOCK, 2):
                    shifted = load(old, (top + y + down, left + x), _SHIFTS)
                    difference = shifted - at(new, (top + y, left + x))
                    total += difference * difference
            store(costs, (block, down, 0), total * share)
        mean = square = f32(0)
        for y in range(0, _BLOCK, 2):
            for x in range(0, _BLOCK, 2):
                value = at(new, (top + y, left + x))
                mean, square = mean + value * share, square + value * value * share
        variances[block] = max(square - mean * mean, f32(0))
    return costs, variances


@inline
def _slope(plane: Floats, y: int, x: int, down: int, across: int) -> f32:
    return at(plane, (y + down, x + across)) - at(plane, (y - down, x - across))


@kernel
def _gradient_sums(
    old: Floats, new: Floats, rows: int, columns: int, down: int, across: int
) -> Floats:
    """Per block, the mean products xx, xy, yy, xt, yt and tt of the derivatives, after a shift."""
    wide = columns // _BLOCK
    sums = np.empty((6, rows // _BLOCK * wide), f32)
    for block in range(sums.shape[1]):
        top, left = block // wide * _BLOCK, block % wide * _BLOCK
        xx = xy = yy = xt = yt = tt = count = f32(0)
        for y in range(max(top, 1, 1 - down), min(top + _BLOCK, rows - 1, rows - 1 - down)):
            for x in range(
                max(left, 1, 1 - across), min(left + _BLOCK, columns - 1, columns - 1 - across)
            ):
                v, u = y + down + _REACH, x + across + _REACH
                dx = (_slope(new, y, x, 0, 1) + _slope(old, v, u, 0, 1)) * f32(0.25)
                dy = (_slope(new, y, x, 1, 0) + _slope(old, v, u, 1, 0)) * f32(0.25)
                dt = at(new, (y, x)) - at(old, (v, u))
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
                xt, yt, tt = xt + dx * dt, yt + dy * dt, tt + dt * dt
                count += f32(1)
        for index, total in enumerate((xx, xy, yy, xt, yt, tt)):
            store(sums, (index, block), total / max(count, f32(1)))
    return sums
