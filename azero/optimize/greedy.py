"""The baseline: no look ahead."""

import random
from collections.abc import Callable, Iterable

from azero.optimize.ledger import Ledger, Loss, Result, S, Trail


def greedy_descent(
    start: S,
    children: Callable[[S], Iterable[S]],
    loss: Callable[[S], Loss],
    *,
    leaves_only: bool = False,
    evaluations: int | None = None,
    seed: int = 0,
) -> Result[S]:
    """Go to the child with the least loss, at random among ties, until there is none."""
    ledger, rng = Ledger(start, children, loss, evaluations), random.Random(seed)
    above: Trail = None
    states = [start]
    while states and ledger.evaluations_left:
        ranked = []
        for state in states[: ledger.evaluations_left]:
            ranked.append((each := ledger.loss(state), rng.random(), state))
            if not (leaves_only and ledger.children(state)):
                ledger.consider((state, above), each)
        state = min(ranked, key=lambda rank: rank[:2])[2]
        ledger.require_few(state, following := ledger.children(state))
        above, states = (state, above), list(following)
    return ledger.result()
