"""The clauses of the game contract, each as a test that explains itself when it fails."""

import math
import random
import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.contract import BEST, CHANCE, EMPTY, OVER, WORST, Game
from azero.game.grid import Symmetry
from azero.game.position import Position


def check_start(game: Game[Any], symmetries: Sequence[Symmetry]) -> None:
    _require(
        all(isinstance(symmetry, Symmetry) for symmetry in symmetries),
        "symmetries must give a list, each of whose items is a Symmetry",
    )
    check_seat(game, game.initial())
    _require(game.to_move(game.initial()) != OVER, "the game is over in its initial state")
    _require(
        _view(game, game.initial()) == _view(game, game.initial()),
        "initial() gives different states; put randomness in chance moves",
    )
    _require(game.grid is None or game.defines("cells"), "a game with a grid must define cells")
    sizes = math.prod(game.observation_shape), game.actions
    for number, symmetry in enumerate(symmetries):
        for part, images, size in zip(Symmetry._fields, symmetry, sizes, strict=True):
            _require(
                sorted(images) == list(range(size)),
                f"in symmetry {number}, {part} must hold each of 0 to {size - 1} once; "
                "Grid.symmetry takes the number of planes, and the image of each action",
            )


def check_seat(game: Game[Any], state: Any) -> None:
    seat = game.to_move(state)
    _require(
        isinstance(seat, Integral) and OVER <= seat < game.seats,
        f"to_move gave {seat!r}; it must be a seat from 0 to {game.seats - 1}, CHANCE or OVER",
    )


def check_position(position: Position, rng: random.Random) -> None:
    game, seat = position.game, position.seat
    if game.grid is not None:
        cells = game.cells(position.state)
        _require(
            len(cells) == game.grid.size and all(EMPTY <= cell < game.seats for cell in cells),
            f"cells must give a seat or EMPTY for each of the {game.grid.size} cells",
        )
    else:
        _require(isinstance(game.describe(position.state), str), "describe must give text")
    if position.is_over:
        _check_outcome(game, position.state)
        if game.defines("ownership"):
            _check_ownership(game, position.state)
        return
    _check_actions(position)
    if seat == CHANCE:
        _check_chances(position)
    else:
        _check_observation(position)
        _check_shortcuts(position, rng)
    _check_play(position, rng)


def check_image(position: Position, image: Position, symmetry: Symmetry, number: int) -> None:
    """`image` was reached by the images of the moves that reached `position`."""
    wrong = f"symmetry {number} is wrong: after the same moves transformed,"
    _require(image.seat == position.seat, f"{wrong} another side is to move")
    _require(image.outcome == position.outcome, f"{wrong} the outcome differs")
    if position.is_over and position.game.defines("ownership"):
        owned, turned = (
            np.reshape(p.game.ownership(p.state), (p.game.seats, -1)) for p in (position, image)
        )
        cells = symmetry.observation[: owned.shape[1]] % owned.shape[1]
        _require((turned[:, cells] == owned).all(), f"{wrong} ownership is not the transformed one")
    if position.seat < 0:
        _require(set(image.legal) == set(position.legal), f"{wrong} chance has other outcomes")
        return
    expected = {symmetry.actions[action] for action in position.legal}
    _require(
        set(image.legal) == expected, f"{wrong} the legal actions are not the transformed ones"
    )
    original, transformed = (np.ravel(p.game.observe(p.state)) for p in (position, image))
    _require(
        np.abs(transformed[symmetry.observation].astype(float) - original).max() < 1e-5,
        f"{wrong} the observation is not the transformed one",
    )


def _check_outcome(game: Game[Any], state: Any) -> None:
    values: Any = game.outcome(state)
    _require(
        np.shape(values) == (game.seats,) and all(WORST <= value <= BEST for value in values),
        f"outcome gave {values}; it must give each of the {game.seats} seats a value from -1 to 1",
    )


def _check_ownership(game: Game[Any], state: Any) -> None:
    planes, shape = np.asarray(game.ownership(state)), (game.seats, *game.observation_shape[1:])
    _require(
        planes.shape == shape and np.isin(planes, (-1, 0, 1)).all(),
        f"ownership must give -1, 0 or 1 in the shape {shape}: a plane for each seat",
    )


def _check_actions(position: Position) -> None:
    game, offered = position.game, position.game.legal(position.state)
    _require(
        isinstance(offered, Sequence | np.ndarray),
        f"legal gave a {type(offered).__name__}; it must give a list, as sorted(...) does",
    )
    actions = position.legal
    for action in actions:
        _require(
            isinstance(action, Integral) and 0 <= action < game.actions,
            f"legal gave {action!r}; actions must be integers from 0 to {game.actions - 1}",
        )
    _require(
        len(set(actions)) == len(actions),
        "legal gave the same action twice; it must list the actions, not mark them in a mask",
    )
    names = [position.name(action) for action in actions]
    for name in names:
        _require(
            isinstance(name, str) and re.fullmatch(r"[^\s,;]+", name) is not None,
            f"action_name gave {name!r}; a name is one word, without commas or semicolons",
        )
    _require(len(set(names)) == len(names), "action_name gives two legal actions the same name")
    if game.grid is not None:
        cell = game.cell_of(position.state, actions[0])
        _require(
            cell is None or (isinstance(cell, Integral) and 0 <= cell < game.grid.size),
            f"cell_of gave {cell}; it must give None, or one cell from 0 to {game.grid.size - 1}",
        )


def _check_chances(position: Position) -> None:
    chances = list(position.game.chances(position.state))
    _require(
        len(chances) == len(position.legal) and min(chances) > 0 and abs(sum(chances) - 1) < 1e-5,
        f"chances gave {chances}; it must give each of the {len(position.legal)} outcomes in legal "
        "a probability above 0, and they must add up to 1",
    )


def _check_observation(position: Position) -> None:
    game = position.game
    observation = np.asarray(game.observe(position.state), np.float32)
    _require(
        observation.shape == game.observation_shape,
        f"observe gave the shape {observation.shape}, not {game.observation_shape} as declared",
    )
    _require(np.isfinite(observation).all(), "observe gave a NaN or an infinite number")


def _check_shortcuts(position: Position, rng: random.Random) -> None:
    """Search trusts the optional rules that stand in for playing."""
    game, state = position.game, position.state
    if (action := game.winning_action(state)) >= 0:
        _require(action in game.legal(state), f"winning_action gave {action}, which is not legal")
        after = game.play(state, action)
        _require(
            game.to_move(after) == OVER and game.outcome(after)[position.seat] == BEST,
            f"winning_action gave {position.name(action)}, which does not win at once",
        )
    if game.defines("playout"):
        _check_outcome(game, game.playout(state, rng.getrandbits(31)))


def _check_play(position: Position, rng: random.Random) -> None:
    game, state = position.game, position.state
    before = _view(game, state)
    action = rng.choice(position.legal)
    first = _view(game, game.play(state, action))
    _require(
        _view(game, state) == before,
        f"playing {position.name(action)} changed the state that play was given; return a new one",
    )
    _require(
        _view(game, game.play(state, action)) == first,
        f"playing {position.name(action)} gives different states; put randomness in chance moves",
    )


def _view(game: Game[Any], state: Any) -> tuple[object, ...]:
    """All that the rules show of a state. States themselves need not be comparable."""
    seat = game.to_move(state)
    if seat == OVER:
        return seat, np.ravel(game.outcome(state)).tolist()
    actions = () if game.is_sampled(state) else sorted(game.legal(state))
    return seat, actions, None if seat == CHANCE else np.asarray(game.observe(state)).tobytes()


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise RulesError(problem)
