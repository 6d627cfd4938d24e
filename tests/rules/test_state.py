"""What the author of a rules-only game can rely on. These games run as Python."""

import json
import random

import pytest
import rules_games as games

import azero
from azero.game import CHANCE, EMPTY, NEUTRAL, OFF, Board, Cards, NumberBoard, State
from azero.game.starters import dice, pieces


def game_of(**members):
    """A game in which each seat in turn plays 0 or 1, less what `members` replace."""

    def play(self, move):
        self.next_turn()
        if self.turn == 0:
            self.finish()

    defaults = {"compiled": False, "moves": lambda self: [0, 1], "play": play, "finish": State.end}
    return azero.load_game(type("Mine", (State,), defaults | members)())


def outcome_of(**members):
    position = azero.Position(game_of(**members))
    while not position.is_over:
        position = position.play(0)
    return list(position.outcome)


def win_twice(state):
    state.win(0)
    state.win(2)


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({}, [0, 0]),
        ({"seats": 8, "finish": lambda self: self.win(7)}, [-1] * 7 + [1]),
        ({"seats": 3, "finish": lambda self: self.lose(1)}, [1, -1, 1]),
        ({"seats": 3, "finish": win_twice}, [1, -1, 1]),
        ({"seats": 4, "teams": "abab", "finish": lambda self: self.win(3)}, [-1, 1, -1, 1]),
        ({"seats": 1, "finish": lambda self: self.lose(0)}, [-1]),
        ({"seats": 3, "points": [5, 7, 7]}, [-1, 1, 1]),
        ({"seats": 3, "points": [4, 4, 4]}, [0, 0, 0]),
        ({"seats": 3, "points": [5, 9, 7], "plays_for": "rank"}, [-1, 1, 0]),
        ({"seats": 3, "points": [5, 3, 6], "teams": (0, 1, 1)}, [1, -1, -1]),
        ({"points": lambda self, seat: seat, "finish": lambda self: self.win(0)}, [1, -1]),
    ],
)
def test_outcomes(members, expected):
    assert outcome_of(**members) == expected


def test_more_points_are_always_better_and_need_no_cap():
    def play(self, move):
        self.points = 10**self.streak
        self.streak += 1
        if move != 0 or self.streak == 8:
            self.end()

    game = game_of(seats=1, points=0, streak=0, play=play, moves=lambda self: range(30))
    position, values = azero.Position(game), []
    while not position.is_over:
        values.append(position.play(1).outcome[0])
        position = position.play(0)
    assert game.maximises_points and game.seat_points(position.state) == [10**7]
    assert values == sorted(set(values)) and values[0] > -1 and values[-1] < 1


def test_a_seat_that_is_stuck_can_be_skipped():
    game = game_of(
        seats=3,
        left=[1, 0, 2],
        moves=lambda self: range(self.left[self.turn]),
        play=lambda self, move: (self.left.__setitem__(self.turn, move), self.next_turn())[1],
        stuck=State.next_turn,
    )
    position, seats = azero.Position(game), []
    while not position.is_over:
        seats.append(position.seat)
        position = position.play(max(position.legal))
    assert seats == [0, 2, 2]


def test_each_call_of_chance_is_a_node_with_its_probabilities():
    def setup(self):
        self.drawn = self.draw(self.bag), self.draw(self.bag), self.pick("xyz", (3, 0, 1))

    position = azero.Position(game_of(bag=Cards("aab"), drawn=None, setup=setup))
    game, offered = position.game, []
    while position.seat == CHANCE:
        names = [game.action_name(position.state, action) for action in position.legal]
        offered.append(dict(zip(names, game.chances(position.state), strict=True)))
        position = position.play(0)
    assert offered == [{"a": 2 / 3, "b": 1 / 3}, {"a": 0.5, "b": 0.5}, {"x": 0.75, "z": 0.25}]
    assert position.state.state.drawn == ("a", "a", "x")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"play": lambda self, move: [][move]}, r"test_state.py, line \d+, `.*`: IndexError"),
        ({"play": lambda self, move: random.random()}, "use self.roll"),
        ({"play": lambda self, move: self.end()}, "next_turn"),
        ({"play": lambda self, move: self.win(2)}, "no seat 2"),
        ({"play": lambda self, move: type(self)()}, "change the state itself"),
        ({"moves": lambda self: None}, "must return a list of moves"),
        ({"moves": lambda self: []}, "over before its first move"),
        ({"moves": lambda self: [self.roll()]}, "belong in setup, play or stuck"),
        ({"moves": lambda self: [{}]}, "a move is a number, a word"),
        ({"n": 0, "moves": lambda self: [setattr(self, "n", self.n + 1)]}, "changes the state"),
        ({"moves": 0}, "hides the method"),
        ({"moves": State.moves}, "must define moves"),
        ({"seats": 9}, "from 1 to 8 seats"),
        ({"teams": (0, 1, 0)}, "for each of the 2 seats"),
        ({"plays_for": "fun"}, '"win", "rank" or "points"'),
        ({"plays_for": "points"}, "define points"),
        ({"points": [1, 2, 3]}, "a number for each seat"),
        ({"features": lambda self: [0] * self.turn}, "as many numbers"),
    ],
)
def test_a_mistake_is_named(members, message):
    with pytest.raises(azero.AzeroError, match=message):
        game_of(**members)


def test_boards():
    board = Board(3, 4, kinds=("man", "king"), holes=[(0, 3)])
    board[0, 0] = board[1, 1] = 1
    board.put((2, 2), 1, "king")
    board[2, 1] = NEUTRAL
    assert [board.get(cell) for cell in ((0, 0), (0, 1), (0, 3), (-1, 0))] == [1, EMPTY, OFF, OFF]
    assert [board.kind(cell) for cell in ((0, 0), (2, 2), (0, 1))] == ["man", "king", ""]
    assert (board.longest_line((1, 1)), board.count(1), len(board.cells)) == (3, 3, 11)
    assert (len(board.group((0, 0))), len(board.group((0, 0), diagonal=True))) == (1, 3)
    assert board.neighbours((1, 3)) == ((1, 2), (2, 3))
    assert board.line((2, 1), (-1, 1)) == [(1, 2)]
    board.move((2, 2), (0, 0))
    assert (board.kind((0, 0)), board[2, 2]) == ("king", EMPTY)
    with pytest.raises(IndexError):
        board[-1, 0]
    hexagon = NumberBoard.hexagon(4)
    assert (len(hexagon.cells), len(hexagon.neighbours((3, 3)))) == (37, 6)
    assert sum(len(hexagon.neighbours(cell)) == 3 for cell in hexagon.cells) == 6  # the corners


def test_cards():
    hand, pile = Cards([3, 1, 3]), Cards()
    hand.remove(3)
    hand.add(2, copies=2)
    assert (list(hand), len(hand), hand.count(2), 4 in hand) == ([1, 2, 2, 3], 4, 2, False)
    hand.move_to(pile)
    assert not hand and list(pile) == [1, 2, 2, 3]
    with pytest.raises(ValueError, match="there are 0"):
        hand.remove(1)


def test_pieces_are_drawn_with_their_kinds_and_moved_from_and_to():
    position = azero.Position(games.python(pieces.Escort))
    game, state = position.game, position.state
    assert game.drawn_labels(state)[20:] == ["", "", "K", "", ""]
    assert game.cells(state) == [1] * 5 + [EMPTY] * 15 + [0] * 5
    paths = {game.action_name(state, a): game.drawn_path(state, a) for a in position.legal}
    assert paths["a1-b2"] == [20, 16] and len(paths) == 13


def test_numbers_are_drawn_in_the_cells_of_a_board_of_the_same_shape():
    fish = NumberBoard(1, 3)
    fish[0, 2] = 5
    game = game_of(board=Board(1, 3), fish=fish)
    assert game.drawn_labels(game.initial()) == ["", "", "5"]
    assert not game.drawn_items(game.initial())


def test_dice_counters_and_cards_are_drawn():
    position = azero.Position(games.python(dice.TwoDice))
    position = position.play(position.legal[0]).play(2).play(4)
    items = {(i.label, i.kind, i.values, i.seat) for i in position.game.drawn_items(position.state)}
    assert items == {
        ("banked", "counter", ("0",), 0),
        ("banked", "counter", ("0",), 1),
        ("at stake", "counter", ("8",), EMPTY),
        ("dice", "dice", ("3", "5"), EMPTY),
    }
    position = azero.Position(games.python(games.Tricks))
    for _ in range(11):  # the deal and the trump
        position = position.play(position.legal[0])
    game, state = position.game, position.state
    (hand,) = [item for item in game.drawn_items(state) if item.kind == "cards" and item.seat == 0]
    assert len(hand.values) == 2
    assert tuple(game.action_name(state, action) for action in hand.actions) == hand.values


def test_a_state_of_dicts_and_sets_is_balanced_and_trained(cli, tiny, tmp_path):
    path = tmp_path / "mine.py"
    source = "import rules_games\n\nclass Mine(rules_games.Collector):\n    pass\n"
    path.write_text(source, encoding="utf-8")
    done = cli("balance", f"{path}:players=3", "--agent", "random", "--games", 20, "--json")
    assert done.status == 0 and json.loads(done.out)
    run = azero.train.train(str(path), iterations=1, out=tmp_path / "run", settings=tiny)
    assert run.spent.iterations == 1
