"""Exact answers, where the whole model is known."""

from typing import Any

from azero.errors import AzeroError
from azero.tabular.model import Step, TableModel
from azero.tabular.values import ActionValues
from azero.tabular.world import Policy, require_rates

MAX_SWEEPS = 20_000


def value_iteration(
    model: Any, *, gamma: float = 1.0, policy: Policy | None = None, tolerance: float = 1e-10
) -> ActionValues:
    """The optimal action values; or, given a `policy`, those of following it after each action.

    `model` is a `TableModel`, or an environment that `TableModel.of` takes.
    """
    require_rates(gamma)
    model = model if isinstance(model, TableModel) else TableModel.of(model)
    q, chances = ActionValues(model.actions), {pair: model.chances(*pair) for pair in model.pairs}

    def target(step: Step) -> float:
        if policy is None or step.terminated or step.next_state not in model.results:
            return q.greedy_target(step, gamma)
        return float(step.reward + gamma * q[step.next_state, policy(step.next_state)])

    for _ in range(MAX_SWEEPS):
        change = 0.0
        for pair, results in chances.items():
            value = sum(chance * target(step) for chance, step in results)
            change = max(change, abs(value - q[pair]))
            q.update(pair[0], pair[1], value, alpha=1)
        if change <= tolerance:
            return q
    raise AzeroError(
        f"the values still change after {MAX_SWEEPS:,} sweeps, so rewards may go on for ever; "
        "use a lower gamma"
    )
