"""Linear memories over local patterns, and Sarsa(lambda) on them (Silver, Sutton, Müller, 2008).

A feature is the contents of a square of 1, 2 or 3 cells a side at one place of the observation,
with the seat to move. It is hashed to a row of weights, which has a column for each seat. An
action is worth the state that it leads to, so Sarsa on actions is TD learning on those states.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from azero.game import slots
from azero.game.contract import CHANCE, OVER, Game
from azero.game.slots import FIRST_FREE, States
from azero.jit import Array, inline, kernel
from azero.jit.random import below, scramble, uniform
from azero.search.select import select_by_value
from azero.search.settings import EPSILON_GREEDY

START, CURRENT, AFTER, ROLLED = range(FIRST_FREE, FIRST_FREE + 4)
"""The slots of the start, the episode's state, that after an action, and that after chance."""
SLOTS, HISTORY = 4, 0
BITS = 17
SIDES = 3
LEVELS = np.float32(4)
"""Each number of the observation is read as int(number * this)."""
ODD = np.uint64(0x9E3779B97F4A7C15)


class Sarsa(NamedTuple):
    alpha: float
    """The step size. Each feature's weight moves by alpha * error / number of features."""
    trace: float
    """Lambda."""
    epsilon: float
    horizon: int
    """The moves of an episode that are chosen by value, and learned from. A rollout follows."""


class Memories(NamedTuple):
    """value = tanh(sum over the features of fixed + learned). Only `learned` changes."""

    fixed: Array  # float32 [2**BITS, seats]
    learned: Array
    corners: Array  # uint32 [features, 4]: each square's corners in `sums`
    sums: Array  # uint64 [(rows + 1) * (columns + 1)]: of the cells' codes, from the top left
    columns: int
    shown: int  # how much of the observation is read
    features: Array  # int32 [horizon + 2, features]: of each state of the episode; then scratch
    estimates: Array  # float64 [horizon + 2, seats]
    actions: Array  # int32 [2, actions]: of the current state, and of chance after one
    values: Array  # float64 [2, actions]: of those actions, and the probabilities of those outcomes
    visits: Array  # int64 [actions]: how many episodes began with each legal action
    stream: Array

    @classmethod
    def of(cls, game: Game[Any], fixed: Array, learned: Array, horizon: int) -> "Memories":
        rows, columns = (1, *game.observation_shape)[-2:]
        places = np.arange((rows + 1) * (columns + 1), dtype=np.uint32).reshape(rows + 1, -1)
        shapes = sorted({(min(side, rows), min(side, columns)) for side in range(1, SIDES + 1)})
        corners = np.concatenate(
            [
                np.stack(
                    [places[:-h, :-w], places[:-h, w:], places[h:, :-w], places[h:, w:]], -1
                ).reshape(-1, 4)
                for h, w in shapes
            ]
        )
        steps = min(horizon, game.max_moves) + 2
        return cls(
            fixed,
            learned,
            corners,
            np.zeros(places.size, np.uint64),
            columns,
            game.pattern_planes * rows * columns
            if game.pattern_planes
            else math.prod(game.observation_shape),
            np.zeros((steps, len(corners)), np.int32),
            np.zeros((steps, game.seats)),
            np.zeros((2, game.actions), np.int32),
            np.zeros((2, game.actions)),
            np.zeros(game.actions, np.int64),
            np.zeros(1, np.uint64),
        )


def empty_memory(game: Game[Any]) -> Array:
    return np.zeros((2**BITS, game.seats), np.float32)


@kernel
def learn_episodes(
    memories: Memories, states: States, sarsa: Sarsa, ply: int, count: int
) -> tuple[int, float]:
    """Play episodes from the start, and learn from each as it ends, by its lambda-returns.

    Returns the number of states that were learned from, and the sum of their squared errors.
    """
    steps, loss = 0, 0.0
    for _ in range(count):
        length = play_episode(memories, states, sarsa, ply)
        steps += length
        for seat in range(len(states.values)):
            target = states.values[seat]
            for step in range(length - 1, -1, -1):
                estimate, features = memories.estimates[step, seat], memories.features[step]
                change = sarsa.alpha * (target - estimate) / len(features)
                for feature in features:
                    memories.learned[np.uint32(feature), seat] += change
                loss += (target - estimate) ** 2 / len(states.values)
                target = estimate + sarsa.trace * (target - estimate)
    return steps, loss


@kernel
def value_start(memories: Memories, states: States, ply: int) -> None:
    """Write the value of each legal action of the start to the first row of `memories.values`."""
    slots.copy(states, START, CURRENT)
    seat = slots.to_move(states, CURRENT, ply)
    value_actions(memories, states, seat, slots.legal(states, CURRENT, seat, HISTORY, ply), ply)


@inline
def play_episode(memories: Memories, states: States, sarsa: Sarsa, ply: int) -> int:
    """Leaves the outcome in `states.values`, and returns the number of states to learn from."""
    stream = memories.stream
    slots.copy(states, START, CURRENT)
    seat, ply = slots.pass_chance(states, CURRENT, HISTORY, ply, stream)
    length = 0
    while seat != OVER and length < sarsa.horizon:
        count = slots.legal(states, CURRENT, seat, HISTORY, ply)
        if uniform(stream) < sarsa.epsilon:
            choice = below(stream, count)
            action = states.actions[choice]
        else:
            value_actions(memories, states, seat, count, ply)
            choice = select_by_value(memories.values[0, :count], EPSILON_GREEDY, 0.0, stream)
            action = memories.actions[0, choice]
        memories.visits[choice] += length == 0
        slots.play(states, CURRENT, action, CURRENT)
        seat, ply = slots.pass_chance(states, CURRENT, HISTORY, ply + 1, stream)
        if seat != OVER:
            find_features(memories, states, CURRENT, seat, memories.features[length])
            for each in range(len(states.values)):
                memories.estimates[length, each] = estimate(
                    memories, memories.features[length], each
                )
            length += 1
    if seat == OVER:
        slots.outcome(states, CURRENT)
    else:
        slots.rollout(states, CURRENT, HISTORY, ply, stream)
    return length


@inline
def value_actions(memories: Memories, states: States, seat: int, count: int, ply: int) -> None:
    """Value the actions in `states.actions`. Where chance follows one, take the expectation."""
    actions, values = memories.actions, memories.values
    for index in range(count):
        actions[0, index] = states.actions[index]
    for index in range(count):
        slots.play(states, CURRENT, actions[0, index], AFTER)
        if slots.to_move(states, AFTER, ply + 1) != CHANCE:
            values[0, index] = value_of(memories, states, AFTER, seat, ply + 1)
            continue
        outcomes, values[0, index] = slots.legal(states, AFTER, CHANCE, HISTORY, ply + 1), 0
        for each in range(outcomes):
            actions[1, each], values[1, each] = states.actions[each], states.chances[each]
        for each in range(outcomes):
            slots.play(states, AFTER, actions[1, each], ROLLED)
            values[0, index] += values[1, each] * value_of(memories, states, ROLLED, seat, ply + 2)


@inline
def value_of(memories: Memories, states: States, slot: int, seat: int, ply: int) -> float:
    mover, _ = slots.pass_chance(states, slot, HISTORY, ply, memories.stream)
    if mover == OVER:
        slots.outcome(states, slot)
        return float(states.values[seat])
    find_features(memories, states, slot, mover, memories.features[-1])
    return estimate(memories, memories.features[-1], seat)


@inline
def estimate(memories: Memories, features: Array, seat: int) -> float:
    total = np.float32(0)
    for feature in features:
        row, column = np.uint32(feature), np.uint32(seat)
        total += memories.fixed[row, column] + memories.learned[row, column]
    return math.tanh(total)


@inline
def find_features(memories: Memories, states: States, slot: int, mover: int, out: Array) -> None:
    """A cell gets a random code for its place and contents, and a square the sum of its codes."""
    slots.observe(states, slot, states.observation)
    sums, corners, columns = memories.sums, memories.corners, memories.columns
    cells, place = (len(sums) // (columns + 1) - 1) * columns, columns + 1
    movers = max(4, len(states.values))  # stored memories depend on the codes that this gives
    for first in range(0, cells, columns):
        across, place = np.uint64(0), place + 1
        for cell in range(first, first + columns):
            code, element = np.uint64(movers * cell + mover + 1), cell
            while element < memories.shown:
                level = np.int64(states.observation[np.uint64(element)] * LEVELS)
                code, element = code * ODD + np.uint64(level), element + cells
            across += scramble(code)
            sums[np.uint64(place)] = sums[np.uint64(place - columns - 1)] + across
            place += 1
    for index in range(len(out)):
        square = sums[corners[index, 0]] + sums[corners[index, 3]]
        square -= sums[corners[index, 1]] + sums[corners[index, 2]]
        out[index] = square >> np.uint64(64 - BITS)
