"""Playing many games at once, so that each agent is asked for its moves in batches."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice

from azero.agents.base import Agent, Turn
from azero.arena.fixture import Fixture, Played, Playing, Sheet
from azero.errors import AzeroError, Forfeit
from azero.game.compiled_game import CompiledGame
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.parallel.threads import run_side_by_side, stop_if_abandoned

MAX_GAMES = 100_000
PARTS_EACH = 8
"""Processes join in late, and only if there is need, so they share the games in small parts."""


def share_out(agents: Sequence[Agent], jobs: int, workers: int) -> tuple[int, int]:
    """Into how many parts to split so many games or positions, and how many boards each has.

    An agent searches a lone board in its own way, so whether it gets one must not depend on the
    number of parts: that would change the results.
    """
    parts = max(1, min(workers, jobs // 2)) if all(agent.parallel for agent in agents) else 1
    return parts, min(-(-jobs // parts), *(agent.boards for agent in agents))


def play_games(
    agents: Sequence[Agent],
    fixtures: Sequence[Fixture],
    workers: int,
    on_finish: Callable[[], None] = lambda: None,
) -> list[Played]:
    """Play every fixture to its end. The results are in the same order."""
    needs_processes = workers > 1 and not isinstance(fixtures[0].start.game, CompiledGame)
    count, boards = share_out(
        agents, len(fixtures), workers * (PARTS_EACH if needs_processes else 1)
    )
    # Runs of games stay together, so that every part has every seating.
    parts = [
        fixtures[len(fixtures) * i // count : len(fixtures) * (i + 1) // count]
        for i in range(count)
    ]
    if needs_processes and count > 1:
        sheets = _play_in_processes(agents, parts, boards, min(workers, count), on_finish)
    else:
        tables = [[agent.seated(boards) for agent in agents] for _ in parts]
        sheets = run_side_by_side(
            [
                partial(_play_part, *each, boards, on_finish)
                for each in zip(tables, parts, strict=True)
            ]
        )
    return list(map(Played, fixtures, chain.from_iterable(sheets)))


def require_legal(agent: Agent, position: Position, action: int | Forfeit) -> None:
    if isinstance(action, Forfeit):
        raise action
    if not position.allows(action):
        raise AzeroError(f"{agent} chose the action {action!r}, which is not in position.legal")


def _play_in_processes(
    agents: Sequence[Agent],
    parts: Sequence[Sequence[Fixture]],
    boards: int,
    workers: int,
    on_finish: Callable[[], None],
) -> list[list[Sheet]]:
    from azero.parallel.processes import share_with_processes  # slow to import

    def count(sheets: list[Sheet]) -> None:
        for _ in sheets:
            on_finish()

    warm_up, *jobs = (partial(_seat_and_play, agents, part, boards) for part in [(), *parts])
    return share_with_processes(jobs, warm_up, workers - 1, count)


def _seat_and_play(agents: Sequence[Agent], part: Sequence[Fixture], boards: int) -> list[Sheet]:
    return _play_part([agent.seated(boards) for agent in agents], part, boards, lambda: None)


def _play_part(
    agents: Sequence[Agent], part: Sequence[Fixture], boards: int, on_finish: Callable[[], None]
) -> list[Sheet]:
    waiting = enumerate(map(Playing, part))
    playing, sheets = dict(enumerate(islice(waiting, boards))), dict[int, Sheet]()
    while playing:
        stop_if_abandoned()
        games = {board: game for board, (_, game) in playing.items()}
        for index, agent in enumerate(agents):
            _move_all(agent, index, games)
        for board, game in games.items():
            game.roll()
            if game.position.is_over or game.forfeit:
                sheets[playing.pop(board)[0]] = game.sheet()
                on_finish()
                if following := next(waiting, None):
                    playing[board] = following
    return [sheets[number] for number in range(len(part))]


def _move_all(agent: Agent, index: int, playing: dict[int, Playing]) -> None:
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
        game.move(index, action, seconds)
