"""The disk cache for compiled code.

Numba's own cache watches only the file that a function is in, so it keeps running an old helper
after an edit; it also ignores compile options, and has no guard against two processes at once.
Here an entry is stamped with all the code and constants that the function can reach, and is
replaced atomically. A function that reaches something which cannot be described is not cached.
Where the cache cannot be written, we compile each time.
"""

import contextlib
import functools
import hashlib
import logging
import os
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs

from azero.files import make_writable_folder, write_atomically
from azero.jit import faults, internals
from azero.jit.digest import digest_of


def cache_folder() -> Path:
    """Where compiled code is kept. It is safe to delete."""
    return Path(os.environ.get("AZERO_CACHE_DIR") or platformdirs.user_cache_dir("azero", False))


def keep(path: Path, data: bytes) -> None:
    """Write a file of the cache, if that can be done."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)


def cached(dispatcher: Any, digest: str = "") -> Any:
    """Make a dispatcher keep its machine code in the cache.

    For generated code, give a `digest` of all that it was generated from.
    """
    store = _Files(dispatcher)
    store.digest = digest.encode()
    internals.store_code_in(dispatcher, store)
    return dispatcher


class _Files:
    """One file for each signature of a function and each processor: a stamp, then the code."""

    digest = b""

    def __init__(self, dispatcher: Any) -> None:
        self._function, self._options = dispatcher.py_func, internals.options_of(dispatcher)
        self._is_checked = internals.is_checked(dispatcher)
        self._stamps: dict[object, bytes | None] = {}

    def load(self, signature: tuple[Any, ...], processor: object) -> bytes | None:
        # Compiling changes the options of callees, so `save` uses the stamp from before it.
        stamp = self._stamps[signature] = self._stamp(signature)
        with contextlib.suppress(OSError):
            data = self._path(signature, processor).read_bytes()
            if stamp and data.startswith(stamp):
                return data[len(stamp) :]
        if self._options.get("nogil"):
            _announce_compilation()
        return None

    def save(self, signature: tuple[Any, ...], processor: object, code: bytes) -> None:
        if stamp := self._stamps[signature]:
            keep(self._path(signature, processor), stamp + code)

    def _path(self, signature: tuple[Any, ...], processor: object) -> Path:
        function = self._function
        home = (function.__code__.co_filename, function.__qualname__, str(signature))
        name = _hash([home, processor, sys.version]).hex()[:20]
        return cache_folder() / f"{function.__name__.strip('<>')}-{name}"

    def _stamp(self, signature: tuple[Any, ...]) -> bytes | None:
        reached = self.digest or digest_of(self._function, has_lines=self._is_checked)
        fields = [getattr(kind, "fields", None) for kind in signature]
        checks = (_checking_code(), faults.rule_seconds()) if self._is_checked else None
        build = (numba.__version__, np.__version__, self._options, checks)
        return reached and _hash([self._function.__module__, build, fields, reached])


def _hash(parts: list[object]) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()


@functools.cache
def _checking_code() -> bytes:
    return _hash([Path(module.__file__ or "").read_bytes() for module in (internals, faults)])


@functools.cache
def _announce_compilation() -> None:
    try:
        make_writable_folder(cache_folder())
        sequel = "Each part is compiled only once."
    except OSError:
        sequel = f"{cache_folder()} cannot be written; set AZERO_CACHE_DIR to compile only once."
    logging.getLogger("azero").warning("Compiling for this machine. %s", sequel)
