"""What search needs from a network."""

from typing import Protocol

from numpy.typing import ArrayLike

from azero.jit import Array


class Evaluator(Protocol):
    """Any function from a batch of observations to logits and values.

    Observations are `float32 [batch, *observation_shape]`, and are overwritten after the call.
    Logits are `[batch, actions]`; those of illegal actions are ignored. Values are
    `[batch, seats]`, from -1 to 1: first for the seat to move, then for the seats after it.
    """

    def __call__(self, observations: Array, /) -> tuple[ArrayLike, ArrayLike]: ...
