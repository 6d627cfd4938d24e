"""Finding a game from its spec."""

import importlib
import inspect
import math
import os
import pkgutil
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any

from azero.errors import AzeroError, RulesError, summary, unknown
from azero.files import import_file, user_path
from azero.game.compiled_game import CompiledGame, Rules
from azero.game.contract import MAX_ACTIONS, MAX_INPUTS, MAX_MOVES, MAX_SEATS, Game
from azero.game.openspiel import OPENSPIEL, OpenSpielGame
from azero.game.rules.state import State
from azero.jit.faults import rule_seconds
from azero.specs import convert_options, defaults_of, parse_spec, split_spec

_PACKAGE = "azero.games"
"""The built-in games are its modules. Other packages add theirs as entry points of this name."""


def built_in_games() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    return sorted(module.name for module in modules)


def game_names() -> list[str]:
    """The built-in games, and those that installed packages register."""
    return sorted({*built_in_games(), *_registered()})


def game_class(name: str) -> type[Game[Any] | State]:
    """The class of a built-in or registered game, or of the game in a Python file."""
    if name.endswith(".py"):
        return _defined_in(import_file(user_path(name)), name)
    if name.lower() in built_in_games():
        return _defined_in(importlib.import_module(f"{_PACKAGE}.{name.lower()}"), name)
    if (entry := _registered().get(name.lower())) is None:
        if Path(f"{name}.py").is_file():
            raise AzeroError(f"unknown game {name!r}; did you mean {name}.py?")
        raise unknown("game", name, game_names())
    try:
        found = entry.load()
    except Exception as error:
        raise AzeroError(f"the game {name} failed to load: {summary(error)}") from error
    if not (isinstance(found, type) and issubclass(found, Game | State)):
        raise AzeroError(f"the entry point {entry.value} must be a subclass of azero.Game")
    return found


def load_game(game: str | Game[Any] | State) -> Game[Any]:
    """The game that a spec such as `connect4:width=8` or `my_game.py` names.

    A game object is returned as it is. A `State` gives the game that starts from it.
    """
    if isinstance(game, str | os.PathLike):
        game = os.fspath(game)
        name, rest = split_spec(game)
        if name.lower() == OPENSPIEL:
            game = OpenSpielGame(rest)
        else:
            path = user_path(name) if name.endswith(".py") else None
            options = parse_spec(game)[1]
            game = _build(game_class(name), path.stem if path else name.lower(), path, options)
    elif isinstance(game, State):
        from azero.game.rules.build import game_of

        game = game_of(game)
    elif not isinstance(game, Game):
        hint = f"{game.__name__}()" if isinstance(game, type) else "a spec or a Game object"
        raise AzeroError(f"{game!r} is not a game; give {hint}")
    _check_sizes(game)
    return game


def variant(game: Game[Any], options: Mapping[str, object]) -> Game[Any]:
    """The same rules with other parameters; those that are left out take their defaults."""
    if options == game.options:
        return game
    text = {key: str(value) for key, value in options.items()}
    return load_game(_build(game.defining_class, game.name, game.source, text))


def firm_options(game: Game[Any]) -> dict[str, object]:
    """The parameters that a network must have been trained with."""
    return {key: value for key, value in game.options.items() if key not in game.loose_options}


def _build(
    factory: type[Any], name: str, source: Path | None, text: Mapping[str, str]
) -> Game[Any]:
    rule_seconds()  # refuses a bad AZERO_RULE_SECONDS, which the watchdog's thread cannot
    options = convert_options(name, factory, text)
    try:
        if issubclass(factory, State):
            # Imported here, so that other games start without loading the compiler.
            from azero.game.rules.build import game_of
            from azero.game.rules.survey import new_state

            game: Game[Any] = game_of(new_state(factory, options))
        else:
            game = factory(**options)
    except AzeroError:
        raise
    except Exception as error:
        raise AzeroError(f"{name} could not be set up: {summary(error)}") from error
    for reserved in ("source", "options"):
        if getattr(game, reserved) is not getattr(Game, reserved):
            raise RulesError(f"{name} has an attribute {reserved}, which azero needs; rename it")
    game.name, game.source = name, source
    game.options = {
        key: options[key]
        for key, default in defaults_of(factory).items()
        if options.get(key, default) != default
    }
    return game


def _registered() -> dict[str, Any]:
    from importlib.metadata import entry_points  # slow, and built-in games do without it

    return {entry.name.lower(): entry for entry in entry_points(group=_PACKAGE)}


def _defined_in(module: ModuleType, name: str) -> type[Game[Any] | State]:
    classes: list[type[Any]] = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Game | State)
        if value.__module__ == module.__name__
    ]
    # Bases that the file's own classes build on are not the game.
    games = [game for game in classes if not set(game.__subclasses__()) & set(classes)]
    if len(games) != 1:
        found = ", ".join(game.__name__ for game in games) or "none"
        raise AzeroError(
            f"{name} must define one subclass of azero.Game or azero.State; it has {found}"
        )
    if inspect.isabstract(games[0]):
        missing = ", ".join(sorted(games[0].__abstractmethods__))
        raise RulesError(f"{games[0].__name__} in {name} must also define {missing}")
    return games[0]


def _check_sizes(game: Game[Any]) -> None:
    """Arrays are allocated from these, and compiled code trusts them."""
    for size, most in (("seats", MAX_SEATS), ("actions", MAX_ACTIONS), ("max_moves", MAX_MOVES)):
        value = getattr(game, size, None)
        if not isinstance(value, Integral) or not 1 <= int(value) <= most:
            raise RulesError(f"{game.spec} must set {size} from 1 to {most:,}, not to {value!r}")
        if not isinstance(value, int):
            setattr(game, size, int(value))  # it was one of numpy's integers
    shape = getattr(game, "observation_shape", None)
    is_tuple = isinstance(shape, tuple) and all(isinstance(size, Integral) for size in shape)
    if not (is_tuple and shape and min(shape) > 0 and math.prod(shape) <= MAX_INPUTS):
        raise RulesError(
            f"{game.spec} must set observation_shape to a tuple of positive whole numbers, "
            f"with a product of at most {MAX_INPUTS:,}, not to {shape!r}"
        )
    if isinstance(game, CompiledGame) and not isinstance(getattr(game, "rules", None), Rules):
        raise RulesError(
            f"{game.spec} must set rules = Rules(to_move, legal, play, outcome, observe)"
        )
    if game.defines("forbids") and not game.defines("position_key"):
        raise RulesError(f"{game.spec} defines forbids, so it must define position_key too")
