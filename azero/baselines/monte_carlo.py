"""The agents that plan with a table of action values: flat rollouts and every-visit control."""

import math
from pathlib import Path
from typing import Any, Literal

import numpy as np

from azero.agents.levels import LevelName, choose_budget
from azero.baselines.guided import GuidedRollouts
from azero.baselines.planner import Plan, Planner, plan_from_means
from azero.baselines.table import HISTORY, MAX_STATES, SLOTS, START, Control, Table, run_episodes
from azero.evaluators.loading import trained_evaluator
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.slots.store import StateStore
from azero.jit import precompile
from azero.search.settings import (
    UCB1,
    Budget,
    Exploration,
    FinalMove,
    Seconds,
    Settings,
    Simulations,
    TableSelection,
)

FASTEST_RATE = 3_000_000
"""An upper bound on episodes a second. It sizes the table of an agent with a time limit."""


class TableAgent(Planner):
    """Runs episodes from the position, with an empty table for each move unless it keeps one."""

    working_memory = ("_store", "table")

    def __init__(
        self,
        game: Game[Any],
        budget: Budget,
        control: Control,
        final: FinalMove,
        keep: bool = False,
    ) -> None:
        self._control, self._final = control, final
        self._kept = Table.allocate(MAX_STATES, game.actions, game.max_moves) if keep else None
        super().__init__(game, budget)
        if keep:  # its copies share the table, and each game learns from those before it
            self.parallel, self.boards = False, 1

    def prepare(self) -> None:
        self._store, self.table = StateStore(self.game, SLOTS), Table.allocate(1, 1, 1)
        stream = np.zeros(1, np.uint64)
        precompile(run_episodes, self.table, self._store.states, self._control, 0, stream, 0)

    def plan(self, position: Position, seed: int) -> Plan:
        budget, game = self.budget, self.game
        seconds = math.inf if budget.seconds is None else budget.seconds
        expected = min(budget.simulations, seconds * FASTEST_RATE)
        size = 1 if self._control.depth == 1 else int(expected) + 1
        self.table = table = self._kept or Table.allocate(size, game.actions, game.max_moves)
        self._store.put(START, HISTORY, position)
        stream = np.array([seed], np.uint64)

        def run(count: int) -> int:
            return run_episodes(
                table, self._store.states, self._control, position.ply, stream, count
            )

        is_full = 2 * (table.used["entries"] + 1) >= len(table.entries) or (
            table.used["pairs"] + game.actions > len(table.pairs)
        )
        if self._kept and is_full:  # clear it, since the start needs an entry
            table.entries[:], table.pairs[:] = 0, 0
            table.used["entries"] = table.used["pairs"] = 0
        if not table.entries[place := run(0)]["width"]:
            run(1)  # this episode only adds the start to the table
        episodes = budget.spend(run, self.pace)
        _, first, width = table.entries[place].tolist()
        pairs = table.pairs[first : first + width]
        values, visits = pairs["value"].tolist(), pairs["visits"].tolist()
        return plan_from_means(values, visits, self._final == "visits", episodes)


def flat_rollouts(
    game: Game[Any],
    /,
    *,
    sims: Simulations | None = None,
    seconds: Seconds | None = None,
    level: LevelName | None = None,
    policy: Literal["random", "network"] = "random",
    checkpoint: Path | None = None,
) -> Planner:
    """Flat Monte Carlo: equally many games after each move, played at random or by a network."""
    budget = choose_budget(sims, seconds, level)
    if policy == "network" or checkpoint:
        return GuidedRollouts(game, budget, trained_evaluator(game, checkpoint))
    # With exploration this large, UCB1 simply takes the actions in turn.
    return TableAgent(game, budget, Control(UCB1, 1e15, by_path=False, depth=1), "value")


def every_visit(
    game: Game[Any],
    /,
    *,
    sims: Simulations | None = None,
    seconds: Seconds | None = None,
    select: TableSelection = "ucb1",
    exploration: Exploration | None = None,
    key: Literal["state", "path"] = "state",
    keep: bool = False,
    final: FinalMove = "visits",
) -> TableAgent:
    """Every-visit Monte Carlo control from the present state, in a table."""
    rule = Settings.of(select, exploration)
    control = Control(rule.select, rule.exploration, key == "path", game.max_moves)
    return TableAgent(game, Budget.of(sims, seconds, 1000), control, final, keep)
