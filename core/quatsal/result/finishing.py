"""From an algorithm's raw map to a result's grid."""

import numpy as np

from quatsal.arrays import Floats
from quatsal.kernels.direct import Direct
from quatsal.kernels.jit import in_place, kernel
from quatsal.kernels.matrix import scratch, window
from quatsal.kernels.planes import FLAT, stretch
from quatsal.kernels.resample import Plain, filtered
from quatsal.kernels.simd import at, lane, load, store

_ROUNDING = np.float32(1e-5)
_CLEAR_STEP, _RIM, _FINEST = np.float32(0.25), 4, 64 * 48
"""A step in brightness that no noise or vignette makes, away from the rim of so many cells."""


@kernel
def _finish(rgb: Floats, raw: Floats, out: Floats, blur: Plain) -> tuple[float, bool]:
    """Smooth and stretch. Gives the map's strength, and whether the frame clearly shows something.

    Flatness comes first, as smoothing would darken a flat map's edges. `out` may be `raw`.
    """
    clear = _is_clear(rgb)
    colors = window(rgb, (0, 0, 0), (3 * len(out), out.shape[1]))
    plane = window(raw, (0, 0), raw.shape)
    if (not clear and _is_even(colors, 3, _ROUNDING)) or _is_even(plane, 1, FLAT * at(raw, 0)):
        for i in range(out.size):
            store(out, i, 0)
        return 0.0, False
    return stretch(filtered(blur, raw), out), clear


FINISH = Direct(_finish, strided=(1,))


@kernel
def add_stretched(raw: Floats, total: Floats) -> None:
    stretched = scratch(*total.shape)
    stretch(raw, stretched)
    for i in range(total.size):
        store(total, i, at(total, i) + at(stretched, i))


ADD_STRETCHED = Direct(add_stretched)


@in_place
def _is_clear(rgb: Floats) -> bool:
    """Whether squares of four cells differ so much that confidence need not be weighed."""
    _, rows, columns = rgb.shape
    for y in range(_RIM, rows - _RIM - 1 if rows * columns <= _FINEST else 0):
        for x in range(_RIM, columns - _RIM - 3):
            squares = load(rgb, (1, y, x), 4) + load(rgb, (1, y + 1, x), 4)
            step = lane(squares, 0) + lane(squares, 1) - lane(squares, 2) - lane(squares, 3)
            if abs(step) > 4 * _CLEAR_STEP:
                return True
    return False


@in_place
def _is_even(planes: Floats, count: int, tolerance: np.float32) -> bool:
    """Whether each of `count` planes is constant. A real picture fails within a few cells."""
    cells = planes.size // count
    for start in range(0, planes.size, cells):
        for i in range(start, start + cells):
            if abs(at(planes, i) - at(planes, start)) > tolerance:
                return False
    return True
