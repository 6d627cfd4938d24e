"""What our searching and planning agents share: a budget, and memory that compiled code uses."""

import threading
from typing import Any, ClassVar, Self

from azero.agents.base import Agent
from azero.errors import OtherGame
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.game.position import Position
from azero.search.settings import Budget


class BudgetedAgent(Agent):
    """An agent with a budget, and with arrays that its compiled code works in.

    A lock lets one thread use the arrays at a time. They hold memory addresses, so they are not
    copied or pickled with the agent: the copy allocates its own.
    """

    parallel = True
    working_memory: ClassVar[tuple[str, ...]]
    """The names of the attributes that hold the arrays."""

    def __init__(self, game: Game[Any], budget: Budget) -> None:
        require_sound(game)
        self.game, self.budget = game, budget
        self._checked_game = game
        """The last game object that was found to have the same rules."""
        self._allocate()

    def require_turn(self, position: Position) -> None:
        """Refuse a position of another game, whose state our rules would misread."""
        game = position.game
        if game is not self.game and game is not self._checked_game:
            if not _have_same_rules(game, self.game):
                other = "other rules of it" if game.spec == self.game.spec else self.game.spec
                raise OtherGame(f"{self} cannot play {game.spec}: it was loaded for {other}")
            self._checked_game = game
        position.require_choice()

    def with_budget(self, budget: Budget) -> Self:
        agent = object.__new__(type(self))
        vars(agent).update(vars(self), budget=budget)
        return agent

    def __getstate__(self) -> dict[str, Any]:
        dropped = ("lock", *self.working_memory)
        return {name: value for name, value in vars(self).items() if name not in dropped}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._allocate()

    def _allocate(self) -> None:
        """Make what a copy does not share with its original."""
        self.lock = threading.RLock()


def _have_same_rules(one: Game[Any], other: Game[Any]) -> bool:
    if type(one) is not type(other):
        return False
    if "options" in vars(one) and "options" in vars(other):  # as `load_game` sets them
        return one.spec == other.spec
    return Identity.of(one).behaviour == Identity.of(other).behaviour
