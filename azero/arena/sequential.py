"""Wald's sequential probability ratio test: playing only until the answer is clear."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from azero.agents.base import Agent
from azero.arena.fixture import Played
from azero.arena.pairs import Matches, points_by_opening
from azero.arena.statistics import Tally, deviance, expected_score, tally_of
from azero.errors import AzeroError, require_range

DEFAULT_ELO = (0.0, 50.0)
MOST_ELO = 1000
MOST_GAMES = 4000
ERROR = 0.05
"""The chance of the wrong verdict, where the truth is at either of the two differences."""
BOUND = math.log((1 - ERROR) / ERROR)
FIRST_BATCH, LARGEST_BATCH = 16, 128  # in openings

Verdict = Literal["stronger", "not stronger", "undecided"]


@dataclass(frozen=True)
class Sprt:
    verdict: Verdict
    """`stronger`: `a` is over `elo0` ahead. `not stronger`: it is under `elo1` ahead."""
    elo0: float
    elo1: float
    bound: float
    evidence: tuple[float, ...]
    """After each opening, the log likelihood ratio for `elo1`. The test ends at ± `bound`."""


class SequentialTest:
    """Each hypothesis is a mean score, with the likeliest distribution that has that mean. So no
    rate of draws is assumed, nor that the games of one opening are independent."""

    def __init__(self, elo0: float, elo1: float, seats: int) -> None:
        for elo in (elo0, elo1):
            require_range("an Elo of the sequential test", elo, -MOST_ELO, MOST_ELO)
        if elo0 >= elo1:
            raise AzeroError(f"the sequential test needs a lower Elo first, not {elo0:g} {elo1:g}")
        self._elos, self._scores = (elo0, elo1), [expected_score(e, seats) for e in (elo0, elo1)]
        self._tally: Tally = Counter()
        self._evidence: list[float] = []
        self.verdict: Verdict = "undecided"

    def weigh(self, openings: Iterable[Sequence[float]]) -> None:
        """Take the points of one opening after another, up to a verdict."""
        for points in openings:
            self._tally += tally_of([points])
            lower, higher = (deviance(self._tally, score) for score in self._scores)
            self._evidence.append(evidence := (lower - higher) / 2)
            if abs(evidence) >= BOUND:
                self.verdict = "stronger" if evidence > 0 else "not stronger"
                return

    def play(self, matches: Matches, agents: Sequence[Agent]) -> list[Played]:
        """The games up to the verdict, or all the fixtures if there is none.

        Short games end first, and may favour one side. So each batch is played to its end and
        weighed in the order of its openings, which gives the result of one game at a time.
        """
        played: list[Played] = []
        while self.verdict == "undecided" and len(played) < len(matches.fixtures):
            done = len(self._evidence)
            size = min(max(done // 2, FIRST_BATCH), LARGEST_BATCH)
            played += (batch := matches.play(agents, done, done + size))
            self.weigh(points_by_opening(batch, matches.seats))
        return played[: len(self._evidence) * matches.sides]

    def result(self) -> Sprt:
        return Sprt(self.verdict, *self._elos, BOUND, tuple(self._evidence))
