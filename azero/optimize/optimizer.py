"""The optimiser: a descent with a tree search before each step, and then local search."""

import reprlib
from collections.abc import Callable, Iterable
from typing import Any, Generic, Literal, get_args

import numpy as np

from azero.agents.base import resolve_seed
from azero.errors import AzeroError, require_range, unknown
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.optimize.as_game import ProblemGame
from azero.optimize.labels import are_repeatable
from azero.optimize.local import LocalSearch
from azero.optimize.problem import MAX_EVALUATIONS, Loss, Problem, Result, S
from azero.optimize.puzzle import Puzzle
from azero.optimize.transforms import NAMED, Transform
from azero.search import Search, Settings
from azero.search.settings import BEST_FINAL_STATE, BEST_STATE, MAX_SIMULATIONS, SCORES
from azero.search.tree import NONE, ROOT
from azero.search.view import Node, SearchTree, TreeArrays

StepRule = Literal["visits", "value", "loss"]

TREE_SHARE = 0.1
"""The share of a limit on evaluations that the tree search gets before local search begins."""


class Optimizer(Generic[S]):
    """Minimises `loss` over the states that `children` leads to from `start`.

    In place of all three, `start` may be a game for one seat, or a position of one.

    Args:
        simulations: For each step. Each evaluates the loss once at most.
        exploration: The constant of UCB1.
        max_children: Of a state with more, only a random sample of this many is searched.
        transform: From loss to value: `sigmoid`, `tanh`, `negation` or your own function. By
            default, the loss is measured against its range in the tree, so its scale has no effect.
        step_by: Go to the child with the most `visits`, the one above the node with the best mean
            `value`, or the one above the least `loss`.
        reuse: Keep the subtree of each step.
        leaves_only: Only a state without children can be the answer; the losses of the others
            are a guide.
        evaluations: The calls of the loss that `run` spends. A tree without end needs this.
        local_search: Whether `run` also uses greedy descent and simulated annealing.
    """

    def __init__(
        self,
        start: S,
        children: Callable[[S], Iterable[S]] | None = None,
        loss: Callable[[Any], Loss] | None = None,
        *,
        simulations: int = 100,
        exploration: float = 1.41,
        max_children: int | None = None,
        transform: str | Transform | None = None,
        step_by: StepRule = "visits",
        reuse: bool = True,
        leaves_only: bool = False,
        evaluations: int | None = None,
        local_search: bool = True,
        seed: int | None = 0,
    ) -> None:
        require_range("simulations", simulations, 1, MAX_SIMULATIONS)
        require_range("exploration", exploration, 0, 10**6)
        if step_by not in get_args(StepRule):
            raise unknown("step_by", step_by, get_args(StepRule))
        if isinstance(transform, str):
            if transform not in NAMED:
                raise unknown("transform", transform, NAMED)
            transform = NAMED[transform]()
        self._simulations, self._step_by = int(simulations), step_by
        self._uses_local_search = local_search
        options: dict[str, Any] = {
            "leaves_only": leaves_only,
            "evaluations": evaluations,
            "max_children": max_children,
            "seed": resolve_seed(seed),
        }
        self._problem: Problem[Any]
        if children is None:
            self._problem = Puzzle(start, loss, **options)
        elif loss is None:
            raise AzeroError("give a loss as well as the children")
        else:
            self._problem = Problem(start, children, loss, **options)
        self._game = ProblemGame(self._problem, transform, step_by == "loss", reuse)
        self._problem.caches_losses = children is None or are_repeatable(self._problem)
        settings = Settings.of("ucb1", exploration, reuse=reuse)._replace(
            values=SCORES._replace(adaptive=transform is None),
            goal=BEST_FINAL_STATE if leaves_only else BEST_STATE,
        )
        self._search = Search(self._game, None, settings, simulations=self._simulations)
        self._position = Position(self._game)
        self._has_converged = False
        self._is_exhausted = False
        """Whether one search from the start has solved the whole tree, or its sample."""

    def step(self) -> tuple[S, bool]:
        """Search, and go down to a child. Returns the new state, and whether the descent is over:
        all below it is solved, or the evaluations are spent. The state is then the best seen."""
        if not self._has_converged:
            self._step(self._problem.max_evaluations)
        if self._has_converged:
            return self._problem.best.state, True
        return self._position.state.path.state, False

    def run(self) -> Result[S]:
        """Take the remaining steps, and improve on the best answer by local search.

        Without a limit on `evaluations`, local search gets as many as came before it. With one,
        all are spent, unless the whole tree is searched first.
        """
        problem = self._problem
        has_limit = problem.max_evaluations < MAX_EVALUATIONS
        if self._uses_local_search and problem.evaluations_left and not self._is_exhausted:
            self._uses_local_search, local = False, LocalSearch(problem)
            local.find_first_path()
            share = int(TREE_SHARE * problem.evaluations_left) if has_limit else MAX_EVALUATIONS
            self._descend_until(problem.evaluations + share, restarts=has_limit)
            if not self._is_exhausted:
                budget = problem.evaluations_left if has_limit else problem.evaluations
                local.anneal(budget, counts_cost=not has_limit)
        self._descend_until(problem.max_evaluations, restarts=has_limit)
        self.step()
        return self.result

    @property
    def result(self) -> Result[S]:
        """The best so far."""
        return self._problem.result()

    def tree(self) -> SearchTree:
        """What the latest step's search found. Its nodes have a `state` and a `loss`."""
        if (position := self._search.root(0)) is None:
            raise AzeroError("there is no tree yet; take a step first")
        arrays = self._search.arrays(0).copy()
        root = ChoiceNode(arrays, position)
        return SearchTree(root, len(arrays.nodes), lambda: self._least_below(root))

    def _descend_until(self, evaluations: int, restarts: bool) -> None:
        """Take steps until there have been so many evaluations. With `restarts`, each descent that
        ends is followed by a new one from the start, with twice the simulations."""
        problem = self._problem
        while problem.evaluations_left and problem.evaluations < evaluations:
            if self._has_converged:
                if self._is_exhausted or not restarts:
                    return
                self._game.restart()
                self._position = Position(self._game)
                self._simulations = min(2 * self._simulations, MAX_SIMULATIONS)
            self._step(evaluations)

    def _step(self, evaluations: int) -> None:
        """One step, whose search stops early once there have been so many evaluations."""
        problem, position, search = self._problem, self._position, self._search
        is_forced = len(position.state.children) == 1 and position.ply > 0
        left = 1 if is_forced else self._simulations
        while True:  # a simulation that finds its loss in the cache costs no evaluation
            count = min(left, evaluations - problem.evaluations, problem.evaluations_left)
            search.start(0, position, count, derive_seed(problem.rng.getrandbits(62)))
            search.run()
            arrays, left = search.arrays(0), left - count
            if not (left and count) or arrays.root().proven:
                break
        position.previous = None  # the search has followed it, and memory must not grow with depth
        is_solved = arrays.root().proven
        self._is_exhausted = is_solved and position.ply == 0
        problem.is_proven |= self._is_exhausted and not position.state.is_partial
        self._has_converged = is_solved or not problem.evaluations_left
        if not (self._has_converged or left):
            self._position = position.play(self._choose(arrays))
            self._game.begin_at(self._position.state)

    def _choose(self, arrays: TreeArrays) -> int:
        """The action to step along, by `step_by`. A solved child has no state left to find."""
        evaluated = self._position.state.evaluated
        branches = [branch for branch in arrays.branches() if not branch.proven]
        if not (tried := [branch for branch in branches if branch.node != NONE]):
            return self._problem.rng.choice(branches).action
        if self._step_by == "visits":
            return max(tried, key=lambda each: (each.visits, each.value)).action
        if self._step_by == "loss":
            return min(tried, key=lambda each: (evaluated[each.action].least, -each.visits)).action
        above = _child_above_best_value(arrays)
        return next(each.action for each in tried if each.node == above)

    def _least_below(self, root: Node) -> Node:
        nodes = [root]
        for node in nodes:
            nodes += node.children
        answers = [n for n in nodes if n.position.is_over or not self._problem.leaves_only] or nodes
        return min(answers, key=lambda node: node.position.state.loss)


class ChoiceNode(Node):
    @property
    def state(self) -> Any:
        return self.position.state.path.state

    @property
    def loss(self) -> Loss:
        return self.position.state.loss

    @property
    def proven(self) -> bool:
        return super().proven and not self.position.state.is_partial

    def __repr__(self) -> str:
        facts = f"visits {self.visits:,}, loss {self.loss}{', proven' * self.proven}"
        return f"{reprlib.repr(self.state)}: {facts}"


def minimize(
    start: S,
    children: Callable[[S], Iterable[S]] | None = None,
    loss: Callable[[Any], Loss] | None = None,
    **options: Any,
) -> Result[Any]:
    """Run an `Optimizer`, whose arguments these are, to its end."""
    return Optimizer(start, children, loss, **options).run()


def _child_above_best_value(arrays: TreeArrays) -> int:
    values = np.where(arrays.nodes["proven"], -np.inf, arrays.nodes["value"][:, 0])
    index, parents = 1 + int(values[1:].argmax()), arrays.nodes["parent"]
    while parents[index] != ROOT:
        index = int(parents[index])
    return index
