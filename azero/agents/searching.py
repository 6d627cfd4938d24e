"""The agents that use the tree search: AlphaZero and rollout MCTS."""

import copy
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from azero.agents.base import Agent, Analysis, MoveReport, Turn, resolve_seed
from azero.agents.budgeted import BudgetedAgent
from azero.agents.levels import LEVELS, LevelName, choose_budget
from azero.errors import AzeroError
from azero.evaluators import Evaluator
from azero.evaluators.loading import load_evaluator
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game, Sizes
from azero.game.position import Position
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import require_checkpoint
from azero.parallel.threads import stop_if_abandoned
from azero.search import Budget, Search, Settings
from azero.search.driver import node_bytes
from azero.search.settings import (
    GUMBEL,
    PUCT,
    Exploration,
    FinalMove,
    Seconds,
    Selection,
    Simulations,
    Softness,
    Temperature,
)
from azero.search.view import Branch, Node, SearchTree, principal_variation
from azero.specs import checked

MATCH_BYTES = 128 * 2**20
"""An agent plays as many games at once as their trees fit in this."""
MAX_VARIATION = 20
"""The most moves of the principal variation that an analysis reports."""
ROOT_NOISE = 0.25
"""The root noise of an agent that must not repeat itself."""
FEW_SIMULATIONS = 10
"""With fewer, root noise seldom changes the move, so a varied agent draws from its policy."""

Nodes = Annotated[int, Field(ge=4, le=2**30)]
Leaves = Annotated[int, Field(ge=1, le=4096)]


class SearchAgent(BudgetedAgent):
    """Plays the move that the tree search finds best."""

    working_memory = ("search",)

    def __init__(
        self,
        game: Game[Any],
        evaluator: Evaluator | None,
        settings: Settings,
        budget: Budget,
        nodes: int | None = None,
        cache: bool = True,
        temperature: float = 0.0,
        random_moves: float = 0.0,
    ) -> None:
        super().__init__(game, budget)
        self.temperature, self.random_moves = temperature, random_moves
        self.evaluator, self.settings = evaluator, settings
        self._nodes, self._cache, self._trees = nodes, cache, 1
        # Under a time limit no tree is known to fit, so the agent plays one game at a time.
        affordable = MATCH_BYTES // (node_bytes(game) * (2 * budget.simulations + 16))
        self.boards = max(1, min(Agent.boards, affordable))

    @cached_property
    def search(self) -> Search:
        # Many trees fill a batch by themselves. Only a single tree needs virtual loss.
        settings = self.settings if self._trees == 1 else self.settings._replace(leaves=1)
        return Search(
            self.game,
            self.evaluator,
            settings,
            trees=self._trees,
            simulations=self.budget.simulations,
            nodes=self._nodes,
            cache=self._cache,
        )

    def seated(self, boards: int) -> Self:
        agent = copy.copy(self)
        agent._trees = boards
        _ = agent.search
        return agent

    @property
    def is_deterministic(self) -> bool:
        if self.temperature or self.random_moves or self.settings.noise:
            return False
        if self.settings.select in (PUCT, GUMBEL):  # these draw nothing, though rollouts do
            return self.evaluator is not None or self.budget.simulations < 2
        return self.budget.simulations == 0

    def varied(self) -> Self:
        if not self.is_deterministic:
            return self
        agent = copy.copy(self)
        agent.settings = self.settings._replace(noise=ROOT_NOISE)
        if self.budget.simulations < FEW_SIMULATIONS:
            agent.temperature = 1.0
        return agent

    def choose(self, position: Position, seed: int | None = 0) -> int:
        return self.choose_all([Turn(0, position, resolve_seed(seed))])[0]

    def choose_all(self, turns: Sequence[Turn]) -> list[int]:
        for turn in turns:
            self.require_turn(turn.position)
        with self.lock:
            if self.budget.seconds is None:
                self.search.start_all(turns, self.budget.simulations)
                self.search.run()
            else:
                for turn in turns:
                    list(self._spend_budget(turn, math.inf))
            results = self.search.conclude_all([turn.board for turn in turns])
            return [self._move(turn, best) for turn, (best, _) in zip(turns, results, strict=True)]

    def analyze(self, position: Position, seed: int | None = 0) -> Analysis:
        (analysis,) = self.ponder(position, seed, math.inf)
        return analysis

    def ponder(
        self, position: Position, seed: int | None = 0, interval: float = 0.1
    ) -> Iterator[Analysis]:
        self.require_turn(position)
        analyses = self._analyses(Turn(0, position, resolve_seed(seed)), interval)
        while True:
            with self.lock:  # not held across the yield, since the caller may never resume
                analysis = next(analyses, None)
            if analysis is None:
                return
            yield analysis

    def tree(self) -> SearchTree:
        """What the latest search found."""
        with self.lock:
            if (position := self.search.root(0)) is None:
                raise AzeroError("the agent has no tree yet; let it choose or analyze first")
            arrays, (best, _) = self.search.arrays(0).copy(), self.search.conclude(0)
        root = Node(arrays, position)
        return SearchTree(
            root, len(arrays.nodes), lambda: [root, *principal_variation(root, best)][-1]
        )

    def _move(self, turn: Turn, best: int) -> int:
        """The move to play after a search that found `best`. It is never one proven worse."""
        if not (self.temperature or self.random_moves):
            return best
        rng = random.Random(turn.seed)
        if rng.random() < self.random_moves:
            policy = self.search.policy(turn.board)
            return rng.choice([action for action, share in policy.items() if share > 0])
        if not self.temperature:
            return best
        policy = self.search.policy(turn.board, self.temperature)
        return rng.choices(list(policy), list(policy.values()))[0]

    def _analyses(self, turn: Turn, interval: float) -> Iterator[Analysis]:
        search, position, started = self.search, turn.position, time.perf_counter()
        for simulations in self._spend_budget(turn, interval):
            seconds = time.perf_counter() - started
            (best, value), arrays = search.conclude(0), search.arrays(0)
            best = self._move(turn, best)
            root, name = Node(arrays, position), position.name(best)
            moves = tuple(_report(position, branch) for branch in arrays.branches())
            nodes = islice(principal_variation(root, best), MAX_VARIATION)
            variation = tuple(node.move for node in nodes) or (name,)
            yield Analysis(name, value, moves, simulations, seconds, root.proven, variation)

    def _spend_budget(self, turn: Turn, interval: float) -> Iterator[int]:
        """Spend the budget. Yields the simulations so far after each `interval`, and at the end."""
        search, budget, board = self.search, self.budget, turn.board
        started, deadline, total = time.perf_counter(), budget.deadline(), 0
        # Sequential halving must know its number of simulations in advance. Under a time limit it
        # is run several times, with ever more simulations, for as long as they fit.
        is_repeated = self.settings.select == GUMBEL and budget.seconds is not None
        planned = budget.simulations
        if is_repeated:
            planned = min(planned, max(16, budget.min_simulations))
        while True:
            search.start(board, turn.position, planned, turn.seed + total)
            report_at = time.perf_counter() + interval
            while search.run(min(deadline, report_at)):
                now, so_far = time.perf_counter(), total + search.simulations(board)
                if now >= deadline and so_far >= budget.min_simulations:
                    break
                if now >= report_at:
                    yield so_far
                    if search.root(board) is not turn.position:
                        raise AzeroError("the agent searched another position while it pondered")
                    report_at = time.perf_counter() + interval
                stop_if_abandoned()
            total += (done := search.simulations(board))
            now = time.perf_counter()
            affordable = min(total * (deadline - now) / (now - started), budget.simulations - total)
            if not is_repeated or done < planned or affordable <= max(total // 4, 1):
                yield total
                return
            planned = int(min(affordable, 8 * total))


class AlphaZero(SearchAgent):
    """Tree search guided by a trained network.

    `evaluator` is your own function from observations to logits and values. Without one, the
    network comes from `checkpoint`; without that, it is the one that ships for the game, or else
    that of the game's default run directory.
    """

    name = "az"

    @checked(name)
    def __init__(
        self,
        game: Game[Any],
        evaluator: Evaluator | None = None,
        /,
        *,
        sims: Simulations | None = None,
        seconds: Seconds | None = None,
        level: LevelName | None = None,
        temperature: Temperature = 0.0,
        checkpoint: Path | str | None = None,
        select: Selection = "puct",
        exploration: Exploration | None = None,
        solver: bool = True,
        reuse: bool = True,
        final: FinalMove = "visits",
        nodes: Nodes | None = None,
        leaves: Leaves = 64,
        cache: bool = True,
        softness: Softness | None = None,
        precision: Literal["int8", "fp32"] = "int8",
        device: str = "cpu",
        network: str | Callable[..., Any] | None = None,
    ) -> None:
        budget = choose_budget(sims, seconds, level, has_network=True)
        is_ours = evaluator is None
        if evaluator is None:
            loaded = Checkpoint.load(require_checkpoint(game, checkpoint), game)
            if exploration is None and select in ("puct", "gumbel"):
                exploration = loaded.header.exploration
            softness = softness or loaded.header.softness
            evaluator = load_evaluator(loaded, Sizes.of(game), precision, device, network)
        elif checkpoint is not None:
            raise AzeroError("give an evaluator or a checkpoint, not both")
        solver = solver and budget.simulations > 0  # no simulations means the network alone
        settings = Settings.of(
            select, exploration, solver, reuse, final, leaves=leaves, softness=softness or 1
        )
        random_moves = LEVELS[level].random_moves if level else 0.0
        super().__init__(game, evaluator, settings, budget, nodes, cache, temperature, random_moves)
        # Each process would need a GPU context of its own.
        self.parallel = is_ours and (device == "cpu" or isinstance(game, CompiledGame))


class RolloutMCTS(SearchAgent):
    """Tree search that values each new position by one random game (UCT)."""

    name = "mcts"

    def __init__(
        self,
        game: Game[Any],
        /,
        *,
        sims: Simulations | None = None,
        seconds: Seconds | None = None,
        level: LevelName | None = None,
        temperature: Temperature = 0.0,
        select: Selection = "ucb1",
        exploration: Exploration | None = None,
        solver: bool = True,
        reuse: bool = True,
        final: FinalMove = "visits",
        nodes: Nodes | None = None,
    ) -> None:
        settings = Settings.of(select, exploration, solver, reuse, final)
        budget = choose_budget(sims, seconds, level)
        super().__init__(game, None, settings, budget, nodes, temperature=temperature)


def _report(position: Position, branch: Branch) -> MoveReport:
    move = position.name(branch.action)
    return MoveReport(move, branch.prior, branch.visits, branch.value, branch.proven)
