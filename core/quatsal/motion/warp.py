"""Brings an earlier frame into the present one's view."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import ArrayLike, NDArray

from quatsal.arrays import Floats, Shape
from quatsal.errors import SettingsError
from quatsal.kernels.jit import inline, kernel
from quatsal.kernels.simd import at, lane, load, maximum, store

Pose = NDArray[np.float64]
"""The homography from a fixed reference to a frame's cells."""

_EDGE = f32(1e-3)


def pose_on_grid(pose: ArrayLike, frame: Shape, grid: Shape) -> Pose:
    """Check a homography that leads to a frame's pixels, and make it lead to the grid's cells."""
    matrix = np.array(pose, np.float64, order="C")
    if matrix.shape != (3, 3) or not _rescale(matrix, grid[1] / frame[1], grid[0] / frame[0]):
        raise SettingsError("pose must be an invertible 3x3 matrix")
    return matrix


@kernel
def _rescale(pose: Pose, across: float, down: float) -> bool:
    for column in range(3):
        pose[0, column] = across * pose[0, column] + (across - 1) / 2 * pose[2, column]
        pose[1, column] = down * pose[1, column] + (down - 1) / 2 * pose[2, column]
    return 0 < abs(_determinant(pose)) < np.inf


@inline
def _cofactor(m: Pose, row: int, column: int) -> float:
    a, b, c, d = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
    return m[a, c] * m[b, d] - m[a, d] * m[b, c]


@inline
def _determinant(m: Pose) -> float:
    return (
        m[0, 0] * _cofactor(m, 0, 0) + m[0, 1] * _cofactor(m, 0, 1) + m[0, 2] * _cofactor(m, 0, 2)
    )


@kernel
def align(earlier: Floats, earlier_pose: Pose, now: Floats, pose: Pose) -> Floats:
    """`earlier` on the cells of `now`.

    Where it cannot say that the two differ, it equals `now`: in what has newly come into view, and
    within the error of interpolating between cells, which is large at sharp edges.
    """
    rows, columns = now.shape
    # earlier_pose @ inverse(pose), without the linear algebra library that numba would load.
    h = np.empty(9, f32)
    for i in range(9):
        total = 0.0
        for k in range(3):
            total += earlier_pose[i // 3, k] * _cofactor(pose, i % 3, k)
        h[i] = total / _determinant(pose)

    samples = _with_bends(earlier)
    us, vs, out = np.empty(columns, f32), np.empty(columns, f32), np.empty_like(now)
    for y in range(rows):
        u0, v0, w0 = h[1] * f32(y) + h[2], h[4] * f32(y) + h[5], h[7] * f32(y) + h[8]
        du, dv, dw = h[0], h[3], h[6]
        for x in range(columns):
            depth = w0 + dw * f32(x)
            store(us, x, (u0 + du * f32(x)) / depth if depth > 0 else f32(-1))
            store(vs, x, (v0 + dv * f32(x)) / depth)
        for x in range(columns):
            u, v, value = at(us, x), at(vs, x), at(now, (y, x))
            if -_EDGE < u < f32(columns - 1) + _EDGE and -_EDGE < v < f32(rows - 1) + _EDGE:
                left, top = int(u), int(v)
                right, bottom = min(left + 1, columns - 1), min(top + 1, rows - 1)
                across, down = abs(u - f32(left)), abs(v - f32(top))
                a, b = load(samples, (top, left, 0), 4), load(samples, (top, right, 0), 4)
                c, d = load(samples, (bottom, left, 0), 4), load(samples, (bottom, right, 0), 4)
                upper, lower = a + (b - a) * across, c + (d - c) * across
                seen = lane(upper + (lower - upper) * down, 0)
                bends = maximum(maximum(a, b), maximum(c, d))
                slack = (across - across * across) * lane(bends, 1)
                slack += (down - down * down) * lane(bends, 2)
                value = min(max(value, seen - slack), seen + slack)
            store(out, (y, x), value)
    return out


@kernel
def _with_bends(plane: Floats) -> Floats:
    """Each cell's value, the size of its second difference across and down, and a spare lane."""
    rows, columns = plane.shape
    out = np.zeros((rows, columns, 4), f32)
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            value = at(plane, (y, x))
            across = at(plane, (y, max(x - 1, 0))) + at(plane, (y, min(x + 1, columns - 1)))
            down = at(plane, (above, x)) + at(plane, (below, x))
            store(out, (y, x, 0), value)
            store(out, (y, x, 1), abs(across - value - value))
            store(out, (y, x, 2), abs(down - value - value))
    return out
