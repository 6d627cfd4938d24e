"""Pig. Roll a die as often as you dare: a 1 loses the turn's points, and holding banks them."""

import numpy as np

from azero.game import (
    CHANCE,
    MARKS,
    OVER,
    Array,
    CompiledGame,
    Pile,
    Rules,
    below,
    compiled,
    require_range,
)

MOVER, AT_STAKE, ROLLING, SCORES = range(4)  # the state; a score for each seat follows
PLAYERS, TARGET = range(2)  # the parameters
ROLL, HOLD = range(2)
FACES = 6
STEPS = 20
"""The network sees each number as this many inputs, which fill up from 0 to 1 one after another."""


@compiled
def winner(state: Array, params: Array) -> int:
    for seat in range(params[PLAYERS]):
        if state[SCORES + seat] >= params[TARGET]:
            return seat
    return -1


@compiled
def holding_wins(state: Array, params: Array) -> bool:
    return bool(state[SCORES + state[MOVER]] + state[AT_STAKE] >= params[TARGET])


@compiled
def to_move(state: Array, params: Array) -> int:
    if winner(state, params) >= 0:
        return OVER
    return CHANCE if state[ROLLING] else int(state[MOVER])


@compiled
def legal(state: Array, params: Array, actions: Array) -> int:
    for action in range(FACES):
        actions[action] = action
    if state[ROLLING]:
        return FACES
    if holding_wins(state, params):
        actions[0] = HOLD
        return 1
    return 2


@compiled
def play(state: Array, params: Array, action: int) -> None:
    if state[ROLLING]:
        is_turn_over = action == 0
        state[AT_STAKE] += action + 1
    else:
        is_turn_over = action == HOLD
        state[SCORES + state[MOVER]] += state[AT_STAKE] * is_turn_over
    state[ROLLING] = not (state[ROLLING] or is_turn_over)
    if is_turn_over:
        state[MOVER], state[AT_STAKE] = (state[MOVER] + 1) % params[PLAYERS], 0


@compiled
def outcome(state: Array, params: Array, values: Array) -> None:
    if winner(state, params) >= 0:
        values[:] = -1
        values[winner(state, params)] = 1


@compiled
def observe(state: Array, params: Array, bars: Array) -> None:
    """The scores from the mover on, the points at stake, and what holding would make the score."""
    players, mover = params[PLAYERS], state[MOVER]
    for bar in range(players + 2):
        if bar < players:
            points = state[SCORES + (mover + bar) % players] + 0
        else:
            points = state[AT_STAKE] + (bar > players) * state[SCORES + mover]
        filled = STEPS * points / params[TARGET]
        for step in range(STEPS):
            bars[bar * STEPS + step] = min(max(filled - step, 0), 1)


@compiled
def winning_action(state: Array, params: Array) -> int:
    return HOLD if holding_wins(state, params) else -1


@compiled
def playout(state: Array, params: Array, stream: Array) -> None:
    while not holding_wins(state, params):
        play(state, params, below(stream, FACES if state[ROLLING] else 2))
    play(state, params, HOLD)


class Pig(CompiledGame):
    """Roll a die or hold; the first to bank the target wins."""

    rules = Rules(
        to_move, legal, play, outcome, observe, winning_action=winning_action, playout=playout
    )
    actions = FACES

    def __init__(self, players: int = 2, target: int = 100) -> None:
        require_range("pig:players", players, 2, 4)
        require_range("pig:target", target, 1, 1000)
        self.seats = players
        self.max_moves = players * (200 + 8 * target)
        self.observation_shape = (players + 2, STEPS)
        self.params = np.array([players, target], np.int64)

    def initial(self) -> Array:
        return np.zeros(SCORES + self.seats, np.int16)

    def action_name(self, state: Array, action: int) -> str:
        return str(action + 1) if state[ROLLING] else ("roll", "hold")[action]

    def describe(self, state: Array) -> str:
        scores = "   ".join(f"{MARKS[seat]} {score}" for seat, score in enumerate(state[SCORES:]))
        return f"{scores}   (to {self.params[TARGET]})\nAt stake this turn: {state[AT_STAKE]}"

    def piles(self, state: Array) -> list[Pile]:
        target, scores = int(self.params[TARGET]), enumerate(state[SCORES:].tolist())
        banked = [Pile(MARKS[seat], score, seat, seat=seat, goal=target) for seat, score in scores]
        return [*banked, Pile("At stake", int(state[AT_STAKE]), self.seats, goal=target)]

    def seat_points(self, state: Array) -> list[int]:
        return list(state[SCORES:].tolist())
