"""Asking an agent about one position."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from azero.agent_registry import AgentLike, load_agent
from azero.agents.base import Agent, Analysis
from azero.agents.searching import SearchAgent
from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.registry import load_game
from azero.jit.random import derive_seed
from azero.records import read_record
from azero.records.text import play_moves


def analyze(
    game: str | Game[Any],
    agent: AgentLike = "az",
    *,
    moves: str | Sequence[str] = "",
    board: str | None = None,
    record: str | Path | None = None,
    at: int | None = None,
    seed: int = 0,
) -> Analysis:
    """What `agent` thinks after `moves`, played from the start, from `board` or from `record`.

    `at` takes only so many of the record's moves.
    """
    position = find_position(game, moves, board, record, at)
    return analyze_position(position, load_agent(agent, position.game).seated(1), seed)


def analyze_position(position: Position, agent: Agent, seed: int = 0) -> Analysis:
    if (outcome := position.outcome) is not None:
        return Analysis(None, outcome[position.turn], proven=True, outcome=outcome)
    position.require_choice()
    return agent.analyze(position, derive_seed(seed))


def find_position(
    game: str | Game[Any],
    moves: str | Sequence[str] = "",
    board: str | None = None,
    record: str | Path | None = None,
    at: int | None = None,
) -> Position:
    moves = moves if isinstance(moves, str) else " ".join(map(str, moves))
    if record is not None:
        if board is not None:
            raise AzeroError("give a board or a record, not both")
        read = read_record(record, game)
        return play_moves(read.position if at is None else read.at(at), moves)
    if at is not None:
        raise AzeroError("at counts the moves of a record; give a record too")
    game = load_game(game)
    return play_moves(Position(game) if board is None else Position.from_board(game, board), moves)


def require_tree(agent: Agent) -> SearchAgent:
    if not isinstance(agent, SearchAgent):
        raise AzeroError(f"{agent} keeps no tree; use az or mcts")
    return agent
