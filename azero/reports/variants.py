"""The variants of a game side by side, each compared with the first."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from azero.arena.statistics import Estimate
from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.registry import variant
from azero.reports.measures import CLAIM_ERROR, Kind, Measure, format_difference, side, subtract
from azero.specs import defaults_of

MOST_VARIANTS = 24


@dataclass(frozen=True)
class VariantValue:
    variant: str
    value: Estimate
    difference: Estimate | None
    """The value minus that of the first variant, which itself has None."""
    is_clear: bool
    """Whether the difference is too large to be chance, given how many were looked at."""


@dataclass(frozen=True)
class Contrast:
    """One measure, in every variant that has it."""

    measure: str
    kind: Kind
    values: tuple[VariantValue, ...]


@dataclass(frozen=True)
class Variants:
    answer: tuple[str, ...]
    contrasts: tuple[Contrast, ...]


def parse_vary(texts: Iterable[str]) -> dict[str, list[str]]:
    """From texts such as `players=2,3,4`."""
    vary: dict[str, list[str]] = {}
    for text in texts:
        key, equals, values = text.partition("=")
        if not equals or "=" in values:
            raise AzeroError(f"cannot read {text!r}; write --vary KEY=A,B,C once for each key")
        vary.setdefault(key.strip(), []).extend(filter(None, map(str.strip, values.split(","))))
    return vary


def load_variants(game: Game[Any], vary: Mapping[str, Sequence[object]]) -> dict[str, Game[Any]]:
    """A game for each combination of the values, by a name such as `players=3`."""
    if vary and not defaults_of(game.defining_class):
        raise AzeroError(f"{game.spec} has no parameters that --vary can change")
    keys = [key.lower().replace("-", "_") for key in vary]
    combinations = list(itertools.islice(itertools.product(*vary.values()), MOST_VARIANTS + 1))
    if not 0 < len(combinations) <= MOST_VARIANTS:
        raise AzeroError(f"--vary must give from 1 to {MOST_VARIANTS} variants")
    games: dict[str, Game[Any]] = {}
    for values in combinations:
        chosen = dict(zip(keys, values, strict=True))
        loaded = variant(game, {**game.options, **chosen})
        if all(loaded.spec != other.spec for other in games.values()):
            games[", ".join(f"{k}={v}" for k, v in chosen.items()) or game.spec] = loaded
    return games


def compare_variants(measures: Mapping[str, Mapping[str, Measure]]) -> Variants:
    """`measures` is by variant, and then by the measure's name."""
    (first, baseline), *others = measures.items()
    error = CLAIM_ERROR / sum(name in each for _, each in others for name in baseline)
    contrasts, said = [], []
    for name, base in baseline.items():
        values = [VariantValue(first, base.estimate(), None, False)]
        for label, own in ((label, each[name]) for label, each in others if name in each):
            difference = subtract(own.estimate(), values[0].value)
            direction = side(subtract(own.estimate(error), base.estimate(error)))
            values.append(VariantValue(label, own.estimate(), difference, bool(direction)))
            if direction:
                by = format_difference(difference, base.kind)
                said.append(f"{name}: {label} differs from {first} by {by}.")
        contrasts.append(Contrast(name, base.kind, tuple(values)))
    return Variants(tuple(said or [f"No variant clearly differs from {first}."]), tuple(contrasts))
