"""The compiled form of a game is the same game as its source run by Python."""

import pickle
import random
from collections import Counter
from dataclasses import dataclass, field

import cloudpickle
import numpy as np
import pytest
import rules_games as games
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import azero
from azero.game import CHANCE, EMPTY, OVER, Board, CompiledGame, State
from azero.game.identity import Identity

KINDS = "Four Draughts Game2048 Chess Tricks Market Hexagon Idioms"


def seen(game, state):
    """All that search and people can learn about a state."""
    seat, legal = game.to_move(state), sorted(game.legal(state))
    facts = {
        "seat": seat,
        "names": {action: game.action_name(state, action) for action in legal},
        "points": game.seat_points(state),
        "items": [(item.label, item.seat, len(item.values)) for item in game.drawn_items(state)],
    }
    if game.grid:
        facts["cells"] = game.cells(state), game.drawn_labels(state)
    if seat == CHANCE:
        return facts | {"chances": np.round(game.chances(state), 12).tolist()}
    if seat == OVER:
        return facts | {"outcome": game.outcome(state)}
    return facts | {"inputs": game.observe(state).tobytes()}


@pytest.mark.parametrize("name", KINDS.split())
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_both_forms_play_alike(name, seed):
    kind, rng = getattr(games, name), random.Random(seed)
    fast, slow = games.compiled(kind), games.python(kind)
    assert isinstance(fast, CompiledGame) and not isinstance(slow, CompiledGame)
    state, node = fast.initial(), slow.initial()
    for _ in range(120):
        assert seen(fast, state) == seen(slow, node)
        if node.seat == OVER:
            break
        if node.seat >= 0 and (action := fast.winning_action(state)) >= 0:
            assert slow.outcome(slow.play(node, action))[node.seat] == 1
        action = rng.choice(sorted(slow.legal(node)))
        state, node = fast.play(state, action), slow.play(node, action)


@pytest.mark.parametrize("form", [games.compiled, games.python])
def test_playouts_end_as_random_games_do(form):
    game, rng = form(games.Market), random.Random(0)
    played, rolled = Counter(), Counter()
    for seed in range(300):
        position = azero.Position(game)
        while not position.is_over:
            position = position.play(position.random_action(rng))
        played[min(int(sum(game.seat_points(position.state))), 6) // 2] += 1
        rolled[min(int(sum(game.seat_points(game.playout(game.initial(), seed)))), 6) // 2] += 1
    table = [[played[n], rolled[n]] for n in played | rolled]
    assert len(table) > 2 and chi2_contingency(table).pvalue > 0.001


def test_a_worker_gets_the_same_game():
    game = games.compiled(games.Market)
    copy = pickle.loads(cloudpickle.dumps(game))
    assert Identity.of(copy) == Identity.of(game)


class Overrun(State):
    """Random play never finds the ten moves that break a rule."""

    max_moves = 12

    def __init__(self):
        self.board, self.row, self.streak = Board(1, 2), [0, 0], 0

    def moves(self):
        return range(20)

    def play(self, move):
        if self.streak == 10 and move == 1:
            self.row[self.streak] = 1
        if self.streak == 10 and move == 2:
            self.board[0, self.streak] = EMPTY
        if self.streak == 10 and move == 3:
            self.turn = 5
            return
        if self.streak == 10 and move == 4:  # compiled, `old` is the row that replaces it
            old, self.row = self.row, [1, 1]
            self.board[0, old[0]] = 0
        self.streak = self.streak + 1 if move == 0 else 0
        self.next_turn()


@pytest.mark.parametrize("form", [games.compiled, games.python])
def test_a_rare_mistake_is_an_error_that_gives_the_line(form):
    position = azero.Position(form(Overrun))
    assert isinstance(position.game, CompiledGame) == (form is games.compiled)
    for _ in range(10):
        position = position.play(0)
    first = Overrun.play.__code__.co_firstlineno
    for move, line, cause in ((1, first + 2, "index out of range"), (2, first + 4, "not on the")):
        with pytest.raises(azero.AzeroError, match=cause) as error:
            position.play(move)
        assert f"test_compiled.py, line {line}" in str(error.value)
    with pytest.raises(azero.AzeroError, match="no seat"):
        position.play(3)


def test_a_rare_rule_that_compiles_differently_is_an_error_in_a_real_game():
    position = azero.Position(games.compiled(Overrun)).after("0 " * 10)
    with pytest.raises(azero.AzeroError, match=r"differ from Python in self\.board"):
        position.play(4)


TEMPLATE = """\
import itertools
from azero.game import State

class Mine(State):
    seats = 1

    def __init__(self):
        self.count, self.word = 0, "a"
        self.things = {things}

    def moves(self):
        return [1, 2] if self.count < 5 else []

    def play(self, move):
        self.count += move
        {line}
"""


@pytest.mark.parametrize(
    ("things", "line", "place", "remedy"),
    [
        ("set()", "self.things.add(move)", 9, "is a set; use Cards"),
        ("{}", "self.things[self.count] = 1", 9, "a dict whose keys change"),
        ("0", "self.word = f'{move}'", 16, "use a tuple"),
        ("0", "self.things = len(list(itertools.repeat(0, move)))", 16, "do without"),
        ("0", "self.things = self.word[0] == 'a'", 16, "words have no letters"),
        ("0", "self.things = self.word + self.word == 'aa'", 14, "do not compute with words"),
    ],
)
def test_what_cannot_compile_runs_as_python_with_one_notice(
    things, line, place, remedy, tmp_path, caplog
):
    path = tmp_path / "mine.py"
    path.write_text(TEMPLATE.format(things=things, line=line), encoding="utf-8")
    game, _ = azero.load_game(str(path)), azero.load_game(str(path))
    (notice,) = [text for text in caplog.messages if "runs as Python" in text]
    assert f"mine.py, line {place}," in notice and remedy in notice
    assert not isinstance(game, CompiledGame)
    assert azero.Position(game).play(1).play(1).play(0).is_over


def test_the_notice_names_the_field_of_a_dataclass(caplog):
    @dataclass
    class Pile(State):
        seats: int = 1
        taken: set = field(default_factory=set)

        def moves(self):
            return {1, 2} - self.taken

        def play(self, move):
            self.taken.add(move)

    azero.load_game(Pile())
    assert "`taken: set = field(default_factory=set)`: self.taken is a set" in caplog.text
