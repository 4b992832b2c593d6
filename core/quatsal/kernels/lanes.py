"""More for the vectors of `simd`: sums across lanes, choices by lane, and scattered loads."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from quatsal.kernels.simd import Vector, intrinsic

_INT32 = ir.IntType(32)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's functions of a float32 vector, which is the last argument."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{arguments[-1].type.count}f32"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, arguments, fastmath=("reassoc", "nsz"))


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
