"""Playing random games, and testing the contract's requirements in their positions."""

import difflib
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from azero.game.check.requirements import check_image, check_position, check_start
from azero.game.contract import CHANCE, OVER, Game
from azero.game.grid import Symmetry
from azero.game.guards import appearance, require, require_pure_play
from azero.game.position import Position

TESTED_PLIES = 300
"""A later position is tested with the probability TESTED_PLIES / ply, so that long games end."""
BIASED_PLIES, BIAS = 100, 0.9
"""Every second game puts the actions in a random order of preference. For its first BIASED_PLIES,
it plays the most preferred legal action with the probability BIAS. That reaches positions which
uniform play does not, such as those after one action is repeated many times."""
MOVES_TO_FIND_AN_END = 20_000
METHODS = [name for name, value in vars(Game).items() if callable(value) and name[0] != "_"]
SIMILARITY = 0.9
"""A name this close to that of an optional method is taken for a misspelling of it."""


class RandomGames:
    """Its methods raise a `RulesError` at the first fault, or whatever a rule raised."""

    def __init__(self, game: Game[Any], seed: int | None) -> None:
        self._game, self._rng = game, random.Random(seed)
        self.moves: list[str] = []
        """The moves of the current game. They lead to the fault, if there is one."""
        self.games = self.positions = self.cut_off = 0
        self._appearances: set[int] = set()
        self._observations: set[bytes] = set()
        self._choice_plies: set[int] = set()
        self._outcomes: set[object] = set()

    def play(self, games: int, seconds: float, patience: int) -> None:
        """Stop after `games` or `seconds`, or after `patience` games with no new position."""
        game = self._game
        symmetries = [] if game.derives_symmetries else list(game.symmetries())
        check_start(game, symmetries)
        deadline, last_new = time.perf_counter() + seconds, 0
        while self.games < min(games, last_new + patience) and time.perf_counter() < deadline:
            known = len(self._appearances)
            self._play_one(symmetries, deadline)
            if len(self._appearances) > known:
                last_new = self.games
        self.moves = []

    def require_an_end(self, seconds: float) -> None:
        """Refuse a game in which every random game is cut off with one and the same outcome."""
        moves, deadline, cut_off = 0, time.perf_counter() + seconds, self.cut_off
        while self.games == self.cut_off and len(self._outcomes) <= 1:
            if moves >= MOVES_TO_FIND_AN_END or time.perf_counter() > deadline:
                require(
                    not cut_off,
                    "the game never ends: every random game was still open at max_moves "
                    f"({self._game.max_moves:,}); make to_move give OVER, or let outcome score an "
                    "open game",
                )
                return
            position = Position(self._game)
            while not position.is_over and time.perf_counter() <= deadline:
                position = position.play(position.random_action(self._rng)).without_past()
            if self._game.to_move(position.state) == OVER or not position.is_over:
                return
            self._outcomes.add(position.outcome)
            moves, cut_off = moves + position.ply, cut_off + 1

    def notes(self) -> Iterator[str]:
        """What the contract allows, but a game's author seldom means."""
        game = self._game
        unused = [name for name in METHODS if not game.defines(name)]
        for name in dir(type(game)):
            if not hasattr(Game, name) and name[0] != "_" and callable(getattr(type(game), name)):
                for meant in difflib.get_close_matches(name, unused, 1, SIMILARITY):
                    yield f"azero never calls {name}; did you mean {meant}?"
        for name in METHODS:
            if not callable(getattr(game, name)):
                yield f"the attribute {name} hides the method of that name; rename it"
        if len(self._observations) == 1 and len(self._choice_plies) > 1:
            yield "observe gives the same in every position tried, so a network can learn nothing"
        if self.games == self.cut_off > 0:
            yield "no random game ended by the rules; is max_moves too low?"

    def _play_one(self, symmetries: list[Symmetry], deadline: float) -> None:
        """One game, and beside it the same game under each symmetry."""
        game, rng = self._game, self._rng
        position, self.moves = Position(game), []
        images = [position] * len(symmetries)
        actions: list[int] = []
        tested: dict[int, tuple[Any, int]] = {}
        ranks: dict[int, float] = defaultdict(rng.random)
        while True:
            is_tested = position.is_over or rng.random() * position.ply < TESTED_PLIES
            if is_tested:
                tested[position.ply] = position.state, self._test(position)
                for number, (symmetry, image) in enumerate(zip(symmetries, images, strict=True)):
                    check_image(position, image, symmetry, number)
            if position.is_over or (actions and time.perf_counter() > deadline):
                break
            is_biased = self.games % 2 and position.ply < BIASED_PLIES and rng.random() < BIAS
            if is_biased and position.seat != CHANCE:
                action = max(position.legal, key=ranks.__getitem__)
            else:
                action = position.random_action(rng)
            actions.append(action)
            self.moves.append(position.name(action))
            if is_tested:
                require_pure_play(game, position.state, action, position.ply + 1 == game.max_moves)
            for number, symmetry in enumerate(symmetries):
                image_action = action if position.seat == CHANCE else int(symmetry.actions[action])
                if not images[number].allows(image_action):
                    check_image(position, images[number], symmetry, number)
                images[number] = images[number].play(image_action).without_past()
            position = position.play(action).without_past()
        _check_replay(game, actions, tested)
        if position.is_over:
            self.games += 1
            self.cut_off += game.to_move(position.state) != OVER
            self._outcomes.add(position.outcome)

    def _test(self, position: Position) -> int:
        seen = check_position(position, self._rng)
        self._appearances.add(seen)
        self.positions += 1
        if position.seat >= 0 and len(self._observations) < 2:
            self._observations.add(np.asarray(self._game.observe(position.state)).tobytes())
            self._choice_plies.add(position.ply)
        return seen


def _check_replay(game: Game[Any], actions: list[int], tested: dict[int, tuple[Any, int]]) -> None:
    """The same moves must give the same game, and must have left its earlier states as they were.

    `tested` has the state and its `appearance` at some of the plies.
    """
    state = game.initial()
    for ply in range(max(tested) + 1):
        if ply in tested:
            (original, seen), is_cut_off = tested[ply], ply == game.max_moves
            require(
                appearance(game, original, is_cut_off) == seen,
                f"the state after move {ply} was changed later on; play must copy every part of "
                "a state that it changes, and keep nothing in the game object",
            )
            require(
                appearance(game, state, is_cut_off) == seen,
                f"the same moves, played again, give another state after move {ply}; the rules "
                "must not be random, change a state, or keep anything in the game object",
            )
        if ply < len(actions):
            state = game.play(state, actions[ply])
