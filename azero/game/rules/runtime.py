"""The `Rules` of every compiled rules-only game. They are compiled once for all such games.

Each copies the state into a work area on the stack, and has the game's `Program` carry out tasks
there. `params` says where things are. The logic follows `interpreter` and `moves`.
"""

import numpy as np

from azero.errors import RulesError
from azero.game.compiled_game import Rules
from azero.game.contract import CHANCE, OVER
from azero.game.rules.inputs import write_inputs
from azero.game.rules.moves import TOO_MANY_CHOICES, hash_entry
from azero.game.rules.program import FEATURES, LIST, PLAY, POINTS, TRY
from azero.game.rules.scoring import TEAMS, write_outcome
from azero.jit import Array, inline, kernel
from azero.jit.internals import call_compiled, stack_words
from azero.jit.random import below, random_bits

# The work area begins with these, and then the state follows.
STREAM, COUNT, CALLS, STATE = 0, 2, 3, 4
# A state begins with these. WIDTH is how many outcomes chance has, and KNOWN how many it has given
# in this move. Then come the object's row and, in a game with chance, the move and those outcomes.
SEAT, WIDTH, IS_WEIGHTED, KNOWN, OBJECT = range(5)

TOO_MANY_CHANCES = (
    "one move rolls or draws far more often than any did in random play; "
    "pick once from the options that are left, or set compiled = False in the game's class"
)

PARAMS = (
    "entry",  # the address of the program
    "size",  # of the work area
    "object_size",
    "stride",  # the size of a move
    "outcome_room",
    "known_moves",
    "actions",
    "max_moves",
    "cells",  # of the board if moves are tried for the network's input; else 0
    "has_features",
    "key_slots",
    # Where these are in the work area:
    *("turn", "_result", "_main_board", "_move", "_outcomes", "_weights", "_points", "_lookahead"),
    *("_entries", "_owners", "_listed"),
    # And where these are in the parameters:
    *("keys", "scoring", "inputs"),
)
ENTRY, SIZE, OBJECT_SIZE, STRIDE, OUTCOME_ROOM, KNOWN_MOVES, ACTIONS, MAX_MOVES = range(8)
CELLS, HAS_FEATURES, KEY_SLOTS, TURN, RESULT, BOARD, MOVE, OUTCOMES, WEIGHTS = range(8, 17)
SCORES, LOOKAHEAD, ENTRIES, OWNERS, LISTED, KEYS, SCORING, INPUTS = range(17, 25)


@inline
def _copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    for index in range(np.uint64(count)):
        target[np.uint64(at) + index] = source[np.uint64(start) + index]


@inline
def _load(state: Array, work: Array) -> None:
    work[STREAM] = work[STREAM + 1] = work[CALLS] = 0
    _copy(state, 0, work, STATE, len(state))


@inline
def _run(work: Array, params: Array, task: int) -> None:
    call_compiled(None, params[ENTRY], (work, task))


@inline
def _succeeds(work: Array, params: Array, task: int) -> bool:
    try:
        call_compiled(None, params[ENTRY], (work, task))
    except Exception:
        return False
    return True


@inline
def _select(work: Array, params: Array, index: int) -> None:
    """Make a listed move the one to play, with no outcomes of chance as yet."""
    start = params[ENTRIES] + index * params[STRIDE]
    _copy(work, start, work, params[MOVE], 2 + work[start])
    work[STATE + KNOWN] = work[CALLS] = 0


@inline
def _key(work: Array, params: Array, index: int) -> int:
    return hash_entry(work, params[ENTRIES] + index * params[STRIDE])


@inline
def _number(work: Array, params: Array) -> int:
    """List the legal actions at LISTED, and count them. At OWNERS, each gets its move's index."""
    _run(work, params, LIST)
    owners, known, count, unknown = params[OWNERS], params[KNOWN_MOVES], 0, 0
    for action in range(np.uint64(params[ACTIONS])):
        work[np.uint64(owners) + action] = -1
    for index in range(work[COUNT]):
        key = _key(work, params, index)
        slot = key & params[KEY_SLOTS] - 1
        while params[params[KEYS] + 2 * slot] != key and params[params[KEYS] + 2 * slot] >= 0:
            slot = slot + 1 & params[KEY_SLOTS] - 1
        action = params[params[KEYS] + 2 * slot + 1]
        if action < 0:
            unknown += 1
            _give_spare_action(work, params, index)
        elif work[owners + action] < 0:
            work[owners + action], work[params[LISTED] + count] = index, action
            count += 1
    for action in range(known, params[ACTIONS] if unknown else 0):
        if work[owners + action] >= 0:
            work[params[LISTED] + count] = action
            count += 1
    return count


@inline
def _give_spare_action(work: Array, params: Array, index: int) -> None:
    """Linear probing in which the larger key keeps a slot, so the order of moves does not count."""
    first, spare = params[OWNERS] + params[KNOWN_MOVES], params[ACTIONS] - params[KNOWN_MOVES]
    key = _key(work, params, index)
    slot = key % spare
    for _ in range(spare):
        holder = work[first + slot]
        other = _key(work, params, holder) if holder >= 0 else -1
        if other < key:
            work[first + slot], index, key = index, np.int64(holder), other
        if holder < 0 or (other == key and index != holder):
            return
        slot = (slot + 1) % spare
    raise RulesError(TOO_MANY_CHOICES)


@inline
def _advance(work: Array, state: Array, params: Array) -> None:
    """Play the selected move. If it asks chance for a further outcome, the state waits for it."""
    _copy(work, STATE, state, 0, len(state))
    work[STATE + WIDTH] = 0
    _run(work, params, PLAY)
    width = work[STATE + WIDTH]
    if width > 0:
        if width > params[ACTIONS]:
            raise RulesError(TOO_MANY_CHOICES)
        if state[KNOWN] == params[OUTCOME_ROOM]:
            raise RulesError(TOO_MANY_CHANCES)
        state[SEAT], state[WIDTH], state[IS_WEIGHTED] = CHANCE, width, work[STATE + IS_WEIGHTED]
    else:
        for index in range(len(state)):
            state[index] = 0
        _copy(work, STATE + OBJECT, state, OBJECT, params[OBJECT_SIZE])
        state[SEAT] = work[params[TURN]] if work[COUNT] else OVER


@inline
def _try_move(work: Array, state: Array, params: Array, seat: int, index: int) -> bool:
    """Play a listed move as `seat` on a fresh copy of the state, leaving the list as it is."""
    _copy(state, OBJECT, work, STATE + OBJECT, params[OBJECT_SIZE])
    work[params[TURN]], work[STATE + WIDTH] = seat, 0
    _select(work, params, index)
    return _succeeds(work, params, TRY)


@inline
def _look_ahead(work: Array, state: Array, params: Array, side: int) -> None:
    """As `Inputs._look_ahead`."""
    cells, board = np.uint64(params[CELLS]), np.uint64(params[BOARD])
    changed = np.uint64(params[LOOKAHEAD] + 2 * side * params[CELLS])
    for cell in range(cells + cells):
        work[changed + cell] = 0
    _load(state, work)
    work[params[TURN]] = seat = state[SEAT] ^ side
    for index in range(work[COUNT] if _succeeds(work, params, LIST) else 0):
        if _try_move(work, state, params, seat, index):
            wins = np.int32(work[params[RESULT]] == 1 << seat)
            for cell in range(cells):
                differs = np.int32(work[board + cell] != state[board + cell - np.uint64(STATE)])
                work[changed + cell] |= differs
                work[changed + cells + cell] |= differs & wins


@kernel
def to_move(state: Array, params: Array) -> int:
    return int(state[SEAT])


@kernel
def legal(state: Array, params: Array, actions: Array) -> int:
    if state[SEAT] < 0:
        for outcome in range(state[WIDTH]):
            actions[outcome] = outcome
        return int(state[WIDTH])
    work = stack_words(params[SIZE])
    _load(state, work)
    count = _number(work, params)
    _copy(work, params[LISTED], actions, 0, count)
    return count


@kernel
def play(state: Array, params: Array, action: int) -> None:
    work = stack_words(params[SIZE])
    _load(state, work)
    if state[SEAT] == CHANCE:
        if not 0 <= action < state[WIDTH]:
            raise ValueError("chance has no such outcome")
        work[params[OUTCOMES] + state[KNOWN]] = action
        work[STATE + KNOWN] += 1
    else:
        _number(work, params)
        if not 0 <= action < params[ACTIONS] or work[params[OWNERS] + action] < 0:
            raise ValueError("the action is not legal")
        _load(state, work)
        _select(work, params, work[params[OWNERS] + action])
    _advance(work, state, params)


@kernel
def chances(state: Array, params: Array, probabilities: Array) -> None:
    work, width, total = stack_words(params[SIZE]), state[WIDTH], 0.0
    weights = work[params[WEIGHTS] : params[WEIGHTS] + 2 * width].view(np.float64)
    if state[IS_WEIGHTED]:
        _load(state, work)
        work[STATE + WIDTH] = 0
        _run(work, params, PLAY)
    for outcome in range(width):
        probabilities[outcome] = weights[outcome] if state[IS_WEIGHTED] else 1
        total += probabilities[outcome]
    for outcome in range(width):
        probabilities[outcome] /= total


@kernel
def outcome(state: Array, params: Array, values: Array) -> None:
    work, seats = stack_words(params[SIZE]), len(values)
    _load(state, work)
    _run(work, params, POINTS)
    points = work[params[SCORES] : params[SCORES] + 2 * seats].view(np.float64)
    scoring = params[params[SCORING] : params[SCORING] + TEAMS + seats].view(np.float64)
    write_outcome(np.int64(work[params[RESULT]]), points, scoring, values)


@kernel
def observe(state: Array, params: Array, inputs: Array) -> None:
    work = stack_words(params[SIZE])
    for side in range(2 if params[CELLS] else 0):
        _look_ahead(work, state, params, side)
    _load(state, work)
    if params[HAS_FEATURES]:
        _run(work, params, FEATURES)
        _load(state, work)
    write_inputs(work, params[params[INPUTS] + 4 * len(inputs) * work[params[TURN]] :], inputs)


@kernel
def winning_action(state: Array, params: Array) -> int:
    work, seat = stack_words(params[SIZE]), state[SEAT]
    _load(state, work)
    for index in range(_number(work, params)):
        action = work[params[LISTED] + index]
        is_played = _try_move(work, state, params, seat, work[params[OWNERS] + action])
        if is_played and work[params[RESULT]] == 1 << seat and work[CALLS] == 0:
            return int(action)
    return -1


@kernel
def playout(state: Array, params: Array, stream: Array) -> None:
    work = stack_words(params[SIZE])
    _load(state, work)
    work[STREAM], work[STREAM + 1] = random_bits(stream), random_bits(stream)
    work[STATE + WIDTH] = -1  # so that no request is noted
    _run(work, params, PLAY if state[SEAT] == CHANCE else LIST)
    for _ in range(params[MAX_MOVES]):
        if work[COUNT] == 0:
            break
        _select(work, params, below(stream, work[COUNT]))
        _run(work, params, PLAY)
    _copy(work, STATE + OBJECT, state, OBJECT, params[OBJECT_SIZE])
    state[SEAT] = OVER


RULES = Rules(to_move, legal, play, outcome, observe, chances, winning_action, playout)
