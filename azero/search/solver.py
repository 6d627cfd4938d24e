"""Proofs (MCTS-Solver): a node whose children decide its value gets that exact value.

Each seat is assumed to take what is best for itself (max^n). Where a seat is indifferent between
results that differ for the others, as when a loser chooses who wins, nothing is proven above it.
"""

from azero.game import slots
from azero.game.contract import CHANCE
from azero.game.slots import States
from azero.jit import Record, inline
from azero.search.settings import BEST_STATE, Settings
from azero.search.tree import NONE, ROOT, Tree, edges_of, slot_of


@inline
def is_lost(child: Record, seat: int, settings: Settings) -> bool:
    """Whether moving to `child` is proven to give `seat` the worst result there is."""
    return bool(child.proven & (child.value[seat] <= settings.values.worst))


@inline
def proof_rank(child: Record, seat: int) -> tuple[float, int]:
    """Orders proven children by value. Of equal ones, a quicker win or a slower loss is better."""
    value = child.value[seat]
    return value, (-child.distance if value > 0 else child.distance if value < 0 else 0)


@inline
def best_proven_child(tree: Tree, node: Record) -> tuple[int, bool]:
    """The best proven child for the seat to move, or NONE; and whether every child is proven."""
    best, complete = NONE, True
    for index in range(node.first, node.first + node.width):
        child = tree.edges[index].child
        if child == NONE or not tree.nodes[child].proven:
            complete = False
        elif best == NONE or (
            node.seat != CHANCE
            and proof_rank(tree.nodes[child], node.seat) > proof_rank(tree.nodes[best], node.seat)
        ):
            best = child
    return best, complete


@inline
def decides(
    tree: Tree, index: int, best: int, complete: bool, seats: int, settings: Settings
) -> bool:
    """Whether the best proven child of a seat's node gives that node its values."""
    node, values, bounds = tree.nodes[index], tree.nodes[best].value, settings.values
    if not complete and values[node.seat] < bounds.best:
        return False
    if index == ROOT:  # only the value of the seat to move is reported
        return True
    for seat in range(seats):
        if not complete and bounds.worst < values[seat] < bounds.best:
            return False  # another way to win may give this seat another rank
        for edge in edges_of(tree, node):
            other = tree.nodes[max(edge.child, ROOT)]
            is_tied = other.proven & (other.value[node.seat] == values[node.seat])
            if is_tied & (edge.child != NONE) & (other.value[seat] != values[seat]):
                return False
    return True


@inline
def try_to_prove(tree: Tree, states: States, settings: Settings, index: int) -> bool:
    """Give a node its exact value, if its children decide it: all of them are proven, or one is a
    proven win for the seat to move. Returns whether the node is proven."""
    node, seats = tree.nodes[index], len(states.values)
    best, complete = best_proven_child(tree, node)
    complete &= not node.sampled
    if node.seat == CHANCE:
        if complete:
            take_expectation(tree, node, seats)
            node.distance, node.proven = 0, True
            for edge in edges_of(tree, node):
                node.distance = max(node.distance, tree.nodes[edge.child].distance + 1)
    elif best != NONE and decides(tree, index, best, complete, seats, settings):
        for seat in range(seats):
            node.value[seat] = tree.nodes[best].value[seat]
        node.distance, node.proven = tree.nodes[best].distance + 1, True
        if settings.goal == BEST_STATE:
            slots.outcome(states, slot_of(tree, index))
            node.value[0] = max(node.value[0], states.values[0])
    return bool(node.proven)


@inline
def take_expectation(tree: Tree, node: Record, seats: int) -> None:
    """Set a chance node's value to sum(p v) / sum(p) over its visited children. One must exist."""
    for seat in range(seats):
        # Dividing by the sum also undoes the rounding of the probabilities: a sure win stays 1.
        total = mass = 0.0
        for edge in edges_of(tree, node):
            if edge.child != NONE and tree.nodes[edge.child].visits > 0:
                total += edge.prior * tree.nodes[edge.child].value[seat]
                mass += edge.prior
        node.value[seat] = total / mass
