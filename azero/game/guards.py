"""Tests of what a user's rules return. The check uses them, and so does every real game, since
good play reaches positions that the check's random games do not."""

import contextlib
import io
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


def appearance(game: Game[Any], state: Any, is_cut_off: bool = False) -> int:
    """A hash of all that the rules say about a state. States themselves need not be comparable.

    In a game that is cut off at `max_moves`, only `outcome` has to work.
    """
    if is_cut_off or (seat := valid_seat(game, state)) == OVER:
        return hash((OVER, np.asarray(valid_outcome(game, state), float).tobytes()))
    actions = () if game.is_sampled(state) else sorted(valid_actions(game, state))
    observation = b"" if seat == CHANCE else np.asarray(game.observe(state), np.float32).tobytes()
    return hash((str(seat), *actions, observation))  # as numbers, -1 and -2 have the same hash


def require_pure_play(game: Game[Any], state: Any, action: int, cuts_off: bool = False) -> None:
    """`play` must leave its state alone, and give the same result each time.

    A state may fill in a cache of its own: that changes its pickle once, and never its appearance.
    `cuts_off` says that this action is the last that `max_moves` allows.
    """
    playing, before = f"playing {game.action_name(state, action)}", appearance(game, state)
    changed = f"{playing} changed the state that play was given; return a new one"
    first, pickled = appearance(game, game.play(state, action), cuts_off), _pickled(game, state)
    require(appearance(game, state) == before, changed)
    second = appearance(game, game.play(state, action), cuts_off)
    if (again := _pickled(game, state)) != pickled:
        game.play(state, action)
        require(_pickled(game, state) == again, changed)
    require(second == first, f"{playing} gives different states; put randomness in chance moves")


def guarded_play(game: Game[Any], state: Any, action: int) -> Any:
    """`game.play`. It compares pickles, which is quick, and calls the slower `require_pure_play`
    only if the state seems to have changed or the result seems to be random."""
    before = _pickled(game, state)
    following = game.play(state, action)
    if before and (
        _pickled(game, state) != before
        or _pickled(game, game.play(state, action)) != _pickled(game, following)
    ):
        try:
            require_pure_play(game, _unpickled(game, before), action)
        except RulesError:
            raise
        except Exception:
            pass  # a state need not survive being pickled
    return following


def _pickled(game: Game[Any], state: Any) -> bytes | None:
    """A state may refer to its game, whose own caches and counters are no part of the state."""
    with contextlib.suppress(Exception):
        _StatePickler(game, file := io.BytesIO()).dump(state)
        return file.getvalue()
    return None


def _unpickled(game: Game[Any], pickled: bytes) -> Any:
    class StateUnpickler(pickle.Unpickler):
        def persistent_load(self, _: object) -> object:
            return game

    return StateUnpickler(io.BytesIO(pickled)).load()


class _StatePickler(pickle.Pickler):
    def __init__(self, game: Game[Any], file: io.BytesIO) -> None:
        super().__init__(file)
        self._game = game

    def persistent_id(self, thing: object) -> str | None:
        return "game" if thing is self._game else None


def _is_integer(number: object) -> bool:
    return type(number) is int or isinstance(number, Integral)  # the first test is far quicker
