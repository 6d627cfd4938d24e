"""The games and opponents that a page may choose from.

Only the command line names files and programs. The page picks from this menu by name, and sets
parameters that are numbers or switches.
"""

import contextlib
import functools
import re
from collections.abc import Mapping
from typing import Any

from azero.agent_registry import AGENTS, load_agent
from azero.agents.levels import DEFAULT_LEVEL, LEVELS, opponent_for, require_seating, spec_at_level
from azero.agents.searching import SearchAgent
from azero.errors import AzeroError, OutOfRange, unknown
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.registry import built_in_games, game_class, load_game, variant
from azero.records import Record, game_of, parse_record
from azero.records.text import lasting_spec
from azero.scoring import is_go
from azero.specs import defaults_of, parse_spec, split_spec
from azero.web.messages import HUMAN, Player

AZERO, OWN, RANDOM = "azero", "own", "random"
BASELINES = {"mcts": "Rollout tree search", "rollout": "Flat Monte Carlo"}

_NUMBER_OR_WORDS = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?|[\w +-]+")
_BELOW_ANY_RANGE = -(10**12)


class Menu:
    """Made from the command line's arguments, with `seat` counted from 1, or 0 to watch."""

    def __init__(
        self,
        spec: str,
        agent: str | None = None,
        level: str | None = None,
        seat: int = 1,
        seed: int | None = None,
    ) -> None:
        self._spec, self._agent, self._seat, self.seed = spec, agent, seat - 1, seed
        self._own_specs: set[str] = set()
        """The command line's game, with each set of defaults that its file has had."""
        first = self.first_game()
        require_seating(first, agent, level, seat)
        self._agent_analyses = bool(agent and isinstance(load_agent(agent, first), SearchAgent))
        self._opponent = Player(kind=OWN if agent else AZERO, level=level or DEFAULT_LEVEL)
        # A game of the user's own hides a built-in one of the same name.
        hidden = first.name.lower() if first.source else None
        self._built_in = [name for name in built_in_games() if name != hidden]

    def first_game(self) -> Game[Any]:
        """The command line's game, as its file now stands. Each call gives a new object."""
        require_sound(game := load_game(self._spec))
        self._own_specs.add(lasting_spec(game))
        return game

    def first_players(self, game: Game[Any]) -> tuple[Player, ...]:
        seats = range(game.seats)
        return tuple(Player() if seat == self._seat else self._opponent for seat in seats)

    def games(self) -> dict[str, dict[str, Any]]:
        """For each game's name, the parameters that the page may set, with their defaults."""
        games, first = {n: defaults_of(game_class(n)) for n in self._built_in}, self.first_game()
        own = {**defaults_of(first.defining_class), **first.options} if first.source else {}
        if first.name in games:
            games[first.name] |= first.options
        else:
            games = {first.name: own} | games
        return {
            name: {key: v for key, v in options.items() if isinstance(v, (bool, int, float))}
            for name, options in games.items()
        }

    def ranges(self, name: str) -> Mapping[str, tuple[float, float]]:
        """The least and the most of each parameter of a built-in game that states them."""
        return _ranges(name) if name in self._built_in else {}

    def game(self, name: str, options: Mapping[str, object]) -> Game[Any]:
        if name in self._built_in:
            return variant(load_game(name), options)
        games, first = self.games(), self.first_game()
        if name not in games:
            raise unknown("game", name, games)
        if fixed := options.keys() - games[name]:
            raise AzeroError(f"{min(fixed)} is not a parameter of {name} that the page can set")
        require_sound(game := variant(first, {**first.options, **options}))
        return game

    def read(self, data: bytes, current: Game[Any], number: int = 1) -> Record:
        """A record of any game on the menu. One that names no game is of the `current` one."""
        spec = game_of(data, number)
        if spec is None or (spec == "go" and current.source and is_go(current)):
            return parse_record(data, "", current, number)
        return parse_record(data, "", self._recorded_game(spec), number)

    def kinds(self, game: Game[Any]) -> dict[str, str]:
        """Who can take a seat, and what the page calls them."""
        own = {OWN: self._agent} if self._agent and lasting_spec(game) in self._own_specs else {}
        return {HUMAN: "You", **own, AZERO: "azero", **BASELINES, RANDOM: "Random"}

    def agent(self, player: Player, game: Game[Any]) -> str | None:
        """The spec of the agent in a seat, or None for a person."""
        if player.kind not in (kinds := self.kinds(game)):
            raise unknown("player", player.kind, kinds)
        if player.level not in LEVELS:
            raise unknown("level", player.level, LEVELS)
        if player.kind == AZERO:
            return opponent_for(game, player.level)
        if player.kind in BASELINES:
            return spec_at_level(player.kind, player.level)
        return {HUMAN: None, OWN: self._agent, RANDOM: RANDOM}[player.kind]

    def player_named(self, name: str, game: Game[Any]) -> Player:
        """Who takes over from a player in a record: the same agent if it is on the menu, azero
        for any other agent, and a person for any other name."""
        if not is_agent(name):
            return Player()
        levels = dict.fromkeys([DEFAULT_LEVEL, *LEVELS])
        players = (Player(kind=kind, level=level) for kind in self.kinds(game) for level in levels)
        return next((p for p in players if self.agent(p, game) == name), Player(kind=AZERO))

    def analyst(self, game: Game[Any]) -> str:
        """The spec of the tree search that analyses, however weak the opponent."""
        if self._agent and self._agent_analyses and OWN in self.kinds(game):
            return self._agent
        return opponent_for(game, "max")

    def carry_over(self, players: tuple[Player, ...], game: Game[Any]) -> tuple[Player, ...]:
        """The same players for another game, as far as it has seats and agents for them."""
        kinds, extra = self.kinds(game), Player(kind=AZERO, level=players[-1].level)
        kept = (p if p.kind in kinds else Player(kind=AZERO, level=p.level) for p in players)
        return (*kept, *[extra] * game.seats)[: game.seats]

    def _recorded_game(self, spec: str) -> str | Game[Any]:
        name = split_spec(spec)[0].lower()
        if name in self._built_in:
            return name
        first = self.first_game()
        if spec in (first.spec, lasting_spec(first)):
            return first
        if name == first.name.lower():  # with other parameters, or from before an edit of them
            options = parse_spec(spec)[1]
            known = {item for own in tuple(self._own_specs) for item in parse_spec(own)[1].items()}
            # Any other value could be the path of a file.
            if all(_NUMBER_OR_WORDS.fullmatch(value) for _, value in options.items() - known):
                return variant(first, options)
        raise AzeroError(f"this is a game of {spec}; to open it, start azero play with that game")


def is_agent(name: str) -> bool:
    """Whether a player's name in a record is the spec of an agent."""
    return split_spec(name)[0] in AGENTS


@functools.cache
def _ranges(name: str) -> dict[str, tuple[float, float]]:
    """A game states a parameter's range when it refuses a value."""
    ranges = {}
    for key in defaults_of(game_class(name)):
        with contextlib.suppress(AzeroError):
            try:
                load_game(f"{name}:{key}={_BELOW_ANY_RANGE}")
            except OutOfRange as error:
                ranges[key] = error.least, error.most
    return ranges
