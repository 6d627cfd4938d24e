"""What a record holds, whatever its format."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import Game
from azero.game.position import Position
from azero.game.registry import load_game, variant
from azero.specs import parse_spec


@dataclass(frozen=True)
class Record:
    position: Position
    """The last one. It knows the way that led to it."""
    players: tuple[str, ...] = ()
    """Their names, by seat."""
    forfeit: tuple[int, str] | None = None
    """The seat that gave up, and how."""
    comments: Mapping[int, str] = field(default_factory=dict)
    """By the ply of the position that they are about."""

    def at(self, moves: int) -> Position:
        """The position after so many of the moves, with whatever was set up before the next."""
        steps = itertools.pairwise(self.position.path())
        stops = [before for before, after in steps if after.action is not None]
        if not 0 <= moves <= len(stops):
            raise AzeroError(f"the record has {len(stops)} moves, so there is no move {moves}")
        return [*stops, self.position][moves]


def as_recorded(game: str | Game[Any], options: Mapping[str, str]) -> Game[Any]:
    """`game` with the parameters that a record gives, if those that the user gave allow it."""
    asked = load_game(game)
    recorded = variant(asked, options)
    named = parse_spec(game)[1] if isinstance(game, str) else asked.options
    differing = {key for key in named if asked.options.get(key) != recorded.options.get(key)}
    if not differing.issubset(asked.loose_options):
        raise AzeroError(f"this is a game of {recorded.spec}, not {asked.spec}")
    kept = {key: value for key, value in recorded.options.items() if key not in differing}
    return variant(asked, kept | {k: v for k, v in asked.options.items() if k in differing})
