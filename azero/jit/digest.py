"""A digest of Python objects and of all the code and data that they can reach.

It tells whether compiled code, or a passed check, still holds for the current source.
"""

import contextlib
import dis
import enum
import functools
import hashlib
import pickle
import re
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numba
import numpy as np

from azero.jit.faults import is_from_library, is_own_module
from azero.jit.internals import definition_of, outside_overloads

MAX_PARTS, MAX_PYTHON_PARTS = 500_000, 50_000
"""Describing more would take longer than compiling or checking again."""
_READERS = re.compile(
    r"open|read.*|load.*|.*fromfile|genfromtxt|memmap|environ|getenv|import_module|connect|glob"
    r"|iterdir|listdir|exists|is_file"
)
"""Python code that uses such a name may read data as it runs, which no digest can cover."""
_PLAIN = (int, float, complex, str, bytes, np.generic, np.dtype, enum.Enum, types.NoneType)


class _Undescribable(Exception):
    pass


def digest_of(thing: object, *, has_lines: bool, as_python: bool = False) -> bytes | None:
    """None if anything reached cannot be described, so that an edit of it would go unseen.

    Args:
        has_lines: Whether line numbers count, as they do where error messages hold them.
        as_python: Whether Python runs the code. Then all of a class counts, and not only the
            attributes that are named; and azero's own code is left out, as libraries always are.
    """
    walk = _Walk(has_lines, as_python)
    try:
        walk.add(thing)
        walk.add_overloads()
    except Exception:  # a user's object may raise anything when it is looked into
        return None
    return hashlib.sha256(repr(walk.parts).encode()).digest()


class _Walk:
    def __init__(self, has_lines: bool, as_python: bool) -> None:
        self._has_lines, self._as_python = has_lines, as_python
        self.parts: list[object] = []
        self._seen: dict[object, object] = {}  # holds each object, so that no `id` is reused
        self._names: set[str] = set()
        self._files: set[str] = set()

    def add(self, thing: Any, names: tuple[str, ...] = ()) -> None:
        """`names` are those that the current function uses. Of a module, only they count."""
        if len(self.parts) > (MAX_PYTHON_PARTS if self._as_python else MAX_PARTS):
            raise _Undescribable
        if isinstance(thing, _PLAIN):
            self.parts.append(thing)
        elif isinstance(thing, tuple | list):
            self.parts.append((type(thing).__name__, getattr(thing, "_fields", len(thing))))
            for item in thing:
                self.add(item, names)
        elif isinstance(thing, types.FunctionType):
            self._add_function(thing)
        elif isinstance(thing, types.CodeType):
            lines = (thing.co_firstlineno, thing.co_linetable) if self._has_lines else ()
            self.parts.append((thing.co_code, thing.co_names, thing.co_varnames, *lines))
            self.add(thing.co_consts)
            if self._as_python:
                self._add_file(thing.co_filename)
                if _may_read_data(thing):
                    raise _Undescribable
        elif isinstance(thing, types.ModuleType | type):
            self._add_namespace(thing, names)
        elif isinstance(thing, np.ndarray):
            self.parts.append((thing.dtype, thing.shape))
            is_objects = thing.dtype.hasobject
            self.add(thing.tolist() if is_objects else hashlib.sha256(thing.tobytes()).digest())
        elif isinstance(thing, Mapping):
            self.add(list(thing.items()), names)
        elif isinstance(thing, set | frozenset):
            self.add(sorted(thing, key=repr), names)
        elif definition := definition_of(thing):
            if self._is_new(thing):
                self.add(definition if self._has_lines else definition[0])
        else:
            self._add_object(thing, names)

    def add_overloads(self) -> None:
        """The code behind an `@overload` is in Numba's registry, so a rule's names miss it."""
        waiting = list(outside_overloads())
        while reached := [(key, body) for key, body in waiting if self._has_reached(key)]:
            waiting = [each for each in waiting if each not in reached]
            self.add([body for _, body in reached])

    def _has_reached(self, key: object) -> bool:
        if is_from_library(getattr(key, "__module__", None)):  # such as `len`, or an operator
            return self._has_lines
        return key in self._names if isinstance(key, str) else (id(key), ()) in self._seen

    def _add_function(self, function: types.FunctionType) -> None:
        self.parts.append(function.__qualname__)
        if self._is_new(function) and not self._is_left_out(function.__module__):
            self._names.update(names := _names_used(function.__code__))
            cells = [_contents(cell) for cell in function.__closure__ or ()]
            values = [function.__globals__.get(name) for name in names]
            defaults = function.__defaults__, function.__kwdefaults__
            self.add((function.__code__, defaults, cells, values), names)

    def _add_namespace(self, space: Any, names: tuple[str, ...]) -> None:
        is_class = isinstance(space, type)
        self.parts.append((space.__name__, getattr(space, "_fields", None) if is_class else None))
        if type(space).__module__.startswith("numba.experimental"):
            raise _Undescribable  # a jitclass
        if self._is_left_out(space.__module__ if is_class else space.__name__):
            return
        if is_class and self._as_python:
            if self._is_new(space):
                self.add([space.__bases__, *filter(_is_written, vars(space).items())])
        elif self._is_new(space, names):
            if self._as_python:
                self._add_file(vars(space).get("__file__"))
            self.add([vars(space).get(name) for name in names], names)

    def _add_object(self, thing: Any, names: tuple[str, ...]) -> None:
        kind = type(thing)
        if isinstance(thing, property):
            self.add(thing.fget)
        elif isinstance(thing, functools.partial | functools.cached_property):
            self.add([getattr(thing, part, None) for part in ("func", "args", "keywords")])
        elif isinstance(thing, types.MethodType):
            self.add((thing.__func__, thing.__self__))
        elif isinstance(thing, numba.types.Type) or kind.__module__ in ("typing", "types"):
            self.parts.append(repr(thing))
        elif kind.__module__.startswith("numba."):
            raise _Undescribable  # such as `numba.vectorize` and `numba.cfunc`
        elif hasattr(thing, "__wrapped__"):
            self.add(thing.__wrapped__)
        elif not is_from_library(kind.__module__) and hasattr(thing, "__dict__"):
            if self._is_new(thing):
                self.add((kind, thing.__getstate__()), names)
        else:
            try:
                self.parts.append(pickle.dumps(thing))
            except Exception as error:
                raise _Undescribable from error

    def _add_file(self, file: str | None) -> None:
        """Python can reach code by a name that it computes, so the whole source file counts."""
        if file and file.endswith(".py") and file not in self._files:
            self._files.add(file)
            with contextlib.suppress(OSError):
                self.parts.append(hashlib.sha256(Path(file).read_bytes()).digest())

    def _is_new(self, thing: object, names: tuple[str, ...] = ()) -> bool:
        is_new = (id(thing), names) not in self._seen
        self._seen[id(thing), names] = thing
        return is_new

    def _is_left_out(self, module: str | None) -> bool:
        return is_from_library(module) or (self._as_python and is_own_module(module))


def _names_used(code: types.CodeType) -> tuple[str, ...]:
    """The global and attribute names in a function, and in those defined inside it."""
    inner = (_names_used(const) for const in code.co_consts if isinstance(const, types.CodeType))
    return tuple(sorted(set(code.co_names).union(*inner)))


def _may_read_data(code: types.CodeType) -> bool:
    """Whether a function seems to read a file or the environment, or imports a user's module."""
    imported = (each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME")
    return any(map(_READERS.fullmatch, code.co_names)) or not all(map(is_from_library, imported))


def _contents(cell: types.CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None  # it has yet to be assigned


def _is_written(attribute: tuple[str, object]) -> bool:
    """Whether a class's author wrote this attribute, and not Python."""
    name, value = attribute
    return isinstance(value, types.FunctionType) or not (name.endswith("__") or name == "_abc_impl")
