"""Temporal-difference control: a value moves towards the reward plus the next value."""

from azero.tabular.dyna import dyna_q
from azero.tabular.selection import EPSILON_GREEDY, Select
from azero.tabular.world import MAX_STEPS, Environment, Learned, World, require_rates


def sarsa(
    env: Environment,
    episodes: int = 1000,
    *,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    alpha: float = 0.1,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Learned:
    """On-policy: Q(S, A) += alpha * (R + gamma * Q(S', A') - Q(S, A))."""
    require_rates(gamma, alpha)
    world = World(env, seed, max_steps)
    q, rng = world.learned.q, world.rng
    for state in world.episodes(episodes):
        action = None if world.is_over else q.choose(state, select, rng)
        while not world.is_over:
            step, future = world.step(action), 0.0
            if not step.terminated and world.actions(step.next_state):
                action = q.choose(step.next_state, select, rng)
                future = q[step.next_state, action]
            q.update(step.state, step.action, step.reward + gamma * future, alpha)
    return world.learned


def q_learning(
    env: Environment,
    episodes: int = 1000,
    *,
    select: Select = EPSILON_GREEDY,
    gamma: float = 1.0,
    alpha: float = 0.1,
    max_steps: int = MAX_STEPS,
    seed: int = 0,
) -> Learned:
    """Off-policy: Q(S, A) += alpha * (R + gamma * max Q(S', a) - Q(S, A)).

    It is Dyna-Q without planning.
    """
    return dyna_q(
        env,
        episodes,
        planning=0,
        select=select,
        gamma=gamma,
        alpha=alpha,
        max_steps=max_steps,
        seed=seed,
    )
