"""Draughts, 2048 and the starters, against independent sources."""

import json
import random

import numpy as np
import pytest
import rules_games as games

import azero
from azero.game import CHANCE, EMPTY, CompiledGame
from azero.game.perft import perft
from azero.game.starters import STARTERS


def test_draughts_has_the_published_perft():
    """Aart Bik's counts for English draughts. Multiple jumps begin at depth 7."""
    counts = perft(games.compiled(games.Draughts), 7)
    assert list(counts) == [7, 49, 302, 1469, 7361, 36768, 179740]


def draughts_position(x, o):
    """X is to move. A square in capitals holds a king."""
    game, state = games.python(games.Draughts), games.Draughts()
    for cell in state.board.cells:
        state.board[cell] = EMPTY
    for seat, squares in enumerate((x, o)):
        for square in squares.split():
            cell = 8 - int(square[1]), "abcdefgh".index(square[0].lower())
            state.board.put(cell, seat, "king" if square[0].isupper() else "man")
    return game, state


@pytest.mark.parametrize(
    ("x", "o", "expected"),
    [
        ("c3 g1", "d4 d6 f6", "c3-e5-c7 c3-e5-g7"),  # captures are forced, to the end
        ("e5", "d4", "e5-d6 e5-f6"),  # a man does not capture backwards
        ("E5", "d4", "e5-c3"),
        ("b6", "c7 e7", "b6-d8"),  # being crowned ends the move
        ("C1", "b2 b4 d4 d2", "c1-a3-c5-e3-c1 c1-e3-c5-a3-c1"),  # a king may come full circle
    ],
)
def test_draughts_captures(x, o, expected):
    game, state = draughts_position(x, o)
    assert sorted(map(game.notation.name, state.moves())) == expected.split()


def slid(row):
    tiles, merged, points = [tile for tile in row if tile], [], 0
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
            points += tile
        merged.append(tile)
    return merged + [0] * (len(row) - len(merged)), points


def test_2048_slides_scores_and_adds_tiles_by_the_rules():
    game, rng = games.compiled(games.Game2048), random.Random(1)

    def tiles(position):
        return np.array([int(n or 0) for n in game.drawn_labels(position.state) or [0] * 16])

    def after_chance(position):
        while position.seat == CHANCE:
            names = [game.action_name(position.state, action) for action in position.legal]
            chances = list(game.chances(position.state))
            assert chances == ([0.9, 0.1] if names == ["2", "4"] else [1 / len(names)] * len(names))
            position = position.play(position.random_action(rng))
        return position

    position, score = after_chance(azero.Position(game)), 0
    while not position.is_over:
        results = {}
        for turns, name in enumerate(("left", "up", "right", "down")):
            rows = [slid(row) for row in np.rot90(tiles(position).reshape(4, 4), turns).tolist()]
            board = np.rot90([row for row, _ in rows], -turns).ravel()
            if (board != tiles(position)).any():
                results[name] = board, sum(points for _, points in rows)
        names = {game.action_name(position.state, action): action for action in position.legal}
        assert names.keys() == results.keys()
        board, points = results[name := rng.choice(sorted(names))]
        position, score = after_chance(position.play(names[name])), score + points
        (new,) = np.flatnonzero(tiles(position) != board)
        assert board[new] == 0 and tiles(position)[new] in (2, 4)
        assert game.seat_points(position.state) == [score]
    assert score > 200 and tiles(position).all()
    assert game.points_at(position.outcome[0]) == pytest.approx(score)


def test_four_is_connect_four(connect4):
    game, rng = games.compiled(games.Four), random.Random(0)
    for _ in range(100):
        ours, theirs = azero.Position(game), azero.Position(connect4)
        while not theirs.is_over:
            names = {game.action_name(ours.state, action): action for action in ours.legal}
            assert list(names) == [str(column + 1) for column in sorted(theirs.legal)]
            column = theirs.random_action(rng)
            ours, theirs = ours.play(names[str(column + 1)]), theirs.play(column)
        assert ours.is_over and list(ours.outcome) == list(theirs.outcome)


def test_four_is_short(tmp_path):
    assert len(azero.new_game(tmp_path / "a.py").read_text(encoding="utf-8").splitlines()) <= 35


@pytest.mark.parametrize("like", [like for like in STARTERS if like != "plain"])
def test_each_starter_compiles_and_plays(like, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("new", "mine.py", "--like", like).status == 0
    assert isinstance(azero.load_game("mine.py"), CompiledGame)
    done = cli("balance", "mine.py", "--agent", "mcts:sims=10", "--games", 4, "--json")
    assert done.status == 0 and json.loads(done.out)


def test_new_names_the_kinds_of_game(cli, tmp_path):
    assert "pieces" in cli("new", tmp_path / "mine.py", "--like", "peices").err
    assert not list(tmp_path.iterdir())
