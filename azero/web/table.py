"""One tab's game and players, and how each request changes them."""

import secrets
from typing import assert_never

from azero.errors import AzeroError
from azero.game.position import Position
from azero.records import Record, format_record, suffix_for
from azero.web import messages
from azero.web.line import Line
from azero.web.menu import Menu
from azero.web.messages import HUMAN, MAX_RECORD_BYTES, Memento, Player, Request, Switches

SEEDS = 2**53


class Table:
    """A request that is refused changes nothing."""

    def __init__(self, menu: Menu) -> None:
        self.menu, self.switches = menu, Switches()
        self._begin(Record(Position(menu.first_game())), menu.first_players)
        self._habit = self.players
        """Who plays a new game: those last chosen, whatever record was studied since."""

    def apply(self, request: Request) -> None:
        match request:
            case messages.Resume(memento=memento):
                if memento is not None:
                    self._resume(memento)
            case messages.New(game=name, options=options):
                game = self.menu.game(name, options)
                self._begin(Record(Position(game)), self.menu.carry_over(self._habit, game))
            case messages.Load(data=data):
                self._load(data)
            case messages.Seat(players=players):
                self._seat(players)
            case messages.Switch(switches=switches):
                self.switches = switches
            case messages.Play(move=move, ply=ply):
                self._play(move, ply)
            case messages.Undo():
                if (last := self.last_choice()) is None:
                    raise AzeroError("there is no move of yours to undo")
                self.line.cut(last)
            case messages.Go(ply=ply):
                self.line.show(ply)
            case messages.Analyse():
                pass
            case _:
                assert_never(request)

    def is_for_human(self, position: Position) -> bool:
        return position.seat >= 0 and self.players[position.seat].kind == HUMAN

    def last_choice(self) -> int | None:
        """The ply at which a person last had a choice, before the position on show."""
        earlier = (before for before, _ in self.line.shown.position.retrace())
        return next((p.ply for p in earlier if self.is_for_human(p) and not p.must_pass), None)

    def memento(self) -> Memento:
        players = zip(self.names, self.agents, strict=True)
        record = self.line.record(tuple(agent or name for name, agent in players))
        return Memento(
            record=format_record(record, suffix_for(self.line.game)).decode("utf-8"),
            players=self.players,
            switches=self.switches,
            ply=self.line.shown.position.ply,
            seed=self.seed,
        )

    def _begin(self, record: Record, players: tuple[Player, ...]) -> None:
        line, seed = Line(record), self.menu.seed
        self.agents = self._agents_for(players, line)
        self.line, self.players = line, players
        self.names = record.players or ("",) * len(players)
        """As a record gave them, by seat."""
        self.seed = secrets.randbelow(SEEDS) if seed is None else seed % SEEDS
        self.switches = Switches(analysing=self.switches.analysing)

    def _agents_for(self, players: tuple[Player, ...], line: Line) -> list[str | None]:
        if len(players) != line.game.seats:
            raise AzeroError(f"{line.game.spec} needs {line.game.seats} players")
        return [self.menu.agent(player, line.game) for player in players]

    def _resume(self, memento: Memento) -> None:
        record = self.menu.read(memento.record.encode("utf-8"), self.line.game)
        players = memento.players or self.players
        self._begin(record, self.menu.carry_over(players, record.position.game))
        self.switches, self.seed = memento.switches, memento.seed
        self.line.show(memento.ply)
        if any(self.agents):
            self._habit = self.players

    def _load(self, data: bytes) -> None:
        """People get every seat, so that no agent adds to a game that is opened for study."""
        if len(data) > MAX_RECORD_BYTES:
            raise AzeroError(f"the record is over the limit of {MAX_RECORD_BYTES >> 20} MB")
        record = self.menu.read(data, self.line.game)
        self._begin(record, (Player(),) * record.position.game.seats)

    def _seat(self, players: tuple[Player, ...]) -> None:
        self.agents = self._agents_for(players, self.line)
        seats = zip(self.names, self.players, players, strict=True)
        self.names = tuple(name if old == new else "" for name, old, new in seats)
        self.players = self._habit = players

    def _play(self, move: str, ply: int) -> None:
        position = self.line.shown.position
        if ply != position.ply:
            return
        action = position.parse(move)
        if not self.is_for_human(position):
            raise AzeroError("it is not your turn; take the seat to play its moves")
        self.line.play(action)
