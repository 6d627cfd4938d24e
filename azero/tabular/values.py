"""The table of action values, Q(s, a)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from azero.errors import AzeroError
from azero.tabular.model import Action, State, Step
from azero.tabular.selection import Randomness, Select


class Row(NamedTuple):
    """For each action of one state, its value and the number of updates behind it."""

    actions: Sequence[Action]
    values: list[float]
    visits: list[int]


class ActionValues:
    """`q[state, action]` is a value. Those that were never updated are 0."""

    def __init__(self, actions: Callable[[State], Sequence[Action]]) -> None:
        self.rows: dict[State, Row] = {}
        self.updates = 0
        self._actions = actions

    def __getitem__(self, pair: tuple[State, Action]) -> float:
        row = self.rows.get(pair[0])
        return row.values[row.actions.index(pair[1])] if row else 0.0

    def row(self, state: State) -> Row:
        """A state's row, which is added if it is new."""
        return self.rows.get(state) or self.add(state, self._actions(state))

    def add(self, state: State, actions: Sequence[Action]) -> Row:
        row = self.rows[state] = Row(actions, [0.0] * len(actions), [0] * len(actions))
        return row

    def value(self, state: State) -> float:
        """The value of the best action."""
        row = self.rows.get(state)
        return max(row.values) if row and row.values else 0.0

    def best(self, state: State) -> Action:
        """The first action with the greatest value, of those that were tried if any were."""
        row = self.row(state)
        if not row.actions:
            raise AzeroError(f"no action is known in the state {state!r}")
        ranks = [(n > 0, value) for n, value in zip(row.visits, row.values, strict=True)]
        return row.actions[ranks.index(max(ranks))]

    def choose(self, state: State, select: Select, rng: Randomness) -> Action:
        row = self.row(state)
        return row.actions[select(row.values, row.visits, rng)]

    def greedy_target(self, step: Step, gamma: float) -> float:
        """R + gamma max Q(S', a), or just R at the end."""
        future = 0.0 if step.terminated else self.value(step.next_state)
        return float(step.reward + gamma * future)

    def update(self, state: State, action: Action, target: float, alpha: float | None) -> None:
        """Q += alpha * (target - Q). With None, alpha is 1 / visits, so Q is the targets' mean."""
        actions, values, visits = self.row(state)
        index = actions.index(action)
        visits[index] += 1
        error = target - values[index]
        values[index] += error / visits[index] if alpha is None else alpha * error
        self.updates += 1
