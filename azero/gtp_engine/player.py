"""The agent behind an engine: which one plays, how long it searches, and when it resigns."""

import sys
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import Agent, Analysis
from azero.agents.levels import opponent_for
from azero.agents.searching import SearchAgent
from azero.errors import AzeroError, require_range
from azero.game.contract import EMPTY, Game
from azero.game.position import Position
from azero.game.registry import firm_options
from azero.scoring import is_go, is_hopeless
from azero.search.settings import MAX_SECONDS, MAX_SIMULATIONS, Budget
from azero.specs import parse_spec

RESIGN_BELOW = 0.02
FILLED_TO_RESIGN = 1 / 3
"""The share of the board that must be filled. Before that, a handicap may make a game look lost."""
VISITS_TO_RESIGN = 20


class Player:
    def __init__(self, game: Game[Any], agent: AgentLike | None, resign: float) -> None:
        require_range("resign", resign, 0, 0.5)
        self._game, self._asked, self._resign = game, agent, resign
        self.agent = load_agent(opponent_for(game) if agent is None else agent, game).seated(1)
        print(f"{self.agent} plays {game.spec}", file=sys.stderr)

    def for_game(self, game: Game[Any]) -> "Player":
        """The player of the same game with other parameters."""
        if game.spec == self._game.spec:
            return self
        # An agent object fits one board size; and one komi too, if it holds its own game.
        is_bound = hasattr(self._asked, "game") or firm_options(game) != firm_options(self._game)
        if is_bound and not isinstance(self._asked, str | None):
            raise AzeroError(f"{self.agent} plays only {self._game.spec}")
        return Player(game, self._asked, self._resign)

    def within(self, seconds: float | None) -> Agent:
        """The agent, searching for `seconds`. If the user named a budget, that is a limit too."""
        if seconds is None:
            return self.agent
        budget, asked = Budget(MAX_SIMULATIONS), self._asked
        options = parse_spec(asked)[1] if isinstance(asked, str) else {}
        if isinstance(asked, Agent) or {"sims", "seconds", "level"}.intersection(options):
            budget = getattr(self.agent, "budget", budget)
        seconds = min(seconds, budget.seconds or seconds)
        return self.agent.with_budget(Budget(budget.simulations, seconds))

    def for_analysis(self) -> Agent:
        """The agent with no limit on its search, unless it cannot be interrupted."""
        if isinstance(self.agent, SearchAgent):
            return self.agent.with_budget(Budget(MAX_SIMULATIONS, MAX_SECONDS))
        return self.agent

    def resigns(self, position: Position, analysis: Analysis) -> bool:
        if (1 + analysis.value) / 2 >= self._resign:
            return False
        cells = list(self._game.cells(position.state))
        is_late = 1 - cells.count(EMPTY) / len(cells) >= FILLED_TO_RESIGN
        is_sure = sum(move.visits for move in analysis.moves) >= VISITS_TO_RESIGN
        if not (is_late and (analysis.proven or is_sure)):
            return False
        # A network may never have seen this komi, and the search takes dead stones for alive.
        return not is_go(self._game) or is_hopeless(position)
