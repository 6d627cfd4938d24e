"""Simulation-based search: the learning methods again, on episodes simulated from one state.

Each function gives action values, of which `best(state)` is the action to take.
"""

import random
from collections.abc import Hashable
from typing import Any, Literal

from azero.tabular.model import Model, Simulation, State, Step
from azero.tabular.monte_carlo import returns
from azero.tabular.selection import EPSILON_GREEDY, UCB1, Randomness, Select, untried
from azero.tabular.temporal import sarsa
from azero.tabular.values import ActionValues
from azero.tabular.world import require_rates

HORIZON = 1000
"""The most steps in a simulated episode."""


def flat_rollouts(
    model: Model,
    state: State,
    simulations: int = 1000,
    *,
    gamma: float = 1.0,
    horizon: int = HORIZON,
    seed: int = 0,
) -> ActionValues:
    """Take the actions in turn, and value each by the random episodes that follow it."""
    require_rates(gamma)
    q, rng = ActionValues(model.actions), random.Random(seed)
    actions = q.row(state).actions
    for number in range(simulations if actions else 0):
        step = model.sample(state, actions[number % len(actions)], rng)
        tail = 0.0 if step.terminated else model.rollout(step.next_state, gamma, horizon - 1, rng)
        q.update(state, step.action, model.own_return(state, step.reward + gamma * tail), None)
    return q


class MonteCarloSearch:
    """Monte Carlo control from one state, a simulation at a time.

    With `key="path"` and `grow="one"` the table is a tree, and this is MCTS.

    Args:
        key: Keep statistics for each state, or for each way of getting there. A path is the keys
            of its states with the actions between them, so the start's is `(key,)`.
        grow: Add one row an episode and then roll out, or add a row for every state on the way.
    """

    def __init__(
        self,
        model: Model,
        start: State,
        rng: Randomness,
        *,
        select: Select = UCB1,
        key: Literal["state", "path"] = "state",
        grow: Literal["one", "all"] = "one",
        first_visit: bool = False,
        gamma: float = 1.0,
        horizon: int = HORIZON,
    ) -> None:
        require_rates(gamma)
        self.q = ActionValues(model.actions)
        self._model, self._start, self._rng, self._select = model, start, rng, select
        self._by_path, self._grows_one = key == "path", grow == "one"
        self._first_visit, self._gamma, self._horizon = first_visit, gamma, horizon
        if self._grows_one:
            self.simulate()  # the first simulation only adds the start to the table

    def simulate(self) -> None:
        episode, keys, tail = self._sample_episode()
        pairs = [(key, step.action) for key, step in zip(keys, episode, strict=True)]
        for time, total in returns(episode, pairs, tail, self._gamma, self._first_visit):
            self.q.update(*pairs[time], self._model.own_return(episode[time].state, total), None)

    def _sample_episode(self) -> tuple[list[Step], list[Hashable], Any]:
        """The steps that the table chose, their keys, and the return of the rollout after them."""
        model, rng, state = self._model, self._rng, self._start
        episode: list[Step] = []
        keys: list[Hashable] = []
        path: tuple[Hashable, ...] = ()
        while len(episode) < self._horizon and (actions := model.actions(state)):
            key = (*path, model.key(state)) if self._by_path else model.key(state)
            if (row := self.q.rows.get(key)) is None:
                row = self.q.add(key, actions)
                if self._grows_one:
                    left = self._horizon - len(episode)
                    return episode, keys, model.rollout(state, self._gamma, left, rng)
            if (index := untried(row.visits, rng)) is None:
                index = self._select(row.values, row.visits, rng)
            step = model.sample(state, row.actions[index], rng)
            episode.append(step)
            keys.append(key)
            if step.terminated:
                break
            if self._by_path:
                path = (*path, model.key(state), step.action)
            state = step.next_state
        return episode, keys, 0.0


def every_visit_search(
    model: Model, state: State, simulations: int = 1000, *, seed: int = 0, **options: Any
) -> ActionValues:
    """Run a `MonteCarloSearch`, whose options this takes."""
    search = MonteCarloSearch(model, state, random.Random(seed), **options)
    for _ in range(simulations):
        search.simulate()
    return search.q


def td_search(
    model: Model,
    state: State,
    simulations: int = 1000,
    *,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    alpha: float = 0.1,
    horizon: int = HORIZON,
    seed: int = 0,
) -> ActionValues:
    """Sarsa on simulated episodes."""
    simulation = Simulation(model, [state])
    return sarsa(
        simulation,
        simulations,
        select=select,
        gamma=gamma,
        alpha=alpha,
        max_steps=horizon,
        seed=seed,
    ).q
