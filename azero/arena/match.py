"""Playing many games at once, so that each agent is asked for its moves in batches."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple, TypeAlias

from azero.agents.base import Agent, Turn
from azero.errors import AzeroError, Forfeit
from azero.game.contract import BEST, CHANCE, WORST
from azero.game.position import Position
from azero.game.rules import CompiledGame
from azero.jit.random import derive_seed
from azero.threads import run_side_by_side, stop_if_abandoned

MAX_GAMES = 100_000
PARTS_EACH = 8

Trace: TypeAlias = tuple[tuple[int, ...], dict[int, float], dict[int, int], tuple[int, str] | None]
"""What another process tells of a game: its `line`, `seconds`, `moves` and `forfeit`."""


class Fixture(NamedTuple):
    """One game to be played."""

    start: Position
    seating: tuple[int, ...]
    """For each seat, the index of the agent that sits there."""
    dice: int
    """The seed of the game's chance, which no agent sees."""
    seed: int
    """The seed of the agents' own randomness."""


@dataclass
class Played:
    """A game in progress, or finished."""

    fixture: Fixture
    position: Position
    dice: random.Random
    seconds: dict[int, float] = field(default_factory=dict)
    moves: dict[int, int] = field(default_factory=dict)
    """These two are by the agent's index."""
    forfeit: tuple[int, str] | None = None
    """The seat that gave up, and how."""

    @classmethod
    def of(cls, fixture: Fixture) -> "Played":
        return cls(fixture, fixture.start, random.Random(fixture.dice))

    @property
    def outcome(self) -> tuple[float, ...] | None:
        if self.forfeit is None:
            return self.position.outcome
        seats = range(self.position.game.seats)
        return tuple(WORST if seat == self.forfeit[0] else BEST for seat in seats)

    @property
    def line(self) -> tuple[int, ...]:
        """The actions, last first. Games are distinct if these differ."""
        return tuple(action for _, action in self.position.retrace())

    def roll(self) -> None:
        """Let chance move for as long as it is to."""
        while self.position.seat == CHANCE:
            self.position = self.position.play(self.position.random_action(self.dice))


def share_out(agents: Sequence[Agent], jobs: int, workers: int) -> tuple[int, int]:
    """How many threads to use for so many games or positions, and how many boards in each.

    An agent searches a lone board in its own way, so whether it gets one must not depend on the
    number of threads: that would change the results.
    """
    threads = max(1, min(workers, jobs // 2)) if all(agent.parallel for agent in agents) else 1
    return threads, min(-(-jobs // threads), *(agent.boards for agent in agents))


def play_games(
    agents: Sequence[Agent],
    fixtures: Sequence[Fixture],
    workers: int,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Played]:
    """Play every fixture to its end. The results are in the same order."""
    games = list(map(Played.of, fixtures))
    if games and not isinstance(games[0].position.game, CompiledGame):
        _play_in_processes(agents, games, workers, on_finish)
        return games
    threads, boards = share_out(agents, len(games), workers)
    tables = [[agent.seated(boards) for agent in agents] for _ in range(threads)]
    run_side_by_side(
        [
            partial(_play_share, table, iter(share), boards, on_finish)
            for table, share in zip(tables, _split(games, threads), strict=True)
        ]
    )
    return games


def _split(games: list[Played], parts: int) -> list[list[Played]]:
    """Runs of games stay together, so that every part has every seating."""
    return [games[len(games) * i // parts : len(games) * (i + 1) // parts] for i in range(parts)]


def _play_in_processes(
    agents: Sequence[Agent], games: list[Played], workers: int, on_finish: Callable[[], None]
) -> None:
    """In small parts, since the helping processes join in late, and only if there is need."""
    parts, boards = share_out(agents, len(games), PARTS_EACH * workers if workers > 1 else 1)

    def play(part: list[Played]) -> None:
        _play_share([agent.seated(boards) for agent in agents], iter(part), boards, on_finish)

    def job_for(part: list[Played] | None) -> Callable[[], list[Trace]]:
        fixtures = [g.fixture._replace(start=g.position.without_past()) for g in part or ()]
        return partial(_trace_games, agents, fixtures, boards)

    def take(part: list[Played], traces: list[Trace]) -> None:
        for game, trace in zip(part, traces, strict=True):
            line, game.seconds, game.moves, game.forfeit = trace
            game.position = reduce(Position.play, reversed(line), game.position)
            on_finish()

    if parts == 1:
        play(games)
    else:
        from azero.processes import share_with_processes  # slow to import

        share_with_processes(_split(games, parts), play, job_for, take, min(workers, parts) - 1)


def _trace_games(agents: Sequence[Agent], fixtures: Sequence[Fixture], boards: int) -> list[Trace]:
    games = list(map(Played.of, fixtures))
    _play_share([agent.seated(boards) for agent in agents], iter(games), boards, lambda: None)
    return [(game.line, game.seconds, game.moves, game.forfeit) for game in games]


def _play_share(
    agents: Sequence[Agent], waiting: Iterator[Played], boards: int, on_finish: Callable[[], None]
) -> None:
    playing = dict(enumerate(islice(waiting, boards)))
    while playing:
        stop_if_abandoned()
        for index, agent in enumerate(agents):
            _move_all(agent, index, playing)
        for board, game in list(playing.items()):
            game.roll()
            if game.position.is_over or game.forfeit:
                on_finish()
                del playing[board]
                if following := next(waiting, None):
                    playing[board] = following


def _move_all(agent: Agent, index: int, playing: dict[int, Played]) -> None:
    """Make a move in each game where it is this agent's turn."""
    turns = [
        Turn(board, game.position, derive_seed(game.fixture.seed, game.position.ply))
        for board, game in playing.items()
        if game.position.seat >= 0
        and not game.forfeit
        and game.fixture.seating[game.position.seat] == index
    ]
    if not turns:
        return
    started = time.perf_counter()
    actions = agent.choose_all(turns)
    seconds = (time.perf_counter() - started) / len(turns)
    for turn, action in zip(turns, actions, strict=True):
        game = playing[turn.board]
        if isinstance(action, Forfeit):
            game.forfeit = turn.position.seat, action.reason
            continue
        require_legal(agent, turn.position, action)
        game.position = game.position.play(action)
        game.seconds[index] = game.seconds.get(index, 0) + seconds
        game.moves[index] = game.moves.get(index, 0) + 1


def require_legal(agent: Agent, position: Position, action: int | Forfeit) -> None:
    if isinstance(action, Forfeit):
        raise action
    if not position.allows(action):
        raise AzeroError(f"{agent} chose the action {action!r}, which is not in position.legal")


def count_forfeits(agents: Sequence[Agent], played: Sequence[Played]) -> dict[str, int]:
    """How many games were given up, by who gave up and how."""
    forfeits = [(game.fixture.seating, *game.forfeit) for game in played if game.forfeit]
    return dict(Counter(f"{agents[seating[seat]]} {how}" for seating, seat, how in forfeits))
