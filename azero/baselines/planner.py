"""What the baselines share: they plan for one position at a time, in compiled code."""

import copy
import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

from azero.agents.base import Analysis, MoveReport, resolve_seed
from azero.agents.budgeted import BudgetedAgent
from azero.game.position import Position
from azero.parallel.threads import Pace


class Plan(NamedTuple):
    best: int
    """An index into `position.legal`. `values` and `visits` are in the same order."""
    values: Sequence[float | None]
    visits: Sequence[int]
    simulations: int
    proven: bool = False


class Planner(BudgetedAgent):
    """Gives `choose` and `analyze` to a baseline that defines `prepare` and `plan`."""

    @abstractmethod
    def prepare(self) -> None:
        """Make the arrays that this copy works in, and compile its kernels."""

    @abstractmethod
    def plan(self, position: Position, seed: int) -> Plan:
        """Spend the budget on one position."""

    @property
    def is_deterministic(self) -> bool:
        return self.budget.simulations == 0

    def seated(self, boards: int) -> Self:
        return copy.copy(self)

    def choose(self, position: Position, seed: int | None = 0) -> int:
        self.require_turn(position)
        with self.lock:
            return position.legal[self.plan(position, resolve_seed(seed)).best]

    def analyze(self, position: Position, seed: int | None = 0) -> Analysis:
        self.require_turn(position)
        with self.lock:
            started = time.perf_counter()
            plan = self.plan(position, resolve_seed(seed))
            seconds = time.perf_counter() - started
        moves = tuple(
            MoveReport(position.name(action), 1 / len(position.legal), visits, value)
            for action, visits, value in zip(position.legal, plan.visits, plan.values, strict=True)
        )
        best = moves[plan.best]
        return Analysis(best.move, best.value or 0.0, moves, plan.simulations, seconds, plan.proven)

    def _allocate(self) -> None:
        super()._allocate()
        self.pace = Pace()
        self.prepare()


def plan_from_means(
    values: Sequence[float], visits: Sequence[int], by_visits: bool, simulations: int
) -> Plan:
    """The plan that takes the most visited action, or else the best one that was tried."""
    ranks = [(n if by_visits else n > 0, value) for n, value in zip(visits, values, strict=True)]
    known = [value if n else None for n, value in zip(visits, values, strict=True)]
    return Plan(ranks.index(max(ranks)), known, visits, simulations)
