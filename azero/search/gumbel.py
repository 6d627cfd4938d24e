"""Gumbel selection at the root (Danihelka, Guez, Schrittwieser and Silver, 2022).

The budget is spent in rounds. Each round visits its contenders equally, and keeps the better half
by noise + log prior + scaled value. Nothing records who is still in: the contenders are simply the
actions that have kept up in visits.
"""

import math

from azero.jit import Array, inline
from azero.search.settings import Settings
from azero.search.solver import is_lost
from azero.search.tree import NONE, ROOT, Tree, visits_of

CONTENDERS = 16
BASE_VISITS = 50


@inline
def sequential_halving(tree: Tree, settings: Settings) -> int:
    """The best of the actions whose turn it is."""
    contenders = min(CONTENDERS, tree.nodes[ROOT].width)
    return best_contender(tree, settings, due(contenders, tree.head.budget, tree.head.simulations))


@inline
def due(contenders: int, budget: int, simulation: int) -> int:
    """The visits that the action taken by this simulation should already have."""
    rounds, visits = 1, 0
    while 1 << rounds < contenders:
        rounds += 1
    while True:
        each = max(1, budget // (rounds * contenders))
        if simulation < each * contenders or contenders <= 2:  # the last two share what is left
            return visits + simulation // contenders
        simulation -= each * contenders
        visits += each
        contenders = max(2, contenders // 2)


@inline
def best_contender(tree: Tree, settings: Settings, visits_due: int) -> int:
    """The best scorer among the actions nearest to `visits_due`, from below if there are any."""
    root = tree.nodes[ROOT]
    scale, untried_value = value_scale(tree, settings), mixed_value(tree)
    if tree.head.simulations == 0:
        for index in range(root.width):
            tree.root_edges[index].logit = prior_logit(tree, index)
    best, best_rank, best_score = 0, (False, False, -(2**62)), -math.inf
    for index in range(root.width):
        edge, extra = tree.edges[index], tree.root_edges[index]
        lost = settings.solver and edge.child != NONE and is_lost(tree.nodes[edge.child], root.seat)
        behind = visits_due - (visits_of(tree, edge) - extra.earlier_visits)
        rank = (not lost, behind >= 0, -abs(behind))
        if rank >= best_rank:
            score = extra.noise + (
                extra.logit + scale * completed_value(tree, index, untried_value)
            )
            if rank > best_rank or score > best_score:
                best, best_rank, best_score = index, rank, score
    return best


@inline
def improve_priors(tree: Tree, settings: Settings, weights: Array) -> None:
    """Turn each weight of 1 into the edge's prior times exp(scaled advantage), up to a factor.

    Where only a few of many actions are tried, a good one is seldom seen to be good, and the
    network would learn it that much more slowly. So its gain is divided by its chance of a try.
    """
    root = tree.nodes[ROOT]
    scale, untried_value = value_scale(tree, settings), mixed_value(tree)
    highest, threshold = untried_value, -math.inf
    for index in range(root.width):
        if visits_of(tree, tree.edges[index]):
            highest = max(highest, completed_value(tree, index, untried_value))
        else:
            threshold = max(threshold, prior_logit(tree, index) + tree.root_edges[index].noise)
    par = math.exp(scale * (untried_value - highest))
    for index in range(root.width):
        factor = par
        if visits_of(tree, tree.edges[index]):
            factor = math.exp(scale * (completed_value(tree, index, untried_value) - highest))
            if factor > par:
                factor = par + (factor - par) / chance_to_pass(prior_logit(tree, index), threshold)
        weights[index] *= max(factor * tree.edges[index].prior, 1e-300)


@inline
def chance_to_pass(logit: float, threshold: float) -> float:
    """The probability that a logit with Gumbel noise is above a threshold."""
    return max(-math.expm1(-math.exp(min(logit - threshold, 10))), 1e-3)


@inline
def prior_logit(tree: Tree, index: int) -> float:
    return math.log(max(tree.edges[index].prior, 1e-30))


@inline
def completed_value(tree: Tree, index: int, untried_value: float) -> float:
    """What search has learned of the value of a root edge."""
    child = tree.edges[index].child
    if child != NONE and tree.nodes[child].visits > 0:
        return float(tree.nodes[child].value[tree.nodes[ROOT].seat])
    return untried_value


@inline
def value_scale(tree: Tree, settings: Settings) -> float:
    """The weight of values against log priors. It grows as the values become more certain."""
    most = 0
    for index in range(tree.nodes[ROOT].width):
        most = max(most, visits_of(tree, tree.edges[index]))
    return settings.sharpness * (BASE_VISITS + most)


@inline
def mixed_value(tree: Tree) -> float:
    """The value of an untried action: the evaluator's, mixed with those of the tried actions."""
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
