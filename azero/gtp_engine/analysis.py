"""Live analysis, in the format of Leela Zero's `lz-analyze`."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from azero.agents.base import Agent, Analysis, MoveReport
from azero.agents.searching import SearchAgent
from azero.game.position import Position
from azero.gtp.protocol import SYNTAX_ERROR, Failure, read_colour, read_whole
from azero.gtp.vertices import Vertices
from azero.search.view import Node, principal_variation

SCALE = 10_000
"""Win rates and priors are whole numbers out of this."""
LEAST_SHARE = 0.02
"""A move with under this share of the best move's visits is left out, as its value is noisy."""
MOVES_WITH_VARIATIONS, LONGEST_VARIATION = 10, 12


class Request(NamedTuple):
    seat: int | None
    interval: float
    """In seconds."""
    fewest: int
    most: int
    """The limits on the number of moves to show."""

    @classmethod
    def read(cls, arguments: Sequence[str]) -> "Request":
        """From `[COLOUR] [CENTISECONDS] [KEY VALUE ...]`."""
        words = [word.lower() for word in arguments]
        seat = read_colour(words.pop(0)) if words and words[0][0] in "bw" else None
        if words and words[0].isdecimal():
            words.insert(0, "interval")
        if {"allow", "avoid"}.intersection(words):
            raise Failure("allow and avoid are not supported")
        options = {"interval": 100, "minmoves": 0, "maxmoves": SCALE}
        if len(words) % 2 or not set(words[::2]) <= set(options):
            raise Failure(SYNTAX_ERROR)
        options.update(zip(words[::2], map(read_whole, words[1::2]), strict=True))
        seconds = max(options["interval"], 1) / 100
        return cls(seat, seconds, options["minmoves"], max(options["maxmoves"], 1))


def format_analysis(
    analysis: Analysis, agent: Agent, position: Position, vertices: Vertices, request: Request
) -> str:
    """One line, with the best move first. `analysis` must be the agent's latest search."""
    ranked = sorted(analysis.moves, key=lambda m: (m.move != analysis.best, -m.visits, -m.prior))
    least = max(1, math.ceil(LEAST_SHARE * ranked[0].visits))
    count = min(max(1, request.fewest, sum(m.visits >= least for m in ranked)), request.most)
    actions = {position.name(action): action for action in position.legal}
    parts = []
    for order, move in enumerate(ranked[:count]):
        variation = [vertices.name(position, actions[move.move])]
        if order < MOVES_WITH_VARIATIONS and isinstance(agent, SearchAgent):
            variation += _replies(agent, position, actions[move.move], vertices)
        parts.append(
            f"info move {variation[0]} visits {move.visits} winrate {_winrate(move, analysis)} "
            f"prior {round(SCALE * move.prior)} order {order} pv {' '.join(variation)}"
        )
    return " ".join(parts)


def _winrate(move: MoveReport, analysis: Analysis) -> int:
    """A move that was never tried gets the value of the position."""
    return round(SCALE * (1 + (analysis.value if move.value is None else move.value)) / 2)


def _replies(agent: SearchAgent, position: Position, action: int, vertices: Vertices) -> list[str]:
    root = Node(agent.search.arrays(0), position)  # `agent.tree()` would copy the whole tree
    variation = principal_variation(root, action)
    moves = (next(node.position.retrace()) for node in islice(variation, 1, LONGEST_VARIATION))
    return [vertices.name(*move) for move in moves]
