"""Explicit vectors for kernels, where LLVM's own vectoriser will not keep sums in registers.

These are LLVM's generic vectors, so they compile to AVX-512, AVX2 or NEON alike, and a vector
wider than the machine's becomes several registers. Vectors support ``+ - * /``, with each other
and with scalars. Nothing here checks bounds, and the last axis of an array must be contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic as _intrinsic
from numba.extending import lower_builtin, models, register_model, type_callable

FEATURES = numba.config.CPU_FEATURES
if FEATURES is None:
    FEATURES = get_host_cpu_features()

LANES = 16 if "+avx512f" in FEATURES else 8
"""float32 values in a register, or in a pair of NEON's 32 narrow ones."""

_FLAGS = ("contract", "nsz")
_INT32 = ir.IntType(32)


def intrinsic(definition: Callable[..., Any]) -> Any:
    """numba's `intrinsic`, with constant arguments known at compile time."""
    return _intrinsic(prefer_literal=True)(definition)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def address_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where ``args[0][args[1]]`` is. A single index counts elements from the array's start."""
    kind, index = signature.args[:2]
    array = context.make_array(kind)(context, builder, args[0])
    if isinstance(index, types.Integer):
        return builder.gep(array.data, [context.cast(builder, args[1], index, types.intp)])
    parts = zip(cgutils.unpack_tuple(builder, args[1]), index, strict=True)
    indices = [context.cast(builder, value, each, types.intp) for value, each in parts]
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


def read(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    """The `vector` that starts at `address_of`."""
    pointer = context.get_value_type(vector).as_pointer()
    address = builder.bitcast(address_of(context, builder, signature, args), pointer)
    return builder.load(address, align=vector.dtype.bitwidth // 8)


def convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    """Convert a vector's elements, or spread a scalar. Floats truncate; only unsigned widen."""
    wanted = context.get_value_type(target)
    if not isinstance(source, Vector):
        scalar = context.cast(builder, value, source, target.dtype)
        single = builder.insert_element(wanted(ir.Undefined), scalar, _INT32(0))
        return builder.shuffle_vector(single, single, ir.VectorType(_INT32, target.lanes)(None))
    if source == target:
        return value
    wider = target.dtype.bitwidth > source.dtype.bitwidth
    match isinstance(source.dtype, types.Float), isinstance(target.dtype, types.Float):
        case True, True:
            return (builder.fpext if wider else builder.fptrunc)(value, wanted)
        case True, False:
            return builder.trunc(builder.fptosi(value, ir.VectorType(_INT32, target.lanes)), wanted)
        case False, True:
            return (builder.sitofp if source.dtype.signed else builder.uitofp)(value, wanted)
    return (builder.zext if wider else builder.trunc)(value, wanted)


@intrinsic
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """``load(array, index, lanes)``: a constant number of elements, or as many as a vector has."""
    if not isinstance(lanes, types.IntegerLiteral | Vector):
        return None
    vector = Vector(array.dtype, lanes.lanes if isinstance(lanes, Vector) else lanes.literal_value)
    return vector(array, index, lanes), lambda c, b, s, args: read(c, b, s, args, vector)


@intrinsic
def at(typing: Any, array: Any, index: Any) -> Any:
    """``at(array, index)``: one element, without the test for a negative index that ``[]`` has."""
    return array.dtype(array, index), lambda c, b, s, args: b.load(address_of(c, b, s, args))


@intrinsic
def item_size(typing: Any, array: Any) -> Any:
    """``item_size(array)``: its `itemsize`, but known at compile time."""
    return types.intp(array), lambda c, *_: c.get_constant(types.intp, array.dtype.bitwidth // 8)


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """``store(array, index, vector)``, or a scalar, converted to the array's type; it must fit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(vector, Vector):
            value = convert(context, builder, args[2], vector, Vector(array.dtype, vector.lanes))
        else:
            value = context.cast(builder, args[2], vector, array.dtype)
        address = address_of(context, builder, signature, args)
        pointer = builder.bitcast(address, value.type.as_pointer())
        builder.store(value, pointer, align=array.dtype.bitwidth // 8)

    return types.void(array, index, vector), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """``prefetch(array, index)``: start to fetch a cache line. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(address_of(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, index), generate


@intrinsic
def splat(typing: Any, value: Any, lanes: Any) -> Any:
    """``splat(value, lanes)``: a float32 vector with `value` in every lane."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(types.float32, lanes.literal_value)
    return vector(value, lanes), lambda c, b, _, args: convert(c, b, args[0], value, vector)


@intrinsic
def cast(typing: Any, vector: Any, dtype: Any) -> Any:
    """``cast(vector, np.float32)``: the same values in another type, or in an array's type."""
    target = Vector(dtype.dtype, vector.lanes)
    return target(vector, dtype), lambda c, b, _, args: convert(c, b, args[0], vector, target)


@intrinsic
def lane(typing: Any, vector: Any, index: Any) -> Any:
    """``lane(vector, index)``: one element."""
    return vector.dtype(vector, types.intp), lambda c, b, _, args: b.extract_element(*args)


def _define(function: Any, combine: Callable[[Any, Any, Any, bool], Any]) -> None:
    """Teach `function` two vectors, or a vector and a scalar, which takes the vector's type."""

    def typer(left, right):  # type: ignore[no-untyped-def]
        return next((side for side in (left, right) if isinstance(side, Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type
        sides = zip(args, signature.args, strict=True)
        a, b = (convert(context, builder, value, kind, vector) for value, kind in sides)
        return combine(builder, a, b, isinstance(vector.dtype, types.Float))

    type_callable(function)(lambda context: typer)
    for sides in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *sides)(generate)


def _arithmetic(for_floats: str, for_integers: str) -> Any:
    def combine(builder: Any, a: Any, b: Any, floating: bool) -> Any:
        if floating:
            return getattr(builder, for_floats)(a, b, flags=_FLAGS)
        return getattr(builder, for_integers)(a, b)

    return combine


def _choice(comparison: str) -> Any:
    def combine(builder: Any, a: Any, b: Any, floating: bool) -> Any:
        compare = builder.fcmp_ordered if floating else builder.icmp_unsigned
        return builder.select(compare(comparison, a, b), a, b)

    return combine


def _define_for_scalars(function: Any, comparison: Any) -> None:
    """numba's own `min` and `max` are compiled for each type, which slows a first run."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, sides = signature.return_type, zip(args, signature.args, strict=True)
        a, b = (context.cast(builder, value, its, kind) for value, its in sides)
        test = context.get_function(comparison, types.boolean(kind, kind))
        return builder.select(test(builder, (a, b)), a, b)

    type_callable(function)(lambda context: lambda left, right: context.unify_types(left, right))
    lower_builtin(function, types.Number, types.Number)(generate)


def minimum(left: Any, right: Any) -> Any:
    """The lesser of two scalars, or lane by lane, in kernels."""


def maximum(left: Any, right: Any) -> Any:
    """The greater of two scalars, or lane by lane, in kernels."""


_define(minimum, _choice("<"))
_define(maximum, _choice(">"))
_define_for_scalars(minimum, operator.lt)
_define_for_scalars(maximum, operator.gt)
for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", "udiv"),
}.items():
    _define(getattr(operator, _name), _arithmetic(*_instructions))
    _define(getattr(operator, f"i{_name}"), _arithmetic(*_instructions))
