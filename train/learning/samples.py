"""From finished games to training samples."""

from typing import NamedTuple

import numpy as np

from azero.game import slots
from azero.game.slots import FIRST_FREE, INITIAL, SCRATCH, States
from azero.jit import Array, kernel

from ..trajectories import END, WHOLE, Trajectories

ILLEGAL = -1.0
"""In a policy target: an action that is not legal, and so has no probability to learn."""


class Positions(NamedTuple):
    """The searched rows of some `Trajectories`. The state of each is in the slot of its number."""

    starts: Array  # int64 [positions + 1]: where each one's options are
    options: Array
    shares: Array
    targets: Array  # float32 [positions, seats]: the value to learn, starting with the mover's
    owners: Array  # int32 [positions]: its row of `ownership`
    ownership: Array  # int8 [games * seats, cells or 0]: how each game ended, as each seat sees it


class Samples(NamedTuple):
    observations: Array  # float32 [samples, observation size]
    policies: Array  # float32 [samples, actions]
    values: Array  # float32 [samples, seats], starting with the mover's
    ownership: Array  # float32 [samples, cells or 0]


class Symmetries(NamedTuple):
    """Every symmetry of a game, the identity first, as in `Symmetry`."""

    observations: Array  # int32 [symmetries, observation size]
    actions: Array  # int32 [symmetries, actions]
    cells: Array  # int32 [symmetries, cells or 0]


@kernel
def value_targets(games: Trajectories, outcome_weight: float, returns: Array) -> None:
    """Fill `returns` [rows, seats] with lambda-returns over the search's values.

    Each is part the value that search gave this position and part the return of the next. What
    follows an exploratory move says nothing about best play, so there it is all the former.
    Across a roll of the dice its luck is taken out, which keeps the mean and loses much noise.
    """
    for row in range(len(games.action) - 1, -1, -1):
        for seat in range(returns.shape[1]):
            value = games.values[row, seat]
            if games.action[row] == END or games.explored[row]:
                returns[row, seat] = value
            elif games.width[row]:
                returns[row, seat] = (1 - outcome_weight) * value + outcome_weight * returns[
                    row + 1, seat
                ]
            else:
                returns[row, seat] = returns[row + 1, seat] - value


@kernel
def blend_margins(states: States, games: Trajectories, weight: float) -> None:
    """Move each outcome towards the seat's mean ownership at the end of that game.

    Among weak players most games are decided early, and the outcome then tells no move from
    another. The margin still does.
    """
    seats = games.values.shape[1]
    cells = len(states.ownership) // seats
    slots.copy(states, INITIAL, SCRATCH)
    for row, action in enumerate(games.action):
        if action != END:
            slots.play(states, SCRATCH, action, SCRATCH)
            continue
        slots.ownership(states, SCRATCH)
        for seat in range(seats):
            margin = 0.0
            for cell in range(cells):
                margin += states.ownership[seat * cells + cell] / cells
            games.values[row, seat] += weight * (margin - games.values[row, seat])
        slots.copy(states, INITIAL, SCRATCH)


@kernel
def unroll(states: States, games: Trajectories, returns: Array, positions: Positions) -> None:
    """Replay the games, keeping each searched state and turning its return to the mover's view."""
    seats, cells = positions.targets.shape[1], positions.ownership.shape[1]
    game = position = ply = 0
    for row in range(len(games.action)):
        if ply == 0:
            slots.copy(states, INITIAL, SCRATCH)
        if games.width[row]:
            slots.copy(states, SCRATCH, FIRST_FREE + position)
            mover = slots.to_move(states, SCRATCH, ply)
            for turn in range(seats):
                positions.targets[position, turn] = returns[row, (mover + turn) % seats]
            positions.owners[position] = game * seats + mover
            position += 1
        if games.action[row] == END:
            slots.ownership(states, SCRATCH)
            for seat in range(seats):
                for cell in range(cells):
                    held = states.ownership[seat * cells + cell]
                    positions.ownership[game * seats + seat, cell] = held
            game, ply = game + 1, 0
        else:
            slots.play(states, SCRATCH, games.action[row], SCRATCH)
            ply += 1


@kernel
def write_samples(
    states: States, positions: Positions, symmetries: Symmetries, draws: Array, samples: Samples
) -> None:
    """Each row of `draws` names a position, a symmetry, and the row of `samples` to put it in."""
    for draw in range(len(draws)):
        position, symmetry, row = draws[draw, 0], draws[draw, 1], draws[draw, 2]
        observation, images = samples.observations[row], symmetries.observations[symmetry]
        if symmetry == 0:
            slots.observe(states, FIRST_FREE + position, observation)
        else:
            slots.observe(states, FIRST_FREE + position, states.observation)
            for element in range(len(images)):
                observation[np.uint32(images[element])] = states.observation[element]
        policy, images = samples.policies[row], symmetries.actions[symmetry]
        for action in range(len(policy)):
            policy[action] = ILLEGAL
        for option in range(positions.starts[position], positions.starts[position + 1]):
            policy[images[positions.options[option]]] = positions.shares[option] / WHOLE
        for turn in range(samples.values.shape[1]):
            samples.values[row, turn] = positions.targets[position, turn]
        for cell, image in enumerate(symmetries.cells[symmetry]):
            samples.ownership[row, image] = positions.ownership[positions.owners[position], cell]
