"""Where episodes come from: a Gymnasium environment, or a model that stands in for one."""

import functools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces

from azero.errors import AzeroError, require_range
from azero.tabular.model import Action, Simulation, State, Step, TableModel
from azero.tabular.values import ActionValues

Environment: TypeAlias = "gymnasium.Env[Any, Any] | Simulation | str"
Policy: TypeAlias = Callable[[State], Action]

MAX_STEPS = 10_000
"""An episode is cut short after this many steps, since some environments never do that."""


@dataclass
class Learned:
    """What a method has learned, and how its episodes went meanwhile."""

    q: ActionValues
    returns: list[float] = field(default_factory=list)
    """The sum of the rewards in each episode, without discount."""
    lengths: list[int] = field(default_factory=list)
    model: TableModel | None = None


class World:
    """Runs episodes a step at a time, and keeps the log of them."""

    def __init__(self, env: Environment, seed: int, max_steps: int) -> None:
        require_range("max_steps", max_steps, 1, math.inf)
        self.rng = random.Random(seed)
        self._source = (
            _Simulated(env, self.rng) if isinstance(env, Simulation) else _Real(env, seed)
        )
        self.actions = self._source.actions
        self.learned = Learned(ActionValues(self.actions))
        self.time = 0
        """The steps taken in all episodes."""
        self.is_over = True
        """Whether the present episode has ended, or has been cut short."""
        self._max_steps, self._last_time = max_steps, math.inf

    def episodes(
        self,
        count: int,
        steps: int | None = None,
        until: Callable[[Learned], bool] | None = None,
        anywhere: bool = False,
    ) -> Iterator[State]:
        """Begin each episode, and give its first state: with `anywhere`, any state there is."""
        require_range("episodes", count, 0, math.inf)
        self._last_time = math.inf if steps is None else steps
        for _ in range(count):
            if self.time >= self._last_time or (until and until(self.learned)):
                return
            self._state = self._source.reset()
            if anywhere and self._source.states:
                self._state = self._source.jump(self.rng.choice(self._source.states))
            self.is_over = not self.actions(self._state)
            self.learned.returns.append(0.0)
            self.learned.lengths.append(0)
            yield self._state

    def step(self, action: Action) -> Step:
        step, truncated = self._source.step(self._state, action)
        if not math.isfinite(step.reward):
            raise AzeroError(
                f"action {action} in state {self._state} gave the reward {step.reward}"
            )
        self._state, log = step.next_state, self.learned
        self.time += 1
        log.returns[-1] += step.reward
        log.lengths[-1] += 1
        is_late = log.lengths[-1] >= self._max_steps or self.time >= self._last_time
        self.is_over = step.terminated or truncated or is_late
        return step

    def finish(self, policy: Policy) -> list[Step]:
        """The rest of the present episode."""
        steps = []
        while not self.is_over:
            steps.append(self.step(policy(self._state)))
        return steps


def play_episodes(
    env: Environment,
    policy: Policy | None = None,
    episodes: int = 1000,
    *,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Iterator[list[Step]]:
    """Episodes under `policy`, a function from state to action; by default, of random actions."""
    world = World(env, seed, max_steps)
    for _ in world.episodes(episodes):
        yield world.finish(policy or (lambda state: world.rng.choice(world.actions(state))))


def require_rates(gamma: float, alpha: float | None = None) -> None:
    require_range("gamma", gamma, 0, 1)
    require_range("alpha", alpha or 0, 0, 1)


class _Real:
    def __init__(self, env: "gymnasium.Env[Any, Any] | str", seed: int) -> None:
        try:
            self._env = env = gymnasium.make(env) if isinstance(env, str) else env
        except gymnasium.error.Error as error:
            raise AzeroError(str(error)) from error
        if not (
            isinstance(env.action_space, spaces.Discrete) and _is_discrete(env.observation_space)
        ):
            raise AzeroError(
                f"{env} does not have discrete observations and actions; a table needs both"
            )
        first = int(env.action_space.start)
        self._actions = list(range(first, first + int(env.action_space.n)))
        self._seed: int | None = seed
        # Gymnasium has no way to set the state, but its grid worlds keep it in `s`.
        self.states = list(getattr(env.unwrapped, "P", ()))

    def actions(self, state: State) -> Sequence[Action]:
        return self._actions

    def reset(self) -> State:
        observation, _ = self._env.reset(seed=self._seed)
        self._seed = None
        return _as_key(observation)

    def jump(self, state: State) -> State:
        self._env.unwrapped.s = state  # type: ignore[attr-defined]
        return state

    def step(self, state: State, action: Action) -> tuple[Step, bool]:
        observation, reward, terminated, truncated, _ = self._env.step(action)
        return Step(state, action, float(reward), _as_key(observation), bool(terminated)), truncated


class _Simulated:
    def __init__(self, simulation: Simulation, rng: random.Random) -> None:
        self._model, self._starts, self._rng = simulation.model, simulation.starts, rng
        self.actions = self._model.actions

    @functools.cached_property
    def states(self) -> list[State]:
        return list(self._model.results) if isinstance(self._model, TableModel) else []

    def reset(self) -> State:
        return self._rng.choice(self._starts)

    def jump(self, state: State) -> State:
        return state

    def step(self, state: State, action: Action) -> tuple[Step, bool]:
        step = self._model.sample(state, action, self._rng)
        return step, not (step.terminated or self.actions(step.next_state))


def _is_discrete(space: spaces.Space[Any]) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return all(map(_is_discrete, space.values() if isinstance(space, spaces.Dict) else space))
    return space.dtype is not None and space.dtype.kind in "iub"


def _as_key(observation: Any) -> State:
    """An observation as plain integers and tuples."""
    if type(observation) is int:
        return observation
    if isinstance(observation, dict):
        observation = [observation[name] for name in sorted(observation)]
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    return (
        tuple(map(_as_key, observation)) if isinstance(observation, tuple | list) else observation
    )
