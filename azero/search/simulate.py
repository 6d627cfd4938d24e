"""One simulation: select a path, expand it by one node, evaluate that, and back the value up."""

from azero.game import slots
from azero.game.contract import CHANCE
from azero.game.slots import States
from azero.jit import inline, kernel
from azero.search.select import select
from azero.search.settings import Settings
from azero.search.solver import take_expectation, try_to_prove
from azero.search.tree import (
    NONE,
    ROOT,
    Forest,
    Tree,
    add_node,
    find_edge,
    has_room,
    is_collapsed,
    is_searching,
    slot_of,
    tree_at,
    widen_range,
)


@inline
def reach_leaf(tree: Tree, states: States, settings: Settings) -> tuple[int, int]:
    """Go down to a node that is proven or not yet evaluated. Returns its index and its ply.

    A chance node needs no evaluation, so the descent continues through a new one. The index is NONE
    if the tree is full.
    """
    index, ply = ROOT, tree.head.ply
    while tree.nodes[index].evaluated and not tree.nodes[index].proven:
        slots.remember(states, slot_of(tree, index), tree.number, ply)
        edge = tree.edges[select(tree, index, settings)]
        ply += 1
        old = tree.nodes[max(edge.child, ROOT)]
        if edge.child == NONE or (is_collapsed(old) and not old.proven):
            if not has_room(tree, len(states.actions)):
                return NONE, ply
            slots.play(states, slot_of(tree, index), edge.action, slot_of(tree, tree.head.nodes))
            child = add_node(tree, states, index, ply)
            if edge.child != NONE:  # the new node takes the place of the collapsed one
                tree.nodes[child].visits = old.visits
                for seat in range(len(states.values)):
                    tree.nodes[child].value[seat] = old.value[seat]
            edge.child = child
            if settings.solver:
                prove_immediate_win(tree, states, settings, edge.child, ply)
        index = edge.child
    return index, ply


@inline
def prove_immediate_win(
    tree: Tree, states: States, settings: Settings, index: int, ply: int
) -> None:
    """Prove a new node at once, if the rules know of an action that wins on the spot."""
    node = tree.nodes[index]
    action = slots.winning_action(states, slot_of(tree, index)) if node.seat >= 0 else NONE
    edge = find_edge(tree, node, action) if action >= 0 else NONE
    if edge != NONE:
        slots.play(states, slot_of(tree, index), action, slot_of(tree, tree.head.nodes))
        tree.edges[edge].child = add_node(tree, states, index, ply + 1)
        try_to_prove(tree, states, settings, index)


@inline
def back_up(tree: Tree, states: States, settings: Settings, leaf: int) -> None:
    """Average `states.values`, one for each seat, into every node from a leaf to the root.

    A proven node keeps its exact value, and passes that up instead. A chance node's value is the
    mean of its children's, weighted by probability: far less noisy than weighting by visits.
    """
    values = states.values
    if not tree.nodes[leaf].evaluated:
        tree.nodes[leaf].evaluated = True
        tree.nodes[leaf].estimate = values[tree.nodes[leaf].seat]
    index, proving = leaf, False
    while index != NONE:
        node = tree.nodes[index]
        node.visits += 1
        if node.proven or (proving and try_to_prove(tree, states, settings, index)):
            proving = settings.solver
            for seat in range(len(values)):
                values[seat] = node.value[seat]
        elif node.seat == CHANCE:
            proving = False
            take_expectation(tree, node, len(values))
        else:
            proving = False
            for seat in range(len(values)):
                node.value[seat] += (values[seat] - node.value[seat]) / node.visits
        index = node.parent
    if settings.values.adaptive:
        widen_range(tree, tree.nodes[leaf], len(values))


@kernel
def simulate_with_rollouts(forest: Forest, states: States, settings: Settings, most: int) -> None:
    """Run up to `most` simulations in each tree, valuing each leaf by one random game."""
    for number in range(len(forest.heads)):
        tree = tree_at(forest, number)
        for _ in range(most):
            if not is_searching(tree):
                break
            leaf, ply = reach_leaf(tree, states, settings)
            if leaf == NONE:
                break
            if not tree.nodes[leaf].proven:
                slots.rollout(states, slot_of(tree, leaf), number, ply, tree.stream)
            tree.head.simulations += leaf != ROOT
            back_up(tree, states, settings, leaf)
