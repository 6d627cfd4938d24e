"""Compiling one `State` class: its rules, and all that they call, become one function.

That function carries out a task on a work area, which holds the state's row and room for its
answers. `runtime` calls it by address, so an edit compiles nothing but the user's own code.
"""

import ast
import contextlib
import enum
import functools
import hashlib
import inspect
import re
import sys
import textwrap
import types as python_types
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted, register_model

from azero.errors import RulesError
from azero.game.rules import lowering, translate
from azero.game.rules.fields import Cards, sort_key
from azero.game.rules.interpreter import LIBRARY, frozen, place
from azero.game.rules.layout import (
    FRACTION,
    Hints,
    Layout,
    List,
    Object,
    Value,
    code_of,
    infer,
    shape_of,
)
from azero.game.rules.lowering import Entry, ListMethods, ListRef, Ref, Table, text_of
from azero.game.rules.moves import TOO_MANY_CHOICES
from azero.game.rules.state import ENDED, OPEN, Move
from azero.game.rules.translate import Translator, Uncompilable
from azero.jit.cache import cache_folder, cached, keep
from azero.jit.digest import digest_of
from azero.jit.internals import NumbaError, address_of, as_checked, as_translated

LIST, PLAY, TRY, POINTS, FEATURES = range(5)
"""The tasks: list the moves; play one and list the next; only play it; and two for numbers."""
Function = python_types.FunctionType

# By what Numba says.
_REMEDIES = {
    r"Unknown attribute '(append|pop|remove|insert|extend|clear)' of type (constant_)?list_": (
        "a list in the state must keep its length; use Cards, or a count beside the list"
    ),
    r"Unknown attribute '_slot_(\w+)'": "give self.{0} a value in __init__",
    r"Unknown attribute '(\w+)' of type (Literal\[)?int": "words have no .{0} here; only compare them",
    r"Unknown attribute '(\w+)'": "do without .{0}, or give it a value in __init__",
    r"Untyped global name '(\w+)'": "do without {0}; plain loops and your own functions compile",
    r"setitem\(constant_": "do not change what lies outside the state; make it an attribute",
    r"setitem\(list_\w+, [^,]+, float": "the state holds whole numbers; use // or round",
    r"setitem\(list_": "what is stored must keep its shape; change lists and Cards in place",
    r"grows with each call": "collect a path in a list, as in path + [cell], and not in a tuple",
    r"Cannot unify|Can't unify": "a variable, a list or a result must keep to one type and shape",
    r"imprecise type|list\(undefined\)": "an empty list needs an append, to show what it holds",
    r"recursi": "a function that calls itself needs a return that does not depend on that call",
}
_GENERAL_REMEDY = "keep to what compiles, which docs/rules.md lists"


class Hooks:
    """What the compiled state can do besides the user's methods. Its attributes are `work_area`'s."""

    def _run(self: Any, task: int) -> None:
        if task == POINTS:
            for seat in range(self.seats):
                self._points[seat] = self._points_of(seat)
            return
        if task == FEATURES:
            self._write_features()
            self._write_cell_features()
            return
        if task != LIST:
            if self._move.length < 0:
                self._setup()
            else:
                self._play(self._chosen())
            if task == TRY:
                return
        for _ in range(self.seats + 1):  # as in `interpreter.make_move`
            if self._result != OPEN:
                break
            if not 0 <= self.turn < self.seats:
                raise RulesError("after a move, turn is not one of the seats, which count from 0")
            self._count = 0
            self._list_moves()
            if self._result == OPEN:
                if self._count > 0 or task == LIST:
                    return
                self._stuck()
        self._count, self._result = 0, max(self._result, ENDED)

    def _emit(self: Any, move: Move) -> None:
        if self._count == len(self._entries):
            raise RulesError(TOO_MANY_CHOICES)
        self._entries[self._count] = move
        self._count += 1

    def _whole_move(self: Any) -> Move:
        return self._move.parts

    def _listed_move(self: Any) -> Move:
        return [self._move.parts[index] for index in range(self._move.length)]

    def _move_is(self: Any, move: Move) -> bool:
        self._other_move = move
        words = range(2 + self._move.codes)
        return all(self._move.words[n] == self._other_move.words[n] for n in words)

    def _move_is_str(self: Any) -> bool:
        return bool(self._move.length == 0 and self._move.words[2] >= 2**30)

    def _move_is_int(self: Any) -> bool:
        return bool(self._move.length == 0 and abs(self._move.words[2]) < 2**30)

    def _move_is_tuple(self: Any) -> bool:
        return bool(self._move.length > 0)

    _move_is_list = _move_is_tuple

    def _choose(self: Any, options: Any, weights: Any = None) -> int:
        """As `interpreter.Chance.choose`."""
        width, total = len(options), float(len(options))
        if weights is not None:
            if len(weights) != width or not all(weight >= 0 for weight in weights):
                raise ValueError("give one weight, of 0 or more, for each option")
            width, total = 0, 0.0
            for weight in weights:
                if weight > 0 and self._calls == self._known and self._width == 0:
                    self._weights[width] = weight
                width, total = width + (weight > 0), total + weight
        if width == 0:
            raise ValueError("there is nothing to pick or draw")
        if self._calls == self._known and self._width == 0:
            self._width, self._is_weighted = width, weights is not None
        rank, remaining = self._next_outcome(), self._uniform() * total
        chosen = rank if rank >= 0 else min(int(remaining), width - 1)
        if weights is not None:
            count = 0
            for index, weight in enumerate(weights):
                if weight > 0:
                    chosen, count, remaining = index, count + 1, remaining - weight
                    if count > rank if rank >= 0 else remaining < 0:
                        break
        self._calls += 1
        return chosen

    def _next_outcome(self: Any) -> int:
        return int(self._outcomes[self._calls]) if self._calls < self._known else -1

    def _uniform(self: Any) -> float:
        self._stream = self._stream * 6364136223846793005 + 1442695040888963407
        return float(((self._stream >> 11) & (2**53 - 1)) / 2**53)

    def _no_points(self: Any, seat: int) -> int:
        return 0

    def _shared_points(self: Any, seat: int) -> Any:
        return self.points

    def _listed_points(self: Any, seat: int) -> Any:
        return self.points[seat]

    def _nothing(self: Any) -> None:
        pass

    def _write_features(self: Any) -> None:
        count = 0
        for number in self._features():
            self._own[count] = int(number * FRACTION // 1)
            count += 1
        if count != len(self._own):
            raise RulesError("features must always give as many numbers")

    def _write_cell_features(self: Any) -> None:
        planes = len(self._own_cells[0])
        for index in range(len(self._own_cells)):
            for plane in range(planes):
                self._own_cells[index][plane] = 0
        for cell in self._main_board.cells:
            count = 0
            for number in self._cell_features(cell):
                self._own_cells[self._main_board._index(cell)][count] = int(number * FRACTION // 1)
                count += 1
            if count != planes:
                raise RulesError("cell_features must always give as many numbers")

    def _add_kind(self: Any, card: Any) -> None:
        """For `Cards`, which have no room for a new kind."""
        raise RulesError("this kind of card is new to these Cards; list it in Cards(kinds=...)")


class MoveShape:
    """How `play` is given its move: whole, as a list of any length, or padded to the longest."""

    def __init__(self, moves: Collection[Move]) -> None:
        shapes = {shape_of(frozen(move)) for move in moves}
        tuples = sorted(shapes - {None}, key=lambda shape: (len(shape or ()), repr(shape)))
        longest: Any = tuples[-1] if tuples else None
        parts = {part for shape in tuples for part in shape or ()}
        has_lists = any(isinstance(move, list) for move in moves)
        self.is_list = len(parts) == 1 and (len(tuples) > 1 or has_lists)
        self.is_padded = len(tuples) > 1 and not self.is_list
        self.is_mixed = self.is_padded or (None in shapes and len(shapes) > 1)
        self.obstacle = ""
        if self.is_padded and any(longest[: len(shape or ())] != shape for shape in tuples):
            self.obstacle = (
                "moves have shapes that clash, such as (row, column) and (cell, cell); "
                'begin each with a word, as in ("place", cell) and ("move", cell, cell)'
            )
        if any(isinstance(code, float) for move in moves for code in _flat(move)):
            self.obstacle = "moves hold fractions; count in whole numbers"
        layout: Layout = Value(longest)
        if self.is_list:
            layout = List(Value(longest[0]), 4 * len(longest) + 16)
        fields = {"codes": Value(None), "length": Value(None), "parts": layout}
        self.entry = Object(Entry, fields, {"part_size": Value(longest and longest[0]).size})
        fields["words"], self.entry.starts["words"] = List(Value(None), self.entry.size), 0


def _flat(move: Move) -> list[Any]:
    return [a for part in move for a in _flat(part)] if isinstance(move, tuple | list) else [move]


class Program:
    """The translation of a class for one layout of its work area.

    Args:
        hooks: For the methods that `Hooks` calls, the function that each one is.
        sources: The text of each function, which is filled in as they are read. A worker is given
            it, and so is not affected by an edit during a run.
    """

    def __init__(
        self, work: Object, hooks: dict[str, Any], shape: MoveShape, sources: dict[Any, str]
    ) -> None:
        self._work, self._hooks, self._shape, self._sources = work, hooks, shape, sources
        self._functions: dict[Any, Any] = {}
        self._made: list[Function] = []
        self._ref_classes: dict[type, type[Ref]] = {}
        self._constants: dict[int, tuple[Any, Any]] = {}
        self._facts: list[object] = [_library_digest(), lowering.fingerprint(work)]
        self._digest = ""
        self._run = self._method(work.kind, "_run")
        for kind in dict.fromkeys(_classes_in(work)[1:]):  # their methods are part of the digest
            for name in dir(kind):
                function = getattr(kind, name)
                if isinstance(function, Function) and not _is_library(function):
                    with contextlib.suppress(Uncompilable):
                        self._method(kind, name)
        self._digest = hashlib.sha256(repr(self._facts).encode()).hexdigest()[:20]
        for function in self._made:
            function.__qualname__ = f"{self._digest}.{function.__qualname__}"

    @property
    def has_chance(self) -> bool:
        return any(function.__name__ == "_choose" for function in self._made)

    def compile(self) -> int:
        """The address of the machine code. A failure is remembered, as it takes seconds."""
        failure = cache_folder() / f"{self._work.kind.__name__}-{self._digest}.txt"
        if failure.is_file():
            raise Uncompilable(failure.read_text(encoding="utf-8"))
        scope = {
            "__name__": __name__,
            "run": self._run,
            "at": lowering.ref_at(self._ref(self._work, False)),
        }
        exec("def rules(work, task): run(at(work), task)", scope)
        scope["rules"].__qualname__ = f"{self._digest}.rules"
        self._entry = cached(as_checked(scope["rules"]), self._digest)
        try:
            return address_of(self._entry, types.none(types.int32[::1], types.int64))
        except (NumbaError, Uncompilable, NotImplementedError, AssertionError, TypeError) as error:
            notice = self._explain(error)
            keep(failure, notice.encode())
            raise Uncompilable(notice) from error

    def _explain(self, error: Exception) -> str:
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        if isinstance(error, Uncompilable):
            return text
        places = re.findall(r'File "(.+?)", line (\d+)|\bat (\S.*?) \((\d+)\)', text)
        files = {Path(file).name: file for file, _ in self._sources if not file.startswith(LIBRARY)}
        own = [
            (files[n], int(b or d)) for a, b, c, d in places if (n := Path(a or c).name) in files
        ]
        matches = ((re.search(sign, text), remedy) for sign, remedy in _REMEDIES.items())
        remedy = next((r.format(*found.groups()) for found, r in matches if found), _GENERAL_REMEDY)
        return f"{place(*own[0])}: {remedy}" if own else remedy

    # Functions

    def _method(self, kind: type, name: str) -> Any:
        """The compiled form of a method, or None if the class has none of that name."""
        found = self._find(kind, name)
        function = getattr(found, "fget", None) or getattr(found, "__func__", found)
        if not isinstance(function, Function) or isinstance(found, classmethod):
            return None
        owner = None if isinstance(found, staticmethod) else kind
        return self._function(function, owner, name if name in ("_list_moves", "_play") else "")

    def _find(self, kind: type, name: str) -> Any:
        if kind is self._work.kind:
            if name in self._work.fields or name in self._work.constants:
                return None
            if found := self._hooks.get(name) or vars(Hooks).get(name):
                return found
        if (kind, name) == (Cards, "_add_kind"):
            return Hooks._add_kind
        return inspect.getattr_static(kind, name, None)

    def _function(self, function: Function, owner: type | None, role: str = "") -> Any:
        function = inspect.unwrap(function)
        if (key := (function, owner, role)) in self._functions:
            return self._functions[key]
        file, methods = function.__code__.co_filename, {}

        def method(name: str) -> tuple[str, str] | None:
            found = self._find(owner, name) if owner else None
            if not isinstance(found, Function | property | staticmethod):
                return None
            methods[f"_method_{name}"] = name
            kinds = {property: "property", staticmethod: "static"}
            return f"_method_{name}", kinds.get(type(found), "method")

        outer = function.__globals__ | inspect.getclosurevars(function).nonlocals  # type: ignore[operator]
        translator = Translator(method, outer)
        try:
            translator.translate(self._tree(function, role, outer), owner is not None)
        except Uncompilable as error:
            raise Uncompilable(f"{place(file, error.args[1])}: {error.args[0]}") from None
        module = ast.fix_missing_locations(ast.Module(list(translator.functions), []))
        scope: dict[str, Any] = {"__name__": __name__}
        free = translate.names_in(module) - {each.name for each in translator.functions[:-1]}
        names = sorted(free & outer.keys() - translate.names_in(module, ast.Store))
        scope |= {n: self._constant(outer[n]) for n in names if not _is_function(outer[n])}
        translator.functions[
            -1
        ].name = f"{function.__name__}_"  # a method may be named like a global
        exec(compile(module, file, "exec"), scope)
        for tree in translator.functions:
            self._made.append(made := scope[tree.name])
            made.__name__ = function.__name__
            # Compiled code is linked by name, and errors give the last part of it.
            made.__qualname__ = f"{self._digest}.{tree.name}.{function.__name__}".lstrip(".")
            scope[tree.name] = self._functions[key] = as_translated(made, _is_library(function))
        scope |= {n: self._function(outer[n], None) for n in names if _is_function(outer[n])}
        scope |= {alias: self._method(owner, name) for alias, name in methods.items() if owner}
        scope |= {
            "_is_true": lowering.is_true,
            "_is_none": lowering.is_none,
            "_iterable": lowering.iterable,
        }
        if "_sorted" in free:
            scope["_sorted"] = self._function(translate.insertion_sorted, None)  # type: ignore[arg-type]
        self._facts += [
            file,
            ast.dump(module, include_attributes=True),
            *(_text(outer[name]) for name in names),
        ]
        return self._functions[key]

    def _tree(self, function: Function, role: str, outer: dict[str, Any]) -> ast.FunctionDef:
        try:
            source = self._source(function)
            tree = ast.parse(
                f"if 1:\n{source}"
                if source[0].isspace()
                else f"if 1:\n{textwrap.indent(source, ' ')}"
            )
            found = tree.body[0].body[0]  # type: ignore[attr-defined]
        except (OSError, SyntaxError):
            found = None
        if not isinstance(found, ast.FunctionDef):
            remedy = f"define {function.__name__} with def, in a file"
            raise Uncompilable(remedy, function.__code__.co_firstlineno)
        ast.increment_lineno(found, function.__code__.co_firstlineno - 2)
        found = _Qualified(outer, translate.names_in(found, ast.Store)).visit(found)
        if role == "_list_moves":
            return translate.emitting(found)
        if role == "_play" and self._shape.is_mixed:
            return translate.taking_any_move(found, self._shape.is_padded)
        return found  # type: ignore[no-any-return]

    def _source(self, function: Function) -> str:
        code = function.__code__
        key = code.co_filename, code.co_firstlineno
        if key not in self._sources or _is_library(function):
            self._sources[key] = "".join(inspect.getsourcelines(code)[0])
        return self._sources[key]

    # Data

    def _constant(self, value: Any) -> Any:
        """What compiled code has in place of a value that does not change. If it can have nothing,
        the value itself, so that Numba names the line that uses it."""
        if value is None or isinstance(value, str | enum.Enum):
            return code_of(value)
        if isinstance(
            value, int | float | np.generic | np.ndarray | type | python_types.ModuleType
        ) or callable(value):
            return value
        if id(value) not in self._constants:
            self._constants[id(value)] = value, self._table(value)
        return self._constants[id(value)][1]

    def _table(self, value: Any) -> Any:
        if isinstance(value, set | frozenset | range):
            value = tuple(sorted(value, key=sort_key) if not isinstance(value, range) else value)
        layout = infer([value], "", Hints(is_table=True))
        if isinstance(layout, Value) or (layout.obstacle and isinstance(value, list | tuple)):
            items = [self._constant(item) for item in value]
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        return value if layout.obstacle else Table(self._ref(layout, True), layout.write(value))

    def _ref(self, layout: Layout, is_frozen: bool) -> Ref:
        kind = layout.kind if isinstance(layout, Object) else ListMethods
        if kind not in self._ref_classes:
            self._ref_classes[kind] = self._ref_class(kind)
        return self._ref_classes[kind](layout, is_frozen)

    def _ref_class(self, kind: type) -> type[Ref]:
        def method(name: str) -> Any:
            return getattr(self._method(kind, name), "py_func", None)

        members = {"ref_to": self._ref, "constant": self._constant, "method": staticmethod(method)}
        name, base = ("list", ListRef) if kind is ListMethods else (kind.__name__, Ref)
        made = type(name, (base,), members)
        register_model(made)(lowering.RefModel)
        for name in dir(kind):
            if not name.startswith("__") and isinstance(found := self._find(kind, name), Function):
                lowering.add_method(made, name, found, _is_library(found))
        return made


class _Qualified(ast.NodeTransformer):
    """Gives `Phase.BID`, or a name in a module of the user's, a global name of its own."""

    def __init__(self, outer: dict[str, Any], local: set[str]) -> None:
        self._outer, self._local = outer, local

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        name = getattr(node.value, "id", "")
        owner = None if name in self._local else self._outer.get(name)
        is_module = isinstance(owner, python_types.ModuleType)
        is_own = isinstance(owner, type) or (
            is_module and not getattr(owner, "__file__", LIBRARY[0]).startswith(LIBRARY)
        )
        if not (is_own and isinstance(node.ctx, ast.Load) and hasattr(owner, node.attr)):
            return self.generic_visit(node)
        self._outer[alias := f"{name}_{node.attr}_"] = getattr(owner, node.attr)
        return translate.expression(alias, node)


def _is_function(value: Any) -> bool:
    """Whether it is one of the user's, or of `State`'s, that must be translated."""
    value = inspect.unwrap(value) if callable(value) and not is_jitted(value) else value
    return isinstance(value, Function) and not _is_library(value)


def _is_library(function: Function) -> bool:
    return function.__code__.co_filename.startswith(LIBRARY)


def _text(value: Any) -> str:
    return (
        repr(digest_of(value, is_users=True) or id(value)) if is_jitted(value) else text_of(value)
    )


def _classes_in(layout: Layout) -> list[type]:
    if isinstance(layout, Object):
        return [layout.kind, *(k for part in layout.fields.values() for k in _classes_in(part))]
    return _classes_in(layout.item) if isinstance(layout, List) else []


@functools.cache
def _library_digest() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(repr((sources, numba.__version__, sys.version)).encode()).hexdigest()
