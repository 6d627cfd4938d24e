"""From games to training samples: the targets, and replaying the games to get their states."""

from typing import NamedTuple

import numpy as np

from azero.game import slots
from azero.game.slots import FIRST_FREE, INITIAL, SCRATCH, States
from azero.jit import Array, inline, kernel

from ..trajectories import END, POLICY_SCALE, Trajectories

ILLEGAL = -1.0
"""In a policy target: an action that is not legal, and so has no probability to learn."""
UNKNOWN = 2
"""In an ownership target: the game had not ended, so there is nothing to learn."""


class Positions(NamedTuple):
    """The searched rows of some `Trajectories`. Position n has its state in slot FIRST_FREE + n."""

    starts: Array  # int64 [positions + 1]: where each one's part of `legal` and `policy` starts
    legal: Array
    policy: Array
    targets: Array  # float32 [positions, seats]: the value to learn, starting with the mover's
    ownership_rows: Array  # int32 [positions]: its row of `ownership`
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
def value_targets(games: Trajectories, outcome_weight: float, targets: Array) -> None:
    """Turn `targets`, a copy of `games.value`, into λ-returns, where λ is `outcome_weight`.

        at the last row of a game:    target = the outcome, or search's value if it is truncated
        at a searched position:       target = λ · next target + (1 - λ) · search's value
        where the move explored:      target = search's value, since best play was not followed
        at a roll of the dice:        target = next target - luck

    Luck has a mean of 0, so subtracting it removes much noise and adds no bias.
    """
    for row in range(len(games.action) - 1, -1, -1):
        if games.action[row] < 0 or games.explored[row]:
            continue
        for seat in range(targets.shape[1]):
            value, following = targets[row, seat], targets[row + 1, seat]
            if games.width[row]:
                targets[row, seat] = (1 - outcome_weight) * value + outcome_weight * following
            else:
                targets[row, seat] = following - games.luck[row, seat]


@kernel
def replay_games(
    states: States, games: Trajectories, margin_weight: float, values: Array, positions: Positions
) -> None:
    """Fill in the states and the ownership of `positions`, and blend margins into `values`."""
    seats = values.shape[1]
    game = position = ply = 0
    for row, action in enumerate(games.action):
        if ply == 0:
            slots.copy(states, INITIAL, SCRATCH)
        if games.width[row]:
            slots.copy(states, SCRATCH, FIRST_FREE + position)
            positions.ownership_rows[position] = game * seats + slots.to_move(states, SCRATCH, ply)
            position += 1
        if action >= 0:
            slots.play(states, SCRATCH, action, SCRATCH)
            ply += 1
            continue
        if action == END and len(states.ownership):
            keep_ownership(states, positions.ownership[game * seats :], margin_weight, values[row])
        game, ply = game + 1, 0


@inline
def keep_ownership(states: States, ownership: Array, margin_weight: float, outcome: Array) -> None:
    """At the end of a game: outcome = (1 - w) · outcome + w · margin, for each seat.

    The margin is the seat's mean ownership. Between weak players most games are decided early, and
    the outcome alone then does not tell good later moves from bad ones.
    """
    slots.ownership(states, SCRATCH)
    cells = ownership.shape[1]
    for seat in range(len(outcome)):
        margin = 0.0
        for cell in range(cells):
            ownership[seat, cell] = states.ownership[seat * cells + cell]
            margin += states.ownership[seat * cells + cell] / cells
        outcome[seat] += margin_weight * (margin - outcome[seat])


@kernel
def write_samples(
    states: States, positions: Positions, symmetries: Symmetries, draws: Array, samples: Samples
) -> None:
    """Each row of `draws` names a position, a symmetry, and the row of `samples` to put it in.

    They are sorted by position, so one that is drawn several times is observed only once.
    """
    for draw in range(len(draws)):
        position, symmetry, row = draws[draw, 0], draws[draw, 1], draws[draw, 2]
        if draw == 0 or position != draws[draw - 1, 0]:
            slots.observe(states, FIRST_FREE + position, states.observation)
        observation, images = samples.observations[row], symmetries.observations[symmetry]
        if symmetry == 0:  # this loop is several times as fast
            for element in range(len(images)):
                observation[element] = states.observation[element]
        else:
            for element in range(len(images)):
                observation[np.uint32(images[element])] = states.observation[element]
        policy, images = samples.policies[row], symmetries.actions[symmetry]
        for action in range(len(policy)):
            policy[action] = ILLEGAL
        for index in range(positions.starts[position], positions.starts[position + 1]):
            policy[images[positions.legal[index]]] = positions.policy[index] / POLICY_SCALE
        for turn in range(samples.values.shape[1]):
            samples.values[row, turn] = positions.targets[position, turn]
        ownership = positions.ownership[positions.ownership_rows[position]]
        for cell, image in enumerate(symmetries.cells[symmetry]):
            samples.ownership[row, image] = ownership[cell]
