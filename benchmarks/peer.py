"""Search by mctx, on a two-player game of pgx."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx

Network = Callable[[Any, Any], tuple[Any, Any]]
"""From weights and observations to logits, and values for the seat to move."""


def search(
    env: Any, network: Network, select: str, simulations: int, weights: Any, key: Any, states: Any
) -> Any:
    """The action for each of a batch of states."""

    def expand(weights: Any, _key: Any, action: Any, state: Any) -> Any:
        mover, state = state.current_player, jax.vmap(env.step)(state, action)
        logits, value = network(weights, state.observation)
        return mctx.RecurrentFnOutput(
            reward=state.rewards[jnp.arange(len(mover)), mover],
            discount=jnp.where(state.terminated, 0.0, -1.0),
            prior_logits=jnp.where(state.legal_action_mask, logits, -1e9),
            value=jnp.where(state.terminated, 0.0, value),
        ), state

    logits, value = network(weights, states.observation)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=states)
    policy = mctx.gumbel_muzero_policy if select == "gumbel" else mctx.muzero_policy
    illegal = ~states.legal_action_mask
    return policy(weights, key, root, expand, simulations, invalid_actions=illegal).action
