"""The camera's movement to a fraction of a cell: Lucas-Kanade, with blocks that may dissent.

The model has seven terms, for a small pan, tilt, roll or zoom through a lens of any width. With x
and y measured from the middle in units of `HALF`, a place moves this many cells across and down:

    t0 + t2 x + t3 y + x (t5 x + t6 y)        t1 + t4 x + t2 y + y (t5 x + t6 y)

A homography's eighth, a stretch, is no camera's doing, and would join a large object to its ground.
"""

import math
from typing import Any

from numpy import float32 as f32

from quatsal.arrays import Floats, Matrix, Shape
from quatsal.kernels.jit import in_place, inline, kernel
from quatsal.kernels.lanes import if_positive, lane_sum, numbered
from quatsal.kernels.matrix import scratch
from quatsal.kernels.simd import at, lane, load, minimum, splat, store

BLOCK = 8
HALF = 32
"""Cells from the middle of the standard grid to its further edges."""
SUMS = 8
_XX, _XY, _YY, _XT, _YT, _TT, _LIKENESS, _UNSHIFTED = range(SUMS)
_TERMS = 8
"""One is spare, to fill a vector."""
_FLAT = f32(0.0015**2)
"""The mean squared gradient of a block that cannot show a shift."""
_TOLERANCES = f32(0.6), f32(0.3), f32(0.15), f32(0.08), f32(0.05)
"""Cells. A block that the model misses by more loses weight, and the fit closes on the majority."""
_AGREEMENT = f32(0.3)
_SPREAD = 0.8
_STIFFNESS = f32(0.003)
"""Holds the terms that a scene cannot show, as along a straight edge, at zero."""
_RELIT = f32(0.6)


@in_place
def sum_gradients(old: Floats, new: Floats, down: int, across: int, sums: Floats) -> None:
    """Per block, the covariances of the derivatives in x, y and time, after a whole shift.

    Their means are left out, so that a change of exposure is not taken for a shift. Last come the
    correlation of the two frames' gradients, and the variance of the change with no shift at all.
    """
    rows, columns = new.shape
    wide = columns // BLOCK
    for block in range(len(sums)):
        top, left = block // wide * BLOCK, block % wide * BLOCK
        place = numbered(BLOCK) + left
        room = minimum(place - max(0, -across), columns - 1 - max(0, across) - place)
        inside = if_positive(room - 2, splat(1, BLOCK), splat(0, BLOCK))
        first, stop = max(top, 3, 3 - down), min(top + BLOCK, rows - 3, rows - 3 - down)
        count = lane_sum(inside) * f32(stop - first)
        x = y = t = xx = xy = yy = xt = yt = tt = rest = rests = both = olds = news = splat(
            0, BLOCK
        )
        for row in range(first, stop if count > 0 else first):
            was, old_x, old_y = _derivatives(old, row * columns + left)
            value, new_x, new_y = _derivatives(new, (row + down) * columns + left + across)
            dx, dy, dt = (new_x + old_x) * 0.25, (new_y + old_y) * 0.25, was - value
            x, y, t = x + dx, y + dy, t + dt
            xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
            xt, yt, tt = xt + dx * dt, yt + dy * dt, tt + dt * dt
            unshifted = was - load(new, (row, left), BLOCK)
            rest, rests = rest + unshifted, rests + unshifted * unshifted
            both += old_x * new_x + old_y * new_y
            olds, news = olds + old_x * old_x + old_y * old_y, news + new_x * new_x + new_y * new_y
        inside /= max(count, f32(1))
        mx, my, mt = lane_sum(x * inside), lane_sum(y * inside), lane_sum(t * inside)
        store(sums, (block, _XX), lane_sum(xx * inside) - mx * mx)
        store(sums, (block, _XY), lane_sum(xy * inside) - mx * my)
        store(sums, (block, _YY), lane_sum(yy * inside) - my * my)
        store(sums, (block, _XT), lane_sum(xt * inside) - mx * mt)
        store(sums, (block, _YT), lane_sum(yt * inside) - my * mt)
        store(sums, (block, _TT), lane_sum(tt * inside) - mt * mt)
        store(sums, (block, _UNSHIFTED), lane_sum(rests * inside) - lane_sum(rest * inside) ** 2)
        norms = (lane_sum(olds * inside) + _FLAT) * (lane_sum(news * inside) + _FLAT)
        store(sums, (block, _LIKENESS), lane_sum(both * inside) / math.sqrt(norms))


@inline
def _derivatives(plane: Floats, i: int) -> tuple[Any, Any, Any]:
    """A run of cells, and twice its slopes across and down."""
    return load(plane, i, BLOCK), _slope(plane, i, 1), _slope(plane, i, plane.shape[1])


@inline
def _slope(plane: Floats, i: int, step: int) -> Any:
    """From four cells. Two would make edges too gentle, and so shifts a tenth too large."""
    near = load(plane, i + step, BLOCK) - load(plane, i - step, BLOCK)
    far = load(plane, i + 2 * step, BLOCK) - load(plane, i - 2 * step, BLOCK)
    return near * (4 / 3) - far * (1 / 6)


@inline
def _texture(sums: Floats, block: int) -> f32:
    return at(sums, (block, _XX)) + at(sums, (block, _YY))


@inline
def relit(sums: Floats, block: int) -> bool:
    """Whether a block has the same edges in both frames, if stronger in one, as in a flash."""
    return bool(at(sums, (block, _LIKENESS)) > _RELIT)


@inline
def _left_over(sums: Floats, block: int, u: f32, v: f32) -> f32:
    """The variance of a block's change that a shift of (`u`, `v`) does not explain."""
    s = load(sums, (block, 0), SUMS)
    linear = u * lane(s, _XT) + v * lane(s, _YT) - u * v * lane(s, _XY)
    return lane(s, _TT) - f32(2) * linear + u * u * lane(s, _XX) + v * v * lane(s, _YY)


@kernel
def fit(sums: Floats, shape: Shape, down: int, across: int, step: Matrix) -> bool:
    """Fill `step`, the homography between such places, and tell whether the camera moved.

    It is only if most blocks, from one side of the frame to the other, agree, and are the better
    for it. A large object before a still camera therefore keeps its motion.
    """
    wide = shape[1] // BLOCK
    slopes, system = scratch(len(sums), 2 * _TERMS), scratch(_TERMS + 1, _TERMS)
    for block in range(len(sums)):
        x = f32(((block % wide + 0.5) * BLOCK - shape[1] / 2) / HALF)
        y = f32(((block // wide + 0.5) * BLOCK - shape[0] / 2) / HALF)
        one, none = f32(1), f32(0)
        of_u, of_v = (
            (one, none, x, y, none, x * x, x * y, none),
            (none, one, y, none, x, x * y, y * y, none),
        )
        for i in range(_TERMS):
            store(slopes, (block, i), of_u[i])
            store(slopes, (block, _TERMS + i), of_v[i])

    model = splat(0, _TERMS)
    for tolerance in _TOLERANCES:
        model = _refit(sums, slopes, model, tolerance, system)
    _as_homography(model / HALF, f32(down / HALF), f32(across / HALF), step)

    textured = agreeing = better = worse = 0
    low, high = wide, -1
    for column in range(wide):
        voters = ayes = 0
        for block in range(column, len(sums), wide):
            if _texture(sums, block) > _FLAT:
                left, still = _missed(sums, slopes, block, model), at(sums, (block, _UNSHIFTED))
                agrees = bool(left < _AGREEMENT**2 * _texture(sums, block) / 2 + _FLAT)
                voters, ayes = voters + 1, ayes + agrees
                better += agrees and bool(left < still / 2)
                worse += bool(still < left / 2)
        textured, agreeing = textured + voters, agreeing + ayes
        if ayes > voters / 3:
            low, high = min(low, column), column
    spread = high + 1 - low >= _SPREAD * (wide - abs(across) // BLOCK)
    return spread and agreeing > textured / 2 and better > max(textured / 4, 3 * worse)


@inline
def _missed(sums: Floats, slopes: Floats, block: int, model: Any) -> f32:
    u = lane_sum(load(slopes, (block, 0), _TERMS) * model)
    v = lane_sum(load(slopes, (block, _TERMS), _TERMS) * model)
    return _left_over(sums, block, u, v)


@inline
def _refit(sums: Floats, slopes: Floats, model: Any, tolerance: f32, system: Floats) -> Any:
    """One round of reweighted least squares. `system` is room for the normal equations."""
    for i in range(_TERMS):
        store(system, (i, 0), splat(0, _TERMS))
    wanted, weight_in_all = splat(0, _TERMS), f32(1e-3)
    for block in range(len(sums)):
        texture = _texture(sums, block)
        missed = max(_missed(sums, slopes, block, model), f32(0))
        weight = f32(1) / (missed + tolerance * tolerance * texture + _FLAT)
        s = load(sums, (block, 0), SUMS) * weight
        of_u, of_v = load(slopes, (block, 0), _TERMS), load(slopes, (block, _TERMS), _TERMS)
        by_u = of_u * lane(s, _XX) + of_v * lane(s, _XY)
        by_v = of_u * lane(s, _XY) + of_v * lane(s, _YY)
        for i in range(_TERMS):
            row = by_u * at(slopes, (block, i)) + by_v * at(slopes, (block, _TERMS + i))
            store(system, (i, 0), load(system, (i, 0), _TERMS) + row)
        wanted += of_u * lane(s, _XT) + of_v * lane(s, _YT)
        weight_in_all += weight * texture
    for i in range(_TERMS):
        store(system, (i, i), at(system, (i, i)) + _STIFFNESS * weight_in_all)
    store(system, (_TERMS, 0), wanted)
    # Gauss-Jordan elimination. The matrix is positive definite, and so needs no pivoting.
    for i in range(_TERMS):
        pivot = at(system, (i, i))
        row, value = load(system, (i, 0), _TERMS) / pivot, at(system, (_TERMS, i)) / pivot
        for other in range(_TERMS):
            factor = at(system, (other, i))
            store(system, (other, 0), load(system, (other, 0), _TERMS) - row * factor)
            store(system, (_TERMS, other), at(system, (_TERMS, other)) - value * factor)
        store(system, (i, 0), row)
        store(system, (_TERMS, i), value)
    return load(system, (_TERMS, 0), _TERMS)


@inline
def _as_homography(t: Any, down: f32, across: f32, out: Matrix) -> None:
    """The model, in units of `HALF`, and then the whole shift."""
    p, q = -lane(t, 5), -lane(t, 6)
    entries = (
        (f32(1) + lane(t, 2) + across * p, lane(t, 3) + across * q, lane(t, 0) + across),
        (lane(t, 4) + down * p, f32(1) + lane(t, 2) + down * q, lane(t, 1) + down),
        (p, q, f32(1)),
    )
    for i in range(9):
        store(out, i, entries[i // 3][i % 3])
