"""What happens to a tree between simulations: a new search, a move played, or no room left."""

import numpy as np

from azero.game import slots
from azero.game.contract import OVER
from azero.game.slots import States
from azero.jit import Array, inline, kernel
from azero.jit.random import gamma, gumbel
from azero.search.settings import GUMBEL, Settings
from azero.search.simulate import prove_immediate_win
from azero.search.solver import try_to_prove
from azero.search.tree import (
    NONE,
    ROOT,
    Forest,
    Tree,
    add_node,
    edges_of,
    find_edge,
    has_room,
    is_collapsed,
    is_searching,
    slot_of,
    tree_at,
    visits_of,
    widen_range,
)

MAX_VISITS = 2**31 - 2
"""Visits add up over reused searches, and must not outgrow their 32 bits."""
NOISE_CONCENTRATION = 10.0
"""Dirichlet alpha times the number of legal actions; about what AlphaZero used in each game."""

# A request to begin a search in one tree.
START = np.dtype(
    [
        ("tree", "i8"),  # its number
        ("ply", "i8"),  # of the new root if the tree is to be reset, or NONE to keep the tree
        ("actions", "i8"),  # how many have been played since its root
        ("simulations", "i8"),
        ("seed", "u8"),
    ]
)


@inline
def reset_tree(tree: Tree, states: States, ply: int) -> None:
    """Start a tree afresh from the state in its root's slot."""
    tree.head.nodes = tree.head.edges = 0
    tree.head.ply, tree.head.budget = ply, NONE
    add_node(tree, states, NONE, ply)


@inline
def advance_root(
    forest: Forest, tree: Tree, states: States, settings: Settings, action: int
) -> None:
    """Move the root along an action that was really played."""
    root, slot = tree.nodes[ROOT], slot_of(tree, ROOT)
    slots.remember(states, slot, tree.number, tree.head.ply)
    edge = find_edge(tree, root, action)
    child = NONE if edge == NONE else tree.edges[edge].child
    if settings.reuse and child != NONE and not is_collapsed(tree.nodes[child]):
        keep_subtree(tree, states, forest.links, child, 0)
        tree.head.ply += 1
        tree.head.budget = NONE
    else:
        slots.play(states, slot, action, slot)
        reset_tree(tree, states, tree.head.ply + 1)


@inline
def begin_search(tree: Tree, states: States, settings: Settings, simulations: int) -> None:
    """Start a search from the root, with fresh noise."""
    root = tree.nodes[ROOT]
    tree.head.budget, tree.head.simulations = min(simulations, MAX_VISITS - root.visits), 0
    if root.proven and root.seat != OVER:  # pruning may have taken the children that proved it
        root.proven = False
        try_to_prove(tree, states, settings, ROOT)
    elif settings.solver and tree.head.nodes == 1:
        prove_immediate_win(tree, states, settings, ROOT, tree.head.ply)
    if settings.values.adaptive:
        tree.head.lowest, tree.head.highest = np.inf, -np.inf
        for node in tree.nodes[: tree.head.nodes]:
            if node.visits:
                widen_range(tree, node, len(states.values))
    extras = tree.root_edges[: root.width]
    if settings.select == GUMBEL:
        for index in range(root.width):
            extras[index].noise = gumbel(tree.stream) if settings.noise > 0 else 0.0
            extras[index].earlier_visits = visits_of(tree, tree.edges[index])
    elif settings.noise > 0:
        total = 1e-30
        for extra in extras:
            extra.noise = gamma(tree.stream, NOISE_CONCENTRATION / root.width)
            total += extra.noise
        for extra in extras:
            extra.noise /= total


@inline
def keep_subtree(tree: Tree, states: States, links: Array, top: int, min_visits: int) -> None:
    """Move the subtree under `top` to the front of the arrays, making `top` the root.

    Nodes with fewer than `min_visits` are dropped, except the children of `top`. Parents precede
    their children, so one pass is enough. For each node to keep, `links` holds the new index of the
    edge that leads to it.
    """
    for index in range(top, tree.head.nodes):
        links[index] = NONE
    tree.nodes[top].parent = NONE
    nodes = edges = 0
    for index in range(top, tree.head.nodes):
        if index != top:
            if links[index] == NONE:
                continue
            tree.edges[links[index]].child = nodes
        tree.nodes[nodes] = tree.nodes[index]
        slots.copy(states, slot_of(tree, index), slot_of(tree, nodes))
        node = tree.nodes[nodes]
        first, node.first = node.first, edges
        for old in range(first, first + node.width):
            tree.edges[edges] = tree.edges[old]
            child = tree.edges[edges].child
            tree.edges[edges].child = NONE
            if child != NONE and (index == top or tree.nodes[child].visits >= min_visits):
                links[child], tree.nodes[child].parent = edges, nodes
            edges += 1
        nodes += 1
    tree.head.nodes, tree.head.edges = nodes, edges


@kernel
def start(forest: Forest, states: States, settings: Settings, starts: Array, paths: Array) -> None:
    """Carry out each `START`. `paths` holds the actions played in each tree, tree after tree."""
    first = 0
    for each in starts:
        tree = tree_at(forest, each.tree)
        tree.stream[0] = each.seed
        if each.ply != NONE:
            reset_tree(tree, states, each.ply)
        for action in paths[first : first + each.actions]:
            advance_root(forest, tree, states, settings, action)
        first += each.actions
        begin_search(tree, states, settings, each.simulations)


@kernel
def count_searching(forest: Forest, actions: int) -> tuple[int, bool]:
    """How many trees are still searching, and whether any of them is out of room."""
    searching, any_full = 0, False
    for number in range(len(forest.heads)):
        tree = tree_at(forest, number)
        if is_searching(tree):
            searching += 1
            any_full |= not has_room(tree, actions)
    return searching, any_full


@kernel
def prune(forest: Forest, states: States) -> None:
    """Free a third of the nodes or edges of each full tree, by dropping its least visited nodes.

    The root's children always stay, as the move is chosen among them. If it is the edges that ran
    out, the least visited children lose theirs.
    """
    for number in range(len(forest.heads)):
        tree = tree_at(forest, number)
        head, root = tree.head, tree.nodes[ROOT]
        lacks_nodes = head.nodes + 2 > len(tree.nodes)
        lacks_edges = head.edges + len(states.actions) > len(tree.edges)
        max_nodes = 2 * head.nodes // 3 if lacks_nodes else head.nodes
        max_edges = 2 * head.edges // 3 if lacks_edges else head.edges
        min_visits = 1
        while (head.nodes > max_nodes) | (head.edges > max_edges) and min_visits <= root.visits:
            min_visits *= 2
            for edge in edges_of(tree, root):
                if lacks_edges and edge.child != NONE and visits_of(tree, edge) < min_visits:
                    tree.nodes[edge.child].width = 0
            keep_subtree(tree, states, forest.links, ROOT, min_visits)
