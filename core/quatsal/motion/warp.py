"""The only warp: what has changed between two frames, other than by the camera's movement."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import ArrayLike, NDArray

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.errors import SettingsError
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.lanes import floor, gather_pairs, if_positive, numbered
from quatsal.kernels.matrix import scratch
from quatsal.kernels.simd import at, cast, lane, load, maximum, minimum, splat, store

Pose = NDArray[np.float64]
"""The homography from a fixed reference to a frame's cells."""

_STEP = 8
_EDGE = 1e-3
_BLURRED_GAIN = f32(1.5)
"""Makes up for what the blur takes from a small object."""


def pose_on_grid(pose: ArrayLike, frame: Shape, grid: Shape) -> Pose:
    """Check a homography that leads to a frame's pixels, and make it lead to the grid's cells."""
    matrix = np.array(pose, np.float64, order="C")
    if matrix.shape != (3, 3) or not _rescale(matrix, grid[1] / frame[1], grid[0] / frame[0]):
        raise SettingsError("pose must be an invertible 3x3 matrix")
    return matrix


@in_place
def _rescale(pose: Pose, across: float, down: float) -> bool:
    for column in range(3):
        pose[0, column] = across * pose[0, column] + (across - 1) / 2 * pose[2, column]
        pose[1, column] = down * pose[1, column] + (down - 1) / 2 * pose[2, column]
    return 0 < abs(_determinant(pose)) < np.inf


@inline
def _cofactor(m: Matrix, row: int, column: int) -> float:
    a, b, c, d = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
    return at(m, (a, c)) * at(m, (b, d)) - at(m, (a, d)) * at(m, (b, c))


@in_place
def _determinant(m: Matrix) -> float:
    total = 0.0
    for column in range(3):
        total += at(m, column) * _cofactor(m, 0, column)
    return total


def step_between(earlier: Pose, pose: Pose) -> Floats:
    """The homography from an earlier frame's cells to this one's."""
    out = np.empty((3, 3), f32)
    _DIVIDE.call(pose, earlier, out)
    return out


@in_place
def divide(top: Matrix, bottom: Matrix, out: Matrix) -> None:
    """``top @ inverse(bottom)``, without the linear algebra library, which is slow when cold.

    `out` may be `top`.
    """
    gain = 1 / _determinant(bottom)
    for row in range(3):
        a, b, c = at(top, (row, 0)), at(top, (row, 1)), at(top, (row, 2))
        for i in range(3):
            total = a * _cofactor(bottom, i, 0) + b * _cofactor(bottom, i, 1)
            store(out, (row, i), (total + c * _cofactor(bottom, i, 2)) * gain)


_DIVIDE = Direct(divide)


def change(
    now: Floats,
    pose: Pose,
    earlier: Floats,
    earlier_pose: Pose,
    doubt: float = 0.0,
    unseen: float = 0.0,
) -> Floats:
    """By how much each cell differs from what an earlier frame saw in its direction.

    What a grid shows merely by sliding over a still scene is left out. Fine texture shimmers, but
    what one cell loses its neighbour gains, so a change counts only as far as it survives a blur.
    And interpolating between cells errs by a share of the step between them.

    Parameters
    ----------
    now, earlier
        Planes of one shape: (rows, columns), or (channels, rows, columns).
    doubt
        By how many cells the poses may be wrong. Edges are forgiven that much more.
    unseen
        The result where the earlier frame did not look, and on the rim.
    """
    out = np.empty(now.shape, f32)
    rows, columns = now.shape[-2:]
    planes = now.ravel(), pose, earlier.ravel(), earlier_pose
    fill_change(rows, columns, *planes, float(doubt), float(unseen), out.ravel())
    return out


@kernel
def fill_change(
    rows: int,
    columns: int,
    now: Floats,
    pose: Matrix,
    earlier: Floats,
    earlier_pose: Matrix,
    doubt: float,
    unseen: float,
    out: Floats,
) -> None:
    """`change`, for kernels."""
    for i in range(out.size):
        store(out, i, unseen)
    if rows < 3 or columns < 3:
        return
    back = scratch(3, 3)
    divide(earlier_pose, pose, back)
    seen, slack = scratch(rows + _STEP, columns), scratch(rows + _STEP, columns)
    for start in range(0, out.size, rows * columns):
        _look_back(earlier, start, rows, columns, back, f32(doubt), seen, slack)
        for i in range(rows * columns):
            store(seen, i, at(now, start + i) - at(seen, i) if at(slack, i) >= 0 else f32(0))
        for y in range(1, rows - 1):
            for i in range(y * columns + 1, (y + 1) * columns - 1):
                amount = min(abs(at(seen, i)), _BLURRED_GAIN * abs(blurred(seen, i)))
                amount = max(amount - at(slack, i), f32(0))
                store(out, start + i, amount if at(slack, i) >= 0 else f32(unseen))


@inline
def _look_back(
    planes: Floats,
    start: int,
    rows: int,
    columns: int,
    back: Floats,
    doubt: f32,
    seen: Floats,
    slack: Floats,
) -> None:
    """Interpolate a plane at each cell's earlier place. `slack` is its error, or -1 outside."""
    for y in range(rows):
        for first in range(0, columns, _STEP):
            x = numbered(_STEP) + first
            depth = maximum(x * at(back, 6) + (at(back, 7) * f32(y) + at(back, 8)), 1e-9)
            u = (x * at(back, 0) + (at(back, 1) * f32(y) + at(back, 2))) / depth
            v = (x * at(back, 3) + (at(back, 4) * f32(y) + at(back, 5))) / depth
            inside = minimum(minimum(u, columns - 1 - u), minimum(v, rows - 1 - v)) + _EDGE
            left = floor(minimum(maximum(u, 0), columns - 2))
            top = floor(minimum(maximum(v, 0), rows - 2))
            offsets = cast(top * columns + left, np.int32)
            i = start + lane(offsets, 0)
            if lane(offsets, _STEP - 1) == lane(offsets, 0) + _STEP - 1:  # as in a pan
                a, b = load(planes, i, _STEP), load(planes, i + 1, _STEP)
                c, d = load(planes, i + columns, _STEP), load(planes, i + columns + 1, _STEP)
            else:
                a, b = gather_pairs(planes, start, offsets)
                c, d = gather_pairs(planes, start + columns, offsets)
            across, down = u - left, v - top
            upper, lower = a + (b - a) * across, c + (d - c) * across
            span = maximum(maximum(a, b), maximum(c, d)) - minimum(minimum(a, b), minimum(c, d))
            between = maximum(maximum(across - across * across, down - down * down), 0)
            store(seen, (y, first), upper + (lower - upper) * down)
            store(
                slack, (y, first), if_positive(inside, span * (between + doubt), splat(-1, _STEP))
            )


@inline
def blurred(plane: Floats, i: int) -> f32:
    """The binomial mean of the 3x3 cells about the `i`th, which must not be on the rim."""
    up, down = i - plane.shape[1], i + plane.shape[1]
    corners = at(plane, up - 1) + at(plane, up + 1) + at(plane, down - 1) + at(plane, down + 1)
    sides = at(plane, up) + at(plane, down) + at(plane, i - 1) + at(plane, i + 1)
    return corners * f32(1 / 16) + sides * f32(1 / 8) + at(plane, i) * f32(1 / 4)
