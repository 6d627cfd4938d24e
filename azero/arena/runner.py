"""Playing many games at once, so that each agent is asked for its moves in batches."""

import contextvars
import math
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from azero.agents.base import Agent, Turn
from azero.errors import AzeroError, Forfeit, RulesError
from azero.game.compiled_game import CompiledGame
from azero.game.contract import CHANCE, OVER
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.parallel.threads import Abandoned, run_in_threads, run_until, stop_if_abandoned

Job = TypeVar("Job")

PARTS_PER_PROCESS = 8
"""Worker processes start late, so the games are split into small parts that they can take over."""


class Setup(NamedTuple):
    """One game to be played."""

    start: Position
    seating: tuple[int, ...]
    """For each seat, the index of the agent that sits there."""
    dice_seed: int
    """The seed of the game's chance, which no agent sees."""
    agent_seed: int


class Result(NamedTuple):
    """All that is kept of a game. It holds no object of the user's, so any process can send it."""

    actions: tuple[int, ...]
    """From the setup's start, including those of chance."""
    outcome: tuple[float, ...]
    points: tuple[float, ...]
    """Both are by seat, in the last position. There are points only in a game of points."""
    is_cut_off: bool
    """Whether the game was still open at `max_moves`."""
    is_unfinished: bool
    """Whether the game was still open at the deadline."""
    forfeit: tuple[int, str] | None
    """The seat that gave up, and how."""
    seconds: dict[int, float]
    moves: dict[int, int]
    """Both are by the agent's index."""


class Played(NamedTuple):
    setup: Setup
    result: Result

    @property
    def all_actions(self) -> tuple[int, ...]:
        """The opening's actions, and then the game's."""
        opening = [action for _, action in self.setup.start.retrace()]
        return (*opening[::-1], *self.result.actions)

    def last_position(self) -> Position:
        return reduce(Position.play, self.result.actions, self.setup.start)


def play_games(
    agents: Sequence[Agent],
    setups: Sequence[Setup],
    workers: int,
    on_finish: Callable[[], None] = lambda: None,
    deadline: float = math.inf,
) -> list[Played]:
    """Play every game, and return them in the order of `setups`.

    At `deadline`, a time of `time.monotonic`, even a search in progress is stopped. The games that
    are open then are returned as they stand.
    """
    needs_processes = workers > 1 and not isinstance(setups[0].start.game, CompiledGame)
    most_parts = workers * (PARTS_PER_PROCESS if needs_processes else 1)
    count, boards = split_work(agents, len(setups), most_parts)
    # Each part is a run of consecutive games, so that it has every seating.
    parts = split_evenly(setups, count)
    if needs_processes and count > 1:
        from azero.parallel.processes import share_with_processes  # slow to import

        def count_finished(results: list[Result]) -> None:
            for _ in results:
                on_finish()

        warm_up, *jobs = (
            partial(_seat_and_play, agents, part, boards, deadline) for part in [(), *parts]
        )
        results = share_with_processes(jobs, warm_up, min(workers, count) - 1, count_finished)
    else:
        seated = [[agent.seated(boards) for agent in agents] for _ in parts]
        results = run_in_threads(
            [
                partial(_play_part, players, part, boards, deadline, on_finish)
                for players, part in zip(seated, parts, strict=True)
            ]
        )
    return list(map(Played, setups, chain.from_iterable(results)))


def split_evenly(jobs: Sequence[Job], count: int) -> list[Sequence[Job]]:
    """`count` runs of consecutive jobs, whose lengths differ by at most 1."""
    return [jobs[len(jobs) * i // count : len(jobs) * (i + 1) // count] for i in range(count)]


def split_work(agents: Sequence[Agent], jobs: int, workers: int) -> tuple[int, int]:
    """Into how many parts to split `jobs` games or positions, and how many a part plays at once.

    A search of a single tree uses virtual loss, and a batch of trees does not. So no part is cut
    down to one job: the results would then depend on the number of workers.
    """
    parts = max(1, min(workers, jobs // 2)) if all(agent.parallel for agent in agents) else 1
    return parts, min(-(-jobs // parts), *(agent.boards for agent in agents))


def require_legal(agent: Agent, position: Position, action: int | Forfeit) -> None:
    if isinstance(action, Forfeit):
        raise action
    if not position.allows(action):
        raise AzeroError(f"{agent} chose the action {action!r}, which is not in position.legal")


def count_forfeits(agents: Sequence[Agent], played: Sequence[Played]) -> dict[str, int]:
    """How many games were given up, by who gave up and how."""
    forfeits = [(setup.seating, *result.forfeit) for setup, result in played if result.forfeit]
    return dict(Counter(f"{agents[seating[seat]]} {how}" for seating, seat, how in forfeits))


class _GameInProgress:
    def __init__(self, number: int, setup: Setup) -> None:
        self.number, self.setup, self.position = number, setup, setup.start
        self.forfeit: tuple[int, str] | None = None
        self._dice: random.Random | None = None
        self._actions: list[int] = []
        self._seconds = dict.fromkeys(setup.seating, 0.0)
        self._moves = dict.fromkeys(setup.seating, 0)

    def move(self, agent: int, action: int, seconds: float) -> None:
        self._play(action)
        self._seconds[agent] += seconds
        self._moves[agent] += 1

    def roll(self) -> None:
        """Play chance's actions until a seat is to move, or the game is over."""
        while self.position.seat == CHANCE:
            stop_if_abandoned()
            self._dice = self._dice or random.Random(self.setup.dice_seed)
            self._play(self.position.random_action(self._dice))

    def result(self) -> Result:
        game, state, is_over = self.position.game, self.position.state, self.position.is_over
        points = game.seat_points(state) if game.maximises_points else ()
        if points is None:
            raise RulesError(f"{game.spec} sets maximises_points, so it must define seat_points")
        return Result(
            actions=tuple(self._actions),
            outcome=tuple(map(float, game.outcome(state))),
            points=tuple(map(float, points)),
            is_cut_off=is_over and game.to_move(state) != OVER,
            is_unfinished=not (is_over or self.forfeit),
            forfeit=self.forfeit,
            seconds=self._seconds,
            moves=self._moves,
        )

    def _play(self, action: int) -> None:
        self.position = self.position.play(action)
        self.position.lighten_past()
        self._actions.append(int(action))


class _Deadline(threading.Event):
    """An event for `run_until` that counts as set from a given time on."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline, self._caller = deadline, contextvars.copy_context()

    def is_set(self) -> bool:
        self._caller.run(stop_if_abandoned)  # Ctrl-C still stops the job
        return time.monotonic() >= self._deadline


def _seat_and_play(
    agents: Sequence[Agent], part: Sequence[Setup], boards: int, deadline: float
) -> list[Result]:
    seated = [agent.seated(boards) for agent in agents]
    return _play_part(seated, part, boards, deadline, lambda: None)


def _play_part(
    agents: Sequence[Agent],
    part: Sequence[Setup],
    boards: int,
    deadline: float,
    on_finish: Callable[[], None],
) -> list[Result]:
    waiting = (_GameInProgress(number, setup) for number, setup in enumerate(part))
    playing, results = dict(enumerate(islice(waiting, boards))), dict[int, Result]()

    def play_all() -> None:
        while playing:
            stop_if_abandoned()
            for index, agent in enumerate(agents):
                _move_all(agent, index, playing)
            for board, game in list(playing.items()):
                game.roll()
                if game.position.is_over or game.forfeit:
                    results[playing.pop(board).number] = game.result()
                    on_finish()
                    if following := next(waiting, None):
                        playing[board] = following

    try:
        run_until(_Deadline(deadline), play_all)
    except Abandoned:
        stop_if_abandoned()  # if the cause was not the deadline, pass it on
        results |= {game.number: game.result() for game in chain(playing.values(), waiting)}
    return [results[number] for number in range(len(part))]


def _move_all(agent: Agent, index: int, playing: dict[int, _GameInProgress]) -> None:
    """Make a move in each game where it is this agent's turn."""
    turns = [
        Turn(board, game.position, derive_seed(game.setup.agent_seed, game.position.ply))
        for board, game in playing.items()
        if game.position.seat >= 0
        and not game.forfeit
        and game.setup.seating[game.position.seat] == index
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
        game.move(index, action, seconds)
