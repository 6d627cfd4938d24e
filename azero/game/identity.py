"""Telling whether stored weights and games belong to the game at hand."""

import hashlib
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from azero.errors import OtherGame
from azero.game.contract import CHANCE, Game, Sizes
from azero.game.position import Position
from azero.game.probe import Probe
from azero.game.source import digest_of_rules


class Identity(BaseModel, frozen=True):
    """A game's spec, and a digest of how its rules and its observations behave.

    The digest comes from playing, so it survives a rewrite of the code that changes nothing.
    """

    spec: str
    behaviour: str
    code: str | None = None
    """Of a user's file. It shows an edit that matters only in positions too rare to be played."""

    @classmethod
    def of(cls, game: Game[Any]) -> Self:
        digest = hashlib.sha256(repr((*Sizes.of(game), game.max_moves)).encode())
        for position in Probe(game).positions:
            for numbers in _behaviour(position):
                # Rounded, because processors differ in the last bits of a logarithm.
                digest.update(np.rint(np.asarray(numbers, float) * 1000).astype("<i8").tobytes())
        code = digest_of_rules(game.source) if game.source else None
        return cls(spec=game.spec, behaviour=digest.hexdigest()[:16], code=code)

    def was_edited(self, other: "Identity") -> bool:
        return None not in (self.code, other.code) and self.code != other.code

    def require_same(self, other: "Identity", owner: str, remedy: str) -> None:
        """Refuse to use `owner`, which was made for this game, with another."""
        if self.spec.partition(":")[2] != other.spec.partition(":")[2] or (
            self.spec != other.spec and self.behaviour != other.behaviour
        ):
            raise OtherGame(f"{owner} is for {self.spec}, not {other.spec}; {remedy}")
        if self.behaviour != other.behaviour:
            raise OtherGame(
                f"the rules or observations of {other.spec} have changed since {owner} was made; "
                f"{remedy}"
            )


def _behaviour(position: Position) -> Iterator[Any]:
    yield [position.seat, *sorted(position.legal)]
    if position.is_over:
        yield position.outcome
    elif position.seat == CHANCE:
        yield position.game.chances(position.state)
    else:
        yield position.game.observe(position.state)
