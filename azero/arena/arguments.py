"""Checking the arguments that programs pass to `compare`, `balance` and the like."""

import functools
import inspect
import typing
from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar

from azero.specs import convert_text

P = ParamSpec("P")
T = TypeVar("T")

MAX_GAMES = 100_000

OnProgress: TypeAlias = Callable[[int, int], None] | None
"""Called with the work done so far and its total, from any thread."""


def convert_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """Convert each keyword-only argument to its declared type, so `games=1e3` is 1000, or refuse
    it with a message that names it."""
    parameters = inspect.signature(function).parameters.values()
    hints = typing.get_type_hints(function)
    types = {p.name: hints[p.name] for p in parameters if p.kind is p.KEYWORD_ONLY}

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> T:
        for name in keywords.keys() & types.keys():
            keywords[name] = convert_text(name, types[name], keywords[name])
        return function(*arguments, **keywords)

    return call
