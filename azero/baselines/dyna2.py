"""TD search, and Dyna-2: TD search whose short-term memory corrects a long-term one."""

import logging
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from azero.baselines.patterns import (
    HISTORY,
    SLOTS,
    START,
    Memories,
    Sarsa,
    empty_memory,
    learn_episodes,
    value_start,
)
from azero.baselines.planner import Plan, Planner
from azero.errors import AzeroError
from azero.files import user_path
from azero.game.compiled_game import CompiledGame
from azero.game.contract import MAX_MOVES, Game
from azero.game.position import Position
from azero.game.slots.store import StateStore
from azero.jit import Array, precompile
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import find_checkpoint
from azero.parallel.threads import Pace
from azero.search.settings import Budget, Seconds, Simulations

Fraction = Annotated[float, Field(ge=0, le=1)]
Horizon = Annotated[int, Field(ge=1, le=MAX_MOVES)]

SEARCH = Sarsa(alpha=0.2, trace=0.5, epsilon=0.1, horizon=8)
SELFPLAY = Sarsa(alpha=0.1, trace=0.5, epsilon=0.1, horizon=MAX_MOVES)
BRIEF_TRAINING = 10**8
"""Without a trained long-term memory, one is learned until about so many features are read."""
MEMORY = "patterns"
"""The name of the long-term memory among a checkpoint's weights."""


class TDSearch(Planner):
    """Learns a linear value function from games simulated from the position, and follows it."""

    boards = 1  # the short-term memory belongs to one game
    working_memory = ("_store", "memories", "_last")

    def __init__(
        self,
        game: Game[Any],
        long_term: Array | None = None,
        /,
        *,
        sims: Simulations | None = None,
        seconds: Seconds | None = None,
        alpha: Fraction = SEARCH.alpha,
        trace: Fraction = SEARCH.trace,
        epsilon: Fraction = SEARCH.epsilon,
        horizon: Horizon = SEARCH.horizon,
    ) -> None:
        self._long_term = empty_memory(game) if long_term is None else long_term
        self._sarsa = Sarsa(float(alpha), float(trace), float(epsilon), horizon)
        super().__init__(game, Budget.of(sims, seconds, 1000))

    def prepare(self) -> None:
        game = self.game
        self._store = StateStore(game, SLOTS)
        self.memories = Memories.of(game, self._long_term, empty_memory(game), self._sarsa.horizon)
        self._last: Position | None = None
        precompile(learn_episodes, self.memories, self._store.states, self._sarsa, 0, 0)
        precompile(value_start, self.memories, self._store.states, 0)

    def plan(self, position: Position, seed: int) -> Plan:
        memories, states, width = self.memories, self._store.states, len(position.legal)
        if not any(before is self._last for before, _ in position.retrace()):
            memories.learned[:] = 0  # this is a new game, so the short-term memory is cleared
        self._last = position
        self._store.put(START, HISTORY, position)
        memories.stream[0], memories.visits[:] = seed, 0
        episodes = self.budget.spend(
            lambda count: learn_episodes(memories, states, self._sarsa, position.ply, count),
            self.pace,
        )
        value_start(memories, states, position.ply)
        values = memories.values[0, :width].tolist()
        ties = [index for index, value in enumerate(values) if value == max(values)]
        return Plan(ties[seed % len(ties)], values, memories.visits[:width].tolist(), episodes)


def dyna2(
    game: Game[Any],
    /,
    *,
    sims: Simulations | None = None,
    seconds: Seconds | None = None,
    checkpoint: Path | None = None,
    alpha: Fraction = SEARCH.alpha,
    trace: Fraction = SEARCH.trace,
    epsilon: Fraction = SEARCH.epsilon,
    horizon: Horizon = SEARCH.horizon,
) -> TDSearch:
    """TD search on top of a long-term memory, from azero train GAME --agent dyna2."""
    if path := user_path(checkpoint) if checkpoint else find_checkpoint(game, "dyna2"):
        long_term = Checkpoint.load(path, game, "dyna2").weights.get(MEMORY)
        empty = empty_memory(game)
        if long_term is None or (long_term.shape, long_term.dtype) != (empty.shape, empty.dtype):
            raise AzeroError(f"{path} is a damaged checkpoint")
    else:
        long_term = _train_briefly(game)
    return TDSearch(
        game,
        long_term,
        sims=sims,
        seconds=seconds,
        alpha=alpha,
        trace=trace,
        epsilon=epsilon,
        horizon=horizon,
    )


class LongTermLearner:
    """Learns the long-term memory by Sarsa(lambda) on whole games of self-play."""

    def __init__(self, game: Game[Any]) -> None:
        self.long_term = empty_memory(game)
        self._memories = Memories.of(game, empty_memory(game), self.long_term, game.max_moves)
        self._store, self._pace = StateStore(game, SLOTS), Pace()
        self._store.put(START, HISTORY, Position(game))
        self.features = len(self._memories.corners)
        precompile(learn_episodes, self._memories, self._store.states, SELFPLAY, 0, 0)

    def play(self, sarsa: Sarsa, budget: Budget, seed: int) -> tuple[int, int, float]:
        """The games played, the positions in them, and the mean squared error of their values."""
        self._memories.stream[0], totals = seed, [(0, 0.0)]
        games = budget.spend(
            lambda n: totals.append(
                learn_episodes(self._memories, self._store.states, sarsa, 0, n)
            ),
            self._pace,
        )
        positions = sum(steps for steps, _ in totals)
        return games, positions, sum(loss for _, loss in totals) / max(positions, 1)


def _train_briefly(game: Game[Any]) -> Array:
    logging.getLogger("azero").warning(
        "dyna2 has no trained long-term memory for %s, so it learns one from a few games. "
        "For a better one, run azero train with --agent dyna2.",
        game.spec,
    )
    learner, seen, width = LongTermLearner(game), 0, len(Position(game).legal)
    cost = width * max(learner.features, 100) * (1 if isinstance(game, CompiledGame) else 30)
    while seen < BRIEF_TRAINING:
        seen += cost * (1 + learner.play(SELFPLAY, Budget(4), seed=seen)[1])
    return learner.long_term
