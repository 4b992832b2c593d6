"""The one way that kernels are compiled: on first use, without the GIL, and cached on disk."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral

from quatsal.kernels.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    # Everything that lets LLVM vectorise sums and divisions, but no flag that assumes NaN away.
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    """Compile `function`. It can be called from Python and from other kernels."""
    return cast(F, _Kernel(function, _nrt=True))


def in_place(function: F) -> F:
    """A `kernel` that makes and returns no array, and so saves counting references to them."""
    return cast(F, _Kernel(function, _nrt=False))


def inline(function: F) -> F:
    """A small helper that makes no array, compiled into its callers so their loops vectorise."""
    return cast(F, _Part(function, _nrt=False, forceinline=True))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Machine code to Python, and a `_Part` to other kernels."""

    def __init__(self, function: Any, **options: bool) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=_Compiler)
        self._cache = KernelCache(function)
        self._part = _Part(function, **options)

    @property
    def _numba_type_(self) -> object:
        return self._part._numba_type_

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: object) -> object:
        # Searching the compiler's objects for garbage would be a tenth of its time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if collecting:
                gc.enable()


class _Part(CPUDispatcher):  # type: ignore[misc]
    """A function that stays LLVM source, until the kernel that Python calls is optimised whole.

    numba would optimise it, and make machine code of it, again at each level of calls above it.
    """

    def __init__(self, function: Any, **options: bool) -> None:
        options = {"no_cpython_wrapper": True, **options}
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=_PartCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> object:
        # numba would compile it afresh for each constant that it is given.
        return super().get_call_template(tuple(map(unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        self.overloads[compiled.signature.args] = compiled

    def __call__(self, *arguments: object) -> None:
        raise TypeError(f"{self.__name__} can be called from kernels only")


class _Compiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _PartCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _Source(context.codegen(), function.__qualname__)
        compiled = super().compile_extra(function)
        # With no machine code there is no entry point, but callers look the function up by one.
        context.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=compiled.fndesc)


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """Optimised once, as a whole, and not function by function before that."""

    def _optimize_functions(self, module: object) -> None:
        pass


class _Source(_Whole):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
