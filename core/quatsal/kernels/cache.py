"""Compiled kernels on disk, with no lock to wait for.

numba's own cache has an index beside the code, and processes that start together can pair one's
index with another's code. Here each compiled form is one file, which appears whole or not at all.
"""

import hashlib
import inspect
import pickle
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys


class KernelCache(NullCache):  # type: ignore[misc]
    """Goes stale when any source file that the kernel draws on changes, not only its own."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: object, context: Any) -> object:
        # numba would first import its whole compiler, and SciPy's linear algebra with it: a third
        # of a second. Cached code needs only the runtime that allocates arrays.
        rtsys.initialize(context)
        try:
            fingerprint, code = self._files._load_data(self._name(signature, context.codegen()))
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            return None
        if fingerprint != _fingerprint(self._function):
            return None
        return self._format.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: object, compiled: Any) -> None:
        # With a full disk, or no folder that can be written to, the next start compiles again.
        with suppress(OSError, RuntimeError):
            if self._format.check_cachable(compiled):
                code = self._files._dump(self._format.reduce(compiled))
                name = self._name(signature, compiled.codegen)
                self._files._save_data(name, (_fingerprint(self._function), code))

    @cached_property
    def _format(self) -> Any:
        return CompileResultCacheImpl(self._function)

    @cached_property
    def _files(self) -> Any:
        return IndexDataCacheFile(self._format.locator.get_cache_path(), "", None)

    def _name(self, signature: object, codegen: Any) -> str:
        form = repr((signature, codegen.magic_tuple(), numba.__version__))
        return f"{self._format.filename_base}.{hashlib.sha256(form.encode()).hexdigest()[:16]}.nbc"


@cache
def _fingerprint(function: Any) -> str:
    digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
    digest.update(Path(__file__).with_name("jit.py").read_bytes())
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        source = getattr(used, "py_func", None) or getattr(used, "_defn", None)
        if source and source is not function:
            digest.update(_fingerprint(source).encode())
        elif isinstance(used, int | float | tuple | np.generic):
            digest.update(repr(used).encode())
    return digest.hexdigest()
