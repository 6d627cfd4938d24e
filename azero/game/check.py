"""Testing a game against the contract, by playing it at random."""

import random
import time
import traceback
from dataclasses import dataclass
from typing import Any

from azero.errors import AzeroError, RulesError, summary
from azero.game import clauses
from azero.game.contract import CHANCE, Game
from azero.game.grid import Symmetry
from azero.game.perft import perft as count_sequences
from azero.game.position import Position
from azero.game.registry import load_game
from azero.game.rules import CompiledGame

GAMES, SECONDS = 200, 10.0
"""Checking stops after this many games, or after this long."""
QUICK_GAMES, QUICK_SECONDS = 20, 1.0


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


def check(game: str | Game[Any], *, perft: int = 0, seed: int = 0) -> CheckResult:
    """Play random games, testing every rule in every position; then count `perft` moves deep."""
    if not 0 <= perft <= 1000:
        raise AzeroError(f"the perft depth must be from 0 to 1000, not {perft}")
    return _Checker(game, seed).run(GAMES, SECONDS, perft)


def require_sound(game: Game[Any]) -> None:
    """A shorter check, which raises an error if it fails."""
    result = _Checker(game, 0).run(QUICK_GAMES, QUICK_SECONDS, 0)
    if not result.ok:
        where = f" (after the moves {' '.join(result.moves)})" if result.moves else ""
        raise RulesError(f"{result.game} breaks the game contract: {result.problem}{where}")


class _Checker:
    def __init__(self, game: str | Game[Any], seed: int) -> None:
        self._game, self._rng = game, random.Random(seed)
        self._moves: list[str] = []
        self._games = self._positions = self._cut_off = 0

    def run(self, games: int, seconds: float, depth: int) -> CheckResult:
        problem = counts = None
        try:
            self._game = game = load_game(self._game)
            self._play(
                game.with_bounds_checks() if isinstance(game, CompiledGame) else game,
                games,
                seconds,
            )
            self._moves = []
            counts = count_sequences(game, depth) if depth else None
        except RulesError as error:
            problem = str(error)
        except Exception as error:
            if isinstance(self._game, str):
                raise  # the spec was wrong, not the game
            problem = f"{_rule_at_fault(error)} raised {summary(error)}"
        name = self._game if isinstance(self._game, str) else self._game.spec
        tallies = self._games, self._positions, self._cut_off
        return CheckResult(name, problem is None, problem, tuple(self._moves), *tallies, counts)

    def _play(self, game: Game[Any], games: int, seconds: float) -> None:
        symmetries = list(game.symmetries())
        clauses.check_start(game, symmetries)
        deadline = time.perf_counter() + seconds
        while self._games < games and time.perf_counter() < deadline:
            self._play_one(game, symmetries, deadline + seconds)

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
                self._cut_off += game.to_move(position.state) != position.seat
                return
            action = position.random_action(self._rng)
            self._moves.append(position.name(action))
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
