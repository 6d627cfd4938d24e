"""Finding a game from its spec."""

import importlib
import inspect
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

from azero.errors import AzeroError, RulesError, unknown
from azero.files import import_file
from azero.game.contract import MAX_ACTIONS, MAX_MOVES, MAX_SEATS, Game
from azero.specs import convert_options, defaults_of, parse_spec

_BUILT_IN = "azero.games"


def game_names() -> list[str]:
    """The built-in games: one for each module of `azero.games`."""
    modules = pkgutil.iter_modules(importlib.import_module(_BUILT_IN).__path__)
    return sorted(module.name for module in modules)


def game_class(name: str) -> type[Game[Any]]:
    """The class of a built-in game, or of the game in a Python file."""
    if name.endswith(".py"):
        return _defined_in(import_file(Path(name).expanduser()), name)
    if name.lower() not in game_names():
        raise unknown("game", name, game_names())
    return _defined_in(importlib.import_module(f"{_BUILT_IN}.{name.lower()}"), name)


def load_game(game: str | Game[Any]) -> Game[Any]:
    """The game that a spec such as `connect4:width=8` or `my_game.py` names.

    A game object is returned as it is.
    """
    if isinstance(game, str):
        name, text = parse_spec(game)
        factory = game_class(name)
        options = convert_options(name, factory, text)
        game = factory(**options)
        game.name = Path(name).stem if name.endswith(".py") else name.lower()
        game.options = {
            key: options[key]
            for key, default in defaults_of(factory).items()
            if options.get(key, default) != default
        }
    _check_sizes(game)
    return game


def _defined_in(module: ModuleType, name: str) -> type[Game[Any]]:
    classes = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Game)
        if value.__module__ == module.__name__
    ]
    # Bases that the file's own classes build on are not the game.
    games = [game for game in classes if not set(game.__subclasses__()) & set(classes)]
    if len(games) != 1:
        raise AzeroError(f"{name} must define one subclass of azero.Game; it has {len(games)}")
    if inspect.isabstract(games[0]):
        missing = ", ".join(sorted(games[0].__abstractmethods__))
        raise RulesError(f"{games[0].__name__} in {name} must also define {missing}")
    return games[0]


def _check_sizes(game: Game[Any]) -> None:
    """Arrays are allocated from these, and compiled code trusts them."""
    for size, most in (("seats", MAX_SEATS), ("actions", MAX_ACTIONS), ("max_moves", MAX_MOVES)):
        value = getattr(game, size, None)
        if not isinstance(value, int) or not 1 <= value <= most:
            raise RulesError(f"{game.spec} must set {size} from 1 to {most:,}, not to {value}")
    shape = getattr(game, "observation_shape", None)
    if not (isinstance(shape, tuple) and shape and all(size > 0 for size in shape)):
        raise RulesError(f"{game.spec} must set observation_shape to a tuple of positive sizes")
    if game.defines("forbids") and not game.defines("position_key"):
        raise RulesError(f"{game.spec} defines forbids, so it must define position_key too")
