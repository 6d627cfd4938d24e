"""The agents that plan with a table of action values: flat rollouts and every-visit control."""

import copy
import math
import time
from typing import Any, Self

import numpy as np

from azero.agents.base import Agent, Analysis, MoveReport
from azero.baselines.table import LINE, SLOTS, START, Table, run_episodes
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.rules import CompiledGame
from azero.game.store import StateStore
from azero.jit import precompile
from azero.search.settings import (
    UCB1_EXPLORATION,
    Budget,
    Exploration,
    FinalMove,
    Seconds,
    Simulations,
)
from azero.threads import Pace, stop_if_abandoned

FASTEST_RATE = 3_000_000
"""Episodes a second, for sizing the table of an agent with a time limit."""


class TableAgent(Agent):
    """Runs episodes from the position, with an empty table for each move."""

    def __init__(
        self, game: Game[Any], budget: Budget, depth: int, exploration: float, rank: FinalMove
    ) -> None:
        self.game, self.budget = game, budget
        self.parallel = isinstance(game, CompiledGame)
        self._depth, self._exploration, self._rank = depth, float(exploration), rank
        self._store, self._pace = StateStore(game, SLOTS), Pace()
        table, stream = Table.holding(1, 1, 1), np.zeros(1, np.uint64)
        precompile(run_episodes, table, self._store.states, 0, 0, 0.0, stream, 0)

    def seated(self, boards: int) -> Self:
        agent = copy.copy(self)
        agent._store, agent._pace = StateStore(self.game, SLOTS), Pace()
        return agent

    def choose(self, position: Position, seed: int) -> int:
        return int(self._best(self._plan(position, seed)[0])["action"])

    def analyze(self, position: Position, seed: int) -> Analysis:
        started = time.perf_counter()
        pairs, episodes = self._plan(position, seed)
        seconds = time.perf_counter() - started
        moves = tuple(
            MoveReport(position.name(action), 1 / len(pairs), visits, value if visits else None)
            for value, action, visits in pairs.tolist()
        )
        value, action, _ = self._best(pairs).tolist()
        return Analysis(position.name(action), value, moves, episodes, seconds)

    def _plan(self, position: Position, seed: int) -> tuple[Any, int]:
        """The table's row for `position`, and the number of episodes behind it."""
        budget, game = self.budget, self.game
        deadline = time.perf_counter() + (budget.seconds or math.inf)
        expected = budget.simulations if budget.seconds is None else budget.seconds * FASTEST_RATE
        size = 1 if self._depth == 1 else int(expected) + 1
        table = Table.holding(size, game.actions, game.max_moves)
        self._store.put(START, LINE, position)
        stream, episodes = np.array([seed], np.uint64), 0
        arguments = (
            table,
            self._store.states,
            position.ply,
            self._depth,
            self._exploration,
            stream,
        )
        self._pace.restart()
        while True:
            with self._pace as most:
                count = min(most, budget.simulations - episodes)
                run_episodes(*arguments, count)
            episodes += count
            if episodes == budget.simulations or time.perf_counter() > deadline:
                return table.pairs[: len(position.legal)], episodes
            stop_if_abandoned()

    def _best(self, pairs: Any) -> Any:
        return pairs[np.lexsort((pairs["value"], pairs[self._rank], pairs["visits"] > 0))[-1]]


class FlatRollouts(TableAgent):
    """Flat Monte Carlo: equally many random games after each move."""

    name = "rollout"

    def __init__(
        self, game: Game[Any], /, *, sims: Simulations | None = None, seconds: Seconds | None = None
    ) -> None:
        # With exploration this large, UCB1 simply takes the actions in turn.
        super().__init__(game, Budget.of(sims, seconds, 1000), 1, exploration=1e15, rank="value")


class EveryVisit(TableAgent):
    """Every-visit Monte Carlo control from the present state, in a table keyed by state."""

    name = "every-visit"

    def __init__(
        self,
        game: Game[Any],
        /,
        *,
        sims: Simulations | None = None,
        seconds: Seconds | None = None,
        exploration: Exploration = UCB1_EXPLORATION,
        final: FinalMove = "visits",
    ) -> None:
        super().__init__(game, Budget.of(sims, seconds, 1000), game.max_moves, exploration, final)
