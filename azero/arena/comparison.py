"""Comparing agents by playing them against each other."""

import itertools
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import resolve_seed
from azero.arena.arguments import OnProgress, convert_keywords
from azero.arena.match import DEFAULT_GAMES, Match, Pair, Schedule
from azero.arena.ratings import rate_round_robin
from azero.arena.saving import FIGURE_SUFFIXES, RecordFolder, new_file
from azero.arena.sequential import DEFAULT_ELO, MOST_GAMES, SequentialTest, Sprt
from azero.arena.statistics import Sample
from azero.arena.teams import Teams, Unit, unit_of
from azero.errors import AzeroError, require_range
from azero.files import write_new
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.parallel.threads import count_workers
from azero.plots import Curve, Plot, Ranking, draw

DEFAULT_AGENTS = ("az", "mcts:sims=1000")
MAX_AGENTS = 100


@dataclass(frozen=True)
class Standing:
    """An agent's Elo, minus that of the first agent, with the 95% interval of that difference."""

    agent: str
    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    game: str
    games: int
    """In each pair."""
    par: float
    """The score of equal agents."""
    teams: tuple[tuple[int, ...], ...]
    """The seats of each team. With one team, each agent plays alone."""
    unit: Unit
    """What `outcome_a` and `outcome_b` of the pairs are means of."""
    pairs: tuple[Pair, ...]
    ratings: tuple[Standing, ...]
    """In the order in which the agents were given."""
    sprt: Sprt | None = None


@convert_keywords
def compare(
    game: str | Game[Any],
    agents: Iterable[AgentLike] = DEFAULT_AGENTS,
    *,
    games: int | None = None,
    sprt: bool | tuple[float, float] | None = False,
    max_seconds: float | None = None,
    seed: int | None = 0,
    opening_moves: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    record: str | Path | None = None,
    plot: str | Path | None = None,
    on_progress: OnProgress = None,
) -> Comparison:
    """Play a match between each two agents, and rate them all.

    Each random opening is played once with `a` in each seat or team, with the same dice, and
    copies of `b` in the other seats. In a game for one, or a cooperative game, each agent plays it
    alone, and the better outcome wins.

    Args:
        games: In each match: 200 by default. With `sprt` it is the most, and 4,000 by default.
        sprt: Stop once it is clear whether the first of two agents is 0 or 50 Elo ahead of the
            other; or give the two differences to tell apart.
        max_seconds: Stop a match of two agents after this time, with fewer games if need be.
        seed: None picks one at random.
        opening_moves: Random moves before the agents take over; by default, the fewest that
            make the openings differ. With 0, every game begins at the true start.
        record: A folder in which to save each game, after those that are there already.
        plot: A new file for a figure of the result: .png, .svg or .pdf.
        on_progress: Given the games played so far and their total, from any thread.
    """
    started, game = time.monotonic(), load_game(game)
    agents = list(agents) if isinstance(agents, Iterable) and not isinstance(agents, str) else []
    if len(agents) < 2:
        raise AzeroError("compare needs a list of at least two agents, such as az and mcts")
    if len(agents) > MAX_AGENTS:
        raise AzeroError(f"compare takes at most {MAX_AGENTS} agents, not {len(agents)}")
    if sprt and len(agents) > 2:
        raise AzeroError(f"the sequential test is for two agents, not {len(agents)}")
    if max_seconds is not None:
        require_range("max_seconds", max_seconds, 0, math.inf)
        if sprt or len(agents) > 2:
            raise AzeroError("max_seconds is for two agents, without the sequential test")
    deadline = math.inf if max_seconds is None else started + max_seconds
    test = SequentialTest(*(DEFAULT_ELO if sprt is True else sprt)) if sprt else None
    if games is None:
        games = MOST_GAMES if test else DEFAULT_GAMES
    loaded = [load_agent(agent, game, device) for agent in agents]
    figure = None if plot is None else new_file(plot, FIGURE_SUFFIXES)
    teams, workers = Teams.of(game, loaded[:2], deadline), count_workers(workers)
    schedule = Schedule(game, teams, games, resolve_seed(seed), opening_moves, workers, on_progress)
    schedule.planned = 0 if test else math.comb(len(loaded), 2) * len(schedule.setups)
    folder = None if record is None else RecordFolder(record)
    pairs, scores = [], []
    for a, b in itertools.combinations(loaded, 2):
        match = Match(schedule, a, b)
        if test:
            test.play(match)
        elif deadline < math.inf:
            match.play_until(deadline)
        else:
            match.play(schedule.rounds)
        if folder:
            folder.save(match.agents, match.played)
        pairs.append(match.summary())
        scores.append(match.scores())
    result = Comparison(
        game=game.spec,
        games=sum(map(len, scores[0].rounds)),
        par=schedule.par,
        teams=teams.seats,
        unit=unit_of(game),
        pairs=tuple(pairs),
        ratings=_standings(list(map(str, loaded)), pairs[0], scores, len(teams)),
        sprt=test.result() if test else None,
    )
    if figure:
        title = f"{result.game}: {result.games:,} games a match"
        write_new(figure, draw(title, _plots(result), figure.suffix[1:].lower()))
    return result


def _standings(
    names: Sequence[str], first: Pair, scores: Sequence[Sample], teams: int
) -> tuple[Standing, ...]:
    if len(names) == 2:  # a single match has its own interval, which needs no model
        others = [(-first.elo, -first.elo_high, -first.elo_low)]
    else:
        others = [(r.elo, r.low, r.high) for r in rate_round_robin(len(names), scores, teams)]
    rows = zip(names, [(0.0, 0.0, 0.0), *others], strict=True)
    return tuple(Standing(name, *numbers) for name, numbers in rows)


def _plots(result: Comparison) -> list[Plot | Ranking]:
    rows = [(r.agent, r.elo, r.low, r.high) for r in result.ratings]
    ranking = Ranking("Elo against the first agent, with 95% intervals", rows)
    if (test := result.sprt) is None:
        return [ranking]
    curves = [
        Curve.plain("evidence", range(len(test.evidence) + 1), [0, *test.evidence]),
        Curve.plain(f"more than {test.elo0:g} Elo ahead", [], [test.bound]),
        Curve.plain(f"less than {test.elo1:g} Elo ahead", [], [-test.bound]),
    ]
    return [ranking, Plot("The sequential test", "rounds", "log likelihood ratio", curves)]
