"""Faults that random games do not reach are still caught, when search or a real game meets them."""

import functools
import random
import signal
import time
from dataclasses import dataclass

import numpy as np
import pytest
import toys

import azero
from azero import Position
from azero.errors import RulesError
from azero.game import CHANCE, OVER, CompiledGame, Game, Rules, State, compiled
from azero.game.check import require_sound

CODE = (3, 1, 4, 1, 0, 2, 4, 0, 3, 3, 1, 2, 0, 4)
OPEN, FAILED = len(CODE), -1
LAST = OPEN + 3


class Lock(Game):
    """A wrong digit ends the game. After the code, three moves follow, the second by chance."""

    seats, actions, max_moves, observation_shape = 1, 5, 30, (1,)

    def initial(self):
        return [0]

    def to_move(self, state):
        return OVER if state[0] in (FAILED, LAST) else CHANCE if state[0] == OPEN + 1 else 0

    def legal(self, state):
        return [0, 1, 2, 3, 4]

    def play(self, state, action):
        return [state[0] + 1 if state[0] >= OPEN or action == CODE[state[0]] else FAILED]

    def outcome(self, state):
        return [0]

    def observe(self, state):
        return state[:1]

    def chances(self, state):
        return [0.2] * 5


def once_open(rule, faulty):
    """A `Lock` whose rule is replaced by `faulty` after the code."""

    def method(self, state, *arguments):
        if state[0] > OPEN or (state[0] == OPEN and rule == "play"):
            return faulty(state, *arguments)
        return getattr(Lock, rule)(self, state, *arguments)

    return type("Faulty", (Lock,), {rule: method})()


def in_place(state, action):
    state[0] += 1
    return state


def hidden_change(state, action):
    state.append(action)
    return [state[0] + 1]


def search(game, agent):
    start = Position(game).after(CODE)
    evaluator = toys.even(game)
    return azero.load_agent(evaluator if agent == "az" else agent, game).choose(start, 0)


FAULTS = {
    "too high a value": ("outcome", lambda state: [2], "outcome gave"),
    "no value": ("outcome", lambda state: [np.nan], "outcome gave"),
    "too high an action": ("legal", lambda state: [0, 1, 2, 3, 10**6], "legal gave"),
    "a negative action": ("legal", lambda state: [0, 1, 2, 3, -1], "legal gave"),
    "no action": ("legal", lambda state: [], "not over"),
    "no seat": ("to_move", lambda state: 1, "to_move gave"),
    "wrong chances": ("chances", lambda state: [0.5] * 5, "chances"),
    "too few chances": ("chances", lambda state: [0.2], "chances"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_search_and_real_games_refuse_what_a_rule_returns(fault):
    rule, faulty, message = FAULTS[fault]
    require_sound(game := once_open(rule, faulty))
    with pytest.raises(RulesError, match=message):
        search(game, "mcts")
    with pytest.raises(RulesError, match=message):
        position = Position(game).after(CODE)
        while position.outcome is None:
            position = position.play(position.random_action(random.Random(0)))


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (in_place, "changed the state"),
        (hidden_change, "changed the state"),
        (lambda state, action: [random.choice((FAILED, OPEN, OPEN + 1, LAST))], "randomness"),
    ],
)
def test_search_refuses_a_play_that_is_not_pure(faulty, message):
    random.seed(0)
    require_sound(game := once_open("play", faulty))
    with pytest.raises(RulesError, match=message):
        search(game, "mcts")


def test_a_network_is_not_shown_a_nan():
    with pytest.raises(RulesError, match="observe gave a NaN"):
        search(once_open("observe", lambda state: [np.nan]), "az")


def test_a_state_may_keep_a_cache_of_its_own():
    assert azero.check(Cached()).ok
    assert search(Cached(), "mcts") in range(5)


@dataclass
class Dial:
    digits: int

    def __getitem__(self, index):
        return [self.digits][index]

    @functools.cached_property
    def children(self):
        return [Dial(*Lock().play(self, action)) for action in range(5)]


class Cached(Lock):
    def initial(self):
        return Dial(0)

    def play(self, state, action):
        return state.children[action]


@compiled
def to_move(state, params):
    return OVER if state[0] == FAILED or state[0] == LAST else 0


@compiled
def legal(state, params, actions):
    for action in range(5):
        actions[action] = action
    if state[0] > OPEN and params[0] == 0:
        actions[4] = 10**8
    return 5


@compiled
def play(state, params, action):
    state[0] = state[0] + 1 if state[0] >= OPEN or action == CODE[state[0]] else FAILED


@compiled
def outcome(state, params, values):
    if state[0] == LAST:
        values[10**7 * (params[0] == 1)] = 5 * (params[0] == 2)  # the bad index


@compiled
def observe(state, params, out):
    out[0] = state[0]


class CompiledLock(CompiledGame):
    rules = Rules(to_move, legal, play, outcome, observe)
    seats, actions, max_moves, observation_shape = 1, 5, 30, (1,)

    def __init__(self, fault):
        self.params = np.array([fault])

    def initial(self):
        return np.zeros(1, np.int64)


@pytest.mark.parametrize("agent", ["mcts", "az"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [(0, "legal gave"), (1, "outcome raised IndexError.*guards.py, line"), (2, "outcome gave")],
)
def test_compiled_rules_are_guarded_in_search(agent, fault, message):
    require_sound(game := CompiledLock(fault))
    with pytest.raises(RulesError, match=message):
        search(game, agent)


def spin(state, action):
    while True:
        try:  # noqa: SIM105
            state = [state[0] + 0]
        except KeyError:
            pass


@pytest.mark.parametrize("faulty", [spin, lambda state, action: time.sleep(60)])
def test_a_plain_rule_that_never_returns_is_stopped_and_named(faulty, monkeypatch):
    if faulty is not spin and not hasattr(signal, "SIGURG"):
        pytest.skip("Windows cannot end a sleep")
    require_sound(game := once_open("play", faulty))
    search(Lock(), "mcts")  # so that nothing is compiled under the short limit
    monkeypatch.setenv("AZERO_RULE_SECONDS", "0.1")
    with pytest.raises(RulesError, match=r"did not return within 0.1 s.*test_guards.py, line"):
        search(game, "mcts")


class Steps(State):
    """A `Lock` as rules only. After the code, `play` does not return."""

    seats, max_moves, lookahead = 1, 20, False

    def __init__(self):
        self.digits = 0

    def moves(self):
        return [0, 1, 2, 3, 4]

    def play(self, move):
        while self.digits == OPEN:
            self.digits += 0
        if move != CODE[self.digits]:
            self.lose(0)
        self.digits += 1


@pytest.mark.parametrize("is_compiled", [False, True], ids=["as Python", "compiled"])
def test_a_rules_only_rule_that_never_returns_is_stopped_and_named(is_compiled, monkeypatch):
    monkeypatch.setenv("AZERO_RULE_SECONDS", "0.5")
    monkeypatch.setattr(Steps, "compiled", is_compiled)
    game = azero.load_game(Steps())
    assert isinstance(game, CompiledGame) == is_compiled
    with pytest.raises(RulesError, match=r"play did not return within 0.5 s.*test_guards.py, line"):
        search(game, "mcts")


def test_a_users_own_long_call_is_left_alone(monkeypatch):
    monkeypatch.setenv("AZERO_RULE_SECONDS", "0.1")
    game = once_open("play", lambda state, action: time.sleep(1) or "done")
    assert game.play([OPEN], 0) == "done"
