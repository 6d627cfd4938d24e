"""A state as a flat row of `int32`, in a layout that is inferred from examples of it.

The network's input is computed from the row, and compiled rules work on it in place. Each
attribute has a range of the row to itself.
"""

import contextlib
import enum
import math
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple, cast

import numpy as np

from azero.game.rules.fields import Cards, Dice, NumberBoard, sort_key

FIRST_WORD = 2**30
"""Numbers are smaller than this, whatever their sign. The codes of words begin here."""
NONE = -(2**31)
ABSENT = NONE + 1
"""The code of the places that a short tuple or list leaves unused."""
FRACTION = 256
"""The network is shown a fraction as a multiple of 1 / FRACTION."""
LONGEST_TUPLE, LONGEST_GROWING_LIST, MOST_FACTS = 32, 40, 1024
SMALLEST_TABLE = 100
"""A list, dict or set that random play never changes is a constant, if it has so many `_facts`."""

WORDS: dict[int, Any] = {NONE: None}
"""Each word that has been given a code, by its code."""

Shape = tuple[Any, ...] | None
"""None for one number or word; for a tuple, the shape of each item."""


def code_of(value: Any) -> int:
    """The number that stands for a number, a word or `None`."""
    if type(value) is int or isinstance(value, Integral | np.bool_):
        return max(-FIRST_WORD + 1, min(int(value), FIRST_WORD - 1))
    if value is None:
        return NONE
    if isinstance(value, float | np.floating):
        return code_of(fixed_point(value))
    text = str(value).encode()  # codes are in the order of the words' first letters
    code = FIRST_WORD + (min(text[0], 127) << 23 if text else 0) + zlib.crc32(text) % 2**23
    WORDS[code] = value
    return code


def fixed_point(number: Any) -> int:
    return math.floor(max(-FIRST_WORD + 1.0, min(number * FRACTION, FIRST_WORD - 1.0)))


def shape_of(value: Any) -> Shape:
    return tuple(map(shape_of, value)) if isinstance(value, tuple | list) else None


def size_of(shape: Shape) -> int:
    return 1 if shape is None else sum(map(size_of, shape))


def merged(*shapes: Shape) -> Shape:
    """The smallest shape that holds all of these. A lone value is held like a tuple of one."""
    if not (tuples := [shape for shape in shapes if shape is not None]):
        return None
    length = max(1, *map(len, tuples))
    return tuple(merged(*(each[n] for each in tuples if n < len(each))) for n in range(length))


def codes_of(value: Any, shape: Shape) -> list[int]:
    """A value in a shape that holds it, from left to right."""
    if shape is None:
        return [code_of(value)]
    items = value if isinstance(value, tuple | list) else (value,)
    codes = [code for pair in zip(items, shape, strict=False) for code in codes_of(*pair)]
    return codes + [ABSENT] * size_of(shape[len(items) :])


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
    """A number, a word, `None`, or a tuple of them."""

    shape: Shape = None
    number_type: type = int
    """What a lone number is read back as: `bool` or an `IntEnum`, if every example is one."""
    has_tuples_of_one: bool = False
    obstacle: str = ""

    def __post_init__(self) -> None:
        self.size = size_of(self.shape)

    def write(self, value: Any) -> list[int]:
        return codes_of(value, self.shape)

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        codes = iter(row[start : start + self.size])

        def build(shape: Shape) -> Any:
            if shape is None:
                return WORDS.get(code := next(codes), code)
            items = tuple(item for item in map(build, shape) if item not in (ABSENT, ()))
            is_lone = len(items) == 1 and (items[0] is None or not self.has_tuples_of_one)
            return items[0] if is_lone else items

        value = build(self.shape)
        with contextlib.suppress(TypeError, ValueError):  # it is no such number
            if (typed := self.number_type(value)) == value:
                return typed
        return value


@dataclass
class Real(Layout):
    """A float: its `fixed_point` for the network, and then its 64 bits."""

    size: int = 3

    def write(self, value: Any) -> list[int]:
        return [fixed_point(value), *struct.unpack("2i", struct.pack("d", value))]

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        return struct.unpack("d", struct.pack("2i", *row[start + 1 : start + 3]))[0]


@dataclass
class List(Layout):
    """`length` items of one layout.

    If `is_ragged`, there may be fewer. Then their number comes first, and the items follow in
    reverse, so that the network always finds the latest in the same place.
    """

    item: Layout
    length: int
    is_ragged: bool = False
    kind: type = list
    obstacle: str = ""

    def __post_init__(self) -> None:
        self.size = self.is_ragged + self.length * self.item.size
        self.obstacle = self.obstacle or self.item.obstacle

    def write(self, value: Any) -> list[int]:
        row = [len(value)] if self.is_ragged else []
        for item in value[::-1] if self.is_ragged else value:
            row += self.item.write(item)
        return _fitted(row, self.size)

    def read(self, row: Sequence[int], start: int = 0) -> Any:
        places = range(row[start])[::-1] if self.is_ragged else range(self.length)
        items = [self.item.read(row, start + self.is_ragged + n * self.item.size) for n in places]
        return tuple(items) if self.kind is tuple else items


@dataclass
class Object(Layout):
    """An instance of a class. Its `constants` are the same in every state, and not in the row."""

    kind: type
    fields: dict[str, Layout]
    constants: dict[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self.starts, self.size = {}, 0
        for name, layout in self.fields.items():
            self.starts[name], self.size = self.size, self.size + layout.size
            self.obstacle = self.obstacle or layout.obstacle

    def write(self, value: Any) -> list[int]:
        attributes, row = self._attributes(value), []
        for name, layout in self.fields.items():
            try:
                row += _fitted(layout.write(attributes[name]), layout.size)
            except (KeyError, TypeError, AttributeError):  # of a shape that no example had
                row += [ABSENT] * layout.size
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
        return cast(Mapping[str, Any], vars(value))


class FixedDict:
    """The kind of `Object` that stands for a dict whose keys never change."""


@dataclass
class Summary(Layout):
    """Anything else, as a number for each of the commonest `_facts` about the examples.

    That serves the network, but the value cannot be read back.
    """

    facts: dict[Any, int]
    obstacle: str

    def __post_init__(self) -> None:
        self.size = len(self.facts)

    def write(self, value: Any) -> list[int]:
        row = [0] * self.size
        for fact, number in _facts(value, ()):
            if (index := self.facts.get(fact)) is not None:
                row[index] = code_of(row[index] + number)
        return row


class Hints(NamedTuple):
    """What the examples of one attribute do not show."""

    assigned: Collection[str] = ()
    """The attributes that some rule assigns to, which are therefore no constants."""
    resized: Collection[str] = ()
    """Those that some rule appends to or removes from."""
    decks: Sequence[frozenset[Any]] = ()
    """The kinds of card in each `Cards`. Those that have a kind in common get room for all."""
    is_constant: bool = False
    """Whether the one example never changes, so that its lists need no room to grow."""


def infer(examples: Sequence[Any], name: str, hints: Hints) -> Layout:
    """The layout that holds all the examples of the attribute `name`."""
    kinds = set(map(type, examples))
    if kinds & {float, np.float64} and kinds <= {float, np.float64, int, bool}:
        return Real()
    if all(issubclass(kind, _ATOM | tuple) for kind in kinds) and all(map(is_constant, examples)):
        values = set(examples)
        shapes = set(map(shape_of, values))
        is_record = all(size_of(shape) <= LONGEST_TUPLE for shape in shapes)
        if is_record and not (hints.is_constant and kinds == {tuple} and len(shapes) > 1):
            kind, *others = kinds - {type(None)} or {int}
            return infer_value(values, name, kind if issubclass(kind, int) and not others else int)
    if kinds <= {list, Dice} or kinds in ({tuple}, {np.ndarray}):
        return _infer_list(examples, name, hints)
    if kinds == {dict} and len({tuple(example) for example in examples}) == 1 and examples[0]:
        items = [item for example in examples for item in example.values()]
        all_values = List(infer(items, name, hints), len(examples[0]))
        return Object(FixedDict, {"_values": all_values}, {"_keys": list(examples[0])})
    if kinds == {Cards}:
        return _infer_cards(examples, hints.decks)
    if len(kinds) == 1 and is_plain_object(examples[0]):
        return _infer_object(examples, name, hints)
    return _summary(examples, name)


_ATOM = int | float | str | enum.Enum | np.generic | None


def is_constant(value: Any) -> bool:
    """Whether nothing can change it in place."""
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    return isinstance(value, _ATOM | range | frozenset) or callable(value)


def is_plain_object(value: Any) -> bool:
    """Whether it is nothing but its attributes."""
    return hasattr(value, "__dict__") and value.__new__ is object.__new__


def infer_value(values: Collection[Any], name: str, number_type: type = int) -> Value:
    parts = [part for value in values for part in _parts(value)]
    atoms = [part for part in parts if not isinstance(part, tuple)]
    obstacle = ""
    if any(isinstance(atom, float | np.floating) for atom in atoms):
        obstacle = f"{name} mixes fractions with tuples, words or None; use whole numbers there"
    elif any(isinstance(atom, int) and abs(atom) >= FIRST_WORD for atom in atoms):
        obstacle = f"{name} holds numbers over a billion; use smaller ones"
    elif any(not isinstance(atom, _ATOM) for atom in atoms):
        obstacle = f"{name} holds more than numbers, words and tuples"
    elif any(hasattr(part, "_fields") for part in parts):
        obstacle = f"{name} holds named tuples; use plain ones"
    for atom in atoms:
        code_of(atom)  # so that it can be read back
    has_tuples_of_one = any(isinstance(part, tuple) and len(part) == 1 for part in parts)
    return Value(merged(*set(map(shape_of, values))), number_type, has_tuples_of_one, obstacle)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for item in value if isinstance(value, tuple) else ():
        yield from _parts(item)


def _infer_list(examples: Sequence[Any], name: str, hints: Hints) -> Layout:
    lengths, kind = set(map(len, examples)), type(examples[0])
    item = infer([item for example in examples for item in example] or [0], name, hints)
    room, is_ragged = max(lengths), len(lengths) > 1
    if not hints.is_constant and (is_ragged or not room or name.split(".")[-1] in hints.resized):
        if room > LONGEST_GROWING_LIST or not isinstance(item, Value):
            return _summary(examples, name)
        room, is_ragged = 4 * room + 24, True
    obstacle = f"{name} is a NumPy array; use a list, a Board or a NumberBoard"
    return List(item, room, is_ragged, kind, obstacle if kind is np.ndarray else "")


def _infer_cards(examples: Sequence[Cards], decks: Sequence[frozenset[Any]]) -> Object:
    kinds = {card for example in examples for card in example._kinds}
    kinds = kinds.union(*(deck for deck in decks if deck & kinds or not kinds))
    counts = List(Value(), len(kinds))
    return Object(Cards, {"_counts": counts}, {"_kinds": sorted(kinds, key=sort_key)})


def _infer_object(examples: Sequence[Any], name: str, hints: Hints) -> Object:
    kind, fields, constants = type(examples[0]), {}, {}
    for key in dict.fromkeys(key for example in examples for key in vars(example)):
        values = [vars(example)[key] for example in examples if key in vars(example)]
        if issubclass(kind, NumberBoard):
            is_fixed = key != "_values"
        else:
            is_fixed = key not in hints.assigned and _never_changes(values)
        if is_fixed:
            constants[key] = values[0]
        else:
            fields[key] = infer(values, f"{name}.{key}".removesuffix("._values"), hints)
            if len(values) < len(examples):
                fields[key].obstacle = f"{name}.{key} is not always there; set it in __init__"
    for key in dir(kind):
        value = getattr(kind, key, None)
        if not (key.startswith("__") or key in fields or callable(value)) and is_constant(value):
            constants.setdefault(key, value)
    return Object(kind, fields, constants)


def _never_changes(values: Sequence[Any]) -> bool:
    """A short list that random play leaves alone may still be one that good play changes."""
    first = values[0]
    if is_constant(first):
        return all(value is first or (is_constant(value) and value == first) for value in values)
    if type(first) not in (list, dict, set) or len(list(_facts(first, ()))) < SMALLEST_TABLE:
        return False
    with contextlib.suppress(ValueError):  # NumPy arrays inside it
        return values.count(first) == len(values)
    return False


def _summary(examples: Sequence[Any], name: str) -> Summary:
    counts = Counter(fact for example in examples for fact, _ in _facts(example, ()))
    commonest = sorted(counts, key=lambda fact: (-counts[fact], sort_key(fact)))[:MOST_FACTS]
    kinds = sorted({type(example).__name__ for example in examples} - {"NoneType"})
    remedies = {
        "dict": "is a dict whose keys change; use a Board, Cards, or the same keys throughout",
        "set": "is a set; use Cards, a Board, or a list of True and False",
        "list": "is a list that grows long, or grows by lists or objects; use Cards or a Board",
    }
    remedy = remedies.get(" ".join(kinds), "changes its type; keep to one")
    facts = {fact: index for index, fact in enumerate(sorted(commonest, key=sort_key))}
    return Summary(facts, f"{name} {remedy}")


def _facts(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[Any, int]]:
    """Facts about a value, each with a number: what a set holds, what a list ends in, and so on."""
    if isinstance(value, int | float | np.number):
        yield path, code_of(value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield (*path, key, "is there"), 1
            yield from _facts(item, (*path, key))
    elif isinstance(value, Collection) and not isinstance(value, str):
        yield (*path, "length"), len(value)
        for index, item in enumerate(value):
            if not is_constant(item):
                yield from _facts(item, (*path, index))
                continue
            yield (*path, "holds", item), 1
            if not isinstance(value, set | frozenset | Cards):
                yield (*path, "from the end", len(value) - index, item), 1
    elif is_constant(value):
        yield (*path, getattr(value, "__name__", value)), 1
    else:
        for index, item in enumerate(getattr(value, "__dict__", {}).values()):
            yield from _facts(item, (*path, index))


def _fitted(row: list[int], size: int) -> list[int]:
    return row if len(row) == size else (row + [ABSENT] * size)[:size]
