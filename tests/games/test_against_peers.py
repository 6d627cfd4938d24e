"""Our rules beside OpenSpiel's and GNU Go's, move by move. RULE_GAMES=2000 makes a longer test."""

import os
import random

import numpy as np
import pyspiel
import pytest

import azero
from azero import Position
from azero.game import CHANCE
from azero.gtp.process import EngineProcess
from azero.gtp.protocol import COLOURS

GAMES = int(os.environ.get("RULE_GAMES", 60))


def same(position, action):
    return action


def by_cell(position, action):
    cell = position.game.cell_of(position.state, action)
    return action if cell is None else cell


PEERS = {
    "tictactoe": ("tic_tac_toe", same),
    "connect4": ("connect_four", same),
    "connect4:width=5,height=4": ("connect_four(columns=5,rows=4)", same),
    "othello": ("othello", same),
    "hex": ("hex(board_size=7)", by_cell),
    "hex:size=13": ("hex(board_size=13)", by_cell),
    "hex:size=3,swap=true": ("hex(board_size=3,swap=true)", by_cell),
    "gomoku:size=19": ("gomoku(size=19)", same),
    "gomoku:size=6": ("gomoku(size=6)", same),
    "kalah": ("mancala", lambda position, action: 1 + action + 7 * position.seat),
    "pig": ("pig", same),
    "pig:players=3,target=30": ("pig(players=3,winscore=30)", same),
}


@pytest.mark.parametrize("spec", PEERS)
def test_the_rules_agree_with_openspiel(spec):
    name, translate = PEERS[spec]
    game, peer, rng = azero.load_game(spec), pyspiel.load_game(name), random.Random(0)
    for _ in range(GAMES):
        position, state = Position(game), peer.new_initial_state()
        while not position.is_over:
            assert position.seat == state.current_player()
            assert sorted(translate(position, a) for a in position.legal) == state.legal_actions()
            if position.seat == CHANCE:
                chances = [chance for _, chance in state.chance_outcomes()]
                assert game.chances(position.state) == pytest.approx(chances)
            action = position.random_action(rng)
            state.apply_action(translate(position, action))
            position = position.play(action)
        assert state.is_terminal()
        assert position.outcome == tuple(np.sign(state.returns()))


def busy_move(position, rng):
    """Passing seldom brings about many captures and kos."""
    return (
        rng.choice(position.legal[:-1])
        if position.legal[:-1] and rng.random() < 0.97
        else position.legal[-1]
    )


@pytest.mark.parametrize(("size", "games"), [(5, GAMES), (9, GAMES // 10), (19, 1 + GAMES // 200)])
def test_go_legality_agrees_with_gnu_go(program, size, games):
    game, rng = azero.load_game(f"go:size={size}"), random.Random(0)
    gnugo = EngineProcess(f"{program('gnugo')} --mode gtp --positional-superko", 60)
    gnugo.ask(f"boardsize {size}")
    for _ in range(games):
        gnugo.ask("clear_board")
        position = Position(game)
        while not position.is_over and position.ply < 450:  # GNU Go remembers 500 moves
            colour = COLOURS[position.seat]
            ours = {position.name(action) for action in position.legal}
            assert ours == {*gnugo.ask(f"all_legal {colour}").split(), "pass"}, position.moves
            action = busy_move(position, rng)
            gnugo.ask(f"play {colour} {position.name(action)}")
            position = position.play(action)
        cells = game.cells(position.state)
        for seat, colour in enumerate(COLOURS):
            stones = {game.grid.cell_name(c) for c, holder in enumerate(cells) if holder == seat}
            assert stones == set(gnugo.ask(f"list_stones {colour}").split())


def test_go_scoring_agrees_with_openspiel():
    """OpenSpiel allows a longer repeat than a ko, and calls it a draw; we forbid it."""
    rng = random.Random(0)
    for _ in range(GAMES):
        komi = rng.choice([-3.0, 0.0, 0.5, 2.0, 7.0, 7.5])
        position = Position(azero.load_game(f"go:size=5,komi={komi}"))
        state = pyspiel.load_game(
            "go", {"board_size": 5, "komi": komi, "max_game_length": 100}
        ).new_initial_state()
        while not position.is_over:
            action = busy_move(position, rng) if rng.random() < 0.9 else position.legal[-1]
            state.apply_action(action if action == 25 else (4 - action // 5) * 5 + action % 5)
            position = position.play(action)
        assert state.is_terminal()
        assert position.outcome == tuple(state.returns())
