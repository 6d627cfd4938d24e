"""Telling whether stored weights and games belong to the game at hand."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from azero.errors import OtherGame
from azero.game.contract import CHANCE, Game, Sizes
from azero.game.position import Position
from azero.game.probe import Probe
from azero.game.source import digest_of_rules


class Identity(BaseModel, frozen=True):
    """A game's spec, and digests of how its rules and its observations behave.

    The digests come from playing, so they survive any rewrite of the code that plays alike.
    """

    spec: str
    behaviour: str
    """In random games."""
    code: str | None = None
    """Of a user's file. It shows an edit that no game here happens to meet."""
    trained_games: tuple[tuple[int, ...], ...] = ()
    """The actions of a few games of the trained agent, which reach what random play does not."""
    trained_behaviour: str | None = None
    """In those."""

    @classmethod
    def of(cls, game: Game[Any], probe: Probe | None = None) -> Self:
        behaviour = _digest(game, (probe or Probe(game)).positions)
        code = digest_of_rules(game.source) if game.source else None
        return cls(spec=game.spec, behaviour=behaviour, code=code)

    def with_trained_games(self, game: Game[Any], games: Iterable[Sequence[int]]) -> Self:
        actions = tuple(tuple(map(int, each)) for each in games)
        digest = _digest(game, _replayed(game, actions))
        return self.model_copy(update={"trained_games": actions, "trained_behaviour": digest})

    def trained_games_replay_alike(self, game: Game[Any]) -> bool:
        return self.trained_behaviour in (None, _digest(game, _replayed(game, self.trained_games)))

    def was_edited(self, other: "Identity") -> bool:
        return None not in (self.code, other.code) and self.code != other.code

    def require_same(self, other: "Identity", owner: str, remedy: str) -> None:
        """Refuse to use `owner`, which was made for this game, with another."""
        if self.spec.partition(":")[2] != other.spec.partition(":")[2] or (
            self.spec != other.spec and self.behaviour != other.behaviour
        ):
            raise OtherGame(f"{owner} is for {self.spec}, not {other.spec}; {remedy}")
        if self.behaviour != other.behaviour:
            raise rules_changed(other.spec, owner, remedy)


def rules_changed(spec: str, owner: str, remedy: str) -> OtherGame:
    return OtherGame(
        f"the rules or observations of {spec} have changed since {owner} was made; {remedy}"
    )


def _replayed(game: Game[Any], games: Iterable[Sequence[int]]) -> Iterator[Position]:
    """The positions of each game, for as long as its actions are legal."""
    for actions in games:
        yield (position := Position(game))
        for action in actions:
            if not position.allows(action):
                break
            yield (position := position.play(action))


def _digest(game: Game[Any], positions: Iterable[Position]) -> str:
    digest = hashlib.sha256(repr((*Sizes.of(game), game.max_moves)).encode())
    for position in positions:
        for numbers in _behaviour(position):
            # Rounded, because processors differ in the last bits of a logarithm.
            digest.update(np.rint(np.asarray(numbers, float) * 1000).astype("<i8").tobytes())
    return digest.hexdigest()[:16]


def _behaviour(position: Position) -> Iterator[Any]:
    yield [position.seat, *sorted(position.legal)]
    if position.is_over:
        yield position.outcome
    elif position.seat == CHANCE:
        yield position.game.chances(position.state)
    else:
        yield position.game.observe(position.state)
