"""Numba as this project uses it: a few decorators over one disk cache."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numpy.typing import NDArray

from azero.jit import internals
from azero.jit.cache import cached
from azero.jit.faults import is_own_module

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads and writes its fields as attributes."""

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile a game's rule, or a helper of one, on first use. A user's code gets the checks of
    `checked`; the built-in games, which are tested with them, run without."""
    if is_own_module(function.__module__):
        return cast(F, cached(numba.njit(function, forceinline=True, no_cfunc_wrapper=True)))
    dispatcher = internals.as_checked(function, forceinline=True)
    internals.keep_checked_when_pickled(dispatcher, then=cached)
    return cast(F, cached(dispatcher))


@functools.cache
def checked(function: Any) -> Any:
    """A compiled function that raises a `RulesError` with the user's line on a bad index, an
    endless loop or any other error, in itself or in whatever it calls."""
    return function if internals.is_checked(function) else cached(internals.checked_copy(function))


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL and cannot allocate."""
    return cast(F, cached(numba.njit(function, nogil=True, **internals.KERNEL_OPTIONS)))


def inline(function: F) -> F:
    """Compile a step of a kernel. It costs no call, and only compiled code may use it."""
    return cast(F, internals.as_step(function, forceinline=True, **internals.KERNEL_OPTIONS))


def pasted(function: F) -> F:
    """As `inline`, but Numba pastes the body into its caller. A step needs this to return a view
    of an array or a record, which an ordinary function without an allocator cannot do."""
    return cast(F, numba.njit(function, inline="always", no_cfunc_wrapper=True))


def precompile(function: Any, *arguments: object) -> None:
    """Have a kernel ready for arguments like these, so that no clock runs while it compiles."""
    if not function.signatures:
        function.compile(tuple(map(numba.typeof, arguments)))
