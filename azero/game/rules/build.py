"""Making a game of a `State`: compiled if it can be, and otherwise as Python, with one notice."""

import linecache
import re

from azero.errors import warn_once
from azero.game.rules.compiler.game import CompiledRulesGame
from azero.game.rules.compiler.translate import Uncompilable
from azero.game.rules.game import PythonGame, RulesGame
from azero.game.rules.interpreter import place
from azero.game.rules.state import State
from azero.game.rules.survey import Survey, checked_start


def game_of(state: State) -> RulesGame:
    """The game that starts from `state`, as `__init__` left it.

    Both forms have the same actions and inputs, so each can use the other's checkpoints.
    """
    survey = Survey(checked_start(state))
    game = PythonGame(survey)
    if not survey.start.compiled:
        return game
    try:
        if obstacle := survey.layout.obstacle:  # it begins with self.NAME
            raise Uncompilable(obstacle, re.split(r"\W", obstacle)[1])
        return CompiledRulesGame(game, survey)
    except Uncompilable as error:
        remedy, *name = error.args
        where = f"{_place_of(type(state), *name)}: " if name else ""
        warn_once(f"{type(state).__name__} runs as Python, many times slower. {where}{remedy}.")
        return game


def _place_of(kind: type[State], name: str) -> str:
    """Where a method is defined, or an attribute is first given a value."""
    file = kind.play.__code__.co_filename
    patterns = (rf"def {name}\(", rf"^\s+{name}: |^    {name} =|\bself\.{name}\b.*=")
    for pattern in patterns:
        for number, line in enumerate(linecache.getlines(file), 1):
            if re.search(pattern, line):
                return place(file, number)
    return f"the attribute {name}"
