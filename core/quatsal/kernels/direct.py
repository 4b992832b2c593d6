"""Calls that spend little time in Python.

At a camera's pace the caches are cold, and each call from Python takes as long as a small kernel.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from quatsal.kernels.simd import intrinsic

Words = NDArray[np.intp]
"""A kernel's address, and the machine words of its last arguments."""
WORDS = 64


class Direct:
    """`call` runs a kernel as it was compiled for the arguments of the first call.

    Later ones must be of the same types, and their arrays C-contiguous, but for those at the
    positions `strided`, which the kernel must only read.
    """

    __slots__ = "_kernel", "_strided", "address", "call"

    def __init__(self, kernel: Any, strided: tuple[int, ...] = ()) -> None:
        self._kernel, self._strided = kernel, strided
        self.call: Callable[..., Any] = self._first_call
        self.address = 0

    def _first_call(self, *arguments: object) -> object:
        kinds = [typeof(argument) for argument in arguments]
        for index in self._strided:
            kinds[index] = kinds[index].copy(layout="A", readonly=True)
        with global_compiler_lock:  # No other thread may be adding code while this is looked up.
            call = self._kernel.compile(tuple(kinds))
            form = self._kernel.overloads[tuple(kinds)]
            self.address = form.library.get_pointer_to_function(form.fndesc.llvm_func_name)
        self.call = call
        return call(*arguments)


class Bound:
    """A `Direct` with its last arguments filled in: arrays, ints, and tuples of those."""

    __slots__ = "_direct", "_last"

    def __init__(self, direct: Direct, *last: object) -> None:
        self._direct, self._last = direct, last

    def __call__(self, *first: object) -> Any:
        return self._direct.call(*first, *self._last)

    def words(self) -> Words:
        """For `run`, and good while this is kept. The address is 0 until the kernel is called."""
        words = [self._direct.address, *_words(self._last)]
        return np.array(words + [0] * (WORDS - len(words)), np.intp)


def _words(value: Any) -> list[int]:
    """As numba passes a value from one function to another. An array goes without an owner."""
    if isinstance(value, np.ndarray):
        return [0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides]
    if isinstance(value, tuple):
        return [word for part in value for word in _words(part)]
    return [value]


@intrinsic
def run(typing: Any, steps: Any, row: Any, first: Any, like: Any) -> Any:
    """``run(steps, row, first, like)``, in kernels: call a `Bound`, which is not compiled again.

    `first` is the tuple of its first arguments, and `like` is of the type that it returns.
    """
    returned, kinds = types.unliteral(like), [*first, *[types.intp] * (WORDS - 1)]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table = context.make_array(steps)(context, builder, args[0]).data
        step = builder.gep(table, [builder.mul(args[1], args[1].type(WORDS))])
        address, *words = (builder.load(cgutils.gep(builder, step, i)) for i in range(WORDS))
        # It gets more words than it takes, which is harmless, as the caller clears the stack.
        kind = context.call_conv.get_function_type(returned, kinds)
        given = [*cgutils.unpack_tuple(builder, args[2]), *words]
        status, result = context.call_conv.call_function(
            builder, builder.inttoptr(address, kind.as_pointer()), returned, kinds, given
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return returned(steps, types.intp, first, returned), generate


@intrinsic
def call_python(typing: Any, identity: Any) -> Any:
    """``call_python(id(function))``, in kernels: call a function that is kept and cannot fail."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        state = python.gil_ensure()
        python.decref(python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), ()))
        python.gil_release(state)

    return types.void(types.intp), generate
