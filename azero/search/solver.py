"""Proofs (MCTS-Solver): exact results pass up the tree as far as they decide it."""

from azero.game import slots
from azero.game.contract import BEST, CHANCE, WORST
from azero.game.slots import States
from azero.jit import Record, inline
from azero.search.settings import Settings
from azero.search.tree import NONE, Tree, edges_of, slot_of


@inline
def is_lost(child: Record, seat: int) -> bool:
    """Whether moving to `child` is proven to give `seat` the worst result there is."""
    return bool(child.proven & (child.value[seat] <= WORST))


@inline
def merit(child: Record, seat: int) -> tuple[float, int]:
    """Orders proven children: by result, then quick wins and slow losses."""
    value = child.value[seat]
    return value, (-child.distance if value > 0 else child.distance if value < 0 else 0)


@inline
def best_proven_child(tree: Tree, node: Record) -> tuple[int, bool]:
    """The proven child that the mover likes best, or NONE; and whether every edge is proven."""
    best, complete = NONE, True
    for index in range(node.first, node.first + node.width):
        child = tree.edges[index].child
        if child == NONE or not tree.nodes[child].proven:
            complete = False
        elif best == NONE or (
            node.seat != CHANCE
            and merit(tree.nodes[child], node.seat) > merit(tree.nodes[best], node.seat)
        ):
            best = child
    return best, complete


@inline
def try_to_prove(tree: Tree, states: States, settings: Settings, index: int) -> bool:
    """Give a node its exact value, if its children settle it."""
    node, seats = tree.nodes[index], len(states.values)
    best, complete = best_proven_child(tree, node)
    complete &= not node.sampled
    if node.seat == CHANCE:
        if complete:
            take_expectation(tree, node, seats)
            node.distance, node.proven = 0, True
            for edge in edges_of(tree, node):
                node.distance = max(node.distance, tree.nodes[edge.child].distance + 1)
    elif complete or (
        best != NONE and tree.nodes[best].value[node.seat] >= BEST and not settings.unbounded
    ):
        for seat in range(seats):
            node.value[seat] = tree.nodes[best].value[seat]
        node.distance, node.proven = tree.nodes[best].distance + 1, True
        if settings.may_stop:
            slots.outcome(states, slot_of(tree, index))
            node.value[0] = max(node.value[0], states.values[0])
    return bool(node.proven)


@inline
def take_expectation(tree: Tree, node: Record, seats: int) -> None:
    """Value a chance node by those of its outcomes that have a value, of which there is one."""
    for seat in range(seats):
        # Dividing by the sum also undoes the rounding of the probabilities: a sure win stays 1.
        total = mass = 0.0
        for edge in edges_of(tree, node):
            if edge.child != NONE and tree.nodes[edge.child].visits > 0:
                total += edge.prior * tree.nodes[edge.child].value[seat]
                mass += edge.prior
        node.value[seat] = total / mass
