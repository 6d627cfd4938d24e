"""Asking an agent about one position."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import Agent, Analysis, resolve_seed
from azero.arena.arguments import convert_keywords
from azero.errors import AzeroError
from azero.game.contract import CHANCE, Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.records import Record, read_record
from azero.records.text import play_moves


@dataclass(frozen=True)
class GameAnalysis(Analysis):
    """An analysis, and what else is known of the game that it is about."""

    points: tuple[float, ...] | None = None
    """In a game of points: each seat's so far."""
    expected_points: dict[str, float] | None = None
    """In a game of points: by move, the final points that its value stands for."""
    recorded_result: str | None = None
    """The result that the record states, in its own words."""
    result: str | None = None
    """In a finished game of Go: the result of our count, such as `B+2.5`."""
    dead: tuple[str, ...] = ()
    """The stones that the count takes as dead."""
    notices: tuple[str, ...] = ()
    """Sentences that give the count, and what the record says."""


@convert_keywords
def analyze(
    game: str | Game[Any],
    agent: AgentLike = "az",
    *,
    moves: str | Iterable[object] = "",
    board: str | None = None,
    record: str | Path | None = None,
    number: int = 1,
    at: int | None = None,
    seed: int | None = 0,
) -> GameAnalysis:
    """What `agent` thinks after `moves`, played from the start, from `board` or from `record`.

    `number` picks a game from a file that holds several, and `at` takes only its first moves.
    With no moves, a deal or a roll that opens the game is drawn from `seed`.
    """
    found = find_game(game, moves, board, record, number, at, seed)
    return analyze_game(found, load_agent(agent, found.position.game).seated(1), seed)


def find_game(
    game: str | Game[Any],
    moves: str | Iterable[object],
    board: str | None,
    record: str | Path | None,
    number: int,
    at: int | None,
    seed: int | None,
) -> Record:
    """The game up to the position that the arguments of `analyze` name."""
    if record is None:
        if at is not None or number != 1:
            raise AzeroError("at and number choose from a record; give a record too")
        game = load_game(game)
        found = Record(Position(game) if board is None else Position.from_board(game, board))
    elif board is not None:
        raise AzeroError("give a board or a record, not both")
    else:
        found = read_record(record, game, number)
    position = found.position if at is None else found.at(at)
    while at is not None and not moves and position.seat == CHANCE and at < found.length:
        position = found.at(at := at + 1)  # go on to the next choice, with the record's dice
    later = play_moves(position, moves) if isinstance(moves, str) else position.after(moves)
    if later is position and record is None:  # a game that opens with a deal or a roll
        rng = random.Random(resolve_seed(seed))
        while later.seat == CHANCE:
            later = later.play(later.random_action(rng))
    return found.continued(later)


def points_by_move(game: Game[Any], analysis: Analysis) -> dict[str, float] | None:
    """The value of each move that has one, as final points. None unless seats play for points."""
    found = {m.move: game.points_at(m.value) for m in analysis.moves if m.value is not None}
    return {move: float(points) for move, points in found.items() if points is not None} or None


def analyze_game(record: Record, agent: Agent, seed: int | None) -> GameAnalysis:
    position, game = record.position, record.position.game
    if (outcome := record.outcome) is not None:
        proven = record.count is None or not record.count.dead
        analysis = Analysis(None, outcome[position.turn], proven=proven, outcome=outcome)
    else:
        position.require_choice()
        analysis = agent.analyze(position, derive_seed(resolve_seed(seed)))
    points = game.seat_points(position.state) if game.maximises_points else None
    result = GameAnalysis(
        **vars(analysis),
        points=None if points is None else tuple(map(float, points)),
        expected_points=points_by_move(game, analysis),
        recorded_result=record.result or None,
        notices=tuple(record.notices),
    )
    if (count := record.count) is None:
        return result
    dead = f"Dead stones: {' '.join(count.dead_names) or 'none'}."
    notices = (f"{count}.", dead, *result.notices)
    return replace(result, result=count.result, dead=tuple(count.dead_names), notices=notices)
