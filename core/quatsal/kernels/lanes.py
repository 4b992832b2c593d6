"""More for the vectors of `simd`: functions, sums across lanes, and shuffles."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from quatsal.kernels.simd import Vector, intrinsic, read

_INT32 = ir.IntType(32)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's functions of a float32 vector, which is the last argument."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{arguments[-1].type.count}f32"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, arguments, fastmath=("reassoc", "nsz"))


def shuffle(builder: Any, left: Any, right: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_INT32, len(order))(list(order)))


@intrinsic
def numbered(typing: Any, lanes: Any) -> Any:
    """``numbered(lanes)``: the float32 vector 0, 1, 2 and so on."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(types.float32, lanes.literal_value)
    return vector(lanes), lambda c, *_: c.get_value_type(vector)(list(range(vector.lanes)))


@intrinsic
def lane_sum(typing: Any, vector: Any) -> Any:
    """``lane_sum(vector)``: the sum of a float32 vector's lanes."""
    zero = ir.FloatType()(0)
    return vector.dtype(vector), lambda c, b, _, v: _call(
        b, "vector.reduce.fadd", zero.type, zero, *v
    )


@intrinsic
def floor(typing: Any, vector: Any) -> Any:
    """``floor(vector)``: each lane rounded down."""
    return vector(vector), lambda c, b, _, v: _call(b, "floor", v[0].type, *v)


@intrinsic
def if_positive(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    """``if_positive(test, then, otherwise)``: lane by lane, of three float32 vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[0].type(None)), *args[1:])

    return then(test, then, otherwise), generate


@intrinsic
def gather_pairs(typing: Any, array: Any, start: Any, offsets: Any) -> Any:
    """``gather_pairs(array, start, offsets)``: the elements at ``start + offsets``, and the next.

    The array is of float32, and `offsets` is an int32 vector. Each pair is one load.
    """
    vector = Vector(array.dtype, offsets.lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        pairs = ir.VectorType(ir.DoubleType(), vector.lanes)(None)
        for index in map(_INT32, range(vector.lanes)):
            address = builder.gep(data, [builder.extract_element(args[2], index)])
            pair = builder.load(builder.bitcast(address, ir.DoubleType().as_pointer()), align=4)
            pairs = builder.insert_element(pairs, pair, index)
        both = builder.bitcast(pairs, ir.VectorType(ir.FloatType(), 2 * vector.lanes))
        order = ir.VectorType(_INT32, vector.lanes)
        halves = [order(list(range(first, 2 * vector.lanes, 2))) for first in (0, 1)]
        values = [builder.shuffle_vector(both, both, half) for half in halves]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(vector, 2)(array, types.intp, offsets), generate


@intrinsic
def magnitude(typing: Any, vector: Any) -> Any:
    """``magnitude(vector)``: each lane without its sign."""
    return vector(vector), lambda c, b, _, v: _call(b, "fabs", v[0].type, *v)


@intrinsic
def square_root(typing: Any, vector: Any) -> Any:
    """``square_root(vector)``: of each lane."""
    return vector(vector), lambda c, b, _, v: _call(b, "sqrt", v[0].type, *v)


@intrinsic
def bits_as(typing: Any, vector: Any, like: Any) -> Any:
    """``bits_as(vector, like)``: the same bits, as lanes of a vector's or an array's type."""
    target = Vector(like.dtype, vector.lanes * vector.dtype.bitwidth // like.dtype.bitwidth)
    return target(vector, like), lambda c, b, _, v: b.bitcast(v[0], c.get_value_type(target))


@intrinsic
def paired(typing: Any, vector: Any) -> Any:
    """``paired(vector)``: unsigned lanes, two to a lane of twice the width; and the odd ones alone.

    Sums of these are quicker than to widen every lane, and `unpaired` tells them apart again.
    """
    bits = vector.dtype.bitwidth
    wide = Vector(types.Integer.from_bitwidth(2 * bits, signed=False), vector.lanes // 2)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = builder.bitcast(args[0], context.get_value_type(wide))
        odd = builder.lshr(both, both.type(bits))
        return context.make_tuple(builder, signature.return_type, [both, odd])

    return types.UniTuple(wide, 2)(vector), generate


@intrinsic
def unpaired(typing: Any, both: Any, odd: Any) -> Any:
    """``unpaired(both, odd)``: the sum for each lane that was `paired`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        carried = builder.shl(args[1], args[1].type(odd.dtype.bitwidth // 2))
        order = [lane + side for lane in range(odd.lanes) for side in (0, odd.lanes)]
        return shuffle(builder, builder.sub(args[0], carried), args[1], order)

    return Vector(odd.dtype, 2 * odd.lanes)(both, odd), generate


@intrinsic
def load_sums(typing: Any, array: Any, index: Any, run: Any, like: Any) -> Any:
    """``load_sums(array, index, run, like)``: in each lane, the sum of the next few floats.

    They are as many as the tuple `run` is long.
    """
    count, span = len(run), Vector(array.dtype, len(run) * like.lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = read(context, builder, signature, args, span)
        parts = (
            shuffle(builder, values, values, range(i, span.lanes, count)) for i in range(count)
        )
        return reduce(builder.fadd, parts)

    return like(array, index, run, like), generate


@intrinsic
def load_columns(typing: Any, array: Any, start: Any, pitch: Any) -> Any:
    """``load_columns(array, start, pitch)``: the first four columns of eight rows, as vectors."""
    column = Vector(array.dtype, 8)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        pointer = context.get_value_type(Vector(array.dtype, 4)).as_pointer()
        places = (builder.gep(data, [builder.mul(args[2], args[2].type(i))]) for i in range(8))
        rows = [builder.load(builder.bitcast(place, pointer), align=4) for place in places]
        # Two 4x4 transposes side by side, so that no shuffle crosses the middle of a register.
        a, b, c, d = (shuffle(builder, rows[i], rows[i + 4], list(range(8))) for i in range(4))
        columns = []
        for half in 0, 2:
            zipped = [half + i for i in (0, 8, 1, 9, 4, 12, 5, 13)]
            upper, lower = shuffle(builder, a, b, zipped), shuffle(builder, c, d, zipped)
            for pair in 0, 2:
                order = [pair + i for i in (0, 1, 8, 9, 4, 5, 12, 13)]
                columns.append(shuffle(builder, upper, lower, order))
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(column, 4)(array, types.intp, types.intp), generate
