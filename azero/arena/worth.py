"""How many rollout simulations an agent is worth: the budget at which `mcts` is its equal."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import resolve_seed
from azero.arena.arguments import OnProgress, convert_keywords
from azero.arena.match import DEFAULT_GAMES, Match, Pair, Schedule
from azero.arena.saving import FIGURE_SUFFIXES, RecordFolder, new_file
from azero.arena.statistics import Likelihood, Sample, critical_deviance, find_boundary
from azero.arena.teams import Teams, Unit, unit_of
from azero.errors import require_range
from azero.files import write_new
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.parallel.threads import count_workers
from azero.plots import Curve, Plot, draw
from azero.search.settings import MAX_SIMULATIONS

MOST_SIMULATIONS = 100_000
SHORT_MATCH = 6
"""The rounds of the short matches that find at which budgets to play the full ones."""


@dataclass(frozen=True)
class Worth:
    game: str
    agent: str
    simulations: int | None
    """None if the agent outscored every budget tried, and 0 if it outscored none."""
    low: int
    high: int | None
    """The 95% interval. None if no budget was clearly stronger than the agent."""
    games: int
    """In each pair."""
    par: float
    teams: tuple[tuple[int, ...], ...]
    unit: Unit
    """These three are as in a `Comparison`."""
    budgets: tuple[int, ...]
    pairs: tuple[Pair, ...]
    """The match against each of `budgets`."""


@convert_keywords
def worth(
    game: str | Game[Any],
    agent: AgentLike = "az",
    *,
    games: int | None = None,
    most_sims: int = MOST_SIMULATIONS,
    seed: int | None = 0,
    opening_moves: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    plot: str | Path | None = None,
    on_progress: OnProgress = None,
) -> Worth:
    """Play `mcts` at budgets from 1, 3, 10, 30 and so on, until one is clearly weaker than the
    agent and one is clearly stronger. None is over `most_sims`. The rest is as for `compare`."""
    game, games = load_game(game), DEFAULT_GAMES if games is None else games
    require_range("the most simulations", most_sims, 1, MAX_SIMULATIONS)
    player = load_agent(agent, game, device)
    figure = None if plot is None else new_file(plot, FIGURE_SUFFIXES)
    teams, workers = Teams.of(game, [player]), count_workers(workers)
    schedule = Schedule(game, teams, games, resolve_seed(seed), opening_moves, workers, on_progress)
    folder = None if record is None else RecordFolder(record)
    pairs: dict[int, Pair] = {}

    def play(sims: int, rounds: int | None) -> Sample:
        match = Match(schedule, player, load_agent(f"mcts:sims={sims}", game))
        match.play(rounds or schedule.rounds)
        if rounds is None:
            pairs[sims] = match.summary()
            if folder:
                folder.save(match.agents, match.played)
        return match.scores()

    simulations, low, high = find_equal_budget(bracket(play, schedule.par, most_sims), schedule.par)
    result = Worth(
        game=game.spec,
        agent=str(player),
        simulations=simulations,
        low=low,
        high=high,
        games=games,
        par=schedule.par,
        teams=teams.seats,
        unit=unit_of(game),
        budgets=tuple(sorted(pairs)),
        pairs=tuple(pairs[sims] for sims in sorted(pairs)),
    )
    if figure:
        title = f"{result.game}: {games:,} games a match"
        write_new(figure, draw(title, [_plot(result)], figure.suffix[1:].lower()))
    return result


def bracket(play: Callable[[int, int | None], Sample], par: float, most: int) -> dict[int, Sample]:
    """The agent's scores in the full matches, by the opponent's budget.

    `play` takes a budget, and the rounds of a short match or None for a full one.
    """
    ladder = [n for power in range(10) for n in (10**power, 3 * 10**power) if n < most] + [most]
    level = (i for i, sims in enumerate(ladder[:-1]) if _lead(play(sims, SHORT_MATCH), par) <= 0)
    first = next(level, len(ladder) - 1)
    results = {ladder[first]: play(ladder[first], None)}
    for sign, budgets in ((1, ladder[first::-1]), (-1, ladder[first:])):
        for last, following in itertools.pairwise(budgets):
            if sign * _lead(results[last], par) > 1:
                break
            results[following] = play(following, None)
    return results


def find_equal_budget(
    results: Mapping[int, Sample], par: float
) -> tuple[int | None, int, int | None]:
    """The budget at which the agent scores par, and the ends of its 95% interval.

    Between two budgets, each game's score is taken as linear in the log of the budget. The
    interval holds every budget at which those scores are not clearly off par.
    """
    middle, low, high = (_crossing(results, par, lead) for lead in (0, 1, -1))
    return middle, max(results) if low is None else low, high


def _crossing(results: Mapping[int, Sample], par: float, lead: float) -> int | None:
    """The first budget at which the agent's lead is down to `lead`."""
    more = min((sims for sims in results if _lead(results[sims], par) <= lead), default=None)
    if more is None:
        return None
    if (fewer := max((sims for sims in results if sims < more), default=None)) is None:
        return 0 if lead >= 0 else more
    below, above = results[fewer], results[more]
    rounds = list(zip(below.rounds, above.rounds, strict=True))

    def is_ahead(share: float) -> bool:
        mixed = [[x + share * (y - x) for x, y in zip(*both, strict=True)] for both in rounds]
        return _lead(Sample(mixed, min(below.observations, above.observations)), par) > lead

    return round(fewer * math.pow(more / fewer, find_boundary(is_ahead, 0, 1)))


def _lead(scores: Sample, par: float) -> float:
    """How far the score is above par, where ±1 is as far as its 95% interval reaches."""
    surplus = round(scores.mean - par, 12)
    deviance = Likelihood.of(scores).deviance(par) / critical_deviance(scores.observations)
    return math.copysign(abs(deviance) ** 0.5, surplus) if surplus else 0.0


def _plot(result: Worth) -> Plot:
    scores, lows, highs = zip(
        *((p.score, p.score_low, p.score_high) for p in result.pairs), strict=True
    )
    curves = [
        Curve(result.agent, list(result.budgets), list(scores), list(lows), list(highs)),
        Curve.plain("par", [], [result.par]),
    ]
    return Plot("", "simulations of rollout MCTS", "score, with 95% intervals", curves, log_x=True)
