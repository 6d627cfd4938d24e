"""One tab's game and players, and how each request changes them."""

import random
import secrets
from dataclasses import replace
from typing import Any, assert_never

from azero.errors import RESIGNED, AzeroError
from azero.game.contract import CHANCE, Game
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.records import Record
from azero.web import messages
from azero.web.history import AND, History, Variation
from azero.web.menu import Menu
from azero.web.messages import (
    HUMAN,
    MAX_RECORD_BYTES,
    SEEDS,
    Player,
    Request,
    SavedSession,
    SavedVariation,
    Switches,
)

YOU = "you"
"""What records call a person."""
MOST_DRAWS = 200
"""So many draws of chance in a row are made at once. More would hold up the page."""


class Session:
    """A request that is refused changes nothing."""

    history: History

    def __init__(self, menu: Menu) -> None:
        self.menu, self.switches, game = menu, Switches(), menu.first_game()
        self._usual_players = menu.first_players(game)
        """Who plays a new game: those last chosen, whatever record was loaded since."""
        self._start(game)

    def apply(self, request: Request) -> None:
        match request:
            case messages.Open(saved=saved):
                if saved is not None:
                    self._open(saved)
            case messages.New(game=name, options=options):
                self._start(self.menu.game(name, options))
            case messages.Load(data=data, number=number):
                self._load(data, number)
            case messages.Seat(players=players):
                self.agents = self._agents_for(players, self.history.game)
                self.players = self._usual_players = players
            case messages.Switch(switches=switches):
                self.switches = switches
            case messages.Play(move=move, number=number):
                if number == self.history.number:
                    self._play(move)
            case messages.Command(do=name):
                {"undo": self._undo, "resign": self._resign, "play_on": self._play_on}[name]()
            case messages.Show(number=number):
                self.history.show(number)
                self._is_replaying = False
            case messages.Restore(index=index):
                if index >= len(self.history.others):
                    raise AzeroError("there is no such variation")
                self.history.switch_to(self.history.others[index])
                self._is_replaying = False
            case messages.MarkGroup(cell=cell):
                if not (count := self.history.current.record.count):
                    raise AzeroError("groups are marked when a game of Go has ended by passes")
                self.history.mark_dead(count.toggled(cell).dead)
            case messages.Analyse():
                pass
            case _:
                assert_never(request)
        self._draw_chance()

    def play_automatically(self, action: int | None = None) -> None:
        """Play an agent's action, or else the move that needs no decision: the next one of a game
        that is being replayed, a forced pass, or a draw of chance. Then let chance follow it."""
        self._advance(action)
        self._draw_chance()

    def seed_for(self, position: Position) -> int:
        """By the ply, so that neither analysis nor an undo changes the dice."""
        return derive_seed(self.seed, position.ply)

    @property
    def is_in_play(self) -> bool:
        """Whether agents and dice act on the position on show. They do at the end of an open game,
        and where a person has just repeated one of its earlier moves."""
        variation = self.history.current
        if self.history.is_at_end:
            return not (variation.is_over or variation.record.result)
        return self._is_replaying

    @property
    def is_automatic(self) -> bool:
        """Whether the next move is made without a person, unless the game is paused."""
        position = self.history.shown.position
        return self.is_in_play and (position.must_pass or not self.is_for_human(position))

    @property
    def needs_agent(self) -> bool:
        """Whether an agent must choose the next move."""
        position = self.history.shown.position
        has_choice = position.seat != CHANCE and not position.must_pass
        return self.is_automatic and self.history.is_at_end and has_choice

    @property
    def can_move(self) -> bool:
        """Whether a person may move in the position on show."""
        has_ended = self.history.is_at_end and self.history.current.is_over
        return self.is_for_human(self.history.shown.position) and not has_ended

    @property
    def seated_names(self) -> list[str]:
        """What a record would call whoever has each seat now."""
        return [agent or YOU for agent in self.agents]

    def is_for_human(self, position: Position) -> bool:
        return position.seat >= 0 and self.players[position.seat].kind == HUMAN

    def undo_point(self) -> int | None:
        """The number of the position that Undo goes back to: that of a person's last choice."""
        history = self.history
        forfeit = history.current.record.forfeit
        if history.is_at_end and forfeit and self.agents[forfeit[0]] is None:
            return history.number
        for number in reversed(range(history.number)):
            position = history.current.steps[number].position
            if self.is_for_human(position) and not position.must_pass:
                return number
        return None

    def resigning_seat(self) -> int | None:
        """The seat of the person who is to move, or else of the one who moved last."""
        history = self.history
        if not history.is_at_end or history.current.is_over:
            return None
        recent = [step.position.seat for step in reversed(history.current.steps)]
        seats = (seat for seat in (*recent, *range(len(self.agents))) if seat >= 0)
        return next((seat for seat in seats if self.agents[seat] is None), None)

    def saved(self) -> SavedSession:
        return SavedSession(
            current=self._save(self.history.current),
            others=tuple(map(self._save, self.history.others)),
            players=self.players,
            switches=self.switches,
            number=self.history.number,
            seed=self.seed,
        )

    def _advance(self, action: int | None = None) -> None:
        history, position = self.history, self.history.shown.position
        if not history.is_at_end:
            action = history.current.steps[history.number + 1].action
        elif action is None:
            action = position.random_action(random.Random(self.seed_for(position)))
        history.play(action, "" if position.seat == CHANCE else self.seated_names[position.seat])

    def _draw_chance(self) -> None:
        """A move and the dice that follow it reach the page together."""
        for _ in range(MOST_DRAWS):
            is_due = self.history.shown.position.seat == CHANCE and self.is_in_play
            if not is_due or self.switches.paused:
                return
            self._advance()

    def _start(self, game: Game[Any]) -> None:
        history = History(Variation.of(Record(Position(game))))
        self._begin(history, self.menu.carry_over(self._usual_players, game))

    def _begin(self, history: History, players: tuple[Player, ...]) -> None:
        self.agents = self._agents_for(players, history.game)
        self.history, self.players, self._is_replaying = history, players, False
        self.seed = secrets.randbelow(SEEDS) if self.menu.seed is None else self.menu.seed % SEEDS
        self.switches = Switches(analysing=self.switches.analysing)

    def _agents_for(self, players: tuple[Player, ...], game: Game[Any]) -> list[str | None]:
        if len(players) != game.seats:
            raise AzeroError(f"{game.spec} needs {game.seats} players")
        return [self.menu.agent(player, game) for player in players]

    def _save(self, variation: Variation) -> SavedVariation:
        return SavedVariation(
            record=variation.text(self.seated_names),
            movers=tuple(step.player for step in variation.steps),
            result=variation.record.result,
            is_original=variation.is_original,
        )

    def _open(self, saved: SavedSession) -> None:
        def read(each: SavedVariation, game: Game[Any]) -> Variation:
            record = self.menu.read(each.record.encode("utf-8"), game)
            variation = Variation.of(replace(record, result=each.result), each.is_original)
            for step, player in zip(variation.steps, each.movers, strict=False):
                step.player = player
            return variation

        current = read(saved.current, self.history.game)
        game = current.record.position.game
        others = [read(other, game) for other in saved.others]
        if any(other.record.position.game.spec != game.spec for other in others):
            raise AzeroError("the saved variations are of different games")
        players = self.menu.carry_over(saved.players or self.players, game)
        self._begin(History(current, others), players)
        self.switches, self.seed = saved.switches, saved.seed
        self.history.show(saved.number)
        if any(self.agents):
            self._usual_players = self.players

    def _load(self, data: bytes, number: int) -> None:
        if len(data) > MAX_RECORD_BYTES:
            raise AzeroError(f"the record is over the limit of {MAX_RECORD_BYTES >> 20} MB")
        record = self.menu.read(data, self.history.game, number)
        if record.dead is not None and record.count and record.result == record.count.result:
            record = replace(record, result="")  # it is the count, so it follows any correction
        game = record.position.game
        names = [*record.players, *[""] * game.seats][: game.seats]
        players = tuple(self.menu.player_named(name.split(AND)[-1], game) for name in names)
        self._begin(History(Variation.of(record, is_original=True)), players)
        if all(self.agents) and self.is_in_play:  # or they would add to a game opened for study
            self.switches = Switches(analysing=self.switches.analysing, paused=True)

    def _play(self, move: str) -> None:
        action = self.history.shown.position.parse(move)
        if not self.is_for_human(self.history.shown.position):
            raise AzeroError("it is not your turn; take the seat to play its moves")
        if not self.can_move:
            raise AzeroError("the game is over; choose Play on to continue it")
        self.history.play(action, YOU)
        self._is_replaying = True

    def _undo(self) -> None:
        if (number := self.undo_point()) is None:
            raise AzeroError("there is no move of yours to undo")
        self.history.take_back(number)
        self._is_replaying = False

    def _resign(self) -> None:
        if (seat := self.resigning_seat()) is None:
            raise AzeroError("only a person who has a seat in an open game can resign")
        self.history.resign(seat, RESIGNED)

    def _play_on(self) -> None:
        self.history.play_on()
        self.switches = Switches(analysing=self.switches.analysing)
