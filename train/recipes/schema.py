"""A recipe: every setting of a run, and reading settings from TOML and the command line."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from azero.baselines.dyna2 import SELFPLAY, Fraction
from azero.errors import AzeroError, unknown
from azero.files import read_text
from azero.networks.checkpoint import Architecture
from azero.networks.finding import Trainable
from azero.search.settings import SHARPNESS, Exploration, Selection, Simulations, Softness
from azero.specs import invalid

MAX_BYTES = 2**20
NOT_TOML = (ValueError, RecursionError)
"""Besides its own error, the parser raises these for endless digits and endless brackets."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SelfPlay(Section):
    # In a few minutes, many games with a small search teach more than few games with a large one.
    # Gumbel's targets improve on the prior even then, and PUCT's visit counts do not.
    simulations: int = Field(default=16, ge=1, le=100_000)
    select: Selection = "gumbel"
    exploration: Exploration = 1.2
    # Gumbel's target is built on the prior. With a softness of 1, the prior grows more peaked in
    # every iteration, until search stops trying the other moves.
    softness: Softness = 1.25
    sharpness: float = Field(default=SHARPNESS, gt=0, le=100)
    solver: bool = True
    noise: float = Field(default=0.25, ge=0, le=1)
    temperature: float = Field(default=1.0, ge=0, le=1000)
    opening_moves: int = Field(default=10, ge=0, le=10_000)
    parallel_games: int = Field(default=256, ge=1, le=65_536)
    positions: int = Field(default=8192, ge=1, le=10_000_000)
    cache: bool = True


class Play(Section):
    softness: Softness = 2.0


class Replay(Section):
    window: int = Field(default=1_000_000, ge=1, le=1_000_000_000)
    fraction: float = Field(default=0.33, gt=0, le=1)
    reuse: float = Field(default=2.0, gt=0, le=1000)
    outcome_weight: float = Field(default=0.9, ge=0, le=1)
    margin_weight: float = Field(default=0.5, ge=0, le=1)
    symmetries: bool = True


class Learning(Section):
    batch_size: int = Field(default=1024, ge=1, le=65_536)
    learning_rate: float = Field(default=0.005, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    value_weight: float = Field(default=1.0, ge=0)
    ownership_weight: float = Field(default=1.0, ge=0)


class Strength(Section):
    tests: int = Field(default=8, ge=0, le=1000)
    simulations: int = Field(default=100, ge=0, le=100_000)
    opponents: tuple[Simulations, ...] = (100, 1000)
    games: int = Field(default=48, ge=1, le=10_000)


class Dyna2(Section):
    alpha: Fraction = SELFPLAY.alpha
    trace: Fraction = SELFPLAY.trace
    epsilon: Fraction = SELFPLAY.epsilon
    games: int = Field(default=2000, ge=1, le=10_000_000)


class Recipe(Section):
    """`docs/training.md` explains each setting."""

    agent: Trainable = "az"
    minutes: float | None = Field(default=None, gt=0, le=1_000_000)
    iterations: int | None = Field(default=None, ge=1, le=1_000_000_000)
    seed: int = Field(default=0, ge=0, lt=2**63)
    network: Architecture = Architecture()
    selfplay: SelfPlay = SelfPlay()
    play: Play = Play()
    replay: Replay = Replay()
    learner: Learning = Learning()
    strength: Strength = Strength()
    dyna2: Dyna2 = Dyna2()

    def with_settings(self, settings: Mapping[str, Any]) -> "Recipe":
        """A copy with these changes, whose keys are dotted."""
        nested = self.model_dump()
        known = dict(flatten(nested))
        for key, value in overlaid(known, settings).items():
            if key not in known:
                raise _unknown_setting(key, list(known))
            section, _, name = key.rpartition(".")
            (nested[section] if section else nested)[name] = value
        try:
            return Recipe.model_validate(nested)
        except ValidationError as error:
            raise invalid(error) from None

    def settings(self) -> dict[str, Any]:
        """Every setting under its dotted key, as TOML would give it."""
        return dict(flatten(self.model_dump(mode="json")))

    def differences(self, other: "Recipe") -> dict[str, tuple[Any, Any]]:
        """Each setting but the budget in which `other` differs: this one's value, and its own."""
        old, new = (dict(flatten(r.model_dump(exclude=set(BUDGETS)))) for r in (self, other))
        return {key: (old[key], new[key]) for key in old if old[key] != new[key]}


BUDGETS = ("minutes", "iterations")


def chosen_settings(config: Path | None, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """What the user asked for, with dotted keys."""
    return overlaid(overlaid({}, read_settings(config) if config else {}), dict(flatten(overrides)))


def overlaid(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """`upper` over `lower`. A budget of one kind replaces one of the other."""
    budgets = [budget for budget in BUDGETS if upper.get(budget) is not None]
    if len(budgets) > 1:
        raise AzeroError("give minutes or iterations, not both")
    given = {key: value for key, value in upper.items() if key in budgets or key not in BUDGETS}
    return {**lower, **dict.fromkeys(BUDGETS if budgets else ()), **given}


def parse_setting(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML, or else a bare word."""
    key, equals, value = text.partition("=")
    if not equals:
        raise AzeroError(f"cannot read the setting {text!r}; write it as KEY=VALUE")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except NOT_TOML:
        return key.strip(), value.strip()


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings with dotted keys."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return dict(flatten(tomllib.loads(read_text(path, MAX_BYTES))))
    except NOT_TOML as error:
        raise AzeroError(f"{path} is not valid TOML: {error}") from error


def _unknown_setting(key: str, known: list[str]) -> AzeroError:
    # The commonest slip is to leave out the section, or to name the wrong one.
    if same_name := [each for each in known if each.split(".")[-1] == key.split(".")[-1]]:
        return AzeroError(f"unknown setting {key!r}; did you mean {' or '.join(same_name)}?")
    return unknown("setting", key, known)
