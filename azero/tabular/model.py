"""Models: what an agent can ask, in place of the world, about what an action would do."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

from azero.errors import AzeroError, require_range
from azero.tabular.selection import Randomness, weighted

State: TypeAlias = Any
Action: TypeAlias = Any


class Step(NamedTuple):
    state: State
    action: Action
    reward: Any
    next_state: State
    terminated: bool
    """Whether the problem ended here. An episode that is merely cut short is not terminated."""


class Model(ABC):
    """A model that can only be sampled. One of your own needs `actions` and `sample`."""

    @abstractmethod
    def actions(self, state: State) -> Sequence[Action]:
        """The actions whose results the model knows. If there are none, an episode ends here."""

    @abstractmethod
    def sample(self, state: State, action: Action, rng: Randomness) -> Step:
        """Draw a reward and a next state."""

    def key(self, state: State) -> Hashable:
        """What stands for a state in a table."""
        key: Hashable = state
        return key

    def own_return(self, state: State, total: Any) -> float:
        """The return of whoever acts in `state`. In a game, `total` has one for each seat."""
        return float(total)

    def rollout(self, state: State, gamma: float, horizon: int, rng: Randomness) -> Any:
        """The return of random actions, for `horizon` steps at most."""
        total = 0.0
        for time in range(horizon):
            if not (actions := self.actions(state)):
                break
            step = self.sample(state, actions[rng.randrange(len(actions))], rng)
            total, state = total + gamma**time * step.reward, step.next_state
            if step.terminated:
                break
        return total


@dataclass(frozen=True)
class Simulation:
    """A model in the place of an environment. Each episode begins in one of `starts`."""

    model: Model
    starts: Sequence[State]


class TableModel(Model):
    """The table-lookup model: each result of an action is as likely as it has been frequent.

    With `memory`, only so many of an action's latest results count. That suits a world that
    changes; 1 is the textbook's model for a deterministic one.
    """

    def __init__(self, memory: int | None = None) -> None:
        if memory is not None:
            require_range("memory", memory, 1, 10**9)
        self.results: dict[State, dict[Action, dict[Step, float]]] = {}
        """The weight of each result of each action that has been tried."""
        self.pairs: list[tuple[State, Action]] = []
        """Each state and action that has been tried."""
        self.predecessors: dict[State, dict[tuple[State, Action], None]] = defaultdict(dict)
        """The pairs that have led to each state, as an ordered set."""
        self._memory = memory
        self._latest: dict[tuple[State, Action], deque[tuple[Step, float]]] = defaultdict(deque)

    @classmethod
    def learned_from(cls, episodes: Iterable[Sequence[Step]]) -> Self:
        model = cls()
        for episode in episodes:
            for step in episode:
                model.learn(step)
        return model

    @classmethod
    def of(cls, env: Any) -> Self:
        """The true model of an environment that has a table `P`, as Gymnasium's grid worlds do."""
        table = getattr(getattr(env, "unwrapped", env), "P", None)
        if not isinstance(table, Mapping):
            raise AzeroError(f"{env} has no table of transitions P; learn a TableModel of it")
        model = cls()
        for state, row in table.items():
            for action, results in row.items():
                for chance, following, reward, ended in results:
                    if chance > 0:
                        model.learn(Step(state, action, reward, following, bool(ended)), chance)
        return model

    def learn(self, step: Step, weight: float = 1) -> None:
        pair, row = step[:2], self.results.setdefault(step.state, {})
        if step.action not in row:
            self.pairs.append(pair)
        results = row.setdefault(step.action, {})
        results[step] = results.get(step, 0) + weight
        self.predecessors[step.next_state][pair] = None
        if self._memory:
            self._latest[pair].append((step, weight))
            if len(self._latest[pair]) > self._memory:
                oldest, its_weight = self._latest[pair].popleft()
                results[oldest] -= its_weight
                if results[oldest] <= 0:
                    del results[oldest]

    def forget(self, state: State, action: Action) -> None:
        """Drop the results of an action, before `learn` gives it new ones."""
        self.results[state][action].clear()
        self._latest.pop((state, action), None)

    def actions(self, state: State) -> list[Action]:
        return list(self.results.get(state, ()))

    def sample(self, state: State, action: Action, rng: Randomness) -> Step:
        results = self.results[state][action]
        steps = list(results)
        return steps[weighted(list(results.values()), rng)] if steps[1:] else steps[0]

    def chances(self, state: State, action: Action) -> list[tuple[float, Step]]:
        """Every result of an action, with its probability."""
        results = self.results[state][action]
        total = sum(results.values())
        return [(weight / total, step) for step, weight in results.items()]
