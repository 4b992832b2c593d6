"""The motion channel's arithmetic."""

from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.matrix import scratch
from quatsal.kernels.simd import at, store
from quatsal.motion.warp import fill_change

NOISE = 0.02
"""A smaller change in luma is sensor or codec noise."""
_EDGE, _STIR, _GRAIN = f32(0.04), f32(0.1), f32(0.004)
"""The step in luma between two cells that makes an edge. It has shifted if they have changed by a
share of that step, beyond noise."""


@in_place
def fill_luma(rgb: Floats, luma: Floats) -> None:
    count = luma.size
    for i in range(count):
        r, g, b = at(rgb, i), at(rgb, count + i), at(rgb, 2 * count + i)
        store(luma, i, f32(0.299) * r + f32(0.587) * g + f32(0.114) * b)


@in_place
def compare(
    luma: Floats, previous: Floats, near: Floats, far: Floats, motion: Floats
) -> tuple[bool, float, float]:
    """Fill `motion` as if the camera were still.

    Gives whether anything moves, the share of cells that differ from `previous`, and the share of
    edges that have shifted lately, as most do when the camera moves.
    """
    count, columns = luma.size, luma.shape[1]
    total = changed = f32(0)
    for i in range(count):
        value = at(luma, i)
        amount = _motion(abs(value - at(near, i)), abs(value - at(far, i)))
        store(motion, i, amount)
        total += amount
        changed += f32(abs(value - at(previous, i)) > f32(NOISE))
    shifted = f32(0)
    # Upright edges and level ones, as a pan shifts only one kind.
    for apart in 1, columns:
        edges = stirred = f32(0)
        for i in range(count - apart):
            value, neighbour = at(luma, i), at(luma, i + apart)
            step = abs(value - neighbour)
            lately = abs(value - at(near, i)) + abs(neighbour - at(near, i + apart))
            just_now = abs(value - at(previous, i)) + abs(neighbour - at(previous, i + apart))
            edges += f32(step > _EDGE)
            stirred += f32((step > _EDGE) & (max(lately, just_now) > _STIR * step + _GRAIN))
        shifted = max(shifted, stirred / (edges + f32(1)))
    return bool(total > 0), float(changed) / count, float(shifted)


@kernel
def compare_moved(
    luma: Floats,
    pose: Floats,
    near: Floats,
    near_pose: Floats,
    far: Floats,
    far_pose: Floats,
    motion: Floats,
) -> bool:
    """Fill `motion` for a camera that has moved, and tell whether there is any.

    What only the nearer past saw is judged by it alone.
    """
    rows, columns = luma.shape
    older = scratch(rows, columns)
    fill_change(rows, columns, luma, pose, near, near_pose, 0.0, 0.0, motion)
    fill_change(rows, columns, luma, pose, far, far_pose, 0.0, 1.0, older)
    total = f32(0)
    for i in range(motion.size):
        amount = _motion(at(motion, i), at(older, i))
        store(motion, i, amount)
        total += amount
    return bool(total > 0)


@inline
def _motion(near: f32, far: f32) -> f32:
    """The lesser change, which fades in between one and two times `NOISE`."""
    amount = min(near, far)
    return min(amount, max(f32(2) * (amount - f32(NOISE)), f32(0)))
