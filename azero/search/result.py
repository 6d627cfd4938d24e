"""What a finished search concludes: the move, the improved policy and the value."""

import numpy as np

from azero.jit import Array, inline, kernel
from azero.search.gumbel import apply_gumbel_target, best_considered
from azero.search.settings import GUMBEL, Settings
from azero.search.solver import best_proven_child, is_lost, proof_rank
from azero.search.tree import NONE, ROOT, Forest, Tree, tree_at, visits_of

RESULT = np.dtype([("action", "i8"), ("value", "f8")])  # the value is for the seat to move


@inline
def mark_candidates(tree: Tree, settings: Settings, weights: Array) -> None:
    """Give each edge of the root the weight 1, or 0 if the proofs show that it is not the best."""
    root = tree.nodes[ROOT]
    best, complete = best_proven_child(tree, root)
    for index in range(root.width):
        child = tree.edges[index].child
        if not settings.solver or best == NONE:
            weights[index] = 1
        elif child == NONE or not tree.nodes[child].proven:
            weights[index] = not root.proven
        elif is_lost(tree.nodes[child], root.seat, settings) and not complete:
            weights[index] = 0
        else:
            rank = proof_rank(tree.nodes[child], root.seat)
            weights[index] = rank == proof_rank(tree.nodes[best], root.seat)


@inline
def best_edge(tree: Tree, settings: Settings, weights: Array) -> int:
    """The edge of the root to play. `weights` is scratch."""
    root = tree.nodes[ROOT]
    is_decided = root.proven or (settings.solver and best_proven_child(tree, root)[1])
    if settings.select == GUMBEL and not (settings.by_value or is_decided):
        return best_considered(tree, settings, tree.head.budget)
    mark_candidates(tree, settings, weights)
    best, best_rank = 0, (-1.0, 0.0, 0.0, 0.0)
    for index in range(root.width):
        edge = tree.edges[index]
        visits = float(visits_of(tree, edge))
        value = tree.nodes[edge.child].value[root.seat] if visits else -np.inf
        first, second = (value, visits) if settings.by_value else (visits, value)
        rank = (weights[index], first, second, float(edge.prior))
        if rank > best_rank:
            best, best_rank = index, rank
    return best


@inline
def improved_policy(tree: Tree, settings: Settings, weights: Array) -> None:
    """Write the policy target, a probability for each edge of the root, to `weights`.

    It is in proportion to the visits or, with Gumbel, to `apply_gumbel_target`. Edges that the
    proofs rule out get 0.
    """
    root = tree.nodes[ROOT]
    policy = weights[: root.width]
    mark_candidates(tree, settings, policy)
    if root.proven:
        pass  # the candidates are equally good
    elif settings.select == GUMBEL:
        apply_gumbel_target(tree, settings, policy)
    else:
        for index in range(root.width):
            edge = tree.edges[index]
            # The priors count only where no candidate has a visit.
            policy[index] *= visits_of(tree, edge) + 1e-9 * (edge.prior + 1e-9)
    normalise(policy)


@inline
def apply_temperature(policy: Array, temperature: float) -> None:
    """Raise weights to the power 1 / temperature, without overflow. At 0 only the largest stay."""
    highest = 0.0
    for weight in policy:
        highest = max(highest, weight)
    for index in range(len(policy)):
        share = policy[index] / highest
        policy[index] = share ** (1 / temperature) if temperature > 0 else share == 1
    normalise(policy)


@inline
def normalise(weights: Array) -> None:
    total = 0.0
    for weight in weights:
        total += weight
    for index in range(len(weights)):
        weights[index] /= total


@inline
def valued_node(tree: Tree, best: int) -> int:
    """The node whose value is the search's value of the root: that of its best move, if visited.

    The root's own mean would count the bad moves that were only explored.
    """
    edge = tree.edges[best]
    return ROOT if tree.nodes[ROOT].proven or visits_of(tree, edge) == 0 else edge.child


@kernel
def conclude(forest: Forest, settings: Settings, trees: Array, results: Array) -> None:
    """Write the `RESULT` of each tree in `trees`."""
    for index, number in enumerate(trees):
        tree = tree_at(forest, number)
        best = best_edge(tree, settings, forest.weights)
        results[index].action = tree.edges[best].action
        results[index].value = tree.nodes[valued_node(tree, best)].value[tree.nodes[ROOT].seat]


@kernel
def write_policy(forest: Forest, settings: Settings, number: int, temperature: float) -> None:
    """Write one tree's improved policy, at a temperature, to the start of `forest.weights`."""
    tree = tree_at(forest, number)
    improved_policy(tree, settings, forest.weights)
    apply_temperature(forest.weights[: tree.nodes[ROOT].width], temperature)
