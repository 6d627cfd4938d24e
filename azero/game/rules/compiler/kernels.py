"""The `Rules` of every compiled rules-only game. They are compiled once for all such games.

Each copies the state to the start of a work area on the stack, and has the game's `Program` carry
out tasks there. `params` says where things are.
"""

import numpy as np

from azero.errors import RulesError
from azero.game.compiled_game import Rules
from azero.game.contract import CHANCE, OVER
from azero.game.rules.compiler.methods import FEATURES, LIST, PLAY, POINTS, TRY
from azero.game.rules.inputs import write_inputs
from azero.game.rules.interpreter import MODULUS
from azero.game.rules.moves import TOO_MANY_CHOICES, give_spare_action, hash_codes
from azero.game.rules.scoring import TEAMS, write_outcome
from azero.jit import Array, inline, kernel
from azero.jit.internals import call_compiled, stack_words
from azero.jit.random import below

SEAT = 0
"""A state begins with the seat to move, which may be `CHANCE` or `OVER`."""

# In `params`: the address of the program, and sizes;
ENTRY, WORK_SIZE, OBJECT_END, MOVE_SIZE, OUTCOME_ROOM, KNOWN_MOVES, ACTIONS, MAX_MOVES = range(8)
LOOKAHEAD_CELLS, FEATURES_START, FEATURES_END, KEY_SLOTS = range(8, 12)
# where attributes of the state and of its `Chance` are in the work area;
TURN, RESULT, BOARD, IS_SETUP, MOVE, COUNT, MOVES, SCORES, LOOKAHEAD = range(12, 21)
KNOWN, WIDTH, IS_WEIGHTED, OUTCOMES, CALLS, STREAM, WEIGHTS = range(21, 28)
# and where tables are in `params` itself.
KEYS, KNOWN_CODES, SCORING, INPUTS, HEADER_SIZE = range(28, 33)

TOO_MANY_CHANCES = (
    "one move rolls or draws far more often than any did in random play; "
    "pick once from the options that are left, or set compiled = False in the game's class"
)


@inline
def _copy(source: Array, start: int, target: Array, at: int, count: int) -> None:
    for index in range(np.uint64(count)):
        target[np.uint64(at) + index] = source[np.uint64(start) + index]


@inline
def _load(state: Array, work: Array, params: Array) -> None:
    _copy(state, 0, work, 0, len(state))
    work[params[STREAM]], work[params[CALLS]], work[params[WIDTH]] = 1, 0, 0


@inline
def _real(work: Array, start: int, index: int) -> float:
    """An item of a list of `Real`."""
    low, high = work[start + 3 * index + 1], work[start + 3 * index + 2]
    return np.int64(np.int64(high) << 32 | np.uint32(low)).view(np.float64)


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
def _select(work: Array, params: Array, moves: Array, start: int, index: int) -> None:
    """Make one of a list of moves the one to play, with no outcomes of chance as yet."""
    _copy(moves, start + index * params[MOVE_SIZE], work, params[MOVE], params[MOVE_SIZE])
    work[params[IS_SETUP]] = work[params[KNOWN]] = work[params[CALLS]] = 0


@inline
def _number(work: Array, params: Array, owners: Array, actions: Array) -> int:
    """List the moves and write their actions. For each action, `owners` gets its move's index."""
    _run(work, params, LIST)
    keys = stack_words(2 * work[params[COUNT]]).view(np.int64)
    owners[:], count, has_spare = -1, 0, False
    for index in range(len(keys)):
        start = params[MOVES] + index * params[MOVE_SIZE]
        keys[index] = key = hash_codes(work[start : start + params[MOVE_SIZE]])
        slot = key & params[KEY_SLOTS] - 1
        while params[params[KEYS] + 2 * slot] != key and params[params[KEYS] + 2 * slot] >= 0:
            slot = slot + 1 & params[KEY_SLOTS] - 1
        action = params[params[KEYS] + 2 * slot + 1]
        if action < 0:
            has_spare = True
            give_spare_action(index, keys, owners[params[KNOWN_MOVES] :])
        elif owners[action] < 0:
            owners[action], actions[count], count = index, action, count + 1
    for action in range(params[KNOWN_MOVES], len(owners) if has_spare else 0):
        if owners[action] >= 0:
            actions[count], count = action, count + 1
    return count


@inline
def _advance(work: Array, state: Array, params: Array) -> None:
    """Play the selected move. If it asks chance for a further outcome, the state waits for it."""
    _copy(work, 0, state, 0, len(state))
    _run(work, params, PLAY)
    width = work[params[WIDTH]]
    if width > params[ACTIONS]:
        raise RulesError(TOO_MANY_CHOICES)
    if width == 0:
        _copy(work, 0, state, 0, params[OBJECT_END])
        state[params[OBJECT_END] :] = 0
        state[SEAT] = work[params[TURN]] if work[params[COUNT]] else OVER
    elif len(state) == params[OBJECT_END] or state[params[KNOWN]] == params[OUTCOME_ROOM]:
        raise RulesError(TOO_MANY_CHANCES)
    else:
        state[SEAT], state[params[WIDTH]] = CHANCE, width
        state[params[IS_WEIGHTED]] = work[params[IS_WEIGHTED]]


@inline
def _try_move(work: Array, state: Array, params: Array, seat: int, index: int) -> bool:
    """Play a listed move as `seat` on a fresh copy of the state, leaving the list as it is."""
    _load(state, work, params)
    work[params[TURN]] = seat
    _select(work, params, work, params[MOVES], index)
    return _succeeds(work, params, TRY)


@inline
def _look_ahead(work: Array, state: Array, params: Array, side: int) -> None:
    """As `Inputs._look_ahead`."""
    cells, board = np.uint64(params[LOOKAHEAD_CELLS]), np.uint64(params[BOARD])
    changed = np.uint64(params[LOOKAHEAD] + 2 * side * params[LOOKAHEAD_CELLS])
    work[changed : changed + cells + cells] = 0
    _load(state, work, params)
    work[params[TURN]] = seat = state[SEAT] ^ side
    for index in range(work[params[COUNT]] if _succeeds(work, params, LIST) else 0):
        if _try_move(work, state, params, seat, index):
            wins = np.int32(work[params[RESULT]] == 1 << seat)
            for cell in range(cells):
                differs = np.int32(work[board + cell] != state[board + cell])
                work[changed + cell] |= differs
                work[changed + cells + cell] |= differs & wins


@kernel
def to_move(state: Array, params: Array) -> int:
    return int(state[SEAT])


@kernel
def legal(state: Array, params: Array, actions: Array) -> int:
    if state[SEAT] < 0:
        width = state[params[WIDTH]] if state[SEAT] == CHANCE else 0
        for outcome in range(width):
            actions[outcome] = outcome
        return int(width)
    work = stack_words(params[WORK_SIZE])
    _load(state, work, params)
    return _number(work, params, stack_words(params[ACTIONS]), actions)


@kernel
def play(state: Array, params: Array, action: int) -> None:
    work = stack_words(params[WORK_SIZE])
    _load(state, work, params)
    if not 0 <= action < (state[params[WIDTH]] if state[SEAT] == CHANCE else params[ACTIONS]):
        raise ValueError("there is no such action")
    if state[SEAT] == CHANCE:
        work[params[OUTCOMES] + state[params[KNOWN]]] = action
        work[params[KNOWN]] += 1
    elif action < params[KNOWN_MOVES]:
        _select(work, params, params, params[KNOWN_CODES], action)
    else:
        owners = stack_words(params[ACTIONS])
        _number(work, params, owners, stack_words(params[ACTIONS]))
        if owners[action] < 0:
            raise ValueError("the action is not legal")
        _load(state, work, params)
        _select(work, params, work, params[MOVES], owners[action])
    _advance(work, state, params)


@kernel
def chances(state: Array, params: Array, probabilities: Array) -> None:
    work, total = stack_words(params[WORK_SIZE]), 0.0
    width = state[params[WIDTH]] if state[SEAT] == CHANCE else 0
    is_weighted = width > 0 and state[params[IS_WEIGHTED]]
    if is_weighted:
        _load(state, work, params)
        _run(work, params, PLAY)
    for outcome in range(width):
        probabilities[outcome] = _real(work, params[WEIGHTS], outcome) if is_weighted else 1
        total += probabilities[outcome]
    for outcome in range(width):
        probabilities[outcome] /= total


@kernel
def outcome(state: Array, params: Array, values: Array) -> None:
    work, seats = stack_words(params[WORK_SIZE]), len(values)
    _load(state, work, params)
    points = stack_words(2 * seats).view(np.float64)
    points[:] = 0
    if not (state[SEAT] == CHANCE and state[params[IS_SETUP]]):
        _run(work, params, POINTS)
        for seat in range(seats):
            points[seat] = _real(work, params[SCORES], seat)
    scoring = params[params[SCORING] : params[SCORING] + TEAMS + seats].view(np.float64)
    write_outcome(int(state[params[RESULT]]), points, scoring, values)


@kernel
def observe(state: Array, params: Array, inputs: Array) -> None:
    work = stack_words(params[WORK_SIZE])
    for side in range(2 if params[LOOKAHEAD_CELLS] and state[SEAT] >= 0 else 0):
        _look_ahead(work, state, params, side)
    _load(state, work, params)
    if params[FEATURES_END] > params[FEATURES_START]:
        work[params[FEATURES_START] : params[FEATURES_END]] = 0
        _run(work, params, FEATURES)
        _load(state, work, params)
    if state[SEAT] >= 0:
        write_inputs(work, params[params[INPUTS] + 4 * len(inputs) * state[SEAT] :], inputs)


@kernel
def winning_action(state: Array, params: Array) -> int:
    work, seat = stack_words(params[WORK_SIZE]), state[SEAT]
    owners, actions = stack_words(params[ACTIONS]), stack_words(params[ACTIONS])
    _load(state, work, params)
    for action in actions[: _number(work, params, owners, actions) if seat >= 0 else 0]:
        is_played = _try_move(work, state, params, seat, owners[action])
        if is_played and work[params[RESULT]] == 1 << seat and work[params[CALLS]] == 0:
            return int(action)
    return -1


@kernel
def playout(state: Array, params: Array, stream: Array) -> None:
    if state[SEAT] == OVER:
        return
    work = stack_words(params[WORK_SIZE])
    _load(state, work, params)
    work[params[STREAM]] = 1 + below(stream, MODULUS - 1)
    work[params[WIDTH]] = -1  # so that no call of chance is noted
    _run(work, params, PLAY if state[SEAT] == CHANCE else LIST)
    for _ in range(params[MAX_MOVES]):
        if work[params[COUNT]] == 0:
            break
        _select(work, params, work, params[MOVES], below(stream, work[params[COUNT]]))
        _run(work, params, PLAY)
    _copy(work, 0, state, 0, params[OBJECT_END])
    state[SEAT] = OVER


RULES = Rules(to_move, legal, play, outcome, observe, chances, winning_action, playout)
