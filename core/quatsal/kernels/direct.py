"""Calls that skip numba's choice among compiled forms.

At a camera's pace the caches are cold, and that choice takes as long as a small kernel does.
"""

from collections.abc import Callable
from typing import Any

from numba import typeof


class Direct:
    """`call` runs a kernel as it was compiled for the arguments of the first call.

    Later ones must be of the same types, and their arrays C-contiguous, but for those at the
    positions `strided`, which the kernel must only read.
    """

    __slots__ = "_kernel", "_strided", "call"

    def __init__(self, kernel: Any, strided: tuple[int, ...] = ()) -> None:
        self._kernel, self._strided = kernel, strided
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *arguments: object) -> object:
        types = [typeof(argument) for argument in arguments]
        for index in self._strided:
            types[index] = types[index].copy(layout="A", readonly=True)
        self.call = self._kernel.compile(tuple(types))
        return self.call(*arguments)
