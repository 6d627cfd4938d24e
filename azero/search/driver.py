"""The Python object that owns a forest and runs its searches."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from azero.errors import NetworkError
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.slots import FIRST_FREE, States
from azero.game.slots.store import StateStore, state_bytes
from azero.jit import Array, precompile
from azero.jit.arrays import aligned, enlarged
from azero.parallel.threads import Pace, stop_if_abandoned
from azero.search import batch, result, root
from azero.search.cache import Cache
from azero.search.evaluator import Evaluator
from azero.search.settings import MAX_SIMULATIONS, OUTCOMES, POINTS, Settings
from azero.search.simulate import simulate_with_rollouts
from azero.search.tree import COUNTERS, EDGE, NONE, ROOT, ROOT_EDGE, Forest, node_type
from azero.search.view import TreeArrays

MAX_BYTES = 700 * 2**20
"""The most memory that the trees of one `Search` grow to. After that, they are pruned."""
_FIRST_NODES = 2**16


class Search:
    """Several trees, searched together so that one call of the evaluator serves them all.

    Args:
        evaluator: Gives priors and values. With None, priors are uniform and values are rollouts.
        simulations: The usual budget. It only sizes the arrays, which grow when they must.
        nodes: The most nodes in a tree; by default, as many as fit in `MAX_BYTES`.
        cache: Whether to remember evaluations.
    """

    def __init__(
        self,
        game: Game[Any],
        evaluator: Evaluator | None,
        settings: Settings,
        *,
        trees: int = 1,
        simulations: int = 1000,
        nodes: int | None = None,
        cache: bool = True,
    ) -> None:
        if game.maximises_points and settings.values == OUTCOMES:
            settings = settings._replace(values=POINTS)
        self.game, self.settings = game, settings
        self._max_nodes = nodes or MAX_SIMULATIONS
        # Memory that is never written costs nothing, so a known budget is allocated in advance.
        size = 4 * simulations + 17 if simulations < MAX_SIMULATIONS else _FIRST_NODES
        size = min(size, self._max_nodes)
        # Under half the limit, so that the nodes or the edges can still double, whichever runs out.
        size = max(3, min(size, int(0.49 * MAX_BYTES) // (trees * node_bytes(game))))
        self._store = StateStore(game, trees * size, trees)
        edges = size * len(game.legal(game.initial())) + 2 * game.actions
        self.forest = Forest(
            heads=np.zeros(trees, COUNTERS),
            nodes=aligned((trees, size), node_type(game.seats)),
            edges=np.zeros((trees, edges), EDGE),
            root_edges=np.zeros((trees, game.actions), ROOT_EDGE),
            streams=np.zeros((trees, 1), np.uint64),
            weights=np.zeros(game.actions),
            links=np.zeros(size, np.int32),
        )
        self.forest.heads["budget"] = NONE
        self._roots: list[Position | None] = [None] * trees
        leaves = trees * settings.leaves if evaluator else 0
        self._batch = batch.Batch.allocate(leaves, game.seats, math.prod(game.observation_shape))
        evaluations = 32 * trees * simulations if cache and evaluator else 0
        self._cache = Cache.allocate(evaluations, game.seats, game.actions)
        self._evaluator = evaluator
        self._pace = Pace()
        self.evaluations = 0
        """How many observations the evaluator has been given."""
        self.evaluator_seconds = 0.0
        self._precompile()

    @property
    def states(self) -> States:
        return self._store.states

    def start(self, tree: int, position: Position, simulations: int, seed: int) -> None:
        """Begin a search. If `position` follows from the tree's last one, its subtree is kept."""
        self.start_all([(tree, position, seed)], simulations)

    def start_all(self, searches: Iterable[tuple[int, Position, int]], simulations: int) -> None:
        """As `start`, for each tree, position and seed, at the cost of one call."""
        starts, paths = [], []
        try:
            for tree, position, seed in searches:
                path = self._path_to(tree, position)
                self._roots[tree] = position
                if path is None:
                    self._store.put(FIRST_FREE + tree, tree, position)
                    starts.append((tree, position.ply, 0, simulations, seed))
                else:
                    starts.append((tree, NONE, len(path), simulations, seed))
                    paths += path
            arrays = np.array(starts, root.START), np.array(paths, np.int32)
            root.start(self.forest, self.states, self.settings, *arrays)
        except BaseException:
            self._forget_trees()
            raise

    def run(self, deadline: float = math.inf) -> int:
        """Search until every budget is spent, or until `time.perf_counter()` passes `deadline`.

        Returns how many searches are unfinished.
        """
        self._pace.restart()
        while (searching := self.step()) and time.perf_counter() < deadline:
            stop_if_abandoned()
        return searching

    def step(self) -> int:
        """Do a little of each search, and return how many are unfinished."""
        try:
            if self._evaluator is None:
                with self._pace as most:
                    simulate_with_rollouts(self.forest, self.states, self.settings, most)
            else:
                self._simulate_batch(self._evaluator)
            searching, any_full = root.count_searching(self.forest, self.game.actions)
            if any_full:
                self._make_room()
        except BaseException:
            self._forget_trees()
            raise
        return searching

    def conclude(self, tree: int) -> tuple[int, float]:
        """The action to play, and the value for the seat that plays it."""
        return self.conclude_all([tree])[0]

    def conclude_all(self, trees: Sequence[int]) -> list[tuple[int, float]]:
        results = np.zeros(len(trees), result.RESULT)
        result.conclude(self.forest, self.settings, np.array(trees, np.int64), results)
        return list(zip(results["action"].tolist(), results["value"].tolist(), strict=True))

    def policy(self, tree: int, temperature: float = 1.0) -> dict[int, float]:
        """The search's probability of each legal action, raised to 1 / `temperature`."""
        result.write_policy(self.forest, self.settings, tree, float(temperature))
        actions = self.forest.edges[tree, : self.forest.nodes[tree, ROOT]["width"]]["action"]
        shares = self.forest.weights[: len(actions)]
        return dict(zip(actions.tolist(), shares.tolist(), strict=True))

    def simulations(self, tree: int) -> int:
        """How many simulations the tree's latest search has run."""
        return int(self.forest.heads[tree]["simulations"])

    def arrays(self, tree: int) -> TreeArrays:
        """A tree's nodes and edges, not copied: they are valid until its next search."""
        return TreeArrays.of(self.forest, tree)

    def root(self, tree: int) -> Position | None:
        """The position that a tree was last started from."""
        return self._roots[tree]

    def _forget_trees(self) -> None:
        """After an exception the trees may be half changed, so the next search starts afresh."""
        self._roots = [None] * len(self._roots)
        self.forest.heads["budget"] = NONE

    def _precompile(self) -> None:
        common = (self.forest, self.states, self.settings)
        precompile(root.start, *common, np.zeros(0, root.START), np.zeros(0, np.int32))
        precompile(root.count_searching, self.forest, 0)
        self.conclude_all([])
        if self._evaluator is None:
            precompile(simulate_with_rollouts, *common, 0)
        else:
            output = np.zeros((0, 0), np.float32)
            precompile(batch.collect_batch, *common, self._batch, self._cache)
            precompile(batch.finish_batch, *common, self._batch, self._cache, output, output)

    def _simulate_batch(self, evaluator: Evaluator) -> None:
        arguments = (self.forest, self.states, self.settings, self._batch, self._cache)
        if rows := batch.collect_batch(*arguments):
            observations = self._batch.observations[:rows]
            started = time.perf_counter()
            logits, values = evaluator(observations.reshape(rows, *self.game.observation_shape))
            self.evaluations += rows
            self.evaluator_seconds += time.perf_counter() - started
            logits = _checked("logits", logits, (rows, self.game.actions))
            values = _checked("values", values, (rows, self.game.seats))
            batch.finish_batch(*arguments, logits, values)

    def _path_to(self, tree: int, position: Position) -> list[int] | None:
        """The actions that lead from a tree's root to `position`. None if it cannot be reused."""
        last = self._roots[tree]
        if last is None or not self.settings.reuse:
            return None
        actions: list[int] = []
        if position is not last:
            for before, action in position.retrace():
                actions.append(action)
                if before.ply <= last.ply:
                    return actions[::-1] if before is last else None
            return None
        return actions

    def _make_room(self) -> None:
        """Grow the trees if the limits allow it, and otherwise prune them."""
        nodes, edges = self._size_needed()
        per_node = self.forest.nodes.itemsize + state_bytes(self.game)
        too_big = len(self._roots) * (nodes * per_node + edges * EDGE.itemsize) > MAX_BYTES
        if too_big or nodes > self._max_nodes:
            root.prune(self.forest, self.states)
            # A root keeps all its children, so this may still be more than the limit.
            nodes, edges = self._size_needed()
        self._store.reserve(len(self._roots) * nodes)
        self.forest = self.forest._replace(
            nodes=enlarged(self.forest.nodes, nodes, axis=1),
            edges=enlarged(self.forest.edges, edges, axis=1),
            links=enlarged(self.forest.links, nodes),
        )

    def _size_needed(self) -> tuple[int, int]:
        """The nodes and edges that each tree needs room for, if all are to go on."""
        heads, nodes, edges = (
            self.forest.heads,
            self.forest.nodes.shape[1],
            self.forest.edges.shape[1],
        )
        if heads["nodes"].max() + 2 > nodes:
            nodes = min(2 * nodes, self._max_nodes) if nodes < self._max_nodes else nodes + 2
        if heads["edges"].max() + self.game.actions > edges:
            edges *= 2
        return nodes, edges


def node_bytes(game: Game[Any]) -> int:
    """About how much memory a node of this game takes, with its state and its edges."""
    edges = EDGE.itemsize * len(game.legal(game.initial()))
    return node_type(game.seats).itemsize + state_bytes(game) + edges


def _checked(name: str, output: Any, shape: tuple[int, int]) -> Array:
    array = np.require(output, np.float32, ["C", "W", "E"])
    if array.shape != shape:
        raise NetworkError(f"the network gave {name} of shape {array.shape}; it must be {shape}")
    return array
