"""Testing a game against the contract: `check` at length, and `require_sound` before any answer."""

import functools
import hashlib
import logging
import os
import re
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azero.errors import AzeroError, RulesError, summary, whole_number
from azero.files import USER_MODULE
from azero.game import guards
from azero.game.check.random_games import RandomGames
from azero.game.contract import Game, is_built_in
from azero.game.perft import MAX_SEQUENCES, is_countable
from azero.game.perft import perft as count_sequences
from azero.game.registry import load_game
from azero.jit.cache import cache_folder, keep
from azero.jit.digest import digest_of
from azero.jit.faults import is_users_frame

GAMES, SECONDS = 200, 10.0
"""The full check stops after this many games, or after this long."""
QUICK_SECONDS, QUICK_PATIENCE = 0.5, 10
"""The quick check stops after this long, or after this many games with no new position."""
MOVES_SHOWN = 50
_PASSED = "_passed_check"
"""The attribute that marks a game object as checked. It goes along to worker processes."""


@dataclass(frozen=True)
class CheckResult:
    game: str
    ok: bool
    problem: str | None
    """The first fault, in the terms of the game's author."""
    moves: tuple[str, ...]
    """The moves that lead to it."""
    games: int
    positions: int
    cut_off: int
    """How many of the games reached `max_moves` while still open."""
    perft: tuple[int, ...] | None = None
    """The number of sequences of 1 action, 2 actions and so on, where they were asked for."""
    notes: tuple[str, ...] = ()
    """What the contract allows, but the author may not have meant."""


def check(game: str | Game[Any], *, perft: int = 0, seed: int | None = 0) -> CheckResult:
    """Play random games, testing every rule as they go; then count `perft` moves deep."""
    depth = whole_number("the perft depth", perft, 0, 1000)
    seed = None if seed is None else whole_number("the seed", seed, -(2**64), 2**64)
    try:
        loaded = load_game(game)
    except RulesError as error:
        name = game.spec if isinstance(game, Game) else str(game)
        return CheckResult(name, False, str(error), (), 0, 0, 0)
    games, problem, counts = RandomGames(loaded, seed), None, None
    notes: tuple[str, ...] = ()
    try:
        if depth:  # so that a hopeless depth is refused before the long check
            games.play(GAMES, QUICK_SECONDS, QUICK_PATIENCE)
            if not is_countable(loaded, depth):
                raise _TooDeep
        games.play(GAMES, SECONDS, GAMES)
        games.require_an_end(SECONDS)
        notes = tuple(games.notes())
        counts = count_sequences(loaded, depth) if depth else None
    except _TooDeep:
        raise AzeroError(
            f"at depth {depth}, {loaded.spec} is over the limit of about {MAX_SEQUENCES:,} "
            "sequences; lower the perft depth"
        ) from None
    except Exception as error:
        problem = _problem(error)
    tallies = games.games, games.positions, games.cut_off
    moves = tuple(games.moves)
    return CheckResult(loaded.spec, problem is None, problem, moves, *tallies, counts, notes)


def require_sound(game: Game[Any]) -> None:
    """Raise a `RulesError` unless a user's game passes the quick check.

    A pass is remembered in the cache, under a digest of all the code and data that the rules reach.
    """
    if is_built_in(game) or _PASSED in vars(game):
        return
    digest = digest_of(game, has_lines=False, as_python=True)
    name = hashlib.sha256(_digest_of_check() + digest).hexdigest()[:32] if digest else ""
    marker = cache_folder() / "checked" / name
    if not (digest and os.path.exists(marker)):  # noqa: PTH110, as `Path.exists` may raise
        _quick_check(game, must_end=False)
        if digest:
            keep(marker, b"")
    vars(game)[_PASSED] = True


def require_trainable(game: Game[Any]) -> None:
    """As `require_sound`. It also refuses a game that never ends, and logs the check's notes."""
    if not is_built_in(game):
        for note in _quick_check(game, must_end=True):
            logging.getLogger("azero").warning("Note on %s: %s", game.spec, note)
        vars(game)[_PASSED] = True


def failure_of_rule(error: Exception) -> str | None:
    """If a method of a user's game raised `error`: which one, what it raised, and on what line."""
    frames = list(traceback.walk_tb(error.__traceback__))
    for depth, (frame, _) in enumerate(frames):
        game = frame.f_locals.get("self")
        if isinstance(game, Game) and not is_built_in(game):
            where = ""
            for inner, line in frames[depth:]:
                if is_users_frame(inner):
                    file = Path(inner.f_code.co_filename)
                    is_main_file = game.source is not None and file == game.source.resolve()
                    where = f" (line {line})" if is_main_file else f" ({file.name}, line {line})"
            return f"{frame.f_code.co_name} raised {summary(error)}{where}"
    # The traceback from a worker process comes as text.
    files = {vars(m).get("__file__") for n, m in list(sys.modules.items()) if USER_MODULE in n}
    text = "".join(traceback.format_exception(error))
    places = re.findall(r'File "(.+)", line (\d+), in (\S+)', text)
    if own := [(line, function) for file, line, function in places if file in files]:
        cause = getattr(error, "cause", error)  # as Ray wraps it
        return f"{own[0][1]} raised {summary(cause)} (line {own[-1][0]})"
    return None


class _TooDeep(Exception):
    pass


def _quick_check(game: Game[Any], must_end: bool) -> Sequence[str]:
    """Raise a `RulesError` at the first fault, or else return the notes."""
    games = RandomGames(game, 0)
    try:
        games.play(GAMES, QUICK_SECONDS, QUICK_PATIENCE)
        if must_end:
            games.require_an_end(QUICK_SECONDS)
        return list(games.notes())
    except Exception as error:
        moves = " ".join(games.moves[:MOVES_SHOWN]) + " ..." * (len(games.moves) > MOVES_SHOWN)
        where = f" (after the moves {moves})" if moves else ""
        problem = f"{game.spec} breaks the game contract: {_problem(error)}{where}"
        raise RulesError(problem) from error


def _problem(error: Exception) -> str:
    if isinstance(error, RulesError):
        return str(error)
    return failure_of_rule(error) or f"a rule gave a value of the wrong kind ({summary(error)})"


@functools.cache
def _digest_of_check() -> bytes:
    """A pass under one release of the check does not count for another."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(guards.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
