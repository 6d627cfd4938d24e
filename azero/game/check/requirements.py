"""What the game contract requires of a position. Each test raises a `RulesError` that says why."""

import math
import random
import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from azero.game.contract import BEST, CHANCE, EMPTY, OVER, Game
from azero.game.grid import Symmetry
from azero.game.guards import appearance, require, valid_chances, valid_outcome, valid_seat
from azero.game.position import Position

PLAYOUT_PLIES = 10
"""At a later ply, `playout` is tried with the probability PLAYOUT_PLIES / ply."""


def check_start(game: Game[Any], symmetries: Sequence[Symmetry]) -> None:
    require(
        all(isinstance(symmetry, Symmetry) for symmetry in symmetries),
        "symmetries must give a list, each of whose items is a Symmetry",
    )
    require(valid_seat(game, game.initial()) != OVER, "the game is over in its initial state")
    state = game.initial()
    require(
        _steady_appearance(game, state) == appearance(game, game.initial()),
        "initial() gives different states; put randomness in chance moves",
    )
    require(game.grid is None or game.defines("cells"), "a game with a grid must define cells")
    sizes = math.prod(game.observation_shape), game.actions
    for number, symmetry in enumerate(symmetries):
        for part, images, size in zip(Symmetry._fields, symmetry, sizes, strict=True):
            require(
                sorted(images) == list(range(size)),
                f"in symmetry {number}, {part} must hold each of 0 to {size - 1} once; "
                "Grid.symmetry takes the number of planes, and the image of each action",
            )


def check_position(position: Position, rng: random.Random) -> int:
    """Test every rule but `play`, and return the position's `appearance`."""
    game, state = position.game, position.state
    before = _steady_appearance(game, state, position.is_over)
    if game.grid is not None:
        cells = game.cells(state)
        require(
            len(cells) == game.grid.size and all(EMPTY <= cell < game.seats for cell in cells),
            f"cells must give a seat or EMPTY for each of the {game.grid.size} cells",
        )
    else:
        require(isinstance(game.describe(state), str), "describe must give text")
    if position.is_over:
        valid_outcome(game, state)
        if game.defines("ownership"):
            _check_ownership(game, state)
        return before
    _check_notation(position)
    if position.seat == CHANCE:
        valid_chances(game, state, len(position.legal))
    else:
        _check_observation(game, state)
        _check_shortcuts(position, rng)
    return before


def check_image(position: Position, image: Position, symmetry: Symmetry, number: int) -> None:
    """`image` was reached by the moves that reached `position`, each transformed by `symmetry`."""
    wrong = f"symmetry {number} is wrong: after the same moves transformed,"
    require(image.seat == position.seat, f"{wrong} another side is to move")
    require(image.outcome == position.outcome, f"{wrong} the outcome differs")
    if position.is_over and position.game.defines("ownership"):
        owned, turned = (
            np.reshape(p.game.ownership(p.state), (p.game.seats, -1)) for p in (position, image)
        )
        cells = symmetry.observation[: owned.shape[1]] % owned.shape[1]
        require((turned[:, cells] == owned).all(), f"{wrong} ownership is not the transformed one")
    if position.seat < 0:
        require(set(image.legal) == set(position.legal), f"{wrong} chance has other outcomes")
        return
    expected = {symmetry.actions[action] for action in position.legal}
    require(set(image.legal) == expected, f"{wrong} the legal actions are not the transformed ones")
    original, transformed = (np.ravel(p.game.observe(p.state)) for p in (position, image))
    require(
        np.abs(transformed[symmetry.observation].astype(float) - original).max() < 1e-5,
        f"{wrong} the observation is not the transformed one",
    )


def _steady_appearance(game: Game[Any], state: Any, is_over: bool = False) -> int:
    require(
        (first := appearance(game, state, is_over)) == appearance(game, state, is_over),
        "to_move, legal, observe or outcome gave two answers for one state; they must neither "
        "change the state nor be random",
    )
    return first


def _check_ownership(game: Game[Any], state: Any) -> None:
    planes, shape = np.asarray(game.ownership(state)), (game.seats, *game.observation_shape[1:])
    require(
        planes.shape == shape and np.isin(planes, (-1, 0, 1)).all(),
        f"ownership must give -1, 0 or 1 in the shape {shape}: a plane for each seat",
    )


def _check_notation(position: Position) -> None:
    game, names = position.game, [position.name(action) for action in position.legal]
    for name in names:
        require(
            isinstance(name, str) and re.fullmatch(r"[^\s,;]+", name) is not None,
            f"action_name gave {name!r}; a name is one word, without commas or semicolons",
        )
    require(len(set(names)) == len(names), "action_name gives two legal actions the same name")
    if game.grid is not None:
        cell = game.cell_of(position.state, position.legal[0])
        require(
            cell is None or (isinstance(cell, Integral) and 0 <= cell < game.grid.size),
            f"cell_of gave {cell}; it must give None, or one cell from 0 to {game.grid.size - 1}",
        )


def _check_observation(game: Game[Any], state: Any) -> None:
    observation = np.asarray(game.observe(state), np.float32)
    require(
        observation.shape == game.observation_shape,
        f"observe gave the shape {observation.shape}, not {game.observation_shape} as declared",
    )
    require(np.isfinite(observation).all(), "observe gave a NaN or an infinite number")


def _check_shortcuts(position: Position, rng: random.Random) -> None:
    """The optional rules that search calls in place of playing moves."""
    game, state = position.game, position.state
    if (action := game.winning_action(state)) >= 0:
        require(action in game.legal(state), f"winning_action gave {action}, which is not legal")
        after = game.play(state, action)
        require(
            game.to_move(after) == OVER and game.outcome(after)[position.seat] == BEST,
            f"winning_action gave {position.name(action)}, which does not win at once",
        )
    # A playout costs as much as a whole game, so it is tried less often than the other rules.
    if game.defines("playout") and rng.random() * (position.ply + 1) < PLAYOUT_PLIES:
        before = appearance(game, state)
        valid_outcome(game, game.playout(state, rng.getrandbits(31)))
        require(appearance(game, state) == before, "playout changed the state that it was given")
