"""Vectors of 16-bit integers, two to an int32 lane, which AVX2 multiplies twice as fast as floats.

Eight pairs stand for sixteen values. Unpacked, the first of each pair come before all the second.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from quatsal.kernels.lanes import shuffle
from quatsal.kernels.simd import FEATURES, Vector, convert, intrinsic

PAIRS = 8
LIMIT = 32767

_PACKED, _SUMS = Vector(types.int32, PAIRS), Vector(types.int32, 2 * PAIRS)
_UNPACKED = Vector(types.float32, 2 * PAIRS)
_FIRST, _SECOND, _BOTH = range(PAIRS), range(PAIRS, 2 * PAIRS), range(2 * PAIRS)
_ROUNDER = 1.5 * 2**23
"""Adding it to a float leaves the nearest integer in the low bits."""


def _halves(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(ir.IntType(16), 2 * vector.type.count))


def _dot(builder: Any, a: Any, b: Any) -> Any:
    """LLVM finds Arm's widening multiplication by itself, but not x86's."""

    def call(name: str, a: Any, b: Any) -> Any:
        sides = _halves(builder, a), _halves(builder, b)
        kind = ir.FunctionType(a.type, [side.type for side in sides])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), sides)

    def unpacked(vector: Any) -> Any:
        halves, order = _halves(builder, vector), sorted(range(4 * PAIRS), key=lambda i: i % 2)
        wide = ir.VectorType(ir.IntType(32), len(order))
        return builder.sext(shuffle(builder, halves, halves, order), wide)

    if "+avx512bw" in FEATURES:
        return call("llvm.x86.avx512.pmaddw.d.512", a, b)
    if "+avx2" in FEATURES:
        low, high = (
            call("llvm.x86.avx2.pmadd.wd", *(shuffle(builder, v, v, part) for v in (a, b)))
            for part in (_FIRST, _SECOND)
        )
        return shuffle(builder, low, high, _BOTH)
    products, parts = builder.mul(unpacked(a), unpacked(b)), (_BOTH, range(2 * PAIRS, 4 * PAIRS))
    return builder.add(*(shuffle(builder, products, products, part) for part in parts))


@intrinsic
def dot_pairs(typing: Any, weights: Any, values: Any) -> Any:
    """``dot_pairs(weights, values)``: for each of 16 pairs, the sum of its two products.

    `values` is one pair or eight, and is repeated.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        eight = convert(context, builder, args[1], values, _PACKED)
        return _dot(builder, args[0], shuffle(builder, eight, eight, _BOTH))

    return _SUMS(_SUMS, values), generate


@intrinsic
def from_pairs(typing: Any, pairs: Any) -> Any:
    """``from_pairs(pairs)``: sixteen floats."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = args[0].type(16)
        first, second = (builder.ashr(v, half) for v in (builder.shl(args[0], half), args[0]))
        return convert(context, builder, shuffle(builder, first, second, _BOTH), _SUMS, _UNPACKED)

    return _UNPACKED(_PACKED), generate


@intrinsic
def to_pairs(typing: Any, values: Any) -> Any:
    """``to_pairs(values)``: sixteen floats of at most `LIMIT`, rounded and packed."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rounded = builder.fadd(args[0], args[0].type(_ROUNDER))
        bits = builder.bitcast(rounded, context.get_value_type(_SUMS))
        first, second = (shuffle(builder, bits, bits, part) for part in (_FIRST, _SECOND))
        second = builder.shl(second, second.type(16))
        order = [i + i % 2 * 2 * PAIRS for i in _BOTH]
        both = shuffle(builder, _halves(builder, first), _halves(builder, second), order)
        return builder.bitcast(both, first.type)

    return _PACKED(_UNPACKED), generate
