"""How a simulation picks its way down the tree. Each rule returns the index of an edge."""

import math

import numpy as np

from azero.game.contract import CHANCE
from azero.jit import Array, Record, inline
from azero.jit.branchless import either
from azero.jit.random import below, pick, uniform
from azero.search.gumbel import sequential_halving
from azero.search.settings import BEST_MOVE, EPSILON_GREEDY, GUMBEL, UCB1, Settings
from azero.search.solver import is_lost
from azero.search.tree import NONE, ROOT, Tree, edges_of, value_unit

FPU_REDUCTION = 0.25
"""First-play urgency. In PUCT, Q(untried) = V(parent) - this * sqrt(sum of the tried priors)."""

NEVER_SELECT = -1e300
"""The Q of an action that is not worth another simulation. No exploration bonus outweighs it."""

GOLDEN_RATIO = (math.sqrt(5) - 1) / 2

# Tables for UCB1: for small counts, a lookup is several times faster than a square root. A count
# of 0 is read as 1, because a child has no visit if the tree filled up in mid-simulation.
_COUNTS = np.arange(2048).clip(min=1)
_ROOTS_OF_LOGS, _INVERSE_ROOTS = np.sqrt([math.log(n) for n in _COUNTS]), 1 / np.sqrt(_COUNTS)


@inline
def select(tree: Tree, index: int, settings: Settings) -> int:
    node = tree.nodes[index]
    if node.seat == CHANCE:
        return draw_outcome(tree, node)
    if settings.select >= UCB1:
        if node.visits + node.pending <= node.width:
            return untried(tree, node)
        if settings.select == UCB1:
            return ucb1(tree, node, settings)
        return epsilon_greedy_or_softmax(tree, node, settings)
    if settings.select == GUMBEL and index == ROOT:
        return sequential_halving(tree, settings)
    return puct(tree, node, settings, index == ROOT and settings.noise > 0)


@inline
def puct(tree: Tree, node: Record, settings: Settings, noisy: bool) -> int:
    """The action with the greatest Q + c P sqrt(N) / (1 + n).

    This is the hottest loop. It uses `either` in place of `if`, because the processor cannot
    predict these branches, and each misprediction would wait for a child to be read from memory.
    """
    edges, seat = edges_of(tree, node), max(node.seat, 0)
    tried_prior = np.float32(0)
    for edge in edges:
        tried_prior += edge.prior * np.float32(edge.child != NONE)
    unit = value_unit(tree, settings)
    untried_value = node.value[seat] - unit * FPU_REDUCTION * math.sqrt(tried_prior)
    scale = unit * settings.exploration * math.sqrt(node.visits + node.pending)
    best, best_score = 0, -math.inf
    for index, edge in enumerate(edges):
        child = tree.nodes[np.uint64(max(edge.child, ROOT))]  # any node will do for NONE
        visits = (child.visits + child.pending) * (edge.child != NONE)
        prior = float(edge.prior)
        if noisy:
            prior += settings.noise * (tree.root_edges[index].noise - prior)
        value = action_value(tree, child, seat, settings)
        score = either(visits > 0, value, untried_value) + scale * prior / (1 + visits)
        best, best_score = either(score > best_score, index, best), max(score, best_score)
    return int(node.first + best)


@inline
def untried(tree: Tree, node: Record) -> int:
    """The rules that have no priors begin by taking each action once, in random order."""
    edges, count = edges_of(tree, node), 0
    for edge in edges:
        count += edge.child == NONE
    skip = below(tree.stream, count)
    for index, edge in enumerate(edges):
        skip -= edge.child == NONE
        if skip < 0:
            return int(node.first + index)
    return int(node.first)


@inline
def epsilon_greedy_or_softmax(tree: Tree, node: Record, settings: Settings) -> int:
    values = tree.weights[: node.width]
    for index, edge in enumerate(edges_of(tree, node)):
        if edge.child == NONE:  # it was pruned
            return int(node.first + index)
        values[index] = action_value(tree, tree.nodes[edge.child], node.seat, settings)
        values[index] /= value_unit(tree, settings)
    return int(
        node.first + select_by_value(values, settings.select, settings.exploration, tree.stream)
    )


@inline
def select_by_value(values: Array, rule: int, exploration: float, stream: Array) -> int:
    """An index, by epsilon-greedy or by softmax. `values` may be overwritten."""
    if rule == EPSILON_GREEDY and uniform(stream) < exploration:
        return below(stream, len(values))
    best, ties = -math.inf, 0
    for value in values:
        best = max(best, value)
    if rule != EPSILON_GREEDY and exploration > 0:
        for index in range(len(values)):
            values[index] = math.exp((values[index] - best) / exploration)
        return pick(values, uniform(stream))
    for value in values:
        ties += value == best
    skip = below(stream, ties) if ties > 1 else 0
    for index in range(len(values)):
        skip -= values[index] == best
        if skip < 0:
            return index
    return 0


@inline
def ucb1(tree: Tree, node: Record, settings: Settings) -> int:
    """The action with the greatest Q + c sqrt(ln N / n)."""
    edges, seat = edges_of(tree, node), max(node.seat, 0)
    # The node's first visit was its own evaluation, which chose no action.
    scale = settings.exploration * root_of_log(node.visits + node.pending - 1)
    scale *= value_unit(tree, settings)  # the same as dividing each Q by it
    best, best_score = 0, -math.inf
    for index, edge in enumerate(edges):
        if edge.child == NONE:  # it was pruned
            return int(node.first + index)
        child = tree.nodes[np.uint64(edge.child)]
        bonus = scale * inverse_root(child.visits + child.pending)
        score = action_value(tree, child, seat, settings) + bonus
        best, best_score = either(score > best_score, index, best), max(score, best_score)
    return int(node.first + best)


@inline
def draw_outcome(tree: Tree, node: Record) -> int:
    """An outcome of chance, drawn with the number (random start + visits * golden ratio) mod 1.

    Each draw is unbiased, and a node's draws match its probabilities far sooner than independent
    ones would.
    """
    fraction = (node.phase + 0.5) / 2**16 + (node.visits + node.pending) * GOLDEN_RATIO
    probabilities = edges_of(tree, node)["prior"]
    return int(node.first + pick(probabilities, fraction - int(fraction)))


@inline
def action_value(tree: Tree, child: Record, seat: int, settings: Settings) -> float:
    """Q for `seat`. Each simulation that is waiting for the network counts as a (virtual) loss."""
    value: float = child.value[seat]
    if child.pending:
        worst = tree.head.lowest if settings.values.adaptive else settings.values.worst
        value += (worst - value) * child.pending / (child.visits + child.pending)
    if settings.solver:
        is_exhausted = child.proven & (settings.goal != BEST_MOVE)
        value = either(is_lost(child, seat, settings) | is_exhausted, NEVER_SELECT, value)
    return value


@inline
def root_of_log(count: int) -> float:
    if np.uint64(count) < len(_COUNTS):
        return float(_ROOTS_OF_LOGS[np.uint64(count)])
    return math.sqrt(math.log(count))


@inline
def inverse_root(count: int) -> float:
    if np.uint64(count) < len(_COUNTS):
        return float(_INVERSE_ROOTS[np.uint64(count)])
    return 1 / math.sqrt(count)
