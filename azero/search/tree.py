"""The search's data: a forest of trees in preallocated arrays."""

import math
from typing import NamedTuple

import numpy as np

from azero.game import slots
from azero.game.contract import CHANCE, OVER
from azero.game.slots import FIRST_FREE, States
from azero.jit import Array, Record, inline, pasted
from azero.jit.random import below
from azero.search.settings import Settings

ROOT = 0
NONE = -1

SEATS_IN_CACHE_LINE = 4


def node_type(seats: int) -> np.dtype[np.void]:
    """The record of a node. A node always comes after its parent, and so do its edges.

    With up to four seats it fills one cache line of 64 bytes. The search is compiled once for those
    games, and once more for games of five to eight seats.
    """
    room = SEATS_IN_CACHE_LINE * math.ceil(seats / SEATS_IN_CACHE_LINE)
    fields = [
        ("value", "f8", (room,)),  # for each seat: the mean return, or the proven result
        ("parent", "i4"),
        ("first", "i4"),  # its edges are edges[first : first + width]
        ("width", "i4"),
        ("visits", "i4"),
        ("distance", "i4"),  # once proven: actions to the end of the game
        ("estimate", "f4"),  # the evaluator's own value, for the seat to move
        ("pending", "i2"),  # simulations through this node that are waiting for the network
        ("phase", "u2"),  # of a chance node: where its sequence of outcomes starts
        ("seat", "i1"),  # to move, or CHANCE or OVER
        ("evaluated", "?"),  # has its priors, or needs none
        ("proven", "?"),
        ("sampled", "?"),  # its edges are only a sample of its actions
    ]
    return np.dtype(fields, align=True)


# One for each legal action. Under a chance node, `prior` is the probability of the outcome.
EDGE = np.dtype([("action", "i4"), ("child", "i4"), ("prior", "f4")], align=True)

# For each edge of the root, what belongs to the present search only. Keeping the noise here leaves
# the priors unchanged for the next search. `earlier_visits` are those of a reused subtree.
ROOT_EDGE = np.dtype([("noise", "f4"), ("earlier_visits", "i4"), ("logit", "f8")], align=True)

# The counters of one tree: `Tree.head`.
COUNTERS = np.dtype(
    [
        ("nodes", "i8"),  # how many are in use
        ("edges", "i8"),
        ("ply", "i8"),  # of the root, in the real game
        ("budget", "i8"),  # simulations wanted in the present search; NONE between searches
        ("simulations", "i8"),  # begun in the present search
        ("lowest", "f8"),  # of the values in the tree, if `ValueRange.adaptive`
        ("highest", "f8"),
    ],
    align=True,
)


class Forest(NamedTuple):
    heads: Array  # COUNTERS [trees]
    nodes: Array  # node_type [trees, nodes]
    edges: Array  # EDGE [trees, edges]
    root_edges: Array  # ROOT_EDGE [trees, actions]
    streams: Array  # uint64 [trees, 1]: the state of each tree's random numbers
    weights: Array  # float64 [actions]: scratch, for a number on each edge of a node
    links: Array  # int32 [nodes]: scratch, for `keep_subtree`


class Tree(NamedTuple):
    """One tree of a forest: a row of each of its arrays."""

    head: Record
    nodes: Array
    edges: Array
    root_edges: Array
    stream: Array
    weights: Array
    number: int  # its row in the forest, and in `States.history`
    trees: int  # in the forest


@pasted
def tree_at(forest: Forest, number: int) -> Tree:
    return Tree(
        forest.heads[number],
        forest.nodes[number],
        forest.edges[number],
        forest.root_edges[number],
        forest.streams[number],
        forest.weights,
        number,
        len(forest.heads),
    )


@inline
def slot_of(tree: Tree, index: int) -> int:
    """The slot of a node's state. Slots are interleaved by tree, so growing moves no state."""
    return FIRST_FREE + index * tree.trees + tree.number


@inline
def is_searching(tree: Tree) -> bool:
    """Whether the present search has work left. The root is evaluated even with no budget."""
    head, root = tree.head, tree.nodes[ROOT]
    if head.budget == NONE:
        return False
    return bool(not root.evaluated or (head.simulations < head.budget and not root.proven))


@inline
def has_room(tree: Tree, actions: int) -> bool:
    """Whether a node with `actions` edges fits, and a second one for `prove_immediate_win`."""
    head = tree.head
    return bool(head.nodes + 2 <= len(tree.nodes) and head.edges + actions <= len(tree.edges))


@inline
def add_node(tree: Tree, states: States, parent: int, ply: int) -> int:
    """Make the next node, from the state that is already in its slot."""
    index, first = tree.head.nodes, tree.head.edges
    slot = slot_of(tree, index)
    seat = slots.to_move(states, slot, ply)
    node = tree.nodes[index]
    node.parent, node.first, node.seat = parent, first, seat
    node.width = node.visits = node.distance = node.pending = node.estimate = 0
    node.evaluated, node.proven, node.sampled = seat < 0, seat == OVER, False
    if seat == OVER:
        slots.outcome(states, slot)
    else:
        node.width = slots.legal(states, slot, seat, tree.number, ply)
        node.sampled = slots.is_sampled(states, slot)
    for each in range(len(states.values)):
        node.value[each] = states.values[each] if seat == OVER else 0.0
    for choice in range(node.width):
        edge = tree.edges[first + choice]
        edge.action, edge.child = states.actions[choice], NONE
        edge.prior = states.chances[choice] if seat == CHANCE else 1 / node.width
    if seat == CHANCE:
        node.phase = below(tree.stream, 2**16)
    tree.head.nodes += 1
    tree.head.edges += node.width
    return int(index)


@inline
def is_collapsed(node: Record) -> bool:
    """Whether pruning removed a non-terminal node's edges, leaving its visits and value."""
    return bool(node.width == 0 and node.seat != OVER)


@pasted
def edges_of(tree: Tree, node: Record) -> Array:
    return tree.edges[node.first : node.first + node.width]


@inline
def find_edge(tree: Tree, node: Record, action: int) -> int:
    """The index of a node's edge for `action`, or NONE."""
    for index in range(node.first, node.first + node.width):
        if tree.edges[index].action == action:
            return index
    return NONE


@inline
def visits_of(tree: Tree, edge: Record) -> int:
    """The simulations that have taken an edge, with those still waiting for the network."""
    if edge.child == NONE:
        return 0
    child = tree.nodes[edge.child]
    return int(child.visits + child.pending)


@inline
def widen_range(tree: Tree, node: Record, seats: int) -> None:
    for seat in range(seats):
        tree.head.lowest = min(tree.head.lowest, node.value[seat])
        tree.head.highest = max(tree.head.highest, node.value[seat])


@inline
def value_unit(tree: Tree, settings: Settings) -> float:
    """The difference in value that counts as 1 in the selection rules."""
    if settings.values.adaptive and tree.head.highest > tree.head.lowest:
        return float(tree.head.highest - tree.head.lowest)
    return 1.0
