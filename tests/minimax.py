"""Tic-tac-toe on strings, solved by brute force, sharing nothing with the package."""

import functools

import numpy as np

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


def mover(board):
    return "XO"[board.count("X") > board.count("O")]


def is_won(board):
    return any({board[int(cell)] for cell in line} in ({"X"}, {"O"}) for line in LINES)


def moves(board):
    return [] if is_won(board) else [cell for cell in range(9) if board[cell] == "-"]


def after(board, cell):
    return board[:cell] + mover(board) + board[cell + 1 :]


@functools.cache
def value(board):
    """For the side to move."""
    return max((-value(after(board, cell)) for cell in moves(board)), default=-is_won(board))


def good_moves(board):
    return [cell for cell in moves(board) if -value(after(board, cell)) == value(board)]


def open_boards():
    seen, frontier = set(), {"-" * 9}
    while frontier:
        seen |= frontier
        frontier = {after(board, cell) for board in frontier for cell in moves(board)}
    return sorted(board for board in seen if moves(board))


def board_of(position):
    return "".join("XO-"[cell] for cell in position.game.cells(position.state))


def board_seen(observation):
    mine, theirs = observation.reshape(2, 9)
    own, other = "XO" if mine.sum() == theirs.sum() else "OX"
    return "".join(own if m else other if t else "-" for m, t in zip(mine, theirs, strict=True))


def evaluator(observations):
    """Exact values, and priors on the good moves."""
    boards = [board_seen(observation) for observation in observations]
    logits = [[20.0 * (cell in good_moves(board)) for cell in range(9)] for board in boards]
    return np.array(logits), np.array([[value(board), -value(board)] for board in boards])


def lost_games(agent, position, seat):
    """The ways to beat `agent` in `seat`, trying every reply, and so minimax's too."""
    if position.is_over:
        return [position.moves] if position.outcome[seat] < 0 else []
    actions = [agent.choose(position, 0)] if position.seat == seat else position.legal
    return [game for action in actions for game in lost_games(agent, position.play(action), seat)]
