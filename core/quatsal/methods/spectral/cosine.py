"""Saliency from the sign of the cosine transform."""

from quatsal.arrays import Floats, Shape
from quatsal.image.color import Mixer, mix
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.lanes import load_columns
from quatsal.kernels.matrix import BLOCK, scratch
from quatsal.kernels.simd import LANES, at, load, maximum, splat, store
from quatsal.methods.spectral.rounds import (
    ACROSS,
    BACK_ACROSS,
    BACK_DOWN,
    DOWN,
    Indices,
    Place,
    plan_rounds,
    transform,
)
from quatsal.methods.spectral.whitening import Whitening, unit_gain
from quatsal.settings import Settings


class Qdct(Whitening):
    """Schauerte and Stiefelhagen's quaternion DCT signature.

    The transform's axis multiplies every coefficient by one unit quaternion, so it cancels.
    """

    _joint = True

    def __init__(self, settings: Settings, shape: Shape) -> None:
        plan = *plan_rounds(shape), int(self._joint)
        super().__init__(shape, Mixer(settings, shape), _SIGNATURE, *plan)


class Dct(Qdct):
    """Hou, Harel and Koch's image signature: each channel alone."""

    _joint = False


@kernel
def _signature(
    terms: Floats,
    motion: Floats,
    out: Floats,
    matrices: Floats,
    indices: Indices,
    weights: Floats,
    joint: int,
) -> None:
    """The squared inverse transform of the signum of the transform, summed over the components.

    The steps go to and fro between two halves of `memory`. The planes lie one below the other or,
    once turned, side by side. Lanes past a plane's edge hold rubbish, which meets no other lane.
    """
    rows, columns = out.shape
    count = 4 if motion.size else 3
    upright, turned, plane = _pitch(columns), _pitch(count * rows), rows * _pitch(columns)
    half = maximum((4 * rows + 8) * upright, (columns + 8) * turned)
    memory = scratch(1, 2 * half + plane)
    spare, one, other = (2 * half, upright), (0, turned), (half, turned)

    mix(terms, motion, matrices, memory)
    for n in range(count):
        mixed, place = ((4 - count + n) * out.size, columns), (half + n * plane, upright)
        transform(indices, weights, DOWN, memory, mixed, spare, place, columns)
    _turn(memory, (half, upright), one, count * rows, columns)
    transform(indices, weights, ACROSS, memory, one, other, one, count * rows)
    _signum(memory, one, other, count, count if joint else 1, rows, columns)
    transform(indices, weights, BACK_ACROSS, memory, other, one, other, count * rows)
    _turn(memory, other, (0, upright), columns, count * rows)
    for n in range(count):
        place = n * plane, upright
        transform(indices, weights, BACK_DOWN, memory, place, spare, place, columns)

    for y in range(rows):
        for x in range(0, columns, LANES):
            total = splat(0, LANES)
            for n in range(count):
                values = load(memory, n * plane + y * upright + x, LANES)
                total += values * values
            store(memory, half + y * columns + x, total)
    for i in range(out.size):
        store(out, i, at(memory, half + i))


_SIGNATURE = Direct(_signature)


@inline
def _pitch(columns: int) -> int:
    """Whole blocks, and an odd number of cache lines, so that a column's rows share no set."""
    return (-(-columns // BLOCK) * BLOCK) | 16


@in_place
def _turn(memory: Floats, source: Place, target: Place, rows: int, columns: int) -> None:
    for x in range(0, columns, 4):
        for y in range(0, rows, 8):
            a, b, c, d = load_columns(memory, source[0] + y * source[1] + x, source[1])
            first = target[0] + x * target[1] + y
            store(memory, first, a)
            store(memory, first + target[1], b)
            store(memory, first + 2 * target[1], c)
            store(memory, first + 3 * target[1], d)


@in_place
def _signum(
    memory: Floats, source: Place, target: Place, count: int, group: int, run: int, lines: int
) -> None:
    """Normalise each coefficient over a `group` of the `count` planes, which are `run` apart."""
    for line in range(lines):
        for first in range(0, count * run, group * run):
            # Backwards, so that what the last vector spills into the next plane is overwritten.
            for x in range(first + (run - 1) // LANES * LANES, first - 1, -LANES):
                here, there = source[0] + line * source[1] + x, target[0] + line * target[1] + x
                squared_norm = splat(0, LANES)
                for n in range(group):
                    values = load(memory, here + n * run, LANES)
                    squared_norm += values * values
                gain = unit_gain(squared_norm)
                for n in range(group):
                    store(memory, there + n * run, load(memory, here + n * run, LANES) * gain)
