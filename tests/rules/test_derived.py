"""What azero derives from the rules: actions, inputs and symmetries."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
import rules_games as games

import azero
from azero.game import EMPTY, Board, State
from azero.game.identity import Identity
from azero.game.starters import dice, pieces, score

PINNED = {
    games.Four: (23, (8, 6, 7), "61202ad92d9beca4"),
    games.Draughts: (268, (11, 8, 8), "53aa183c213641a6"),
    games.Game2048: (32, (19, 4, 4), "bba86c06651b1295"),
    games.Chess: (134, (18, 4, 3), "93f0593e1470014a"),
    games.Tricks: (35, (161,), "37ff4df3f40b9356"),
    games.Market: (21, (114,), "92ee7effd0e2753c"),
    games.Hexagon: (2704, (11, 5, 5), "61e8d211d11fd149"),
    games.Collector: (19, (71,), "ac0ef1801f0abb48"),
    dice.TwoDice: (18, (95,), "78dcaaf023a47112"),
    pieces.Escort: (120, (10, 5, 5), "510cd2118f7526b9"),
    score.Neighbours: (32, (13, 4, 4), "c34d2547c793ec85"),
}


@pytest.mark.parametrize("kind", PINNED, ids=lambda kind: kind.__name__)
def test_what_checkpoints_depend_on_never_changes(kind):
    """A change here makes every stored checkpoint of a rules-only game useless."""
    game = games.python(kind)
    assert (game.actions, game.observation_shape, Identity.of(game).behaviour) == PINNED[kind]


def test_nor_does_it_depend_on_the_order_of_sets(python):
    code = (
        "import rules_games as g; from azero.game.identity import Identity;"
        "print(Identity.of(g.python(g.Collector)).behaviour)"
    )
    tests = str(Path(__file__).parents[1])
    done = python("-c", code, env=os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": tests})
    assert done.stdout.strip() == PINNED[games.Collector][2]


class Rewritten(State):
    """`TwoDice`, with other names, another order, a table, a constant and a helper."""

    def __init__(self):
        self.cubes, self.risked, self.safe = [0, 0], 0, [0, 0]
        self.unlucky, self.title = [1], "Two dice"

    def moves(self):
        if self.risked:
            yield "hold"
        yield "roll"

    def throw(self):
        self.cubes = [self.pick(range(1, 7)) for _ in range(2)]
        return not any(cube in self.unlucky for cube in self.cubes)

    def play(self, move):
        if move == "hold":
            self.safe[self.turn] += self.risked
            if self.safe[self.turn] >= 50:
                self.lose(1 - self.turn)
        elif self.throw():
            self.risked += self.cubes[0] + self.cubes[1]
            return
        self.risked, self.turn = 0, 1 - self.turn


def test_a_rewrite_that_changes_no_behaviour_changes_nothing():
    assert Identity.of(games.python(Rewritten)).behaviour == PINNED[dice.TwoDice][2]


def test_the_input_shows_where_moves_land_and_which_win():
    position = azero.Position(games.compiled(games.Four))
    for column in (0, 6, 1, 6, 2, 6):
        position = position.play(column)
    planes = position.game.observe(position.state)
    mine, theirs, landing, winning, their_landing, their_winning = (
        set(map(tuple, np.argwhere(plane).tolist())) for plane in planes[:6]
    )
    assert (mine, theirs) == ({(5, 0), (5, 1), (5, 2)}, {(5, 6), (4, 6), (3, 6)})
    assert landing == their_landing == {(4, 0), (4, 1), (4, 2), (5, 3), (5, 4), (5, 5), (2, 6)}
    assert (winning, their_winning) == ({(5, 3)}, {(2, 6)})
    assert planes[6].all() and not planes[7].any()  # whose turn it is
    assert position.game.winning_action(position.state) == 3


def test_moves_that_random_play_never_met_have_actions():
    game, rng, spare = games.compiled(games.Hexagon), random.Random(5), 0
    for _ in range(10):
        position = azero.Position(game)
        while not position.is_over:
            empty = list(game.cells(position.state)).count(EMPTY) - len(game.grid.holes) - 1
            names = {game.action_name(position.state, action) for action in position.legal}
            assert len(position.legal) == len(names) == 2 * empty  # one is listed twice
            spare += sum(action >= len(game.numbering.known) for action in position.legal)
            position = position.play(position.random_action(rng))
    assert spare > 100


class Corner(State):
    """Noughts and crosses, in which a line that uses the top left corner may not count."""

    def __init__(self, is_fair=True):
        self.board, self.is_fair = Board(3, 3), is_fair

    def moves(self):
        return self.board.cells_of(EMPTY)

    def play(self, cell):
        self.board[cell] = self.turn
        if self.board.longest_line(cell) == 3 and (self.is_fair or cell != (0, 0)):
            self.win(self.turn)
        self.next_turn()


@pytest.mark.parametrize(
    ("kind", "options", "count"),
    [
        (games.Four, {}, 1),
        (Corner, {}, 7),
        (Corner, {"is_fair": False}, 1),  # only the diagonal through that corner
        (pieces.Escort, {}, 3),  # a mirror, and two that swap the seats
        (games.Market, {}, 0),
    ],
)
def test_symmetries_are_found(kind, options, count):
    assert len(games.as_python(kind, **options).symmetries()) == count


def test_symmetries_turn_whole_games():
    game, rng = games.python(Corner), random.Random(0)
    assert len({tuple(each.actions) for each in game.symmetries()}) == 7
    for symmetry in game.symmetries():
        position = image = azero.Position(game)
        while not position.is_over:
            inputs, turned = (game.observe(each.state).ravel() for each in (position, image))
            assert (turned[symmetry.observation] == inputs).all()
            action = position.random_action(rng)
            position, image = position.play(action), image.play(symmetry.actions[action])
        assert image.is_over and image.outcome == position.outcome


def test_draughts_has_only_the_half_turn_that_swaps_the_seats():
    game = games.python(games.Draughts)
    (symmetry,) = game.symmetries()
    move = game.numbering.action_of[(5, 0), (4, 1)]
    assert game.numbering.known[symmetry.actions[move]] == ((2, 7), (3, 6))
