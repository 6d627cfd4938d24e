"""MCTS is every-visit Monte Carlo control with a table keyed by path."""

import random
from collections.abc import Hashable, Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from azero.baselines.reference import GameModel, Stream
from azero.errors import AzeroError
from azero.experiments.findings import Findings, log_spaced, mean_cells, seeds
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.probe import Probe
from azero.game.registry import load_game
from azero.plots import Curve, Plot
from azero.search import Search, Settings
from azero.search.settings import TableSelection
from azero.search.tree import NONE, ROOT
from azero.tabular import UCB, EpsilonGreedy, Model, MonteCarloSearch, Softmax, Step
from azero.tabular.selection import Randomness, Select

RULES: dict[str, Any] = {"ucb1": UCB, "epsilon-greedy": EpsilonGreedy, "softmax": Softmax}
STAY = 0.9


class TreeAndTable:
    """The compiled tree and the plain table, on the same random stream."""

    def __init__(
        self, game: Game[Any], select: TableSelection, key: Literal["state", "path"], seed: int
    ) -> None:
        settings = Settings.of(select, solver=False)
        rule: Select = RULES[select](settings.exploration)
        self._start, self._model, self._by_path = Position(game), GameModel(game), key == "path"
        self.table = MonteCarloSearch(
            self._model, self._start, Stream(seed), select=rule, key=key, horizon=game.max_moves
        )
        self.tree = Search(game, None, settings)
        self.tree.start(0, self._start, 0, seed)
        self.tree.run()

    def simulate(self) -> None:
        self.table.simulate()
        self.tree.forest.heads["budget"] += 1
        self.tree.run()

    def differences(self) -> int:
        """How many actions in the tree have another count or value in the table."""
        return sum(self._compare(ROOT, self._start, ()))

    def _compare(self, node: int, position: Position, path: tuple[Hashable, ...]) -> Iterator[bool]:
        key = self._model.key(position)
        row = self.table.q.rows.get((*path, key) if self._by_path else key)
        for index, branch in enumerate(self.tree.arrays(0).branches(node)):
            in_table = (row.visits[index], row.values[index]) if row else (0, 0)
            yield in_table != (branch.visits, branch.value or 0)
            if branch.node != NONE and not branch.proven:
                yield from self._compare(
                    branch.node, position.play(branch.action), (*path, key, branch.action)
                )


class Loop(Model):
    """One state and one action. Each step gives 1, and most lead back to the state."""

    def actions(self, state: int) -> Sequence[int]:
        return [0]

    def sample(self, state: int, action: int, rng: Randomness) -> Step:
        return Step(state, action, 1.0, state, rng.random() >= STAY)


def equivalence(
    seed: int,
    runs: int | None,
    /,
    *,
    game: str = "tictactoe",
    sims: Annotated[int, Field(ge=1, le=100_000)] = 1000,
    select: TableSelection = "ucb1",
) -> Findings:
    """Shows that the MCTS tree equals an every-visit Monte Carlo table that is keyed by path."""
    loaded, runs, counts = load_game(game), runs or 10, log_spaced(sims, 14)
    require_sound(loaded)
    if Probe(loaded).has_chance:
        raise AzeroError(
            "the tree and the table treat chance differently; choose a game without it"
        )
    rows: list[list[str | float]] = []
    keyed, looped = [], []
    keys: tuple[Literal["path", "state"], ...] = ("path", "state")
    for key in keys:
        found, sizes = [], []
        for each in seeds(seed, runs):
            both = TreeAndTable(loaded, select, key, each)
            found.append([both.differences() for _ in _run_to(counts, both)])
            sizes.append(len(both.table.q.rows))
        keyed.append(Curve.of_runs(f"table keyed by {key}", counts, found))
        rows.append(
            [
                f"by {key}: actions that differ from the tree",
                *mean_cells([row[-1] for row in found]),
            ]
        )
        rows.append([f"by {key}: rows in the table", *mean_cells(sizes)])
    episodes = log_spaced(100, 8)
    for name in ("first", "every"):
        values = []
        for each in seeds(seed, 50 * runs):
            search = MonteCarloSearch(
                Loop(), 0, random.Random(each), grow="all", first_visit=name == "first"
            )
            values.append([search.q[0, 0] for _ in _run_to(episodes, search)])
        looped.append(Curve.of_runs(f"{name}-visit", episodes, values))
        rows.append(
            [f"loop: {name}-visit value after one episode", *mean_cells([row[0] for row in values])]
        )
    return Findings(
        "MCTS is every-visit Monte Carlo control",
        ("", "mean", "+-"),
        rows,
        (
            Plot(
                f"{loaded.spec}, on one random stream",
                "simulations",
                "actions whose count or value is not the tree's",
                keyed,
                log_x=True,
            ),
            Plot(
                "A problem with a cycle",
                "episodes",
                "estimate",
                [*looped, Curve.of_runs("true value", [], [[1 / (1 - STAY)]])],
                log_x=True,
            ),
        ),
    )


def _run_to(counts: Sequence[int], search: TreeAndTable | MonteCarloSearch) -> Iterator[None]:
    """Simulate, pausing at each of `counts`."""
    for done in range(1, counts[-1] + 1):
        search.simulate()
        if done in counts:
            yield
