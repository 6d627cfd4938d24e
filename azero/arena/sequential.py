"""Wald's sequential probability ratio test: playing only until the answer is clear."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from azero.arena.match import Match
from azero.arena.replays import never_varies
from azero.arena.statistics import Likelihood, expected_score
from azero.errors import AzeroError, require_range

DEFAULT_ELO = (0.0, 50.0)
MOST_ELO = 1000
MOST_GAMES = 4000
ERROR = 0.05
"""The chance of the wrong verdict, where the truth is at either of the two differences."""
BOUND = math.log((1 - ERROR) / ERROR)
FIRST_BATCH, LARGEST_BATCH = 16, 128  # in rounds

Verdict = Literal["stronger", "not stronger", "undecided"]


@dataclass(frozen=True)
class Sprt:
    verdict: Verdict
    """`stronger`: `a` is over `elo0` ahead. `not stronger`: it is under `elo1` ahead."""
    elo0: float
    elo1: float
    bound: float
    evidence: tuple[float, ...]
    """After each round, the log likelihood ratio for `elo1`. The test ends at ± `bound`."""


class SequentialTest:
    """Each hypothesis is a mean score, with its empirical likelihood. So the test assumes no rate
    of draws, nor that the games of one round are independent."""

    def __init__(self, elo0: float, elo1: float) -> None:
        for elo in (elo0, elo1):
            require_range("an Elo of the sequential test", elo, -MOST_ELO, MOST_ELO)
        if elo0 >= elo1:
            raise AzeroError(f"the sequential test needs a lower Elo first, not {elo0:g} {elo1:g}")
        self._elos = elo0, elo1
        self._counts: Counter[tuple[float, int]] = Counter()
        self._evidence: list[float] = []
        self.verdict: Verdict = "undecided"

    def update(
        self, rounds: Iterable[Sequence[float]], observations: Iterable[float], teams: int = 2
    ) -> None:
        """Take the scores of one round after another, up to a verdict.

        `observations` gives the effective number of independent rounds after each of them.
        """
        for scores, effective in zip(rounds, observations, strict=False):
            self._counts[sum(scores), len(scores)] += 1
            likelihood = Likelihood(self._counts, effective)
            lower, higher = (likelihood.deviance(expected_score(e, teams)) for e in self._elos)
            self._evidence.append(evidence := (lower - higher) / 2)
            if abs(evidence) >= BOUND:
                self.verdict = "stronger" if evidence > 0 else "not stronger"
                return

    def play(self, match: Match) -> None:
        """Play up to a verdict, to the end of the schedule, or until only replays are left.

        Short games end first, and may favour one side. So each batch is played to its end and
        taken in the order of its rounds, which gives the result of one game at a time.
        """
        while self.verdict == "undecided" and (done := match.rounds) < match.schedule.rounds:
            match.play(min(max(done // 2, FIRST_BATCH), LARGEST_BATCH))
            rounds, observations = match.scores().rounds, match.observations()
            self.update(rounds[done:], observations[done:], len(match.schedule.teams))
            if match.rounds >= 2 * observations[-1] + FIRST_BATCH and never_varies(match.played):
                break
        match.keep_first(len(self._evidence))

    def result(self) -> Sprt:
        return Sprt(self.verdict, *self._elos, BOUND, tuple(self._evidence))
