"""What happens between searches in self-play: record the result, play a move, start the next."""

import math
from typing import NamedTuple

import numpy as np

from azero.game import slots
from azero.game.contract import CHANCE, OVER
from azero.game.slots import INITIAL, States
from azero.jit import Array, Record, inline, kernel
from azero.jit.random import below, pick, uniform
from azero.search.result import apply_temperature, best_edge, improved_policy, valued_node
from azero.search.root import advance, begin, plant
from azero.search.settings import GUMBEL, Settings
from azero.search.tree import NONE, ROOT, Forest, Tree, is_searching, slot_of, tree_at, visits_of

from .moves import END, WHOLE, Moves

BOARD = np.dtype(
    [
        ("game", "i8"),  # its number in `Moves.game`; NONE before the first
        ("opening", "i8"),  # random moves still to be made
        ("first", "i8"),  # the rows of a game that was left unfinished, still to be replayed
        ("last", "i8"),
    ]
)
TALLY = np.dtype(
    [
        ("rows", "i8"),  # in use in the record
        ("options", "i8"),
        ("games", "i8"),  # begun
        ("positions", "i8"),  # searched
        ("simulations", "i8"),
        # Summed over the positions: how far short-term memory moved from long-term memory.
        ("policy_shift", "f8"),  # KL(search's policy || network's prior)
        ("value_shift", "f8"),  # |search's value - network's value|
    ]
)


class Session(NamedTuple):
    """One worker's games, one to a tree."""

    boards: Array  # BOARD [trees]
    record: Moves
    tally: Record  # TALLY
    simulations: int
    temperature: float
    opening_moves: int


@kernel
def play_moves(forest: Forest, states: States, settings: Settings, session: Session) -> bool:
    """Take each game whose search is done on to its next search. False if the record is full."""
    for line in range(len(forest.heads)):
        tree, board = tree_at(forest, line), session.boards[line]
        while not is_searching(tree):
            if is_full(session, len(states.actions)):
                return False
            root = tree.nodes[ROOT]
            if board.game == NONE:
                new_game(tree, states, session, board)
                continue
            if board.first < board.last:
                action = session.record.action[board.first]
                board.first += 1
            elif root.seat == OVER:
                add_row(session, board.game, END, root.value)
                board.game = NONE
                continue
            elif root.seat == CHANCE or board.opening > 0:
                action = random_move(tree, session, board)
            elif tree.head.budget == NONE:
                # Visits kept from the last move count towards the budget, up to a point.
                least = (session.simulations + 3) // 4
                begin(tree, states, settings, max(session.simulations - root.visits, least))
                continue
            else:
                action = searched_move(tree, settings, session, board, forest.weights)
            advance(forest, tree, states, settings, action)
    return True


@inline
def new_game(tree: Tree, states: States, session: Session, board: Record) -> None:
    slots.copy(states, INITIAL, slot_of(tree, ROOT))
    plant(tree, states, 0)
    if board.first < board.last:
        board.game, board.opening = session.record.game[board.first], 0
    else:
        board.game = session.tally.games
        board.opening = below(tree.stream, session.opening_moves + 1)
        session.tally.games += 1


@inline
def random_move(tree: Tree, session: Session, board: Record) -> int:
    """An outcome of chance, or a move of the opening: an unsearched node's priors are even."""
    root = tree.nodes[ROOT]
    board.opening -= root.seat != CHANCE
    edges = tree.edges[: root.width]
    drawn = edges[pick(edges["prior"], uniform(tree.stream))]
    row = add_row(session, board.game, drawn.action, root.value)
    # Luck averages to nothing only if every outcome has its part in the value of the root.
    is_known = root.seat == CHANCE
    for edge in edges:
        is_known &= visits_of(tree, edge) > 0
    luck = session.record.values[row]
    for seat in range(len(luck)):
        luck[seat] = tree.nodes[drawn.child].value[seat] - root.value[seat] if is_known else 0
    return int(drawn.action)


@inline
def searched_move(
    tree: Tree, settings: Settings, session: Session, board: Record, weights: Array
) -> int:
    """Record what the search found, and draw the move to play from its policy."""
    root, record, tally = tree.nodes[ROOT], session.record, session.tally
    best = best_edge(tree, settings, weights)
    values = tree.nodes[valued_node(tree, best)].value
    improved_policy(tree, settings, weights)
    policy, likeliest = weights[: root.width], best
    for index in range(root.width):
        edge, share = tree.edges[index], policy[index]
        record.options[tally.options + index] = edge.action
        record.shares[tally.options + index] = round(share * WHOLE)
        if share > 0:
            tally.policy_shift += share * math.log(share / max(edge.prior, 1e-30))
        if share > policy[likeliest]:
            likeliest = index
    tally.value_shift += abs(values[root.seat] - root.estimate)

    if settings.select == GUMBEL and not root.proven:
        played = likeliest = best  # the Gumbel noise has drawn it already, and search has vetted it
    else:
        apply_temperature(policy, session.temperature)
        played = pick(policy, uniform(tree.stream))
    row = add_row(session, board.game, tree.edges[played].action, values)
    record.width[row], record.explored[row] = root.width, played != likeliest
    tally.options += root.width
    tally.positions += 1
    tally.simulations += tree.head.simulations
    return int(tree.edges[played].action)


@inline
def add_row(session: Session, game: int, action: int, values: Array) -> int:
    record, row = session.record, session.tally.rows
    record.game[row], record.action[row] = game, action
    for seat in range(record.values.shape[1]):
        record.values[row, seat] = values[seat]
    session.tally.rows += 1
    return int(row)


@inline
def is_full(session: Session, actions: int) -> bool:
    record, tally = session.record, session.tally
    return bool(tally.rows == len(record.game) or tally.options + actions > len(record.options))
