"""Gumbel selection at the root (Danihelka, Guez, Schrittwieser and Silver, 2022).

Sequential halving spends the budget in rounds. Each round visits the considered actions equally,
and keeps the better half by the score g + log P + sigma(Q), where g is Gumbel noise and
sigma(Q) = sharpness * (50 + the most visits of any action) * Q. No list of the considered actions
is kept: an action is still considered if its visits in this search equal `scheduled_visits`.
"""

import math

from azero.jit import Array, inline
from azero.search.settings import Settings
from azero.search.solver import is_lost
from azero.search.tree import NONE, ROOT, Tree, value_unit, visits_of

MAX_CONSIDERED = 16
BASE_VISITS = 50
"""c_visit in the paper."""


@inline
def sequential_halving(tree: Tree, settings: Settings) -> int:
    """The best-scoring considered action that is due its next visit."""
    considered = min(MAX_CONSIDERED, tree.nodes[ROOT].width)
    visits = scheduled_visits(considered, tree.head.budget, tree.head.simulations)
    return best_considered(tree, settings, visits)


@inline
def scheduled_visits(considered: int, budget: int, simulation: int) -> int:
    """The visits that the action taken by this simulation should already have."""
    rounds, visits = 1, 0
    while 1 << rounds < considered:
        rounds += 1
    while True:
        each = max(1, budget // (rounds * considered))
        if simulation < each * considered or considered <= 2:  # the last two share what is left
            return visits + simulation // considered
        simulation -= each * considered
        visits += each
        considered = max(2, considered // 2)


@inline
def best_considered(tree: Tree, settings: Settings, target_visits: int) -> int:
    """The best-scoring action among those that have had `target_visits` in this search.

    If there is none, it looks at those with the most visits below that, and then at those with the
    fewest above. A proven loss comes last.
    """
    root = tree.nodes[ROOT]
    scale, untried_value = value_scale(tree, settings), mixed_value(tree)
    if tree.head.simulations == 0:
        for index in range(root.width):
            tree.root_edges[index].logit = prior_logit(tree, index)
    best, best_rank, best_score = 0, (False, False, -(2**62)), -math.inf
    for index in range(root.width):
        edge, extra = tree.edges[index], tree.root_edges[index]
        is_known = settings.solver and edge.child != NONE
        lost = is_known and is_lost(tree.nodes[edge.child], root.seat, settings)
        shortfall = target_visits - (visits_of(tree, edge) - extra.earlier_visits)
        rank = (not lost, shortfall >= 0, -abs(shortfall))
        if rank >= best_rank:
            score = extra.noise + (
                extra.logit + scale * completed_value(tree, index, untried_value)
            )
            if rank > best_rank or score > best_score:
                best, best_rank, best_score = index, rank, score
    return best


@inline
def apply_gumbel_target(tree: Tree, settings: Settings, weights: Array) -> None:
    """Multiply `weights`, which is 1 for each candidate and else 0, by P(a) * f(a).

    In the paper, f(a) = exp(sigma(Q(a) - v)), with v the `mixed_value`; for an untried action it is
    1. When few of many actions are tried, a good one with a low prior is seldom tried, and would be
    learned slowly. So where f(a) > 1, we use 1 + (f(a) - 1) / Pr(a is tried). An action is tried if
    its g + log P is above that of every untried one. Subtracting `highest` prevents overflow.
    """
    root = tree.nodes[ROOT]
    scale, untried_value = value_scale(tree, settings), mixed_value(tree)
    highest, threshold = untried_value, -math.inf
    for index in range(root.width):
        if visits_of(tree, tree.edges[index]):
            highest = max(highest, completed_value(tree, index, untried_value))
        else:
            threshold = max(threshold, prior_logit(tree, index) + tree.root_edges[index].noise)
    untried_factor = math.exp(scale * (untried_value - highest))
    for index in range(root.width):
        factor = untried_factor
        if visits_of(tree, tree.edges[index]):
            factor = math.exp(scale * (completed_value(tree, index, untried_value) - highest))
            if factor > untried_factor:
                factor = untried_factor + (factor - untried_factor) / probability_above(
                    prior_logit(tree, index), threshold
                )
        weights[index] *= max(factor * tree.edges[index].prior, 1e-300)


@inline
def probability_above(logit: float, threshold: float) -> float:
    """The probability that a logit with Gumbel noise is above a threshold."""
    return max(-math.expm1(-math.exp(min(logit - threshold, 10))), 1e-3)


@inline
def prior_logit(tree: Tree, index: int) -> float:
    return math.log(max(tree.edges[index].prior, 1e-30))


@inline
def completed_value(tree: Tree, index: int, untried_value: float) -> float:
    """The Q of an edge of the root, or `untried_value` if it has no finished visit."""
    child = tree.edges[index].child
    if child != NONE and tree.nodes[child].visits > 0:
        return float(tree.nodes[child].value[tree.nodes[ROOT].seat])
    return untried_value


@inline
def value_scale(tree: Tree, settings: Settings) -> float:
    """The factor in sigma. It grows with the visits, as the values become more certain."""
    most = 0
    for index in range(tree.nodes[ROOT].width):
        most = max(most, visits_of(tree, tree.edges[index]))
    return settings.sharpness * (BASE_VISITS + most) / value_unit(tree, settings)


@inline
def mixed_value(tree: Tree) -> float:
    """The value of an untried action: (estimate + N * sum(P Q) / sum(P)) / (1 + N).

    The sums are over the tried actions, and N is the total of their visits.
    """
    root = tree.nodes[ROOT]
    visits, mass, total = 0, 1e-30, 0.0
    for index in range(root.width):
        edge = tree.edges[index]
        if edge.child != NONE and tree.nodes[edge.child].visits > 0:
            child = tree.nodes[edge.child]
            visits += child.visits
            mass += edge.prior
            total += edge.prior * child.value[root.seat]
    return float(root.estimate + visits * total / mass) / (1 + visits)
