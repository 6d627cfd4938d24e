"""Is it fair? Equal players, from random ones up to the strongest, take every seat."""

from collections.abc import Sequence
from dataclasses import dataclass

from azero.agents.base import Agent
from azero.arena.runner import Played
from azero.arena.statistics import Estimate
from azero.arena.teams import share_of_win, unit_of
from azero.baselines.random import RandomAgent
from azero.reports.measures import Measure, format_estimate, side
from azero.reports.playtest import Playtest

FIRST_SEAT, TIES = "The first seat's share of the wins, minus par", "Tied games"


@dataclass(frozen=True)
class Level:
    player: str
    wins: tuple[Estimate, ...]
    """Each team's share of the wins, with a tie split among the teams in it. Empty for one team."""
    ties: Estimate | None
    means: tuple[Estimate, ...]
    """Each team's mean outcome or, in a game of points, its mean points."""


@dataclass(frozen=True)
class Fairness:
    answer: tuple[str, ...]
    favoured: tuple[int, ...]
    handicapped: tuple[int, ...]
    """The teams that, with the strongest players, clearly win more than par, and clearly less."""
    levels: tuple[Level, ...]


def study_fairness(test: Playtest, measures: dict[str, Measure]) -> Fairness:
    """Adds the measures by which variants are compared to `measures`."""
    weaker = [RandomAgent(test.game), test.player(test.sims // 16), test.player(test.sims // 4)]
    levels = [_Games(test, player, test.self_play(player)).level() for player in weaker]
    games = _Games(test, test.best_player, test.best_games)
    levels.append(best := games.level())
    unit, teams, names = unit_of(test.game), len(test.teams), test.team_names
    if teams == 1:
        measures[f"Mean {unit}"] = games.means[0]
        first, last = (format_estimate(level.means[0], unit) for level in (levels[0], best))
        answer = (
            "Nobody plays against anybody, so no seat can have an edge.",
            f"Random play averages {first}, and the strongest play {last}.",
        )
        return Fairness(answer, (), (), tuple(levels))
    par, error = 1 / teams, test.error / (teams if teams > 2 else 1)
    measures[FIRST_SEAT], measures[TIES] = Measure(games.wins[0].values, "edge", par), games.ties
    sides = [side(wins.estimate(error), par) for wins in games.wins]
    favoured, handicapped = (tuple(t for t in range(teams) if sides[t] == s) for s in (1, -1))
    shares = [format_estimate(each, "share") for each in best.wins]
    said = [f"{names[t]} has an edge: it takes {shares[t]} of the wins." for t in favoured]
    if teams > 2:
        said += [f"{names[t]} is at a disadvantage, with {shares[t]}." for t in handicapped]
    if not said:
        top = max(range(teams), key=lambda team: best.wins[team].mean)
        said = [
            f"No seat has a clear edge. {names[top]} does best, with {shares[top]} of the wins."
        ]
    ties = format_estimate(games.ties.estimate(), "share")
    said.append(f"Par is {100 * par:.3g}%. Ties, which are split, make up {ties} of the games.")
    return Fairness(tuple(said), favoured, handicapped, tuple(levels))


class _Games:
    """What one player's games against itself show."""

    def __init__(self, test: Playtest, player: Agent, played: Sequence[Played]) -> None:
        share, teams = test.effective_share(player, played), range(len(test.teams))
        results = [test.teams.results(game.result) for game in played]
        self._name = str(player)
        self.wins = [
            Measure.of((share_of_win(r, t) for r in results), "share", share) for t in teams
        ]
        self.ties = Measure.of((r.count(max(r)) > 1 for r in results), "share", share)
        unit = unit_of(test.game)
        self.means = [Measure.of((r[t].value for r in results), unit, share) for t in teams]

    def level(self) -> Level:
        means = tuple(each.estimate() for each in self.means)
        if len(means) == 1:
            return Level(self._name, (), None, means)
        wins = tuple(each.estimate() for each in self.wins)
        return Level(self._name, wins, self.ties.estimate(), means)
