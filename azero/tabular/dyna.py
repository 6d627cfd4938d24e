"""Dyna: learn a model from real steps, and learn values from both real and simulated ones."""

import heapq
import itertools
import math
import random
from collections.abc import Callable

from azero.errors import AzeroError, require_range
from azero.tabular.model import Action, State, Step, TableModel
from azero.tabular.selection import EPSILON_GREEDY, Select
from azero.tabular.values import ActionValues
from azero.tabular.world import MAX_STEPS, Environment, Learned, World, require_rates


def q_planning(
    model: TableModel, updates: int, *, gamma: float = 1.0, alpha: float = 0.1, seed: int = 0
) -> ActionValues:
    """Sample-based planning: Q-learning on steps that the model draws at random."""
    require_rates(gamma, alpha)
    if not model.pairs:
        raise AzeroError("the model is empty; let it learn some steps first")
    q, rng = ActionValues(model.actions), random.Random(seed)
    for _ in range(updates):
        step = model.sample(*rng.choice(model.pairs), rng)
        q.update(step.state, step.action, q.greedy_target(step, gamma), alpha)
    return q


def dyna_q(
    env: Environment,
    episodes: int = 1000,
    *,
    planning: int = 10,
    kappa: float = 0.0,
    memory: int | None = None,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    alpha: float = 0.1,
    steps: int | None = None,
    until: Callable[[Learned], bool] | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Learned:
    """Q-learning, with `planning` simulated steps after each real one.

    Args:
        kappa: Above 0 this is Dyna-Q+. A simulated reward is R + kappa * sqrt(steps since the
            action was really tried), and an untried action is assumed to do nothing.
        memory: As in `TableModel`.
        steps, until: Stop early, after so many steps or once this holds between episodes.
    """
    require_rates(gamma, alpha)
    require_range("kappa", kappa, 0, math.inf)
    world, model = World(env, seed, max_steps), TableModel(memory)
    q, rng, world.learned.model = world.learned.q, world.rng, model
    tried_at: dict[tuple[State, Action], int] = {}
    for state in world.episodes(episodes, steps, until):
        while not world.is_over:
            step = world.step(q.choose(state, select, rng))
            q.update(state, step.action, q.greedy_target(step, gamma), alpha)
            if kappa and (state, step.action) not in tried_at:
                for action in () if state in model.results else world.actions(state):
                    model.learn(Step(state, action, 0.0, state, False))
                model.forget(state, step.action)
            model.learn(step)
            tried_at[state, step.action] = world.time
            for _ in range(planning):
                pair = rng.choice(model.pairs)
                bonus = kappa * math.sqrt(world.time - tried_at.get(pair, 0))
                q.update(*pair, bonus + q.greedy_target(model.sample(*pair, rng), gamma), alpha)
            state = step.next_state
    return world.learned


def prioritized_sweeping(
    env: Environment,
    episodes: int = 1000,
    *,
    planning: int = 10,
    threshold: float = 1e-4,
    memory: int | None = None,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    until: Callable[[Learned], bool] | None = None,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Learned:
    """Dyna that plans backwards from what changed, the largest change first.

    Its updates are expected ones, over all that the model has seen an action do.
    """
    require_rates(gamma)
    world, model, queue = World(env, seed, max_steps), TableModel(memory), _Queue()
    q, world.learned.model = world.learned.q, model

    def target(pair: tuple[State, Action]) -> float:
        return sum(chance * q.greedy_target(step, gamma) for chance, step in model.chances(*pair))

    def consider(pair: tuple[State, Action]) -> None:
        if (change := abs(target(pair) - q[pair])) > threshold:
            queue.push(pair, change)

    for state in world.episodes(episodes, until=until):
        while not world.is_over:
            step = world.step(q.choose(state, select, world.rng))
            model.learn(step)
            consider((state, step.action))
            for _ in range(planning):
                if (pair := queue.pop()) is None:
                    break
                q.update(*pair, target(pair), alpha=1)
                for predecessor in model.predecessors[pair[0]]:
                    consider(predecessor)
            state = step.next_state
    return world.learned


class _Queue:
    """A priority queue that holds each pair once, at the highest priority that it was given."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, tuple[State, Action]]] = []
        self._priorities: dict[tuple[State, Action], float] = {}
        self._order = itertools.count()

    def push(self, pair: tuple[State, Action], priority: float) -> None:
        if priority > self._priorities.get(pair, 0):
            self._priorities[pair] = priority
            heapq.heappush(self._heap, (-priority, next(self._order), pair))

    def pop(self) -> tuple[State, Action] | None:
        while self._heap:
            priority, _, pair = heapq.heappop(self._heap)
            if self._priorities.get(pair) == -priority:
                del self._priorities[pair]
                return pair
        return None
