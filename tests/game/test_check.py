import random
from collections import UserList

import numpy as np
import pytest
import toys

import azero
from azero.game import OVER, Game, Grid, Rules, Symmetry, compiled
from azero.game.identity import Identity
from azero.game.registry import game_names
from azero.jit import checked


@pytest.mark.parametrize(
    "spec",
    [
        *game_names(),
        "connect4:width=8,height=7",
        "hex:size=3,swap=true",
        "othello:size=6",
        "pig:players=4,target=20",
    ],
)
def test_built_in_games_keep_the_contract_and_their_bounds(spec, monkeypatch):
    monkeypatch.setattr("azero.game.check.SECONDS", 1)
    game = azero.load_game(spec)
    if not game.checks_own_bounds:
        game.rules = Rules(*(rule and checked(rule) for rule in game.rules))
    result = azero.check(game)
    assert (result.problem, result.notes) == (None, ())


@pytest.mark.parametrize("nodes", [toys.EXTRA_TURN, toys.THREE_SEATS, toys.GAMBLE, toys.SPARSE])
def test_toy_games_keep_the_contract(graph, nodes):
    assert azero.check(graph(nodes)).problem is None


def test_games_that_are_cut_off_are_counted(graph):
    result = azero.check(graph(toys.LOOP))
    assert result.cut_off == result.games > 0
    assert "never ends" in result.problem


def test_a_game_may_rely_on_being_cut_off_if_that_is_scored(graph):
    nodes = {"a": toys.choice(0, "a", "b"), "b": toys.choice(0, "a", "b")}
    nodes["b"].values = (1,)
    assert azero.check(graph(nodes)).ok


class Fill(Game):
    """Fill an oblong board, or pass: there is nothing to it but its symmetries."""

    actions, max_moves, observation_shape, grid = 7, 12, (1, 2, 3), Grid.lettered(2, 3)

    def initial(self):
        return [0] * 6

    def to_move(self, state):
        return OVER if all(state) else sum(state) % 2

    def legal(self, state):
        return [cell for cell in range(6) if not state[cell]] + [6]

    def play(self, state, action):
        return [int(held or cell == action) for cell, held in enumerate(state)]

    def outcome(self, state):
        return 0, 0

    def observe(self, state):
        return np.reshape(state, (1, 2, 3))

    def cells(self, state):
        return [held - 1 for held in state]

    def symmetries(self):
        return [s._replace(actions=np.append(s.actions, 6)) for s in self.grid.symmetries(planes=1)]


def test_symmetries_hold_with_a_pass_on_an_oblong_board():
    assert len(Fill().symmetries()) == 3
    assert azero.check(Fill()).ok


class WithFactory(Fill):
    """Its attribute has a name that azero does not reserve."""

    def __init__(self):
        self.factory = [1, 2]


class KnownToItsStates(Fill):
    """Each state refers to the game, which counts its calls."""

    calls = 0

    def play(self, state, action):
        self.calls += 1
        following = UserList(super().play(state, action))
        following.game = self
        return following


class AlwaysCutOff(Game):
    """Only `outcome` works after the last move."""

    actions, max_moves, observation_shape = 2, 3, (3,)

    def initial(self):
        return ()

    def to_move(self, state):
        return len(state) % 2

    def legal(self, state):
        return [0, 1]

    def play(self, state, action):
        return (*state, action)

    def outcome(self, state):
        return state[0], -state[0]

    def observe(self, state):
        return np.eye(3)[len(state)]


@pytest.mark.parametrize("kind", [WithFactory, KnownToItsStates, AlwaysCutOff])
def test_a_sound_game_with_unusual_habits_is_accepted(kind, monkeypatch):
    monkeypatch.setattr("azero.game.check.GAMES", 10)
    assert azero.check(kind()).problem is None
    assert azero.analyze(kind(), "mcts:sims=50").best


def test_a_board_that_is_set_up_may_have_another_type_than_the_start():
    methods = {"initial": lambda self: (0,) * 6, "arrange": lambda self, cells, seat: [1] + [0] * 5}
    game = type("Arranged", (Fill,), methods)()
    assert azero.Position.from_board(game, "X----- O").legal == (1, 2, 3, 4, 5, 6)


def in_place(self, state, action):
    state[action % 6] = 1
    return state


def outcome(self, state):
    return {}[0]


def counting(self, state, action):
    self.moves_made = getattr(self, "moves_made", 0) + 1
    return [1] * 6 if self.moves_made > 40 else Fill.play(self, state, action)


def changes_the_start(self, state, action):
    if sum(state) == 3:
        self.first[0] = 1
    return Fill.play(self, state, action)


def shared_start(self):
    self.first = [0] * 6
    return self.first


MIRROR = Fill().symmetries()[0]
FAULTS = {
    "no legal action": {"legal": lambda self, state: [] if any(state) else list(range(6))},
    "legal gave 7": {"legal": lambda self, state: [7]},
    "same action twice": {"legal": lambda self, state: [6, 6]},
    "to_move gave 2": {"to_move": lambda self, state: 2 * any(state)},
    "outcome gave": {"outcome": lambda self, state: (5, 0)},
    "observe gave the shape": {"observe": lambda self, state: state},
    "NaN": {"observe": lambda self, state: np.full((1, 2, 3), np.nan)},
    "changed the state": {"play": in_place},
    "randomness": {"play": lambda self, state, action: [random.getrandbits(1) for _ in state]},
    "two answers": {"legal": lambda self, state: [6, *random.sample(range(6), 3)]},
    "played again": {"play": counting, "symmetries": Game.symmetries},
    "changed later on": {"initial": shared_start, "play": changes_the_start},
    "same name": {"action_name": lambda self, state, action: "x"},
    "does not win": {"winning_action": lambda self, state: 6},
    "observation is not": {"symmetries": lambda self: [Symmetry(np.arange(6), MIRROR.actions)]},
    "each of 0 to 6": {"symmetries": lambda self: [Symmetry(np.arange(6), np.arange(6))]},
    "outcome raised KeyError": {"outcome": outcome},
    "legal gave a set": {"legal": lambda self, state: {6, *range(sum(state), 6)}},
    "to_move gave None": {"to_move": lambda self, state: None if all(state) else sum(state) % 2},
    "outcome gave 1": {"outcome": lambda self, state: 1},
    "cell_of gave": {"cell_of": lambda self, state, action: (0, 1)},
    "items is a Symmetry": {"symmetries": lambda self: MIRROR},
    "must set seats": {"seats": 9},
}


@pytest.mark.parametrize("problem", FAULTS)
def test_a_broken_game_is_explained(problem):
    result = azero.check(type("Broken", (Fill,), FAULTS[problem])())
    assert not result.ok
    assert problem in result.problem


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"action_names": outcome}, "did you mean action_name?"),
        ({"piles": [3, 4, 5]}, "piles hides the method"),
        ({"observe": lambda self, state: np.zeros((1, 2, 3))}, "can learn nothing"),
    ],
)
def test_what_is_seldom_meant_gets_a_note(change, note):
    result = azero.check(type("Odd", (Fill,), change)())
    assert result.ok
    assert [note in each for each in result.notes] == [True]


def test_the_moves_lead_to_the_problem():
    game = type("Broken", (Fill,), FAULTS["to_move gave 2"])()
    *before, last = azero.check(game).moves
    position = azero.Position(game).after(before)
    assert game.to_move(game.play(position.state, position.parse(last))) == 2


@compiled
def poke(state, index):
    state[index] = 1


@compiled
def wild_play(state, params, action):
    poke(state, 10**7)


@compiled
def untyped_play(state, params, action):
    state[0] = open("file")  # noqa: PTH123, SIM115


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        (wild_play, "play raised IndexError"),
        (untyped_play, "the rule play does not compile"),
        (lambda state, params, action: None, "decorate it with @compiled"),
    ],
)
def test_broken_compiled_rules_are_explained_and_do_not_crash(rule, problem):
    game = toys.CompiledGraph(toys.GAMBLE)
    game.rules = game.rules._replace(play=rule)
    assert problem in azero.check(game).problem


def test_identity_follows_behaviour_and_not_code():
    plain, fast = (Identity.of(kind(toys.GAMBLE)) for kind in (toys.PlainGraph, toys.CompiledGraph))
    edited = Identity.of(toys.PlainGraph(toys.GAMBLE | {"draw": toys.end(0.1, -0.1)}))
    assert plain.behaviour == fast.behaviour != edited.behaviour
    with pytest.raises(azero.AzeroError, match="have changed"):
        plain.require_same(edited, "the run", "train again")


def test_a_fault_that_needs_one_action_repeated_is_found():
    """Uniform play would reach it once in 3 ** 15 games."""
    nodes = {n: toys.choice(n % 2, "draw", n + 1, "draw") for n in range(15)}
    game = toys.PlainGraph(nodes | {15: toys.end(7, -7), "draw": toys.DRAW})
    assert "outcome gave (7, -7)" in azero.check(game).problem


def test_the_depth_and_the_seed_may_be_any_whole_number():
    game = toys.PlainGraph(toys.EXTRA_TURN)
    assert azero.check(game, perft=2e0, seed=None).perft == (2, 4)
    with pytest.raises(azero.AzeroError, match="must be a whole number, not 'two'"):
        azero.check(game, perft="two")
