"""Game states as compiled code sees them: numbered slots, and the rules as operations on slots.

Search, self-play and the baselines reach every game through these functions. The rules of a
compiled game are called by address, on a row of `words`. Those of a plain Python game are called
through `callbacks`, on an object that never leaves Python. Callers cannot tell which they have.

Kernels use what the rules return without checking it, so for a user's game it is checked here.
"""

from typing import NamedTuple

import numpy as np

from azero.errors import RulesError
from azero.game.compiled_game import Rules
from azero.game.contract import BEST, CHANCE, OVER
from azero.game.guards import CHANCE_TOLERANCE
from azero.jit import Array, Record, inline
from azero.jit.hashing import hash_words
from azero.jit.internals import borrow, call_compiled, call_python
from azero.jit.random import below, pick, uniform

SCRATCH, INITIAL = 0, 1
"""Slots with a fixed use: one that any caller may overwrite, and the game's initial state."""
FIRST_FREE = 2
LARGEST_INPUT = float(np.finfo(np.float32).max)

GAME = np.dtype(
    [
        ("interpreted", "i8"),  # whether the rules are plain Python
        ("guarded", "i8"),  # whether what they return is checked
        ("seats", "i8"),
        ("max_moves", "i8"),
        ("length", "i8"),  # of a compiled state, in items
        ("itemsize", "i8"),
        # Where each rule is; 0 for one that the game leaves out.
        *((rule, "i8") for rule in (*Rules._fields, "copy", "key", "is_sampled")),
    ]
)


class States(NamedTuple):
    """Slots for the states of one game, and the buffers in which its rules answer."""

    game: Record  # GAME
    words: Array  # int64 [slots, words in a state]
    params: Array  # int64 [any]
    history: Array  # int64 [games under way, max_moves + 1 or 0]: each ply's position key
    actions: Array  # int32 [actions]
    chances: Array  # float64 [actions]
    values: Array  # float64 [seats]
    observation: Array  # float32 [observation size]
    observation_words: Array  # int64: the same memory, and zeros up to a whole word, for hashing
    ownership: Array  # float32 [seats * cells, or 0]


@inline
def _state(states: States, slot: int) -> tuple[Array, Array]:
    """The first two arguments of every compiled rule."""
    game = states.game
    state = borrow(states.words[slot], game.length, game.itemsize)
    return state, borrow(states.params, len(states.params), 8)


@inline
def _ask(states: States, rule: int, slot: int) -> int:
    """Call a rule that gives a number for a state."""
    if states.game.interpreted:
        return int(call_python(rule, slot, 0, 0))
    return int(call_compiled(np.int64, rule, _state(states, slot)))


@inline
def _fill(states: States, rule: int, slot: int, out: Array, length: int) -> None:
    """Call a rule that writes the start of `out`. A plain one writes its own buffer in `states`."""
    if states.game.interpreted:
        call_python(rule, slot, 0, 0)
    else:
        for index in range(length):
            out[index] = 0
        state, params = _state(states, slot)
        call_compiled(None, rule, (state, params, borrow(out, length, out.itemsize)))


@inline
def copy(states: States, source: int, target: int) -> None:
    if states.game.interpreted:
        call_python(states.game.copy, source, target, 0)
    else:
        for word in range(states.words.shape[1]):
            states.words[target, word] = states.words[source, word]


@inline
def play(states: States, source: int, action: int, target: int) -> None:
    """Put the state that follows `action` in the slot `target`, which may be `source`."""
    if states.game.interpreted:
        call_python(states.game.play, source, action, target)
    else:
        if source != target:
            copy(states, source, target)
        state, params = _state(states, target)
        call_compiled(None, states.game.play, (state, params, np.int64(action)))


@inline
def to_move(states: States, slot: int, ply: int) -> int:
    """The seat to move, `CHANCE` or `OVER`, in a state that comes after `ply` actions."""
    if ply >= states.game.max_moves:
        return OVER
    seat = _ask(states, states.game.to_move, slot)
    if not OVER <= seat < states.game.seats:
        raise RulesError("to_move gave neither a seat of the game, nor CHANCE or OVER")
    return seat


@inline
def list_actions(states: States, slot: int) -> int:
    """Write what the rule `legal` allows to `states.actions`, and return how many there are."""
    if states.game.interpreted:
        count = call_python(states.game.legal, slot, 0, 0)
    else:
        state, params = _state(states, slot)
        actions = borrow(states.actions, len(states.actions), 4)
        count = call_compiled(np.int64, states.game.legal, (state, params, actions))
    if not 0 < count <= len(states.actions):
        raise RulesError("the game is not over, but legal gave no action, or more than there are")
    if states.game.guarded:
        _require_actions(states.actions, count)
    return int(count)


@inline
def _require_actions(actions: Array, count: int) -> None:
    for index in range(count):
        if not 0 <= actions[index] < len(actions):
            raise RulesError("legal gave an action that is negative, or not below `actions`")


@inline
def _require_chances(chances: Array, count: int) -> None:
    total = 0.0
    for index in range(count):
        total += chances[index] if chances[index] > 0 else np.inf
    if not abs(total - 1) < CHANCE_TOLERANCE:
        raise RulesError("chances must give probabilities above 0 that add up to 1, and did not")


@inline
def _is_within(numbers: Array, limit: float) -> bool:
    """Whether all lie from -`limit` to `limit`. NaN does not."""
    outside = 0
    for index in range(len(numbers)):
        outside += not abs(numbers[index]) <= limit
    return outside == 0


@inline
def remember(states: States, slot: int, row: int, ply: int) -> None:
    """Write the state's position key to a row of `history`, if the rules use history."""
    if states.game.forbids:
        states.history[row, ply] = _ask(states, states.game.position_key, slot)


@inline
def legal(states: States, slot: int, seat: int, row: int, ply: int) -> int:
    """As `list_actions`, less those that this row of `history` forbids. For chance,
    `states.chances` gets the probabilities. The row must hold the key of every earlier ply."""
    count = list_actions(states, slot)
    remember(states, slot, row, ply)
    if seat == CHANCE:
        if states.game.chances:
            _fill(states, states.game.chances, slot, states.chances, count)
            if states.game.guarded:
                _require_chances(states.chances, count)
        else:
            for index in range(count):
                states.chances[index] = 1 / count
    elif states.game.forbids:
        count = _drop_forbidden(states, slot, count, row, ply)
    return count


@inline
def _drop_forbidden(states: States, slot: int, count: int, row: int, ply: int) -> int:
    kept = 0
    for index in range(count):
        action = np.int64(states.actions[index])
        if states.game.interpreted:
            place = row * states.history.shape[1] + ply
            forbidden = call_python(states.game.forbids, slot, action, place) != 0
        else:
            state, params = _state(states, slot)
            history = borrow(states.history[row], ply + 1, 8)
            arguments = (state, params, action, history)
            forbidden = call_compiled(np.bool_, states.game.forbids, arguments)
        if not forbidden:
            states.actions[kept] = action
            kept += 1
    if kept == 0:
        raise RulesError("the game is not over, but forbids bans every legal action")
    return kept


@inline
def outcome(states: States, slot: int) -> None:
    """Write each seat's final value to `states.values`."""
    _fill(states, states.game.outcome, slot, states.values, len(states.values))
    if states.game.guarded and not _is_within(states.values, BEST):
        raise RulesError("outcome gave a value that is not from -1 to 1")


@inline
def observe(states: States, slot: int, out: Array) -> None:
    """Write the network's input to `out`. Plain rules leave it in `states.observation` too."""
    _fill(states, states.game.observe, slot, out, len(out))
    if states.game.interpreted:
        for element in range(len(out)):
            out[element] = states.observation[element]
    if states.game.guarded and not _is_within(out, LARGEST_INPUT):
        raise RulesError("observe gave a NaN or an infinite number")


@inline
def ownership(states: States, slot: int) -> None:
    """Write to `states.ownership`, if the game has any."""
    if states.game.ownership:
        _fill(states, states.game.ownership, slot, states.ownership, len(states.ownership))


@inline
def winning_action(states: States, slot: int) -> int:
    return _ask(states, states.game.winning_action, slot) if states.game.winning_action else -1


@inline
def is_sampled(states: States, slot: int) -> bool:
    return bool(states.game.is_sampled != 0 and _ask(states, states.game.is_sampled, slot) != 0)


@inline
def key(states: States, slot: int) -> np.uint64:
    if states.game.interpreted:
        return np.uint64(call_python(states.game.key, slot, 0, 0))
    return hash_words(states.words[slot])


@inline
def pass_chance(states: States, slot: int, row: int, ply: int, stream: Array) -> tuple[int, int]:
    """Draw and play the outcomes of chance while it is to move. Gives the seat and ply reached."""
    while True:
        seat = to_move(states, slot, ply)
        if seat != CHANCE:
            return seat, ply
        count = legal(states, slot, seat, row, ply)
        play(states, slot, states.actions[pick(states.chances[:count], uniform(stream))], slot)
        ply += 1


@inline
def rollout(states: States, slot: int, row: int, ply: int, stream: Array) -> None:
    """Play a copy of a state to the end at random, and write the outcome to `states.values`."""
    copy(states, slot, SCRATCH)
    if states.game.playout == 0:
        while True:
            seat, ply = pass_chance(states, SCRATCH, row, ply, stream)
            if seat == OVER:
                break
            count = legal(states, SCRATCH, seat, row, ply)
            play(states, SCRATCH, states.actions[below(stream, count)], SCRATCH)
            ply += 1
    elif states.game.interpreted:
        call_python(states.game.playout, SCRATCH, below(stream, 2**31), 0)
    else:
        state, params = _state(states, SCRATCH)
        call_compiled(None, states.game.playout, (state, params, borrow(stream, 1, 8)))
    outcome(states, SCRATCH)
