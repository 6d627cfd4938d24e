"""Labels for choices, so that local search can make the same choice in another state.

A child's index does not serve: among the cities that are left, the third is another city on each
path. So a child is labelled by the part of its state that tells it from its siblings, such as the
last item of a tuple, or the item that a set has gained. Where no part does, the label is the index.
Labels only guide the search: a poor one costs evaluations, and never gives a wrong result.
"""

import dataclasses
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from azero.optimize.problem import Path, Problem
from azero.optimize.puzzle import Moves

SIBLINGS_COMPARED = 16
MAX_NESTING = 4
_UNFIT = (AttributeError, LookupError, TypeError)
"""What reading a part raises in a state that has another shape."""


class Part(NamedTuple):
    """A place in a state."""

    getters: tuple[Callable[[Any], Any], ...]
    """They lead from the state to the part."""
    is_collection: bool
    """Whether the label is the items that the part has gained or lost, and not the part itself."""

    def labels(self, parent: Any, children: Sequence[Any]) -> list[Hashable] | None:
        """The label of each child. None unless all are different."""
        with suppress(*_UNFIT):
            parts: Any = [parent, *children] if self.is_collection else children
            for getter in self.getters:
                parts = map(getter, parts)
            if self.is_collection:
                before, *after = map(_items, parts)
                changes = map(before.symmetric_difference, after)
                parts = (next(iter(items)) if len(items) == 1 else items for items in changes)
            labels = list(parts)
            if len(set(labels)) == len(labels):
                return labels
        return None


class Labeller:
    """Finds the part that labels the choices at each depth."""

    def __init__(self, problem: Problem[Any]) -> None:
        self._problem = problem
        self._parts: dict[int, Part | None] = {}
        self._known: set[Hashable] = set()

    def __call__(self, path: Path, children: Sequence[Any]) -> Sequence[Hashable]:
        if isinstance(children, Moves):
            return children.actions
        part = self._parts.get(path.depth)
        labels = part and part.labels(path.state, children)
        if not labels and len(children) > 1 and (part or path.depth not in self._parts):
            part = self._parts[path.depth] = self._choose_part(path, children)
            labels = part and part.labels(path.state, children)
        return labels or range(len(children))

    def _choose_part(self, path: Path, children: Sequence[Any]) -> Part | None:
        """The part whose labels recur most in other states, as a city does and a distance not."""
        if not (found := _candidates(path.state, children)):
            return None
        if not (known := self._known):
            first = path.to(children, 0)
            known = set().union(*_candidates(first.state, self._problem.children(first)).values())
        part = max(found, key=lambda each: len(known.intersection(found[each])))
        self._known.update(found[part])
        return part


def are_repeatable(problem: Problem[Any]) -> bool:
    """Whether the start has the same children each time. Some users draw them at random."""
    first, second = (_first(problem.children(problem.start)) for _ in range(2))
    return len(first) == len(second) and not any(
        next(_differences(pair), None) for pair in zip(first, second, strict=True)
    )


def _candidates(parent: Any, children: Sequence[Any]) -> dict[Part, list[Hashable]]:
    siblings = _first(children)
    found = {part: part.labels(parent, siblings) for part in _differences(siblings)}
    return {part: labels for part, labels in found.items() if labels}


def _differences(
    values: Sequence[Any], getters: tuple[Callable[[Any], Any], ...] = ()
) -> Iterator[Part]:
    """Each part in which some of `values` differ."""
    if all(value is values[0] for value in values) or len(getters) > MAX_NESTING:
        return
    with suppress(*_UNFIT):
        inner = _getters(values[0])
        if not inner:
            if any(value != values[0] for value in values):
                yield Part(getters, isinstance(values[0], Set))
            return
        differs = isinstance(values[0], Mapping) and any(
            value.keys() != values[0].keys() for value in values
        )
        for getter in inner:
            with suppress(*_UNFIT):
                for part in _differences(list(map(getter, values)), (*getters, getter)):
                    differs = True
                    yield part
        if differs:
            yield Part(getters, True)


def _getters(value: Any) -> list[Callable[[Any], Any]]:
    if isinstance(value, Mapping):
        return list(map(itemgetter, value))
    if isinstance(value, tuple | list | np.ndarray) or (isinstance(value, str) and value[1:]):
        return list(map(itemgetter, range(len(value))))
    if dataclasses.is_dataclass(value):
        return [attrgetter(field.name) for field in dataclasses.fields(value)]
    names = getattr(value, "__dict__", None) or getattr(value, "__slots__", ())
    return list(map(attrgetter, names))


def _items(collection: Any) -> frozenset[Hashable]:
    return frozenset(collection.items() if isinstance(collection, Mapping) else collection)


def _first(children: Sequence[Any]) -> list[Any]:
    return [children[index] for index in range(min(len(children), SIBLINGS_COMPARED))]
