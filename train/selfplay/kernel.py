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
from azero.search.root import advance_root, begin_search, reset_tree
from azero.search.settings import GUMBEL, Settings
from azero.search.tree import NONE, ROOT, Forest, Tree, is_searching, slot_of, tree_at, visits_of

from ..trajectories import END, POLICY_SCALE, Trajectories

BOARD = np.dtype(
    [
        ("game", "i8"),  # its number in `Trajectories.game`; NONE before the first
        ("opening", "i8"),  # random moves still to be made
        ("first_opening", "i8"),  # if above 0, the random moves that open its first game
        ("next_row", "i8"),  # of a resumed game: its rows of `games`, until they are replayed
        ("end_row", "i8"),
    ]
)
TOTALS = np.dtype(
    [
        ("rows", "i8"),  # in use in `SelfPlayState.games`
        ("legal", "i8"),
        ("games", "i8"),  # begun
        ("positions", "i8"),  # searched
        ("simulations", "i8"),
        # Summed over the positions: how far search's result is from the network's output.
        ("policy_shift", "f8"),  # KL(search's policy || network's prior)
        ("value_shift", "f8"),  # |search's value - network's value|
    ]
)


class SelfPlayState(NamedTuple):
    """One worker's games. It plays them side by side, each on a board with its own search tree."""

    boards: Array  # BOARD [trees]
    games: Trajectories
    totals: Record  # TOTALS
    simulations: int
    temperature: float
    opening_moves: int


@kernel
def play_moves(forest: Forest, states: States, settings: Settings, selfplay: SelfPlayState) -> bool:
    """On each board whose search is done, play on to the next search.

    Returns False if `selfplay.games` is full, and must be enlarged first.
    """
    for number, board in enumerate(selfplay.boards):
        tree = tree_at(forest, number)
        while not is_searching(tree):
            if is_full(selfplay, len(states.actions)):
                return False
            root = tree.nodes[ROOT]
            if board.game == NONE:
                new_game(tree, states, selfplay, board, number)
                continue
            if root.seat == OVER:
                add_row(selfplay, board.game, END, root.value)
                board.game = NONE
                continue
            if root.seat == CHANCE or board.opening > 0:
                action = random_move(tree, selfplay, board)
            elif tree.head.budget == NONE:
                # Subtract the reused visits from the budget, but run at least a quarter of it.
                least = (selfplay.simulations + 3) // 4
                begin_search(tree, states, settings, max(selfplay.simulations - root.visits, least))
                continue
            else:
                action = searched_move(tree, settings, selfplay, board, forest.weights)
            advance_root(forest, tree, states, settings, action)
    return True


@inline
def new_game(
    tree: Tree, states: States, selfplay: SelfPlayState, board: Record, number: int
) -> None:
    """Start a game on a board, or bring a resumed one to where it was."""
    games, slot, ply = selfplay.games, slot_of(tree, ROOT), 0
    slots.copy(states, INITIAL, slot)
    if board.next_row < board.end_row:
        board.game, board.opening = games.game[board.next_row], 0
        for row in range(board.next_row, board.end_row):
            slots.remember(states, slot, number, ply)
            slots.play(states, slot, games.action[row], slot)
            ply += 1
        board.next_row = board.end_row
    else:
        board.game = selfplay.totals.games
        board.opening = max(board.first_opening, below(tree.stream, selfplay.opening_moves + 1))
        board.first_opening = 0
        selfplay.totals.games += 1
    reset_tree(tree, states, ply)


@inline
def random_move(tree: Tree, selfplay: SelfPlayState, board: Record) -> int:
    """Draw an outcome of chance, or a move of the opening, whose priors are still uniform."""
    root = tree.nodes[ROOT]
    board.opening -= root.seat != CHANCE
    edges = tree.edges[: root.width]
    drawn = edges[pick(edges["prior"], uniform(tree.stream))]
    row = add_row(selfplay, board.game, drawn.action, root.value)
    # luck = value after the roll - value before it. Its mean is 0 only if search tried every roll.
    is_known = root.seat == CHANCE
    for edge in edges:
        is_known &= visits_of(tree, edge) > 0
    luck = selfplay.games.luck[row]
    for seat in range(len(luck)):
        luck[seat] = tree.nodes[drawn.child].value[seat] - root.value[seat] if is_known else 0
    return int(drawn.action)


@inline
def searched_move(
    tree: Tree, settings: Settings, selfplay: SelfPlayState, board: Record, weights: Array
) -> int:
    """Record what the search found, and draw the move to play from its policy."""
    root, games, totals = tree.nodes[ROOT], selfplay.games, selfplay.totals
    best = best_edge(tree, settings, weights)
    values = tree.nodes[valued_node(tree, best)].value
    improved_policy(tree, settings, weights)
    policy, likeliest = weights[: root.width], best
    for index in range(root.width):
        edge, share = tree.edges[index], policy[index]
        games.legal[totals.legal + index] = edge.action
        games.policy[totals.legal + index] = round(share * POLICY_SCALE)
        if share > 0:
            totals.policy_shift += share * math.log(share / max(edge.prior, 1e-30))
        if share > policy[likeliest]:
            likeliest = index
    totals.value_shift += abs(values[root.seat] - root.estimate)

    if settings.select == GUMBEL and not root.proven:
        played = likeliest = best  # Gumbel noise has made it a random draw already
    else:
        apply_temperature(policy, selfplay.temperature)
        played = pick(policy, uniform(tree.stream))
    row = add_row(selfplay, board.game, tree.edges[played].action, values)
    games.width[row], games.explored[row] = root.width, played != likeliest
    totals.legal += root.width
    totals.positions += 1
    totals.simulations += tree.head.simulations
    return int(tree.edges[played].action)


@inline
def add_row(selfplay: SelfPlayState, game: int, action: int, values: Array) -> int:
    games, row = selfplay.games, selfplay.totals.rows
    games.game[row], games.action[row] = game, action
    for seat in range(games.value.shape[1]):
        games.value[row, seat] = values[seat]
    selfplay.totals.rows += 1
    return int(row)


@inline
def is_full(selfplay: SelfPlayState, actions: int) -> bool:
    games, totals = selfplay.games, selfplay.totals
    return bool(totals.rows == len(games.game) or totals.legal + actions > len(games.legal))
