"""The planners against each other, on one Elo scale."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field

from azero.agent_registry import load_agent
from azero.arena.arguments import MAX_GAMES
from azero.arena.match import Match, Schedule
from azero.arena.ratings import Rating, fit_ratings
from azero.arena.teams import Teams
from azero.errors import AzeroError
from azero.experiments.findings import Findings
from azero.game.contract import Game
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.networks.finding import find_checkpoint
from azero.parallel.threads import count_workers
from azero.plots import Curve, Plot

Most = Annotated[int, Field(ge=100, le=10**7)]
NEIGHBOURS = (1, 2, 3)
"""Neighbours in a guessed ranking play first. Each later stage pairs agents this far apart."""
NOTE = "Intervals are 95%, for the distance from the mean of all the agents."


class Tournament:
    """Rates many agents by matches between those of similar strength, which tell the most."""

    def __init__(self, game: Game[Any], specs: Sequence[str], games: int, seed: int) -> None:
        agents = {spec: load_agent(spec, game) for spec in specs}
        teams, workers = Teams.of(game, [agents[specs[-1]]]), count_workers(None)
        if len(teams) > 2:
            raise AzeroError(f"ratings need at most two sides, and {game.spec} has {len(teams)}")
        # Two agents that meet again go on with the same match, so that replays are noticed.
        matches: dict[tuple[str, str], Match] = {}
        ranking, gaps = list(specs), (1, *NEIGHBOURS)
        rounds = -(-games // len(teams))
        most_games = min(len(gaps) * rounds * len(teams), MAX_GAMES)
        for gap in gaps:
            for neighbours in zip(ranking, ranking[gap:], strict=False):
                a, b = sorted(neighbours)
                if (a, b) not in matches:
                    own_seed = derive_seed(seed, a, b)
                    schedule = Schedule(game, teams, most_games, own_seed, None, workers)
                    matches[a, b] = Match(schedule, agents[a], agents[b])
                if matches[a, b].rounds < matches[a, b].schedule.rounds:
                    matches[a, b].play(rounds)
            self.pairs = [match.summary() for match in matches.values()]
            self.ratings: dict[str, Rating] = fit_ratings(self.pairs, zero=specs[0])
            ranking.sort(key=lambda spec: self.ratings[spec].elo)
        times = defaultdict(list)
        for pair in self.pairs:
            times[pair.a].append(pair.seconds_a)
            times[pair.b].append(pair.seconds_b)
        self.milliseconds = {spec: 1000 * fmean(times[spec]) for spec in specs}
        self.rows: list[list[str | float]] = [
            [spec, *map(round, (r.elo, r.low, r.high)), float(f"{self.milliseconds[spec]:.2g}")]
            for spec in reversed(ranking)
            for r in [self.ratings[spec]]
        ]

    def curve(self, label: str, specs: Sequence[str], x: Sequence[float]) -> Curve:
        ratings = [self.ratings[spec] for spec in specs]
        return Curve(
            label,
            list(x),
            [r.elo for r in ratings],
            [r.low for r in ratings],
            [r.high for r in ratings],
        )

    def findings(self, title: str, plots: Sequence[Plot]) -> Findings:
        games = sum(pair.wins + pair.draws + pair.losses for pair in self.pairs)
        columns = ("agent", "Elo", "low", "high", "ms a move")
        return Findings(
            title, columns, self.rows, plots, (f"{games:,} games; random play is 0. {NOTE}",)
        )


def ladder(
    seed: int, runs: int | None, /, *, game: str = "connect4", sims: Most = 1000
) -> Findings:
    """Elo against thinking time for every agent, at budgets up to `sims`."""
    loaded, budgets = load_game(game), _budgets(sims)
    families = {
        "random": ["random"],
        **{
            name: [f"{name}:sims={n}" for n in budgets]
            for name in ("rollout", "every-visit", "mcts", "td-search", "dyna2")
        },
        "alphabeta": [f"alphabeta:depth={depth}" for depth in (2, 4, 6)],
    }
    if find_checkpoint(loaded):
        families |= {
            "rollout, by network": [f"rollout:policy=network,sims={n}" for n in budgets[:-1]],
            "alphabeta, by network": [
                f"alphabeta:leaves=network,depth={depth}" for depth in (1, 3)
            ],
            "az, from 0 simulations": [f"az:sims={n}" for n in (0, *budgets)],
        }
    tournament = Tournament(loaded, _interleaved(families), runs or 30, seed)
    curves = [
        tournament.curve(name, specs, [tournament.milliseconds[spec] for spec in specs])
        for name, specs in families.items()
    ]
    plot = Plot("", "milliseconds a move, on one core", "Elo", curves, log_x=True)
    return tournament.findings(f"The ladder on {loaded.spec}", [plot])


def memories(
    seed: int, runs: int | None, /, *, game: str = "connect4", sims: Most = 1000
) -> Findings:
    """Learning alone, search alone, and both together: for Dyna-2 and for AlphaZero."""
    loaded, budgets = load_game(game), _budgets(sims)
    kinds = {"Linear patterns": ("td-search", "dyna2"), "Network and tree": ("mcts", "az")}
    families = {"random": ["random"]}
    for short, both in kinds.values():
        families[short] = [f"{short}:sims={n}" for n in budgets]
        families[both] = [f"{both}:sims={n}" for n in (0, *budgets)]
    tournament = Tournament(loaded, _interleaved(families), runs or 40, seed)
    plots = []
    for title, (short, both) in kinds.items():
        curves = [
            tournament.curve(f"both: {both}", families[both][1:], budgets),
            tournament.curve(f"short-term alone: {short}", families[short], budgets),
            tournament.curve(f"long-term alone: {families[both][0]}", families[both][:1], []),
        ]
        plots.append(Plot(title, "simulations", "Elo", curves, log_x=True))
    return tournament.findings(f"Two memories on {loaded.spec}", plots)


def _budgets(most: int) -> list[int]:
    return [most // 100, most // 10, most]


def _interleaved(families: Mapping[str, Sequence[str]]) -> list[str]:
    """Each family's weakest, then each one's next: a first guess at the ranking."""
    return [spec for level in itertools.zip_longest(*families.values()) for spec in level if spec]
