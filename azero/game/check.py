"""Testing a game against the contract, by playing it at random."""

import logging
import random
import time
import traceback
from dataclasses import dataclass
from typing import Any

from azero.errors import AzeroError, RulesError, require_range, summary
from azero.game import clauses
from azero.game.contract import CHANCE, OVER, Game
from azero.game.doubts import doubts_about
from azero.game.grid import Symmetry
from azero.game.perft import MAX_SEQUENCES, is_countable
from azero.game.perft import perft as count_sequences
from azero.game.position import Position
from azero.game.registry import load_game

GAMES, SECONDS = 200, 10.0
"""Checking stops after this many games, or after this long."""
QUICK_GAMES, QUICK_SECONDS = 20, 1.0
MOVES_TO_FIND_AN_END, MOVES_SHOWN = 20_000, 50


@dataclass(frozen=True)
class CheckResult:
    game: str
    ok: bool
    problem: str | None
    """The first breach of the contract, in the terms of the game's author."""
    moves: tuple[str, ...]
    """The moves that lead to it."""
    games: int
    positions: int
    cut_off: int
    """How many of the games reached `max_moves` while still open."""
    perft: tuple[int, ...] | None = None
    """The number of sequences of 1 action, 2 actions and so on, where they were asked for."""
    notes: tuple[str, ...] = ()
    """What keeps the contract, but may not be meant."""


def check(game: str | Game[Any], *, perft: int = 0, seed: int = 0) -> CheckResult:
    """Play random games, testing every rule in every position; then count `perft` moves deep."""
    require_range("the perft depth", perft, 0, 1000)
    is_playable = perft and _Checker(game, seed).run(QUICK_GAMES, QUICK_SECONDS, 0).ok
    if is_playable and not is_countable(loaded := load_game(game), perft):
        raise AzeroError(
            f"at depth {perft}, {loaded.spec} is over the limit of about {MAX_SEQUENCES:,} "
            "sequences; lower the perft depth"
        )
    return _Checker(game, seed).run(GAMES, SECONDS, perft)


def require_sound(game: Game[Any]) -> None:
    """A shorter check, which raises an error if it fails."""
    result = _Checker(game, 0).run(QUICK_GAMES, QUICK_SECONDS, 0)
    if not result.ok:
        where = f" (after the moves {' '.join(result.moves)})" if result.moves else ""
        raise RulesError(f"{result.game} breaks the game contract: {result.problem}{where}")
    for note in result.notes:
        logging.getLogger("azero").warning("Note on %s: %s", result.game, note)


class _Checker:
    def __init__(self, game: str | Game[Any], seed: int) -> None:
        self._game, self._rng = game, random.Random(seed)
        self._moves: list[str] = []
        self._outcomes: set[object] = set()
        self._games = self._positions = self._cut_off = 0

    def run(self, games: int, seconds: float, depth: int) -> CheckResult:
        problem = counts = None
        notes: list[str] = []
        try:
            self._game = game = load_game(self._game)
            self._play(game, games, seconds)
            self._moves = []
            notes += doubts_about(game)
            if self._games == self._cut_off > 0:
                notes.append("no random game ended by the rules; is max_moves too low?")
            counts = count_sequences(game, depth) if depth else None
        except RulesError as error:
            problem = str(error)
        except Exception as error:
            if not isinstance(self._game, Game):
                raise  # the request was wrong, not the game
            line = _line_at_fault(error, self._game)
            problem = f"{_rule_at_fault(error)} raised {summary(error)}{line}"
        name = self._game if isinstance(self._game, str) else self._game.spec
        tallies = self._games, self._positions, self._cut_off
        return CheckResult(
            name, problem is None, problem, tuple(self._moves), *tallies, counts, tuple(notes)
        )

    def _play(self, game: Game[Any], games: int, seconds: float) -> None:
        symmetries = [] if game.derives_symmetries else list(game.symmetries())
        clauses.check_start(game, symmetries)
        deadline = time.perf_counter() + seconds
        while self._games < games and time.perf_counter() < deadline:
            self._play_one(game, symmetries, deadline + seconds)
        if self._games == self._cut_off and len(self._outcomes) <= 1:
            self._require_an_end(game)

    def _require_an_end(self, game: Game[Any]) -> None:
        """No checked game ended by the rules, or there was no time for one: play some unchecked."""
        moves = 0
        while moves < MOVES_TO_FIND_AN_END:
            position = Position(game)
            while not position.is_over:
                position = position.play(position.random_action(self._rng)).without_past()
            self._outcomes.add(position.outcome)
            if game.to_move(position.state) == OVER or len(self._outcomes) > 1:
                return
            moves += position.ply
        del self._moves[MOVES_SHOWN:]
        raise RulesError(
            f"the game never ends: every random game was still open at max_moves "
            f"({game.max_moves:,}); make to_move give OVER, or let outcome score an open game"
        )

    def _play_one(self, game: Game[Any], symmetries: list[Symmetry], deadline: float) -> None:
        """One game, and beside it the same game under each symmetry."""
        position, self._moves = Position(game), []
        images = [position] * len(symmetries)
        while time.perf_counter() < deadline:
            clauses.check_position(position, self._rng)
            for number, (symmetry, image) in enumerate(zip(symmetries, images, strict=True)):
                clauses.check_image(position, image, symmetry, number)
            self._positions += 1
            if position.is_over:
                self._games += 1
                self._outcomes.add(position.outcome)
                self._cut_off += game.to_move(position.state) != position.seat
                return
            action = position.random_action(self._rng)
            self._moves.append(position.name(action))
            clauses.check_seat(game, game.play(position.state, action))
            images = [
                image.play(action if position.seat == CHANCE else int(symmetry.actions[action]))
                for symmetry, image in zip(symmetries, images, strict=True)
            ]
            position = position.play(action)


def _rule_at_fault(error: Exception) -> str:
    """The method of the game that an error came out of."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if isinstance(frame.f_locals.get("self"), Game):
            return frame.f_code.co_name
    return "a rule"


def _line_at_fault(error: Exception, game: Game[Any]) -> str:
    """The last line of the user's file that an error passed through."""
    file = str(game.source.resolve()) if game.source else None
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    return f" (line {lines[-1]})" if lines else ""
