"""The disk cache for compiled code.

Numba's own cache watches only the file that a function is in, so it keeps running an old helper
after an edit; it also ignores compile options, and has no guard against two processes at once.
Here an entry is stamped with all the code and constants that the function can reach, and is
replaced atomically. The cache is a convenience: where it cannot be written, we compile each time.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import compiler, serialize, sigutils
from numba.core.caching import NullCache
from numba.core.runtime import rtsys

from azero.files import make_writable_folder, write_atomically

_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names} - {"__main__"}


def cache_folder() -> Path:
    """Where compiled code is kept. It is safe to delete."""
    return Path(os.environ.get("AZERO_CACHE_DIR") or platformdirs.user_cache_dir("azero", False))


def keep(path: Path, data: bytes) -> None:
    """Write a file of the cache, if that can be done."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)


class DiskCache(NullCache):  # type: ignore[misc]
    """One file for each function, signature and processor: a stamp, then the machine code."""

    def __init__(self, function: types.FunctionType, options: Mapping[str, object]) -> None:
        self._function = function
        self._options = options

    def load_overload(self, signature: Any, context: Any) -> Any:
        stamp = self._stamp(signature)
        try:
            data = self._path(signature, context).read_bytes()
        except OSError:
            data = b""
        if not data.startswith(stamp):
            if self._options.get("nogil"):
                _announce_compilation()
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(data[len(stamp) :]))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.lifted or result.library.has_dynamic_globals:
            return  # the code holds addresses that are good for this process only
        data = self._stamp(signature) + serialize.dumps(result._reduce())
        keep(self._path(signature, result.target_context), data)

    def _path(self, signature: Any, context: Any) -> Path:
        function = self._function
        home = (function.__code__.co_filename, function.__qualname__, str(signature))
        build = (context.codegen().magic_tuple(), numba.config.BOUNDSCHECK, sys.version)
        return cache_folder() / f"{function.__name__}-{_digest([home, build]).hex()[:20]}"

    def _stamp(self, signature: Any) -> bytes:
        arguments, _ = sigutils.normalize_signature(signature)
        fields = [getattr(argument, "fields", None) for argument in arguments]
        versions = (numba.__version__, np.__version__)
        reached = list(_describe(self._function, set()))
        return _digest([self._function.__module__, self._options, versions, fields, reached])


def names_used(code: types.CodeType) -> list[str]:
    """The global and attribute names in a function, and in those defined inside it."""
    inner = (names_used(const) for const in code.co_consts if isinstance(const, types.CodeType))
    return sorted(set(code.co_names).union(*inner))


def _describe(thing: Any, seen: set[object], names: tuple[str, ...] = ()) -> Iterator[object]:
    """Everything about `thing` that can change the code compiled from a function that uses it.

    Of a module or class, only the attributes in `names` count.
    """
    thing = getattr(thing, "py_func", None) or getattr(thing, "_defn", None) or thing
    if isinstance(thing, types.FunctionType):
        if thing not in seen and (thing.__module__ or "").partition(".")[0] not in _LIBRARIES:
            seen.add(thing)
            used = tuple(names_used(thing.__code__))
            cells = tuple(cell.cell_contents for cell in thing.__closure__ or ())
            values = tuple(thing.__globals__.get(name) for name in used)
            yield from _describe((thing.__code__, thing.__defaults__, cells, values), seen, used)
        yield thing.__qualname__
    elif isinstance(thing, types.CodeType):
        yield thing.co_code, thing.co_names, thing.co_varnames
        yield from _describe(thing.co_consts, seen)
    elif isinstance(thing, types.ModuleType | type):
        yield thing.__name__, getattr(thing, "_fields", None)
        if (thing, names) not in seen and thing.__name__.partition(".")[0] not in _LIBRARIES:
            seen.add((thing, names))
            yield from _describe(tuple(vars(thing).get(name) for name in names), seen, names)
    elif isinstance(thing, tuple):
        yield len(thing)
        for item in thing:
            yield from _describe(item, seen, names)
    elif isinstance(thing, frozenset):
        yield sorted(map(repr, thing))
    elif isinstance(thing, np.ndarray):
        yield thing.dtype, thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()
    elif isinstance(thing, int | float | complex | str | bytes | np.generic | np.dtype | None):
        yield thing


def _digest(parts: list[object]) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()


@functools.cache
def _announce_compilation() -> None:
    try:
        make_writable_folder(cache_folder())
        sequel = "Each part is compiled only once."
    except OSError:
        sequel = f"{cache_folder()} cannot be written; set AZERO_CACHE_DIR to compile only once."
    logging.getLogger("azero").warning("Compiling for this machine. %s", sequel)
