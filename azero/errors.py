"""Errors that name a cause and a remedy. The command line prints them as one line."""

import difflib
import functools
import logging
from collections.abc import Iterable
from numbers import Real
from typing import cast


class AzeroError(Exception):
    """Something that the user can put right: a bad spec, move, file or setting."""


class RulesError(AzeroError):
    """A game broke the game contract."""


class NetworkError(AzeroError):
    """A network or evaluator gave numbers that cannot be used."""


class OtherGame(AzeroError):
    """An agent, a checkpoint or a run was made for another game, or for other rules."""


class OutOfRange(AzeroError):
    """A number is outside the range from `least` to `most`."""

    least: float
    most: float


RESIGNED = "resigned"
"""The reason of a `Forfeit` by an agent that gave up, as opposed to one that failed."""


class Forfeit(AzeroError):
    """An agent gives up a game, or cannot go on with it. In a match it loses that game."""

    def __init__(self, agent: object, reason: str) -> None:
        super().__init__(f"{agent} {reason}")
        self.reason = reason


def unknown(kind: str, name: str, valid: Iterable[str]) -> AzeroError:
    """The error for a name that is not among `valid`, with the nearest ones that are."""
    choices = sorted(valid)
    if nearest := difflib.get_close_matches(name, choices):
        return AzeroError(f"unknown {kind} {name!r}; did you mean {' or '.join(nearest)}?")
    remedy = f"choose from {', '.join(choices)}" if choices else "there are none"
    return AzeroError(f"unknown {kind} {name!r}; {remedy}")


def require_range(name: str, value: float, least: float, most: float) -> None:
    """Refuse a setting that is out of range, or NaN."""
    try:
        is_in_range = least <= value <= most
    except (TypeError, ValueError):
        raise AzeroError(f"{name} must be a number, not {value!r}") from None
    if not is_in_range:
        error = OutOfRange(f"{name} must be from {least:,} to {most:,}, not {value}")
        error.least, error.most = least, most
        raise error


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """`value` as an `int`, if it is a whole number in the range. It may be written as `1e3`."""
    if not isinstance(value, Real) or value % 1 != 0:
        raise AzeroError(f"{name} must be a whole number, not {value!r}")
    require_range(name, number := int(cast(float, value)), least, most)
    return number


def summary(error: BaseException) -> str:
    """Someone else's exception, cut down to fit in a one-line message."""
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0]}" if lines else type(error).__name__


@functools.cache
def warn_once(message: str) -> None:
    logging.getLogger("azero").warning("%s", message)
