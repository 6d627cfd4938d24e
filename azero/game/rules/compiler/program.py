"""Compiling one `State` class: its rules, and all that they call, become one function.

That function carries out a task on a work area, which holds the state's row and room for the
answers. `kernels` call it by address, so an edit compiles nothing but the user's own code.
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
import warnings
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from azero.game.rules.compiler import methods, references, translate, values
from azero.game.rules.compiler.references import Ref, Table, text_of
from azero.game.rules.compiler.translate import Translator, Uncompilable
from azero.game.rules.fields import Cards, sort_key
from azero.game.rules.interpreter import LIBRARY, is_library, place
from azero.game.rules.layout import (
    FixedDict,
    Hints,
    Layout,
    List,
    Object,
    Value,
    code_of,
    infer,
    infer_value,
)
from azero.jit.cache import cache_folder, cached, keep
from azero.jit.digest import digest_of
from azero.jit.internals import address_of, as_checked, as_translated, definition_of

_OPERATIONS = {
    f"_{operation.__name__}": operation
    for operation in (
        *(values.equal, values.first_items, values.is_among, values.is_true, values.length),
        *(values.identical, values.lone_code, references.iterable, methods.sorted_by),
    )
}
"""The functions that `translate` writes calls of."""

_REMEDIES = {
    r"Unknown attribute '(append|pop|remove|insert|extend|clear)' of type FixedList": (
        "this list kept its length in random play; use Cards, or a count beside the list"
    ),
    r"Unknown attribute '_slot_(\w+)'": "give self.{0} a value in __init__",
    r"Unknown attribute '(\w+)' of type (Literal\[)?int": "do without .{0}; only compare words",
    r"Unknown attribute '(\w+)'": "do without .{0}, or give it a value in __init__",
    r"Untyped global name '(Cards|\w*Board|Dice)'": "make {0} in __init__, and change it in place",
    r"Untyped global name '(\w+)'": "do without {0}; plain loops and your own functions compile",
    r"setitem\(constant_": "do not change a global or a large table",
    r"setitem\(\w+List_\w+, [^,]+, float": "start that number as 0.0, or use // or round",
    r"setitem\(\w+List_\w+, [^,]+, \w+List_": "store a copy of a list, with list(...)",
    r"setitem\(\w+List_": "what is stored must keep its type and shape; change Cards in place",
    r"DictType\[undefined": "in place of a dict that starts empty, use a list, or items.count(x)",
    r"getitem\((Literal\[)?int": 'words have no letters here; use a tuple, such as (8, "clubs")',
    r"grows with each call": "collect a path in a list, as in path + [cell], and not in a tuple",
    r"Cannot unify|Can't unify": "a variable, a list or a result must keep to one type and shape",
    r"imprecise type|list\(undefined\)": "an empty list needs an append, to show what it holds",
    r"recursi": "a function that calls itself needs a return that does not depend on that call",
}
"""What to write instead, by what Numba says."""
GENERAL_REMEDY = 'keep to what compiles, which the manual lists in "Rules only"'


class Program:
    """The translation of a class for one layout of its work area.

    Args:
        added: The methods that the compiled state has besides, or in place of, its class's own.
        sources: The text of each function, which is filled in as they are read. A worker is given
            it, and so is not affected by an edit during a run.
    """

    def __init__(self, work: Object, added: dict[str, Any], sources: dict[Any, str]) -> None:
        self._work, self._added, self._sources = work, added, sources
        self._functions: dict[Any, Any] = {}
        self._made: list[FunctionType] = []
        self._ref_classes: dict[type, type[Ref]] = {}
        self._tables: dict[int, tuple[Any, Any]] = {}
        self._facts: list[object] = [_library_digest(), references.fingerprint(work)]
        self._digest = ""
        self.has_chance = False
        """Whether the user's code can roll, pick or draw."""
        self._run = self.method(work.kind, "_run")
        # Numba asks for other methods only as it compiles, but the digest must cover them.
        for kind in dict.fromkeys(_classes_in(work)):
            for name in dir(kind):
                if _is_users(_function_of(self._find(kind, name))) and name != "__init__":
                    with contextlib.suppress(Uncompilable):
                        self.method(kind, name)
        self.method(work.kind, "_list_moves")
        self._digest = hashlib.sha256(repr(self._facts).encode()).hexdigest()[:20]
        for function in self._made:
            function.__qualname__ = f"{self._digest}.{function.__qualname__}"

    def compile(self) -> int:
        """The address of the machine code. A failure is remembered, as it takes seconds."""
        failure = cache_folder() / f"{self._work.kind.__name__}-{self._digest}.txt"
        if failure.is_file():
            raise Uncompilable(failure.read_text(encoding="utf-8"))
        for kind in (
            methods.FixedList,
            methods.GrowingList,
            methods.Dict,
            *_classes_in(self._work),
        ):
            self._ref_class(kind)  # Numba would not see methods that were added as it compiled
        at = references.ref_at(self.ref(self._work, is_constant=False))
        scope = {"__name__": __name__, "run": self._run, "at": at}
        # Under this file's name, so that an error names the user's method and not this function.
        exec(compile("def rules(work, task): run(at(work), task)", __file__, "exec"), scope)
        scope["rules"].__qualname__ = f"{self._digest}.rules"
        self._entry = cached(as_checked(scope["rules"]), self._digest)
        try:
            with warnings.catch_warnings(action="ignore"):  # they speak of the translated code
                return address_of(self._entry, types.none(types.int32[::1], types.int64))
        except Exception as error:  # Numba refuses code with errors of many kinds
            notice = str(error) if isinstance(error, Uncompilable) else self._explain(error)
            if not isinstance(error, MemoryError | OSError):
                keep(failure, notice.encode())
            raise Uncompilable(notice) from error

    def _explain(self, error: Exception) -> str:
        """The innermost of the user's lines that Numba names, and what to write there."""
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        files = {Path(file).name: file for file, _ in self._sources if not is_library(file)}
        named = re.findall(r'(?:File "|\bat )(\S.*?\.py)(?:", line | \()(\d+)', text)
        lines = [
            place(files[n], int(line)) for file, line in named if (n := Path(file).name) in files
        ]
        matches = ((re.search(sign, text), remedy) for sign, remedy in _REMEDIES.items())
        remedy = next((r.format(*found.groups()) for found, r in matches if found), GENERAL_REMEDY)
        return f"{lines[0]}: {remedy}" if lines else remedy

    # Functions

    def method(self, kind: type, name: str) -> Any:
        """The compiled form of a method, or None if the class has none of that name."""
        found = self._find(kind, name)
        if not (function := _function_of(found)):
            return None
        owner = None if isinstance(found, staticmethod) else kind
        return self._function(function, owner, emits=name == "_list_moves")

    def _find(self, kind: type, name: str) -> Any:
        if kind is self._work.kind and name in self._added:
            return self._added[name]
        if kind is self._work.kind and name in self._work.fields | self._work.constants:
            return None  # the attribute hides any method
        if (kind, name) == (Cards, "_add_kind"):
            return methods.refuse_new_card
        return inspect.getattr_static(kind, name, None)

    def _function(self, function: FunctionType, owner: type | None, emits: bool = False) -> Any:
        function = inspect.unwrap(function)
        if (key := (function, owner, emits)) in self._functions:
            return self._functions[key]
        file, called = function.__code__.co_filename, set()

        def own_method(name: str) -> Any:
            if owner and _function_of(found := self._find(owner, name)):
                called.add(name)
                return found
            return None

        outer = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        translator = Translator(own_method, shadowed=outer)
        try:
            tree = self._tree(function, outer)
            translator.translate(translate.emitting(tree) if emits else tree, owner is not None)
        except Uncompilable as error:
            raise Uncompilable(f"{place(file, error.args[1])}: {error.args[0]}") from None
        trees = translator.functions
        trees[-1].name += "_"  # a method may be named like a global
        module = ast.fix_missing_locations(ast.Module(list(trees), []))
        outer |= _OPERATIONS
        read = translate.names_in(module) - translate.names_in(module, ast.Store)
        used = {name: outer[name] for name in sorted(read & outer.keys())}
        self._facts += [file, ast.dump(module, include_attributes=True), _text_of_globals(used)]
        names = {getattr(node, "attr", "") for node in ast.walk(module)} | called
        self.has_chance |= _is_users(function) and not names.isdisjoint(("roll", "pick", "draw"))

        scope: dict[str, Any] = {"__name__": __name__}
        scope |= {name: self.constant(x) for name, x in used.items() if not _needs_translating(x)}
        exec(compile(module, file, "exec"), scope)
        for tree in trees:
            self._made.append(made := scope[tree.name])
            made.__name__ = function.__name__
            # Compiled code is linked by name, and errors give the last part of it.
            made.__qualname__ = f"{self._digest}.{tree.name}.{function.__name__}".lstrip(".")
            scope[tree.name] = self._functions[key] = as_translated(made, is_library(file))
        # Callees come last, so that one which calls back finds this function.
        scope |= {
            name: self._function(x, None) for name, x in used.items() if _needs_translating(x)
        }
        for name in sorted(called):
            scope[translate.METHOD + name] = owner and self.method(owner, name)
        return self._functions[key]

    def _tree(self, function: FunctionType, outer: dict[str, Any]) -> ast.FunctionDef:
        code = function.__code__
        key, tree = (code.co_filename, code.co_firstlineno), None
        with contextlib.suppress(OSError, SyntaxError):
            if key not in self._sources or is_library(code.co_filename):
                self._sources[key] = "".join(inspect.getsourcelines(code)[0])
            block: Any = ast.parse(f"if 1:\n{textwrap.indent(self._sources[key], ' ')}").body[0]
            tree = block.body[0]
        if not isinstance(tree, ast.FunctionDef):
            raise Uncompilable(f"define {code.co_name} with def, in a file", code.co_firstlineno)
        ast.increment_lineno(tree, code.co_firstlineno - 2)
        _Qualified(outer, translate.names_in(tree, ast.Store)).visit(tree)
        return tree

    # Data

    def constant(self, value: Any, name: str = "") -> Any:
        """What compiled code has in place of a value that does not change. If it can have nothing,
        the value itself, so that Numba names the line that uses it."""
        if value is None or isinstance(value, str | enum.Enum):
            return code_of(value)
        if isinstance(value, int | float | np.generic | np.ndarray | ModuleType) or callable(value):
            return value
        if id(value) not in self._tables:
            self._tables[id(value)] = value, self._table(value, name)
        return self._tables[id(value)][1]

    def _table(self, value: Any, name: str) -> Any:
        if isinstance(value, set | frozenset | range):
            value = list(value) if isinstance(value, range) else sorted(value, key=sort_key)
        layout = infer([value], name, Hints(is_constant=True))
        if name in ("_kinds", "_keys") and value:  # they are values, even if of several shapes
            layout = List(infer_value(value, name), len(value))
        if isinstance(layout, Value) or (layout.obstacle and isinstance(value, list | tuple)):
            items = [self.constant(item) for item in value]
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        return value if layout.obstacle else Table(self.ref(layout, True), layout.write(value))

    def ref(self, layout: Any, is_constant: bool) -> Ref:
        """The type of a list or an object."""
        return self._ref_class(_class_of(layout))(layout, is_constant)

    def _ref_class(self, kind: type) -> type[Ref]:
        if kind not in self._ref_classes:
            names = {*dir(kind), *(self._added if kind is self._work.kind else ())}
            found = {name: self._find(kind, name) for name in names if not name.startswith("__")}
            own = {
                n: (f, not _is_users(f)) for n, f in found.items() if isinstance(f, FunctionType)
            }
            is_list = issubclass(kind, methods.FixedList)
            self._ref_classes[kind] = references.ref_class(self, kind, is_list, own)
        return self._ref_classes[kind]


class _Qualified(ast.NodeTransformer):
    """Gives `Phase.BID`, or a name in a module of the user's, a global name of its own."""

    def __init__(self, outer: dict[str, Any], local: set[str]) -> None:
        self._outer, self._local = outer, local

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        name = getattr(node.value, "id", "")
        owner = None if name in self._local else self._outer.get(name)
        is_own = isinstance(owner, type) or (
            isinstance(owner, ModuleType) and owner.__name__ not in ("math", "numpy")
        )
        if not (is_own and isinstance(node.ctx, ast.Load) and hasattr(owner, node.attr)):
            return self.generic_visit(node)
        self._outer[alias := f"{name}_{node.attr}_"] = getattr(owner, node.attr)
        return translate.expression(alias, node)


def _function_of(member: Any) -> FunctionType | None:
    """The function behind a method, a static method or a property."""
    if isinstance(member, property | staticmethod):
        member = member.fget if isinstance(member, property) else member.__func__
    return member if isinstance(member, FunctionType) else None


def _is_users(function: FunctionType | None) -> bool:
    return function is not None and not is_library(function.__code__.co_filename)


def _needs_translating(value: Any) -> bool:
    """Whether it is a function of the user's or of this package, which Numba does not know."""
    value = inspect.unwrap(value) if callable(value) and not definition_of(value) else value
    if not isinstance(value, FunctionType) or value is references.iterable:
        return False
    return _is_users(value) or value.__code__.co_filename.startswith(LIBRARY[0])


def _text_of_globals(used: dict[str, Any]) -> list[object]:
    return [
        (digest_of(value, has_lines=True) or id(value)) if is_jitted(value) else text_of(value)
        for value in used.values()
    ]


def _class_of(layout: Any) -> type:
    """The class that has the layout's methods in compiled code."""
    if isinstance(layout, List):
        return methods.GrowingList if layout.is_ragged else methods.FixedList
    return methods.Dict if layout.kind is FixedDict else layout.kind


def _classes_in(layout: Layout) -> list[type]:
    if isinstance(layout, Object):
        return [
            _class_of(layout),
            *(k for part in layout.fields.values() for k in _classes_in(part)),
        ]
    return _classes_in(layout.item) if isinstance(layout, List) else []


@functools.cache
def _library_digest() -> str:
    sources = [path.read_bytes() for path in sorted(Path(LIBRARY[0]).rglob("*.py"))]
    return hashlib.sha256(repr((sources, numba.__version__, sys.version)).encode()).hexdigest()
