"""The motion channel's arithmetic."""

from numpy import float32 as f32

from quatsal.arrays import Floats
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.simd import at, store

NOISE = 0.02
"""A smaller change in luma is sensor or codec noise."""
_EDGE = f32(0.04)
"""The step in luma between cells that makes an edge."""


@in_place
def _observe(
    rgb: Floats, previous: Floats, near: Floats, far: Floats, luma: Floats, motion: Floats
) -> tuple[bool, float, float]:
    """Fill `luma`, and `motion` as if the camera were still.

    Gives whether anything moves, the share of cells that differ from `previous`, and the share of
    edges that have shifted lately, as most do when the camera moves.
    """
    count, columns = luma.size, luma.shape[1]
    for i in range(count):
        r, g, b = at(rgb, i), at(rgb, count + i), at(rgb, 2 * count + i)
        store(luma, i, f32(0.299) * r + f32(0.587) * g + f32(0.114) * b)
    total = changed = edges = shifted = f32(0)
    for i in range(count):
        value = at(luma, i)
        amount = _motion(abs(value - at(near, i)), abs(value - at(far, i)))
        store(motion, i, amount)
        total += amount
        changed += f32(abs(value - at(previous, i)) > f32(NOISE))
    for i in range(count - columns):
        value = at(luma, i)
        slope = abs(value - at(luma, i + 1)) + abs(value - at(luma, i + columns))
        lately = max(abs(value - at(previous, i)), abs(value - at(near, i)))
        edges += f32(slope > _EDGE)
        shifted += f32((slope > _EDGE) & (lately > f32(0.04) * slope + f32(0.002)))
    return bool(total > 0), float(changed) / count, float(shifted) / (float(edges) + 1)


OBSERVE = Direct(_observe)


@in_place
def least(near: Floats, far: Floats, motion: Floats) -> bool:
    """Fill `motion` from the changes since both pasts, and tell whether there is any."""
    total = f32(0)
    for i in range(motion.size):
        amount = _motion(at(near, i), at(far, i))
        store(motion, i, amount)
        total += amount
    return bool(total > 0)


@inline
def _motion(near: f32, far: f32) -> f32:
    """The lesser change, which fades in between one and two times `NOISE`."""
    amount = min(near, far)
    return min(amount, max(f32(2) * (amount - f32(NOISE)), f32(0)))
