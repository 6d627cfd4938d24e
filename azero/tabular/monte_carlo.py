"""Monte Carlo methods: a value is the mean of the returns that followed.

An episode that was cut short has no whole return, so the present estimate completes it.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

from azero.tabular.model import State, Step
from azero.tabular.selection import EPSILON_GREEDY, Select
from azero.tabular.world import MAX_STEPS, Environment, Learned, World, require_rates


def returns(
    episode: Sequence[Step], keys: Sequence[Hashable], tail: Any, gamma: float, first_visit: bool
) -> Iterator[tuple[int, Any]]:
    """Each time step that counts and its return G, from the last to the first.

    `keys` say what is visited at each step, and `tail` is the value of what follows the episode.
    """
    first = {key: time for time, key in reversed(list(enumerate(keys)))} if first_visit else {}
    total = tail
    for time in reversed(range(len(episode))):
        total = episode[time].reward + gamma * total
        if not first_visit or first[keys[time]] == time:
            yield time, total


def monte_carlo_prediction(
    episodes: Iterable[Sequence[Step]], *, gamma: float = 1.0, first_visit: bool = True
) -> dict[State, float]:
    """The value of each state under the policy that played `episodes`."""
    require_rates(gamma)
    values: dict[State, float] = {}
    visits: Counter[State] = Counter()
    for episode in filter(None, episodes):
        states = [step.state for step in episode]
        tail = 0.0 if episode[-1].terminated else values.get(episode[-1].next_state, 0.0)
        for time, total in returns(episode, states, tail, gamma, first_visit):
            state, value = states[time], values.get(states[time], 0.0)
            visits[state] += 1
            values[state] = value + (total - value) / visits[state]
    return values


def monte_carlo_control(
    env: Environment,
    episodes: int = 1000,
    *,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    alpha: float | None = None,
    first_visit: bool = True,
    exploring_starts: bool = False,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Learned:
    """Play by `select` on Q, and after each episode move Q towards the returns.

    Args:
        alpha: A constant step size, which forgets the returns of earlier, worse policies.
        exploring_starts: Begin with a random action, and in a random state where the environment
            allows it: a `Maze`, Gymnasium's grid worlds, or the `Simulation` of a `TableModel`.
    """
    require_rates(gamma, alpha)
    world = World(env, seed, max_steps)
    q, rng = world.learned.q, world.rng
    for start in world.episodes(episodes, anywhere=exploring_starts):
        if world.is_over:
            continue
        episode = [world.step(rng.choice(world.actions(start)))] if exploring_starts else []
        episode += world.finish(lambda state: q.choose(state, select, rng))
        pairs = [(step.state, step.action) for step in episode]
        tail = 0.0 if episode[-1].terminated else q.value(episode[-1].next_state)
        for time, total in returns(episode, pairs, tail, gamma, first_visit):
            q.update(*pairs[time], total, alpha)
    return world.learned
