"""The games and opponents that a page may choose from.

Only the command line names files and programs. The page picks from this menu by name, and sets
numbers on built-in games, which check them.
"""

from collections.abc import Mapping
from typing import Any

from azero.agent_registry import load_agent
from azero.agents.levels import DEFAULT_LEVEL, LEVELS, baseline_for, opponent_for, require_seating
from azero.agents.searching import SearchAgent
from azero.errors import AzeroError, unknown
from azero.files import decode
from azero.game.contract import Game
from azero.game.registry import built_in_games, game_class, load_game, variant
from azero.records import Record, is_sgf, parse_record
from azero.records.text import lasting_spec, parse_notes
from azero.specs import defaults_of, split_spec
from azero.web.messages import HUMAN, Player

BEST, OWN, RANDOM = "azero", "own", "random"
BASELINES = {"mcts": "Rollout tree search", "rollout": "Flat Monte Carlo"}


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
        self._spec, self._agent, self.seed = spec, agent, seed
        self._first = first = load_game(spec)
        require_seating(first, agent, level, seat)
        self._advises = bool(agent and isinstance(load_agent(agent, first), SearchAgent))
        opponent = Player(kind=OWN if agent else BEST, level=level or DEFAULT_LEVEL)
        self.first_players = tuple(
            Player() if each == seat - 1 else opponent for each in range(first.seats)
        )
        # A game of the user's own hides a built-in one of the same name.
        hidden = first.name if first.source else None
        self._built_in = [name for name in built_in_games() if name != hidden]

    def first_game(self) -> Game[Any]:
        """A new object each time, so that tabs share nothing."""
        return load_game(self._spec)

    def games(self) -> dict[str, dict[str, Any]]:
        """Each game's name, and the parameters that the page may set, with their defaults."""
        games = {name: defaults_of(game_class(name)) for name in self._built_in}
        if self._first.name not in games:
            return {self._first.name: {}} | games
        games[self._first.name] |= self._first.options
        return games

    def game(self, name: str, options: Mapping[str, object]) -> Game[Any]:
        if name in self._built_in:
            return variant(load_game(name), options)
        if name != self._first.name:
            raise unknown("game", name, self.games())
        if options:
            raise AzeroError(f"the parameters of {name} are set on the command line")
        return self.first_game()

    def read(self, data: bytes, current: Game[Any]) -> Record:
        """A record of any game on the menu. One that names no game is of the `current` one."""
        if is_sgf(data, ""):
            games = [current, *map(load_game, self._built_in)]
            scored = next((game for game in games if game.komi is not None), current)
            return parse_record(data, "", scored.name if scored.name in self._built_in else scored)
        spec = parse_notes(decode(data, "the record")).get("game")
        if spec is None:
            return parse_record(data, "", current)
        if spec in (self._first.spec, lasting_spec(self._first)):
            return parse_record(data, "", self.first_game())
        if (name := split_spec(spec)[0].lower()) in self._built_in:
            return parse_record(data, "", name)
        raise AzeroError(f"this is a game of {spec}; to open it, start azero play with that game")

    def kinds(self, game: Game[Any]) -> dict[str, str]:
        """Who can take a seat, and what the page calls them."""
        own = {OWN: self._agent} if self._agent and game.spec == self._first.spec else {}
        return {HUMAN: "You", **own, BEST: "azero", **BASELINES, RANDOM: "Random"}

    def agent(self, player: Player, game: Game[Any]) -> str | None:
        """The spec of the agent in a seat, or None for a person."""
        if player.kind not in (kinds := self.kinds(game)):
            raise unknown("player", player.kind, kinds)
        if player.level not in LEVELS:
            raise unknown("level", player.level, LEVELS)
        if player.kind == BEST:
            return opponent_for(game, player.level)
        if player.kind in BASELINES:
            return baseline_for(player.kind, player.level)
        return {HUMAN: None, OWN: self._agent, RANDOM: RANDOM}[player.kind]

    def adviser(self, game: Game[Any]) -> str:
        """The spec of the tree search that analyses, however weak the opponent."""
        if self._agent and self._advises and OWN in self.kinds(game):
            return self._agent
        return opponent_for(game, "max")

    def carry_over(self, players: tuple[Player, ...], game: Game[Any]) -> tuple[Player, ...]:
        """The same players for another game, as far as it has seats and agents for them."""
        kinds, extra = self.kinds(game), Player(kind=BEST, level=players[-1].level)
        kept = (p if p.kind in kinds else Player(kind=BEST, level=p.level) for p in players)
        return (*kept, *[extra] * game.seats)[: game.seats]
