"""Small float32 matrix products, which carry the cosine transform, the blurs and the resampling.

At these sizes a BLAS call spends longer on packing than on multiplying.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numpy.typing import ArrayLike

from quatsal.arrays import Floats
from quatsal.kernels.jit import in_place, inline
from quatsal.kernels.simd import LANES, address_of, at, intrinsic, load, minimum, splat, store

BLOCK = 2 * LANES
"""Columns computed at once. Four rows of them are the eight sums that keep two FMA units busy."""

_CACHE_LINE = 64


def aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line."""
    count = math.prod(shape)
    raw = np.zeros(count + _CACHE_LINE // 4, np.float32)
    start = -raw.ctypes.data % _CACHE_LINE // 4
    return raw[start : start + count].reshape(shape)


def padded(*shape: int) -> Floats:
    """Aligned zeros whose last axis is rounded up to a multiple of `BLOCK`."""
    return aligned(*shape[:-1], -(-shape[-1] // BLOCK) * BLOCK)


def pad(values: ArrayLike) -> Floats:
    """A `padded` copy."""
    array = np.asarray(values)
    out = padded(*array.shape)
    out[..., : array.shape[-1]] = array
    return out


@intrinsic
def scratch(typing: Any, rows: Any, columns: Any) -> Any:
    """``scratch(rows, columns)``, in kernels: uninitialised floats that start on a cache line.

    A vector may be read from any of them, as a line's worth of room follows the last.
    """
    kind = types.Array(types.float32, 2, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = args[0].type(4)
        strides = [builder.mul(args[1], size), size]
        room = builder.add(builder.mul(args[0], strides[0]), size.type(_CACHE_LINE))
        owner = context.nrt.meminfo_alloc_aligned(builder, room, _CACHE_LINE)
        array = context.make_array(kind)(context, builder)
        data = builder.bitcast(context.nrt.meminfo_data(builder, owner), array.data.type)
        context.populate_array(
            array, data=data, shape=args, strides=strides, itemsize=size, meminfo=owner
        )
        return array._getvalue()

    return kind(types.intp, types.intp), generate


@intrinsic
def window(typing: Any, array: Any, corner: Any, shape: Any) -> Any:
    """``window(array, corner, shape)``, in kernels: a part of the last two axes, unchecked.

    It is of one type whatever the array is, so what takes it is compiled once. It owns no memory.
    """
    kind = types.Array(array.dtype, 2, "A")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        part = context.make_array(kind)(context, builder)
        context.populate_array(
            part,
            data=address_of(context, builder, signature, args),
            shape=args[2],
            strides=cgutils.unpack_tuple(builder, whole.strides)[-2:],
            itemsize=whole.itemsize,
            meminfo=None,
        )
        return part._getvalue()

    return kind(array, corner, types.UniTuple(types.intp, 2)), generate


@in_place
def matmul(a: Floats, b: Floats, out: Floats) -> None:
    """``out = a @ b``, over as many terms as both have. `b` and `out` must be `padded`."""
    for j in range(0, out.shape[1], BLOCK):
        _block(a, 0, minimum(a.shape[1], b.shape[0]), b, j, out)


@in_place
def banded_matmul(a: Floats, band: Floats, out: Floats) -> None:
    """`matmul` by a banded matrix. The last row of `band` has where each block's rows start."""
    terms = len(band) - 1
    for j in range(0, out.shape[1], BLOCK):
        _block(a, int(at(band, (terms, j))), terms, window(band, (0, 0), band.shape), j, out)


@inline
def _block(a: Floats, first: int, terms: int, b: Floats, j: int, out: Floats) -> None:
    last = out.shape[0] - 1
    for i0 in range(0, last + 1, 4):
        i1, i2, i3 = minimum(i0 + 1, last), minimum(i0 + 2, last), minimum(i0 + 3, last)
        s0 = s1 = s2 = s3 = splat(0, BLOCK)
        for k in range(terms):
            row = load(b, (k, j), BLOCK)
            s0 += row * at(a, (i0, first + k))
            s1 += row * at(a, (i1, first + k))
            s2 += row * at(a, (i2, first + k))
            s3 += row * at(a, (i3, first + k))
        store(out, (i0, j), s0)
        store(out, (i1, j), s1)
        store(out, (i2, j), s2)
        store(out, (i3, j), s3)
