"""Descending a tree of choices, with a search before each step."""

import random
import reprlib
from collections.abc import Callable, Iterable
from typing import Any, Generic, Literal, get_args

import numpy as np

from azero.errors import AzeroError, require_range, unknown
from azero.game.contract import MAX_ACTIONS
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.optimize.choices import Choice, Choices
from azero.optimize.ledger import Ledger, Loss, Result, S
from azero.optimize.transforms import NAMED, Transform
from azero.search import Search, Settings
from azero.search.settings import BEST_FINAL_STATE, BEST_STATE, MAX_SIMULATIONS, SCORES
from azero.search.tree import NONE, ROOT
from azero.search.view import Node, SearchTree, TreeArrays

StepRule = Literal["visits", "value", "loss"]


class Optimizer(Generic[S]):
    """Minimises `loss` over the states that `children` leads to from `start`.

    Args:
        simulations: For each step. Each evaluates the loss once at most.
        exploration: The constant of UCB1.
        max_children: Of a state with more, only a random sample of this many is searched.
        transform: From loss to value: `sigmoid`, `tanh`, `negation` or your own function. By
            default, the loss is measured against its range in the tree, so its scale is no matter.
        step_by: Go to the child with the most `visits`, the one above the node with the best mean
            `value`, or the one above the least `loss`.
        reuse: Keep the subtree of each step.
        leaves_only: Only a state without children can be the answer; the losses of the others
            are a guide.
        evaluations: Stop after so many calls of the loss. A tree without end needs this.
    """

    def __init__(
        self,
        start: S,
        children: Callable[[S], Iterable[S]],
        loss: Callable[[S], Loss],
        *,
        simulations: int = 100,
        exploration: float = 1.41,
        max_children: int | None = None,
        transform: str | Transform | None = None,
        step_by: StepRule = "visits",
        reuse: bool = True,
        leaves_only: bool = False,
        evaluations: int | None = None,
        seed: int = 0,
    ) -> None:
        require_range("simulations", simulations, 1, MAX_SIMULATIONS)
        require_range("exploration", exploration, 0, 10**6)
        if max_children is not None:
            require_range("max_children", max_children, 1, MAX_ACTIONS)
        if step_by not in get_args(StepRule):
            raise unknown("step_by", step_by, get_args(StepRule))
        if isinstance(transform, str):
            if transform not in NAMED:
                raise unknown("transform", transform, NAMED)
            transform = NAMED[transform]()
        self._simulations, self._step_by, self._reuse = int(simulations), step_by, reuse
        self._ledger, self._rng = Ledger(start, children, loss, evaluations), random.Random(seed)
        self._game = Choices(
            start, self._ledger, transform, max_children, leaves_only, step_by == "loss", self._rng
        )
        settings = Settings.of("ucb1", exploration, reuse=reuse)._replace(
            values=SCORES._replace(adaptive=transform is None),
            goal=BEST_FINAL_STATE if leaves_only else BEST_STATE,
        )
        self._search = Search(self._game, None, settings, simulations=self._simulations)
        self._position = Position(self._game)
        self._is_proven = self._has_converged = False

    def step(self) -> tuple[S, bool]:
        """Search, and go down to a child. Returns the new state, and whether the search is over:
        all below it is solved, or the evaluations are spent. The state is then the best seen."""
        if not self._has_converged:
            position, arrays = self._position, self._think()
            is_solved = arrays.root().proven
            self._is_proven = is_solved and position.ply == 0 and not position.state.is_partial
            self._has_converged = is_solved or not self._ledger.evaluations_left
            if not self._has_converged:
                self._descend(arrays)
        if self._has_converged:
            return self.result.state, True
        return self._position.state.state, False

    def run(self) -> Result[S]:
        """Step until the search is over."""
        while not self.step()[1]:
            pass
        return self.result

    @property
    def result(self) -> Result[S]:
        """The best so far."""
        return self._ledger.result(self._is_proven)

    def tree(self) -> SearchTree:
        """What the latest step's search found. Its nodes have a `state` and a `loss`."""
        if (position := self._search.root(0)) is None:
            raise AzeroError("there is no tree yet; take a step first")
        arrays = self._search.arrays(0).copy()
        root = ChoiceNode(arrays, position)
        return SearchTree(root, len(arrays.nodes), lambda: self._least_below(root))

    def _think(self) -> TreeArrays:
        position = self._position
        is_forced = len(position.state.children) == 1 and position.ply > 0
        budget = min(1 if is_forced else self._simulations, self._ledger.evaluations_left)
        self._search.start(0, position, budget, derive_seed(self._rng.getrandbits(62)))
        position.previous = None  # the search has followed it, and memory must not grow with depth
        self._search.run()
        return self._search.arrays(0)

    def _descend(self, arrays: TreeArrays) -> None:
        """A solved child has nothing more to give, so the way leads to an open one."""
        position, made = self._position, self._position.state.made
        branches = [branch for branch in arrays.branches() if not branch.proven]
        if tried := [branch for branch in branches if branch.node != NONE]:
            if self._step_by == "visits":
                action = max(tried, key=lambda each: (each.visits, each.value)).action
            elif self._step_by == "loss":
                action = min(tried, key=lambda each: (made[each.action].least, -each.visits)).action
            else:
                above = _child_above_best_value(arrays)
                action = next(each.action for each in tried if each.node == above)
        else:
            action = self._rng.choice(branches).action
        self._position = position.play(action)
        choice: Choice = self._position.state
        self._game.begin_at(choice)
        if not self._reuse:
            choice.made, choice.least = {}, choice.loss

    def _least_below(self, root: Node) -> Node:
        nodes = [root]
        for node in nodes:
            nodes += node.children
        answers = [n for n in nodes if n.position.is_over or not self._game.leaves_only] or nodes
        return min(answers, key=lambda node: node.position.state.loss)


class ChoiceNode(Node):
    @property
    def state(self) -> Any:
        return self.position.state.state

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
    start: S, children: Callable[[S], Iterable[S]], loss: Callable[[S], Loss], **options: Any
) -> Result[S]:
    """Run an `Optimizer` to its end."""
    return Optimizer(start, children, loss, **options).run()


def _child_above_best_value(arrays: TreeArrays) -> int:
    values = np.where(arrays.nodes["proven"], -np.inf, arrays.nodes["value"][:, 0])
    index, parents = 1 + int(values[1:].argmax()), arrays.nodes["parent"]
    while parents[index] != ROOT:
        index = int(parents[index])
    return index
