"""The agents that use the tree search: AlphaZero and rollout MCTS."""

import copy
import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from azero.agents.base import Agent, Analysis, MoveReport, Turn
from azero.agents.budgeted import BudgetedAgent
from azero.errors import AzeroError
from azero.evaluators import Evaluator
from azero.evaluators.loading import load_evaluator
from azero.game.compiled_game import CompiledGame
from azero.game.contract import Game, Sizes
from azero.game.position import Position
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import require_checkpoint
from azero.search import Budget, Search, Settings
from azero.search.driver import node_bytes
from azero.search.settings import (
    GUMBEL,
    Exploration,
    FinalMove,
    Seconds,
    Selection,
    Simulations,
    Softness,
)
from azero.search.view import Branch, Node, SearchTree, expected_line
from azero.specs import checked

MATCH_BYTES = 128 * 2**20
"""An agent plays no more games at once than their trees fit in this."""
LONGEST_LINE = 20
VARIETY = 0.25
"""The root noise of an agent that must not repeat itself."""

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
    ) -> None:
        super().__init__(game, budget)
        self.evaluator, self.settings = evaluator, settings
        self._nodes, self._cache, self._trees = nodes, cache, 1
        # With a time limit this comes to one board, so each move has a core to itself.
        fitting = MATCH_BYTES // (node_bytes(game) * (2 * budget.simulations + 16))
        self.boards = max(1, min(Agent.boards, fitting))

    @cached_property
    def search(self) -> Search:
        # Many trees fill a batch by themselves. Only a lone one needs virtual loss.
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

    def varied(self) -> Self:
        agent = copy.copy(self)
        if self.evaluator is not None:  # rollouts vary by themselves
            agent.settings = self.settings._replace(noise=VARIETY)
        return agent

    def choose(self, position: Position, seed: int = 0) -> int:
        return self.choose_all([Turn(0, position, seed)])[0]

    def choose_all(self, turns: Sequence[Turn]) -> list[int]:
        for turn in turns:
            self.require_turn(turn.position)
        with self.lock:
            if self.budget.seconds is None:
                self.search.start_all(turns, self.budget.simulations)
                self.search.run()
            else:
                for turn in turns:
                    list(self._think(turn, math.inf))
            results = self.search.conclude_all([turn.board for turn in turns])
        return [action for action, _ in results]

    def analyze(self, position: Position, seed: int = 0) -> Analysis:
        (analysis,) = self.ponder(position, seed, math.inf)
        return analysis

    def ponder(
        self, position: Position, seed: int = 0, interval: float = 0.1
    ) -> Iterator[Analysis]:
        self.require_turn(position)
        thoughts = self._thoughts(position, seed, interval)
        while True:
            with self.lock:  # but not while the caller has a thought, which may be its last
                thought = next(thoughts, None)
            if thought is None:
                return
            yield thought

    def tree(self) -> SearchTree:
        """What the latest search found."""
        with self.lock:
            if (position := self.search.root(0)) is None:
                raise AzeroError("the agent has no tree yet; let it choose or analyze first")
            rows, (best, _) = self.search.rows(0).copy(), self.search.conclude(0)
        root = Node(rows, rows.stem(), position)
        return SearchTree(root, len(rows.nodes), lambda: [root, *expected_line(root, best)][-1])

    def _thoughts(self, position: Position, seed: int, interval: float) -> Iterator[Analysis]:
        search, started = self.search, time.perf_counter()
        for simulations in self._think(Turn(0, position, seed), interval):
            seconds = time.perf_counter() - started
            (best, value), rows = search.conclude(0), search.rows(0)
            root, name = Node(rows, rows.stem(), position), position.name(best)
            moves = tuple(_report(position, branch) for branch in rows.branches())
            line = tuple(node.move for node in islice(expected_line(root, best), LONGEST_LINE))
            yield Analysis(name, value, moves, simulations, seconds, root.proven, line or (name,))

    def _think(self, turn: Turn, interval: float) -> Iterator[int]:
        """Spend the budget. Gives the simulations so far after each `interval`, and at the end."""
        search, seconds = self.search, self.budget.seconds or math.inf
        started, total = time.perf_counter(), 0
        # Sequential halving must know its budget, so it gets ever larger ones while they fit.
        is_growing = self.settings.select == GUMBEL and seconds < math.inf
        planned = min(16, self.budget.simulations) if is_growing else self.budget.simulations
        while True:
            search.start(turn.board, turn.position, planned, turn.seed + total)
            while search.run(min(started + seconds, time.perf_counter() + interval)):
                if time.perf_counter() >= started + seconds:
                    break
                yield total + search.simulations(turn.board)
                if search.root(turn.board) is not turn.position:
                    raise AzeroError("the agent took up another position while it was pondering")
            total += (done := search.simulations(turn.board))
            fitting = total * (seconds / (time.perf_counter() - started) - 1)
            fitting = min(fitting, self.budget.simulations - total)
            if not is_growing or done < planned or fitting <= max(total // 4, 1):
                yield total
                return
            planned = int(min(fitting, 8 * total))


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
        budget = Budget.of(sims, seconds, default=600)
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
        super().__init__(game, evaluator, settings, budget, nodes, cache)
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
        select: Selection = "ucb1",
        exploration: Exploration | None = None,
        solver: bool = True,
        reuse: bool = True,
        final: FinalMove = "visits",
        nodes: Nodes | None = None,
    ) -> None:
        settings = Settings.of(select, exploration, solver, reuse, final)
        super().__init__(game, None, settings, Budget.of(sims, seconds, default=1000), nodes)


def _report(position: Position, branch: Branch) -> MoveReport:
    move = position.name(branch.action)
    return MoveReport(move, branch.prior, branch.visits, branch.value, branch.proven)
