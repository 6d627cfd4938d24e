"""The commands of an engine."""

import inspect
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any, TypeAlias, TypeVar

from azero.agent_registry import AgentLike
from azero.agents.base import Analysis
from azero.errors import AzeroError, Forfeit
from azero.game.contract import EMPTY, MAX_KOMI, PASS, Game
from azero.game.position import Position
from azero.game.registry import variant
from azero.gtp.protocol import (
    CLEANUP,
    COLOURS,
    SYNTAX_ERROR,
    Command,
    Failure,
    read_colour,
    read_real,
    read_whole,
)
from azero.gtp.vertices import RESIGN, SWAP, read_move
from azero.gtp_engine import handicap
from azero.gtp_engine.analysis import Request, format_analysis
from azero.gtp_engine.board import Board
from azero.gtp_engine.clock import Clock
from azero.gtp_engine.player import Player
from azero.records import read_record
from azero.records.record import format_winner
from azero.scoring import capturing_move, format_result, is_go, judge
from azero.scoring.board import chains

Reply: TypeAlias = str | Iterator[str] | None
"""A response, or its lines as they come. At an empty line the server only checks for new input."""
Handler = TypeVar("Handler", bound=Callable[..., Reply])

ANALYZE = "lz-analyze"
"""The one command that goes on until the next arrives."""
POLL_SECONDS = 0.1
GOGUI_RULES = "gogui-rules_"
"""The prefix of the commands with which GoGui asks for the rules of a game other than Go."""

COMMANDS: dict[str, Callable[..., Reply]] = {}


def command(*names: str) -> Callable[[Handler], Handler]:
    """Register a method as the handler of these commands, or of the one that has its name."""

    def register(handler: Handler) -> Handler:
        COMMANDS.update(dict.fromkeys(names or [handler.__name__], handler))
        return handler

    return register


class Engine:
    def __init__(
        self, game: Game[Any], agent: AgentLike | None, resign: float, seed: int | None
    ) -> None:
        self._board, self._player = Board(game), Player(game, agent, resign)
        self._random, self._komi = random.Random(seed), game.komi or 0.0
        self._set_clocks(Clock())

    def execute(self, asked: Command) -> Reply:
        if (handler := COMMANDS.get(asked.name.lower())) is None:
            raise Failure("unknown command")
        try:
            inspect.signature(handler).bind(self, *asked.arguments)
        except TypeError:
            raise Failure(SYNTAX_ERROR) from None
        if asked.name.lower().startswith(GOGUI_RULES) and self._board.is_new:
            self._board = Board(self._board.game, as_in_go=True)
        return handler(self, *asked.arguments)

    # Administration

    @command()
    def protocol_version(self) -> str:
        return "2"

    @command()
    def name(self) -> str:
        return "azero"

    @command()
    def version(self) -> str:
        return version("azero")

    @command()
    def known_command(self, name: str) -> str:
        return "true" if name.lower() in self._listed() else "false"

    @command()
    def list_commands(self) -> str:
        return "\n".join(self._listed())

    def _listed(self) -> list[str]:
        """In Go the rules commands are not listed, or GoGui would start a new game at our size."""
        hides_rules = is_go(self._board.game)
        return [name for name in COMMANDS if not (hides_rules and name.startswith(GOGUI_RULES))]

    @command()
    def quit(self) -> None:
        """The server stops once it has answered."""

    # Setting up

    @command()
    def boardsize(self, columns: str, rows: str | None = None) -> None:
        """HexGui sends both the width and the height."""
        size, game = read_whole(columns), self._board.game
        if size != read_whole(rows or columns):
            raise Failure("unacceptable size")
        try:
            if size != self._board.vertices.size:
                game = variant(game, {**game.options, "size": size})
            self._board, self._player = self._new_board(game), self._player.for_game(game)
        except AzeroError as error:
            raise Failure("unacceptable size") from error
        self.clear_board()

    @command()
    def clear_board(self) -> None:
        self._board = self._new_board(self._board.game)
        self._set_clocks(self._time_control)

    def _new_board(self, game: Game[Any]) -> Board:
        return Board(game, self._board.vertices.as_in_go)

    @command()
    def loadsgf(self, first: str, *others: str) -> None:
        """`FILE [NUMBER]`: the position before that move, with the record's size and komi.

        GoGui puts a name that has spaces in quotes.
        """
        words, game = [first, *others], self._board.game
        number = read_whole(words.pop()) if others and words[-1].isdecimal() else None
        # The size and komi that are in force give way to the record's.
        options = {key: value for key, value in game.options.items() if key not in ("size", "komi")}
        try:
            record = read_record(" ".join(words).strip('"'), variant(game, options))
            end = record.position
            if number is not None:
                end = record.at(min(max(number - 1, 0), record.length))
            board, player = self._new_board(end.game), self._player.for_game(end.game)
            board.follow(end)
        except AzeroError as error:
            raise Failure("cannot load file") from error
        self._board, self._player, self._komi = board, player, end.game.komi or 0.0

    @command()
    def komi(self, points: str) -> None:
        """GUIs send this in every game, and the protocol says that any number is accepted."""
        self._komi, game = read_real(points), self._board.game
        komi = min(max(self._komi, -MAX_KOMI), MAX_KOMI)
        if game.komi not in (None, komi):
            game = variant(game, {**game.options, "komi": komi})
            self._board, self._player = self._board.replayed(game), self._player.for_game(game)

    @command()
    def fixed_handicap(self, stones: str) -> str:
        return self._place(handicap.fixed_handicap(self._board.vertices.size, read_whole(stones)))

    @command()
    def place_free_handicap(self, stones: str) -> str:
        return self._place(handicap.free_handicap(self._board.vertices.size, read_whole(stones)))

    @command()
    def set_free_handicap(self, *vertices: str) -> None:
        if self._board.stones:
            raise Failure("board not empty")
        if not 2 <= len(vertices) < len(self._board.cells):
            raise Failure("bad vertex list")
        self._add_stones([(0, vertex) for vertex in vertices], seat=1)

    @command("gogui-setup")
    def setup(self, *words: str) -> None:
        if len(words) % 2:
            raise Failure(SYNTAX_ERROR)
        stones = list(zip(map(read_colour, words[::2]), words[1::2], strict=True))
        self._add_stones(stones, self._board.position.turn)

    @command("gogui-setup_player")
    def setup_player(self, colour: str) -> None:
        self._add_stones([], read_colour(colour))

    def _place(self, points: Sequence[handicap.Point]) -> str:
        vertices = self._board.vertices
        names = [vertices.names[vertices.at(*point)] for point in points]
        self.set_free_handicap(*names)
        return " ".join(names)

    def _add_stones(self, stones: Sequence[tuple[int, str]], seat: int) -> None:
        cells = self._board.cells
        for holder, vertex in stones:
            if (cell := self._board.vertices.cell(vertex)) is None or cells[cell] != EMPTY:
                raise Failure("bad vertex list")
            cells[cell] = holder
        self._board.set_up(cells, seat)

    # Playing

    @command()
    def play(self, colour: str, move: str) -> None:
        self._board.play(read_colour(colour), read_move(move))

    @command()
    def undo(self) -> None:
        self._board.undo()

    @command()
    def genmove(self, colour: str) -> str:
        (move,) = self._move(read_colour(colour))
        return move

    @command()
    def reg_genmove(self, colour: str) -> str:
        (move,) = self._choose(read_colour(colour))
        return move

    @command(CLEANUP)
    def genmove_cleanup(self, colour: str) -> str:
        (move,) = self._move(read_colour(colour), cleanup=True)
        return move

    @command("lz-genmove_analyze")
    def genmove_analyze(self, *words: str) -> Iterator[str]:
        request = Request.read(words)
        seat = self._board.position.turn if request.seat is None else request.seat
        for line in self._move(seat, request):
            yield line if line.startswith("info ") else f"play {line}"

    @command(ANALYZE)
    def analyze(self, *words: str) -> Iterator[str]:
        request, board, agent = Request.read(words), self._board, self._player.for_analysis()
        position = board.to_move(board.position.turn if request.seat is None else request.seat)
        if position.is_over:
            return
        due, unshown = 0.0, None
        for analysis in agent.ponder(position, self._seed(), min(request.interval, POLL_SECONDS)):
            if time.perf_counter() < due:
                unshown = analysis
                yield ""
            else:
                due, unshown = time.perf_counter() + request.interval, None
                yield format_analysis(analysis, agent, position, board.vertices, request)
        if unshown:
            yield format_analysis(unshown, agent, position, board.vertices, request)

    def _move(
        self, seat: int, request: Request | None = None, cleanup: bool = False
    ) -> Iterator[str]:
        """As `_choose`, and the move is played."""
        started = time.perf_counter()
        for line in self._choose(seat, request, cleanup):
            yield line
        self._clocks[seat].spend(time.perf_counter() - started)
        if line != RESIGN:
            self._board.play(seat, line.lower(), is_ours=True)

    def _choose(
        self, seat: int, request: Request | None = None, cleanup: bool = False
    ) -> Iterator[str]:
        """Yield any lines of analysis that were requested, and then the move."""
        board, position = self._board, self._board.to_move(seat)
        if (outcome := position.outcome) is not None:
            is_beaten = outcome[seat] < 0 and board.game.lead(position.state) is None
            yield RESIGN if is_beaten else PASS
            return
        if position.must_pass:
            yield PASS
            return
        agent = self._player.within(self._clocks[seat].allowance(board.cells.count(EMPTY) // 2))
        try:
            if request is None:
                analysis = agent.analyze(position, self._seed())
            else:
                for analysis in agent.ponder(position, self._seed(), request.interval):
                    yield format_analysis(analysis, agent, position, board.vertices, request)
        except Forfeit:
            yield RESIGN
        else:
            yield self._decide(position, analysis, cleanup)

    def _decide(self, position: Position, analysis: Analysis, cleanup: bool) -> str:
        if self._player.resigns(position, analysis):
            return RESIGN
        action, vertices = position.parse(analysis.best or PASS), self._board.vertices
        if vertices.name(position, action) == SWAP and self._board.may_have_swapped_sides:
            others = (move for move in analysis.moves if move.move != analysis.best)
            action = position.parse(max(others, key=lambda move: (move.visits, move.prior)).move)
        if cleanup and analysis.best == PASS and is_go(position.game):
            action = capturing_move(position, judge(position).dead)
        return vertices.name(position, action)

    def _seed(self) -> int:
        return self._random.getrandbits(62)

    # Time

    @command()
    def time_settings(self, main: str, period: str, stones: str) -> None:
        self._set_clocks(Clock(read_real(main), read_real(period), read_whole(stones)))

    @command("kgs-time_settings")
    def kgs_time_settings(self, *words: str) -> None:
        match [word.lower() for word in words]:
            case ["none"]:
                self._set_clocks(Clock())
            case ["absolute", main]:
                self._set_clocks(Clock(read_real(main)))
            case ["canadian", main, period, stones]:
                self.time_settings(main, period, stones)
            case ["byoyomi", main, period, periods]:  # spare periods are kept in reserve
                length = read_real(period) * bool(read_whole(periods))
                self._set_clocks(Clock(read_real(main), length, 1))
            case _:
                raise Failure(SYNTAX_ERROR)

    @command()
    def time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clocks[read_colour(colour)].set(read_real(seconds), read_whole(stones))

    def _set_clocks(self, control: Clock) -> None:
        self._time_control, self._clocks = control, [replace(control) for _ in COLOURS]

    # Looking and scoring

    @command()
    def showboard(self) -> str:
        return self._board.vertices.diagram(self._board.position)

    @command()
    def final_score(self) -> str:
        position, game = self._board.position, self._board.game
        if game.komi not in (None, self._komi):  # the komi is so large that the board is negligible
            return f"{'W' if self._komi > 0 else 'B'}+{abs(self._komi):.7g}"
        if is_go(game):
            return judge(position).result
        if (lead := game.lead(position.state)) is not None:
            return format_result(lead)
        if position.outcome is None:
            raise Failure("cannot score")
        return format_winner(position.outcome)

    @command()
    def final_status_list(self, status: str) -> str:
        """Stones in seki are listed as alive."""
        if (status := status.lower()) not in ("alive", "dead", "seki"):
            raise Failure(SYNTAX_ERROR)
        board = self._board
        dead = judge(board.position).dead if is_go(board.game) else ()
        listed = (c for c in chains(board.cells) if status == ("dead" if c[0] in dead else "alive"))
        return "\n".join(" ".join(board.vertices.names[cell] for cell in chain) for chain in listed)

    @command("gogui-analyze_commands", "hexgui-analyze_commands")
    def analyze_commands(self) -> str:
        return "string/Show Board/showboard\nstring/Final Score/final_score"

    # With these, GoGui takes the rules of a game from its engine.

    @command("gogui-rules_game_id")
    def game_id(self) -> str:
        return self._board.game.name.capitalize()

    @command("gogui-rules_board_size")
    def board_size(self) -> str:
        size = self._board.vertices.size
        return f"{size} {size} hex" if self._board.vertices.hexagonal else str(size)

    @command("gogui-rules_board")
    def board(self) -> str:
        return "\n".join(map("".join, self._board.vertices.rows(self._board.position).values()))

    @command("gogui-rules_legal_moves")
    def legal_moves(self) -> str:
        """GoGui looks for a cell's name in capitals."""
        position, vertices = self._board.position, self._board.vertices
        names = (vertices.name(position, action) for action in position.legal)
        return " ".join(name if vertices.cell(name) is None else name.upper() for name in names)

    @command("gogui-rules_side_to_move")
    def side_to_move(self) -> str:
        return COLOURS[self._board.position.turn]

    @command("gogui-rules_final_result")
    def final_result(self) -> str:
        return self.final_score() if self._board.position.is_over else "unknown"
