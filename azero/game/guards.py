"""Tests of what a user's rules return. The check uses them, and so does every real game, since
good play reaches positions that the check's random games do not."""

import contextlib
import pickle
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from azero.errors import RulesError
from azero.game.contract import BEST, CHANCE, OVER, WORST, Game

CHANCE_TOLERANCE = 1e-5
"""How far from 1 the probabilities of a chance move may add up to."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise RulesError(problem)


def valid_seat(game: Game[Any], state: Any) -> int:
    seat = game.to_move(state)
    if not (_is_integer(seat) and OVER <= seat < game.seats):
        raise RulesError(
            f"to_move gave {seat!r}; it must be a seat from 0 to {game.seats - 1}, CHANCE or OVER"
        )
    return seat


def valid_actions(game: Game[Any], state: Any) -> Sequence[int]:
    actions = game.legal(state)
    if not isinstance(actions, Sequence | np.ndarray):
        kind = type(actions).__name__
        raise RulesError(f"legal gave a {kind}; it must give a list, as sorted(...) does")
    are_ints = set(map(type, actions)) == {int}  # then only the extremes need a look
    for action in (min(actions), max(actions)) if are_ints else actions:
        if not (_is_integer(action) and 0 <= action < game.actions):
            raise RulesError(
                f"legal gave {action!r}; actions must be integers from 0 to {game.actions - 1}"
            )
    require(
        len(set(actions)) == len(actions),
        "legal gave the same action twice; it must list the actions, not mark them in a mask",
    )
    return actions


def valid_outcome(game: Game[Any], state: Any) -> Sequence[float]:
    values = game.outcome(state)
    is_list = isinstance(values, Sequence | np.ndarray) and np.shape(values) == (game.seats,)
    if not (is_list and all(WORST <= value <= BEST for value in values)):
        raise RulesError(
            f"outcome gave {values}; it must give each of the {game.seats} seats a value from -1 "
            "to 1"
        )
    return values


def valid_chances(game: Game[Any], state: Any, outcomes: int) -> Sequence[float]:
    chances = list(game.chances(state))
    adds_up = abs(sum(chances) - 1) < CHANCE_TOLERANCE
    if not (len(chances) == outcomes and min(chances) > 0 and adds_up):
        raise RulesError(
            f"chances gave {chances}; it must give each of the {outcomes} outcomes in legal a "
            "probability above 0, and they must add up to 1"
        )
    return chances


def appearance(game: Game[Any], state: Any) -> int:
    """A hash of all that the rules say about a state. States themselves need not be comparable."""
    if (seat := valid_seat(game, state)) == OVER:
        return hash((seat, np.asarray(valid_outcome(game, state), float).tobytes()))
    actions = () if game.is_sampled(state) else sorted(valid_actions(game, state))
    observation = b"" if seat == CHANCE else np.asarray(game.observe(state), np.float32).tobytes()
    return hash((str(seat), *actions, observation))


def require_pure_play(game: Game[Any], state: Any, action: int) -> None:
    """`play` must leave its state alone, and give the same result each time.

    A state may fill in a cache of its own: that changes its pickle once, and never its appearance.
    """
    playing, before = f"playing {game.action_name(state, action)}", appearance(game, state)
    changed = f"{playing} changed the state that play was given; return a new one"
    first, pickled = appearance(game, game.play(state, action)), _pickled(state)
    require(appearance(game, state) == before, changed)
    second = appearance(game, game.play(state, action))
    if (again := _pickled(state)) != pickled:
        game.play(state, action)
        require(_pickled(state) == again, changed)
    require(second == first, f"{playing} gives different states; put randomness in chance moves")


def guarded_play(game: Game[Any], state: Any, action: int) -> Any:
    """`game.play`, with `require_pure_play` only where a comparison of pickles gives cause."""
    before = _pickled(state)
    following = game.play(state, action)
    if before and (
        _pickled(state) != before or _pickled(game.play(state, action)) != _pickled(following)
    ):
        try:
            require_pure_play(game, pickle.loads(before), action)
        except RulesError:
            raise
        except Exception:
            pass  # a state need not survive being pickled
    return following


def _pickled(state: Any) -> bytes | None:
    with contextlib.suppress(Exception):
        return pickle.dumps(state)
    return None


def _is_integer(number: object) -> bool:
    return type(number) is int or isinstance(number, Integral)  # the first test is far quicker
