"""The one way that kernels are compiled: on first use, without the GIL, and cached on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

# Everything that lets LLVM vectorise sums and divisions, but not the flags that assume NaN away.
_FASTMATH = {"contract", "reassoc", "nsz", "arcp"}
_OPTIONS = {"nogil": True, "fastmath": _FASTMATH, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile `function`. It can be called from Python and from other kernels."""
    return _cached(function, counts_references=True)


def in_place(function: F) -> F:
    """A `kernel` that makes and returns no array, and so saves counting references to them."""
    return _cached(function, counts_references=False)


def _cached(function: F, *, counts_references: bool) -> F:
    dispatcher = numba.njit(_nrt=counts_references, **_OPTIONS)(function)
    compile_or_load = dispatcher.compile

    def compile_once(signature: object) -> object:
        try:
            dispatcher._cache = store = _Cache(function)
        except RuntimeError:  # There is no folder that can be written to.
            return compile_or_load(signature)
        # numba's cache has no lock: processes that start together would each compile, and could
        # pair one's index with another's code.
        with FileLock(Path(store.cache_path, f"{function.__module__}.{function.__name__}.lock")):
            return compile_or_load(signature)

    dispatcher.compile = compile_once
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Compile a small helper into the kernels that call it, so that their loops still vectorise."""
    return cast(
        F, numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=True, **_OPTIONS)(function)
    )


class _Cache(FunctionCache):  # type: ignore[misc]
    """Goes stale when any source file that the kernel draws on changes, not only its own."""

    def load_overload(self, signature: object, context: object) -> object:
        # numba would first import its whole compiler, and SciPy's linear algebra with it: a third
        # of a second. Cached code needs only the runtime that allocates arrays.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def _index_key(self, signature: object, codegen: object) -> object:
        return super()._index_key(signature, codegen), _fingerprint(self._py_func)


@cache
def _fingerprint(function: Any) -> str:
    digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
    digest.update(Path(__file__).read_bytes())
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        source = getattr(used, "py_func", None) or getattr(used, "_defn", None)
        if source and source is not function:
            digest.update(_fingerprint(source).encode())
        elif isinstance(used, int | float | tuple | np.generic):
            digest.update(repr(used).encode())
    return digest.hexdigest()
