"""One variant of a game with its agent: the games and searches that a report's topics rest on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from azero.agent_registry import load_agent
from azero.agents.base import Agent
from azero.agents.searching import SearchAgent
from azero.arena.balance import self_play_setups
from azero.arena.replays import count_observations
from azero.arena.runner import Played, Setup, play_games, split_evenly, split_work
from azero.arena.teams import TeamResult, Teams
from azero.errors import AzeroError
from azero.game.compiled_game import CompiledGame
from azero.game.contract import MARKS, Game
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.parallel.threads import run_in_threads
from azero.search.tree import ROOT
from azero.specs import format_spec, parse_spec

FEWEST_SIMULATIONS = 16
"""Of an agent whose play is measured. With fewer, `az` draws its moves to vary its games."""


class Valuation(NamedTuple):
    values: Sequence[float]
    """What search thinks that a position is worth to each seat."""
    is_proven: bool


def load_searcher(spec: str, game: Game[Any], sims: int) -> SearchAgent:
    """The agent of a spec that has no budget, given `sims` simulations."""
    name, options = parse_spec(spec)
    is_usable = name.lower() in ("az", "mcts") and not {"sims", "seconds", "level"} & set(options)
    agent = load_agent(format_spec(name, {**options, "sims": sims}), game) if is_usable else None
    if not isinstance(agent, SearchAgent):
        raise AzeroError(f"a report needs az or mcts, with no sims, seconds or level, not {spec}")
    return agent


@dataclass(frozen=True)
class Playtest:
    game: Game[Any]
    agent: str
    """A spec without a budget."""
    sims: int
    """Of the strongest player."""
    games: int
    seed: int
    workers: int
    error: float
    """The chance of a false claim that each topic is allowed."""

    @cached_property
    def teams(self) -> Teams:
        return Teams.of(self.game, [self.quick_player])

    @cached_property
    def team_names(self) -> list[str]:
        names = []
        for seats in self.teams.seats:
            numbers, marks = "+".join(str(s + 1) for s in seats), "+".join(MARKS[s] for s in seats)
            names.append(f"{'Team' if len(seats) > 1 else 'Seat'} {numbers} ({marks})")
        return names

    def player(self, sims: int) -> SearchAgent:
        player = load_searcher(self.agent, self.game, sims).varied()
        player.name = f"{sims:,} simulations"
        return player

    @cached_property
    def best_player(self) -> SearchAgent:
        return self.player(self.sims)

    @cached_property
    def quick_player(self) -> SearchAgent:
        """For the trials that take many games."""
        return self.player(max(self.sims // 4, FEWEST_SIMULATIONS))

    @cached_property
    def best_games(self) -> list[Played]:
        return self.self_play(self.best_player)

    def rng(self, purpose: str) -> random.Random:
        return random.Random(derive_seed(self.seed, purpose))

    def self_play(self, player: Agent) -> list[Played]:
        setups = self_play_setups(self.game, self.games, derive_seed(self.seed, str(player)))
        return play_games([player], setups, self.workers)

    def play_on(
        self, player: Agent, rounds: Sequence[Sequence[Position]], purpose: str
    ) -> list[list[Played]]:
        """Finish a game from each position. The games of a round share their dice."""
        seed, seating = derive_seed(self.seed, purpose), (0,) * self.game.seats
        setups = [
            Setup(start, seating, derive_seed(seed, "dice", n), derive_seed(seed, n))
            for n, starts in enumerate(rounds)
            for start in starts
        ]
        played = iter(play_games([player], setups, self.workers))
        return [[next(played) for _ in starts] for starts in rounds]

    def result_for(self, seat: int, game: Played) -> TeamResult:
        """Of the seat's team."""
        return self.teams.results(game.result)[self.teams.by_seat[seat]]

    def effective_share(self, player: Agent, played: Sequence[Played]) -> float:
        """The share of the games that count as independent observations.

        Replays of a game count once. But where the player proves the result from the game's start,
        a replay is perfect play and no accident of one opening, so all of them count.
        """
        share = count_observations(played, 1)[-1] / len(played)
        if share == 1 or not isinstance(player, SearchAgent):
            return share
        starts = self.evaluate(player, [(game.setup.start, 0) for game in played])
        unproven = [game for game, start in zip(played, starts, strict=True) if not start.is_proven]
        return count_observations(unproven, 1)[-1] / len(unproven) if unproven else 1.0

    def evaluate(self, agent: SearchAgent, jobs: Sequence[tuple[Position, int]]) -> list[Valuation]:
        """Search each position afresh, with its seed."""
        if not jobs:
            return []
        threads = self.workers if isinstance(self.game, CompiledGame) else 1  # others hold the GIL
        threads, boards = split_work([agent], len(jobs), threads)
        parts = split_evenly(jobs, threads)
        found = run_in_threads([partial(_evaluate, agent.seated(boards), p, boards) for p in parts])
        return list(chain.from_iterable(found))


def _evaluate(
    agent: SearchAgent, jobs: Sequence[tuple[Position, int]], boards: int
) -> list[Valuation]:
    search, found = agent.search, []
    for first in range(0, len(jobs), boards):
        batch = jobs[first : first + boards]
        # A copy without a past is never taken for a continuation of the tree's last search.
        starts = [(n, p.without_past(), seed) for n, (p, seed) in enumerate(batch) if not p.is_over]
        search.start_all(starts, agent.budget.simulations)
        search.run()
        for tree, (position, _) in enumerate(batch):
            if position.outcome is None:
                root = search.arrays(tree).nodes[ROOT]
                found.append(Valuation(root["value"].tolist(), bool(root["proven"])))
            else:
                found.append(Valuation(position.outcome, True))
    return found
