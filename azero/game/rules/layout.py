"""A state as a flat row of `int32`, in a layout that is inferred from examples of it.

Compiled rules work on the row in place, and the network's input is computed from it. Text and
`None` have numbers of their own. What has no fixed shape is only summarised, for the network, and
has an `obstacle` to compiling.
"""

import enum
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from azero.game.rules.fields import Cards, Dice, NumberBoard, sort_key
from azero.game.rules.state import State

NONE = -(2**31)
FIRST_WORD = 2**30
"""Numbers are smaller than this, whatever their sign; the codes of words are not."""
FRACTION = 256
"""A float is stored as a multiple of 1 / FRACTION."""
LONGEST_TUPLE, MOST_TOKENS = 32, 1024

WORDS: dict[int, Any] = {}
"""Each word that has been given a code, by its code."""

Shape = tuple[Any, ...] | None
"""None for one number; for a tuple, the shape of each item."""


def code_of(value: Any) -> int:
    """The number that stands for a number, a word or `None`."""
    if type(value) is int or isinstance(value, Integral | np.bool_):
        return max(-FIRST_WORD + 1, min(int(value), FIRST_WORD - 1))
    if value is None:
        return NONE
    if isinstance(value, float | np.floating):
        return code_of(round(value * FRACTION))
    code = FIRST_WORD + zlib.crc32(str(value).encode()) % FIRST_WORD
    WORDS[code] = value
    return code


def codes_of(value: Any) -> list[int]:
    """The codes of a value or of nested tuples, from left to right."""
    if isinstance(value, tuple | list):
        return [code for item in value for code in codes_of(item)]
    return [code_of(value)]


def shape_of(value: Any) -> Shape:
    return tuple(map(shape_of, value)) if isinstance(value, tuple) else None


def size_of(shape: Shape) -> int:
    return 1 if shape is None else sum(map(size_of, shape))


class Layout:
    size: int
    obstacle: str = ""
    """Why compiled rules cannot hold this, and what to write in its place."""

    def write(self, value: Any) -> list[int]:
        raise NotImplementedError

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        raise NotImplementedError


@dataclass
class Value(Layout):
    """A number, a word or a tuple of them. Any may be `None`."""

    shape: Shape
    is_bool: bool = False
    obstacle: str = ""

    def __post_init__(self) -> None:
        self.size = size_of(self.shape)

    def write(self, value: Any) -> list[int]:
        return [NONE] * self.size if value is None else codes_of(value)

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        codes = iter(row[start : start + self.size])

        def build(shape: Shape) -> Any:
            if shape is not None:
                return tuple(map(build, shape))
            code = next(codes)
            return None if code == NONE else WORDS.get(code, code)

        if self.size and row[start : start + self.size].count(NONE) == self.size:
            return None
        value = build(self.shape)
        return bool(value) if self.is_bool and value in (0, 1) else value


@dataclass
class List(Layout):
    """Items of one layout. If `is_ragged`, the length comes first, and `length` is its limit."""

    item: Layout
    length: int
    is_ragged: bool = False
    kind: type = list
    obstacle: str = ""

    def __post_init__(self) -> None:
        self.size = self.is_ragged + self.length * self.item.size
        self.obstacle = self.obstacle or self.item.obstacle

    def write(self, value: Any) -> list[int]:
        row = [len(value)] * self.is_ragged
        for item in value:
            row += self.item.write(item)
        return _fitted(row, self.size)

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        length, first = row[start] if self.is_ragged else self.length, start + self.is_ragged
        items = [self.item.read(row, first + n * self.item.size) for n in range(length)]
        return tuple(items) if self.kind is tuple else items


@dataclass
class Object(Layout):
    """An instance of a class. Its constants are in the compiled code, and not in the row."""

    kind: type
    fields: dict[str, Layout]
    constants: dict[str, Any] = field(repr=False)

    def __post_init__(self) -> None:
        self.starts, self.size = {}, 0
        for name, layout in self.fields.items():
            self.starts[name], self.size = self.size, self.size + layout.size
            if layout.obstacle and not self.obstacle:
                self.obstacle = layout.obstacle

    def write(self, value: Any) -> list[int]:
        attributes, row = self._attributes(value), []
        for name, layout in self.fields.items():
            try:
                row += _fitted(layout.write(attributes[name]), layout.size)
            except (KeyError, TypeError, AttributeError):  # of a shape that no example had
                row += [0] * layout.size
        return row

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        attributes = self.constants | {
            name: layout.read(row, start + self.starts[name])
            for name, layout in self.fields.items()
        }
        if self.kind is FixedDict:
            return dict(zip(attributes["_keys"], attributes["_values"], strict=True))
        value: Any = object.__new__(self.kind)
        vars(value).update(attributes)
        return value

    def _attributes(self, value: Any) -> Mapping[str, Any]:
        if self.kind is FixedDict:
            return {"_values": [value[key] for key in self.constants["_keys"]]}
        if self.kind is Cards:
            counts = dict(zip(value._kinds, value._counts, strict=True))
            return {"_counts": [counts.get(card, 0) for card in self.constants["_kinds"]]}
        return vars(value)


@dataclass
class Summary(Layout):
    """Anything else, as a number for each of the commonest `_tokens` of the examples."""

    tokens: dict[Any, int]
    obstacle: str

    def __post_init__(self) -> None:
        self.size = len(self.tokens)

    def write(self, value: Any) -> list[int]:
        row = [0] * self.size
        for token, number in _tokens(value, ()):
            if (index := self.tokens.get(token)) is not None:
                row[index] = code_of(row[index] + number)
        return row


class FixedDict:
    """What compiled code has for a dict whose keys never change."""

    _keys: tuple[Any, ...]
    _values: list[Any]

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: Any) -> bool:
        return key in self._keys

    def __getitem__(self, key: Any) -> Any:
        return self._values[self._keys.index(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._values[self._keys.index(key)] = value

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default

    def keys(self) -> Any:
        return self._keys

    def values(self) -> Any:
        return self._values

    def items(self) -> Any:
        return [(key, self._values[index]) for index, key in enumerate(self._keys)]

    def _listed(self) -> Any:
        return self._keys


class Hints(NamedTuple):
    """What the examples of one attribute do not show."""

    assigned: Collection[str] = ()
    """The attributes that some rule assigns to, which are therefore no constants."""
    decks: Sequence[frozenset[Any]] = ()
    """The kinds of card of each pile. Piles that have a kind in common get room for all."""
    is_table: bool = False
    """Whether this keeps its shape, so that its rows may differ in length."""


def infer(examples: Sequence[Any], name: str, hints: Hints) -> Layout:
    """The layout that holds all the examples of the attribute `name`."""
    kinds = set(map(type, examples))
    if all(issubclass(kind, int | str | float | enum.Enum | np.generic | None) for kind in kinds):
        return _infer_value(set(examples), kinds, None, name)
    if all(issubclass(kind, tuple | None) for kind in kinds) and all(map(is_constant, examples)):
        values = set(examples)
        shapes = {shape_of(value) for value in values if value is not None}
        if len(shapes) == 1 and size_of(shape := shapes.pop()) <= LONGEST_TUPLE:
            return _infer_value(values, kinds, shape, name)
    if kinds <= {list, Dice} or kinds in ({tuple}, {np.ndarray}):
        return _infer_list(examples, name, hints)
    if kinds == {dict} and len({tuple(example) for example in examples}) == 1 and examples[0]:
        values = infer([list(example.values()) for example in examples], name, hints)
        return Object(FixedDict, {"_values": values}, {"_keys": tuple(examples[0])})
    if kinds == {Cards}:
        return _infer_cards(examples, hints.decks)
    if (
        len(kinds) == 1
        and hasattr(examples[0], "__dict__")
        and kinds.pop().__new__ is object.__new__
    ):
        return _infer_object(examples, name, hints)
    return _summary(examples, name)


def is_constant(value: Any) -> bool:
    """Whether nothing can change it in place."""
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    simple = int | float | str | range | frozenset | enum.Enum | np.generic | None
    return isinstance(value, simple) or callable(value)


def _infer_value(values: set[Any], kinds: set[type], shape: Shape, name: str) -> Value:
    atoms = values if shape is None else {atom for value in values for atom in _atoms(value)}
    obstacle = ""
    if any(isinstance(atom, float | np.floating) for atom in atoms) or float in kinds:
        obstacle = f"{name} holds fractions; count in whole numbers, such as tenths"
    elif any(isinstance(atom, int) and abs(atom) >= FIRST_WORD for atom in atoms):
        obstacle = f"{name} holds numbers over a billion; use smaller ones"
    elif shape is not None and kinds - {tuple, type(None)}:
        obstacle = f"{name} holds named tuples; use plain ones"
    for atom in atoms:
        code_of(atom)  # so that it can be read back
    return Value(shape, kinds == {bool}, obstacle)


def _infer_list(examples: Sequence[Any], name: str, hints: Hints) -> Layout:
    lengths, kind = set(map(len, examples)), type(examples[0])
    if not hints.is_table and (len(lengths) > 1 or lengths == {0}):
        return _summary(examples, name)
    item = infer([item for example in examples for item in example] or [0], name, hints)
    obstacle = f"{name} is a NumPy array; use a list, a Board or a NumberBoard"
    return List(item, max(lengths), len(lengths) > 1, kind, obstacle * (kind is np.ndarray))


def _infer_cards(examples: Sequence[Cards], decks: Sequence[frozenset[Any]]) -> Object:
    kinds = {card for kinds in {example._kinds for example in examples} for card in kinds}
    kinds = kinds.union(*(deck for deck in decks if deck & kinds or not kinds))
    counts = List(Value(None), len(kinds))
    return Object(Cards, {"_counts": counts}, {"_kinds": tuple(sorted(kinds, key=sort_key))})


def _infer_object(examples: Sequence[Any], name: str, hints: Hints) -> Object:
    first, fields, constants = examples[0], {}, {}
    for key in dict.fromkeys(key for example in examples for key in vars(example)):
        values = [vars(example)[key] for example in examples if key in vars(example)]
        label = name if isinstance(first, NumberBoard) else f"{name}.{key}"
        is_same = all(value is values[0] for value in values) or (
            all(map(is_constant, values)) and len(set(values)) == 1
        )
        is_assigned = key in hints.assigned and not isinstance(first, NumberBoard)
        if is_same and is_constant(values[0]) and not is_assigned:
            constants[key] = values[0]
        elif isinstance(first, State) and not is_assigned and _is_table(values):
            fields[key] = infer(values[:1], label, Hints(is_table=True))
        else:
            fields[key] = infer(values, label, hints)
        if key in fields and len(values) < len(examples):
            fields[key].obstacle = f"{label} is not always there; give it a value in __init__"
    return Object(type(first), fields, constants | _class_constants(type(first), fields, constants))


def _class_constants(kind: type, *taken: Collection[str]) -> dict[str, Any]:
    names = [name for name in dir(kind) if not any(name in each for each in taken)]
    values = {name: getattr(kind, name) for name in names if not name.startswith("__")}
    return {
        name: value for name, value in values.items() if is_constant(value) and not callable(value)
    }


def _is_table(values: Sequence[Any]) -> bool:
    """Whether these are the same lists of lists, of any lengths, in every example."""
    first = values[0]
    rows = list(first.values()) if type(first) is dict else first if type(first) is list else []
    return (
        any(rows)
        and all(type(row) in (list, tuple) for row in rows)
        and values.count(first) == len(values)
    )


def _summary(examples: Sequence[Any], name: str) -> Summary:
    counts = Counter(token for example in examples for token, _ in _tokens(example, ()))
    commonest = sorted(counts, key=lambda token: (-counts[token], sort_key(token)))[:MOST_TOKENS]
    kinds = sorted({type(example).__name__ for example in examples} - {"NoneType"})
    remedies = {
        "dict": "is a dict whose keys change; use a Board, Cards, or the same keys throughout",
        "set": "is a set; use Cards, a Board, or a list of True and False",
        "list": "is a list whose length changes; use Cards, or a list that keeps its length",
    }
    remedy = remedies.get(
        " ".join(kinds), "does not keep one shape; use numbers, words, or tuples of one length"
    )
    tokens = {token: n for n, token in enumerate(sorted(commonest, key=sort_key))}
    return Summary(tokens, f"{name} {remedy}")


def _tokens(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[Any, int]]:
    """Facts about a value, each with a number: what a set holds, what a list ends in, and so on."""
    if isinstance(value, int | float | np.number):
        yield path, code_of(value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield (*path, key, "is there"), 1
            yield from _tokens(item, (*path, key))
    elif isinstance(value, Collection) and not isinstance(value, str):
        yield (*path, "length"), len(value)
        is_ordered = not isinstance(value, set | frozenset | Cards)
        for index, item in enumerate(value):
            if not is_constant(item):
                yield from _tokens(item, (*path, index))
                continue
            yield (*path, "holds", item), 1
            if is_ordered:
                yield (*path, "from the end", len(value) - index, item), 1
    elif is_constant(value):
        yield (*path, getattr(value, "__name__", value)), 1
    else:
        yield from _tokens(getattr(value, "__dict__", None), path)


def _atoms(value: Any) -> list[Any]:
    return [a for item in value for a in _atoms(item)] if isinstance(value, tuple) else [value]


def _fitted(row: list[int], size: int) -> list[int]:
    return row if len(row) == size else (row + [0] * size)[:size]
