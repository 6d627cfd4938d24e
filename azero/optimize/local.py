"""Local search: simulated annealing over paths through the tree.

A path is a list of choices. A proposal edits that list, plays it again from the first change, and
evaluates only the state at its end. Which edits work depends on the problem, so the search favours
those that have lately lowered the loss (adaptive operator selection).
"""

import math
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from azero.optimize.greedy import descend, rank_children
from azero.optimize.labels import Labeller
from azero.optimize.problem import Loss, OptimizeError, Path, Problem

Proposal: TypeAlias = tuple[Loss, Path] | None
Choice: TypeAlias = tuple[Hashable, int]
"""A child's label, and its index for where no child has that label."""

TEMPERATURE = 0.35
"""temperature = this * (share of the budget left) * (first decile of the latest rises in loss)"""
ROUNDS = 4
"""Annealing begins each of so many equal parts of its budget from the best path."""
NEAR_SHARE, NEAR = 0.25, 3
"""This share of the edits join two places, or two children, that are at most NEAR apart."""
MEMORY = 2000
"""An operator's counts of improvements and cost decay by exp(-cost spent / this)."""
STATES_PER_COST, STATES_PER_CALL = 500, 25
"""cost = evaluations + (children listed + STATES_PER_CALL * calls) / STATES_PER_COST. So an
operator that is slow and useless cannot take all the time."""
REPEATS_TO_ESCAPE, REPEATS_TO_STOP = 20, 1000
"""After so many proposals in a row that needed no evaluation: accept any one, or give up."""
LONGEST_PROBE = 400_000
"""A tree counts as endless if a random walk lists so many states without reaching a leaf."""
LONGEST_OPEN_EDIT = 50
"""A path that ends above the leaves may grow without end, so only its last choices are edited."""


@dataclass
class Operator:
    """A way to propose a path. The one with the most improvements for its cost is used next."""

    propose: Callable[[], Proposal]
    improvements: float = 0.0
    cost: float = 0.0


class LocalSearch:
    def __init__(self, problem: Problem[Any]) -> None:
        self._problem, self._rng, self._labels_of = problem, problem.rng, Labeller(problem)
        edits = self._change, self._swap, self._insert, self._reverse
        self._operators = [Operator(each) for each in (self._extend, *edits, self._branch_off)]
        self._states_listed = 0
        self._rises: deque[Loss] = deque(maxlen=100)
        self._depth, self._greedy_cost = self._probe()
        """The depth of a random leaf (0 in an endless tree), and the cost of a greedy descent."""
        self._move_to(problem.loss(problem.start), problem.start)

    def find_first_path(self) -> None:
        """Descend greedily; or at random, if there are too few evaluations for that."""
        problem = self._problem
        if self._depth and self._greedy_cost > problem.evaluations_left > 0:
            found = self._replay(problem.start, [], to_leaf=True)
        else:
            found = self._descend(self._loss, self._path)
        if found:
            self._move_to(*found)

    def anneal(self, budget: int, *, counts_cost: bool) -> None:
        """Improve on the best path. The budget is in evaluations or, if `counts_cost`, in cost."""
        problem, spent, repeats, rounds = self._problem, 0.0, 0, 0
        while spent < budget and problem.evaluations_left and repeats < REPEATS_TO_STOP:
            if spent * ROUNDS >= rounds * budget:
                rounds += 1
                self._return_to_best()
            operator = max(self._operators, key=lambda o: (o.improvements + 1) / (o.cost + 1))
            before, self._states_listed = problem.evaluations, 0
            found = operator.propose()
            evaluations = problem.evaluations - before
            cost = max(evaluations, 1) + self._states_listed / STATES_PER_COST
            self._record(operator, cost, found is not None and found[0] < self._loss)
            spent += cost if counts_cost else evaluations
            repeats = 0 if evaluations else repeats + 1
            if found and (repeats > REPEATS_TO_ESCAPE or self._accepts(found[0], spent / budget)):
                self._move_to(*found)

    def _return_to_best(self) -> None:
        problem = self._problem
        is_answer = not (problem.leaves_only and self._children)
        if problem.has_answer and (problem.least_loss < self._loss or not is_answer):
            self._move_to(problem.least_loss, problem.best)

    def _accepts(self, loss: Loss, progress: float) -> bool:
        """Metropolis's rule: a rise in loss is taken with probability exp(-rise / temperature)."""
        if loss <= self._loss:
            return True
        if loss == math.inf or self._loss == -math.inf:
            return False
        self._rises.append(rise := loss - self._loss)
        decile = sorted(self._rises)[len(self._rises) // 10]
        return bool(rise / decile < TEMPERATURE * (1 - progress) * self._rng.expovariate(1))

    def _record(self, operator: Operator, cost: float, has_improved: bool) -> None:
        decay = math.exp(-cost / MEMORY)
        for each in self._operators:
            each.improvements, each.cost = each.improvements * decay, each.cost * decay
        operator.improvements += has_improved
        operator.cost += cost

    def _move_to(self, loss: Loss, path: Path) -> None:
        self._loss, self._path, self._children = loss, path, self._list(path)
        self._steps = path.last(1 + (LONGEST_OPEN_EDIT if self._children else path.depth))
        """The part of the path that may be edited. Choice i leads from `_steps[i]` to the next."""
        self._made: list[Choice] | None = None

    # The operators

    def _extend(self) -> Proposal:
        """Go on to a random child."""
        if not self._children:
            return None
        child = self._path.to(self._children, self._rng.randrange(len(self._children)))
        return self._problem.loss(child), child

    def _change(self) -> Proposal:
        """Make one choice differently, and keep the others."""
        if (place := self._draw_place()) is None:
            return None
        if len(children := self._list(self._steps[place])) < 2:
            return None
        index = self._draw_other(self._steps[place + 1].index, len(children))
        return self._replay(self._steps[place].to(children, index), self._choices()[place + 1 :])

    def _swap(self) -> Proposal:
        """Exchange two choices."""
        return self._rearrange(lambda run: [run[-1], *run[1:-1], run[0]], as_queue=False)

    def _insert(self) -> Proposal:
        """Move one choice to an earlier or a later place."""
        cut = self._rng.choice((1, -1))
        return self._rearrange(lambda run: run[cut:] + run[:cut], as_queue=True)

    def _reverse(self) -> Proposal:
        """Make a run of choices in the opposite order (2-opt)."""
        return self._rearrange(lambda run: run[::-1], as_queue=True)

    def _branch_off(self) -> Proposal:
        """Take another child somewhere, most often the best other one, and descend greedily."""
        if (place := self._draw_place()) is None:
            return None
        ranked = rank_children(self._problem, self._steps[place])
        others = [pair for pair in ranked if pair[1].index != self._steps[place + 1].index]
        self._states_listed += len(ranked) + STATES_PER_CALL
        if not others:
            return None
        return self._descend(*others[int(self._rng.expovariate(0.7)) % len(others)])

    # Their parts

    def _rearrange(self, edit: Callable[[list[Choice]], list[Choice]], as_queue: bool) -> Proposal:
        """Edit the run of choices between two random places."""
        if (place := self._draw_place()) is None or len(choices := self._choices()) < 2:
            return None
        first, last = sorted((place, self._draw_other(place, len(choices))))
        run = choices[first : last + 1]
        if (edited := edit(run)) == run:
            return None
        return self._replay(self._steps[first], edited + choices[last + 1 :], as_queue)

    def _replay(
        self, path: Path, choices: list[Choice], as_queue: bool = False, to_leaf: bool = False
    ) -> Proposal:
        """Make `choices` from `path` on, as deep as the present path; to a leaf if that is one.

        With `as_queue`, a choice that is not on offer waits, and the next one that is goes first.
        When the choices run out, they are random.
        """
        depth = self._path.depth
        to_leaf |= not self._children
        deepest = 2 * max(depth, self._depth) + 100 if to_leaf else depth
        waiting = choices[::-1]
        while path.depth < deepest and (children := self._list(path)):
            labels = self._labels_of(path, children)
            if waiting:
                places = range(len(waiting) - 1, -1, -1) if as_queue else ()
                label, index = waiting.pop(next((p for p in places if waiting[p][0] in labels), -1))
                index = labels.index(label) if label in labels else index % len(labels)
            else:
                index = self._rng.randrange(len(labels))
            path = path.to(children, index)
            path.label = labels[index]
        if (to_leaf and path.depth >= deepest) or not self._problem.evaluations_left:
            return None
        with suppress(Exception):  # not all states can be compared
            if (path.state == self._path.state) is True:  # as when a set is built in another order
                return self._loss, path
        return self._problem.loss(path), path

    def _descend(self, loss: Loss, path: Path) -> Proposal:
        """The best answer on a greedy descent. In an endless tree, that stops once it gains
        nothing, or has used a tenth of the evaluations that were left."""
        problem, best = self._problem, (loss, path)
        reserve, deepest = 0.9 * problem.evaluations_left, path.depth + 2 * self._depth + 100
        for step in descend(problem, path):
            self._states_listed += 2 * STATES_PER_CALL
            has_gained = step[0] < best[0]
            if step[0] <= best[0] or (problem.leaves_only and self._depth):
                best = step
            if self._depth and step[1].depth > deepest:
                return None if problem.leaves_only else best
            if not self._depth and (not has_gained or problem.evaluations_left < reserve):
                break
        return best

    def _choices(self) -> list[Choice]:
        """The choices along `_steps`. The alternatives to the last unforced choice are inserted
        after it, since the last item of an ordering is often implied and never chosen."""
        if self._made is None:
            for place, step in enumerate(self._steps[1:]):
                if step.label is None and (labels := self._labels_at(place)):
                    step.label = labels[step.index % len(labels)]
            self._made = made = [(step.label, step.index) for step in self._steps[1:]]
            taken = {label for label, _ in made}
            for place in reversed(range(len(made))):
                if len(labels := self._labels_at(place)) > 1:
                    left = [(label, n) for n, label in enumerate(labels) if label not in taken]
                    made[place + 1 : place + 1] = left
                    break
        return self._made

    def _labels_at(self, place: int) -> Sequence[Hashable]:
        return self._labels_of(self._steps[place], self._list(self._steps[place]))

    def _draw_place(self) -> int | None:
        return self._rng.randrange(len(self._steps) - 1) if len(self._steps) > 1 else None

    def _draw_other(self, index: int, count: int) -> int:
        """A random index below `count`, other than `index`."""
        reach = min(NEAR, count - 1) if self._rng.random() < NEAR_SHARE else count - 1
        return (index + self._rng.choice((1, -1)) * self._rng.randint(1, reach)) % count

    def _list(self, path: Path) -> Sequence[Any]:
        children = self._problem.children(path)
        self._states_listed += len(children) + STATES_PER_CALL
        return children

    def _probe(self) -> tuple[int, int]:
        """Walk down at random, evaluating nothing. Returns the depth of the leaf, or 0 if none is
        reached, and the number of children on the way."""
        path, total, deepest = self._problem.start, 0, self._problem.evaluations_left
        with suppress(OptimizeError):  # search will meet the failure, and by then have a result
            while self._states_listed < LONGEST_PROBE and path.depth <= deepest:
                if not (children := self._list(path)):
                    return path.depth, total
                total += len(children)
                path = path.to(children, self._rng.randrange(len(children)))
                path.parent = None
        return 0, total
