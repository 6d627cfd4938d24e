"""Numba as this project uses it: a few decorators over one disk cache."""

import types
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.extending import is_jitted
from numpy.typing import NDArray

from azero.jit.cache import DiskCache, names_used
from azero.jit.steps import StepCompiler

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads and writes its fields as attributes."""

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's run time (`_nrt`) nothing can be allocated, and arrays pass between functions
# without atomic reference counts, which would otherwise cost more than the search itself.
_LEAN = {"_nrt": False, "error_model": "numpy"}


def compiled(function: F) -> F:
    """Compile a game's rule, or a helper of one, on first use."""
    return _compile(function, cached=True, forceinline=True)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and cannot allocate."""
    return _compile(function, cached=True, nogil=True, **_LEAN)


def inline(function: F) -> F:
    """Compile a step of a kernel. It costs no call, and only compiled code may use it."""
    step: Any = _compile(
        function,
        cached=False,
        forceinline=True,
        no_cpython_wrapper=True,
        pipeline_class=StepCompiler,
        **_LEAN,
    )
    # Numba would compile the step again for each constant and each width of integer it is given.
    resolve = step.get_call_template
    step.get_call_template = lambda arguments, named: resolve(tuple(map(_widen, arguments)), named)
    return cast(F, step)


def pasted(function: F) -> F:
    """As `inline`, for a step that returns a view or records, which a real return cannot."""
    return _compile(function, cached=False, inline="always")


def precompile(function: Any, *arguments: object) -> None:
    """Have a kernel ready for arguments like these, so that no clock runs while it compiles."""
    if not function.overloads:
        function.compile(tuple(map(numba.typeof, arguments)))


def bounds_checked(function: F) -> F:
    """A copy of a compiled function, and of those that it calls, that raises on a bad index."""
    copies: dict[object, object] = {}

    def copy(dispatcher: Any) -> Any:
        if dispatcher not in copies:
            source = dispatcher.py_func
            scope = dict(source.__globals__)
            twin = types.FunctionType(
                source.__code__, scope, None, source.__defaults__, source.__closure__
            )
            twin.__qualname__ = f"{source.__qualname__}_checked"
            copies[dispatcher] = _compile(twin, cached=True, boundscheck=True)
            for name in names_used(source.__code__):
                if is_jitted(scope.get(name)):
                    scope[name] = copy(scope[name])
        return copies[dispatcher]

    return cast(F, copy(function))


def _compile(function: F, *, cached: bool, **options: object) -> F:
    dispatcher = numba.njit(function, no_cfunc_wrapper=True, **options)
    if cached:
        dispatcher._cache = DiskCache(dispatcher.py_func, options)
    return cast(F, dispatcher)


def _widen(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if kind in numba.types.signed_domain else kind
