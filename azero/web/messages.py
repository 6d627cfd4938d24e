"""All that the page may ask for. None of it is a path, a spec or a command line."""

from typing import Annotated, Literal

from pydantic import (
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
)

from azero.agents.levels import DEFAULT_LEVEL
from azero.errors import AzeroError
from azero.game.contract import MAX_SEATS
from azero.web.history import MAX_VARIATIONS

MAX_RECORD_BYTES = 2**20
MAX_MESSAGE_BYTES = 16 * MAX_RECORD_BYTES
MAX_ANALYSIS_SECONDS = 30
SEEDS = 2**53
"""JavaScript would round a larger one."""

HUMAN = "human"

Word = Annotated[str, Field(max_length=256)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Player(_Message):
    """Who has a seat, by the names on the menu."""

    kind: Word = HUMAN
    level: Word = DEFAULT_LEVEL


Players = Annotated[tuple[Player, ...], Field(max_length=MAX_SEATS)]


class Switches(_Message):
    analysing: bool = True
    paused: bool = False


class SavedVariation(_Message):
    """A record, and what its format cannot hold."""

    record: str
    movers: tuple[str, ...] = ()
    """Who made each move."""
    result: str = ""
    """The result that a loaded file stated."""
    is_original: bool = False


class SavedSession(_Message):
    """A game as its tab stores it. The server forgets a tab that closes, so a reload sends this."""

    current: SavedVariation
    others: Annotated[tuple[SavedVariation, ...], Field(max_length=MAX_VARIATIONS)] = ()
    players: Players
    switches: Switches
    number: int
    seed: Annotated[int, Field(ge=0, lt=SEEDS)]


class Open(_Message):
    """A page's first request."""

    do: Literal["open"]
    saved: SavedSession | None = None


class New(_Message):
    do: Literal["new"]
    game: Word
    options: Annotated[dict[Word, bool | int | FiniteFloat], Field(max_length=16)] = {}


class Load(_Message):
    do: Literal["load"]
    data: Base64Bytes
    number: int = 1
    """Which game, of a file that holds several."""


class Seat(_Message):
    do: Literal["seat"]
    players: Players


class Switch(_Message):
    do: Literal["switch"]
    switches: Switches


class Play(_Message):
    do: Literal["play"]
    move: Annotated[str, Field(max_length=4096)]
    number: int
    """Of the position that was on the screen. If another is on show by now, nothing is played."""


class Command(_Message):
    do: Literal["undo", "resign", "play_on"]


class Show(_Message):
    do: Literal["show"]
    number: int


class Restore(_Message):
    """Go back to an earlier variation."""

    do: Literal["restore"]
    index: Annotated[int, Field(ge=0)]


class MarkGroup(_Message):
    """In the count of a game of Go, turn a living group dead, or a dead one alive."""

    do: Literal["mark_group"]
    cell: int


class Analyse(_Message):
    do: Literal["analyse"]
    seconds: Annotated[float, Field(gt=0, le=MAX_ANALYSIS_SECONDS)]


Request = Open | New | Load | Seat | Switch | Play | Command | Show | Restore | MarkGroup | Analyse
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="do")])


def read_request(text: str | bytes) -> Request:
    try:
        return _REQUEST.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]  # without its input, which may be megabytes long
        where = ".".join(map(str, first["loc"])) or "the request"
        raise AzeroError(f"{where}: {first['msg']}") from None
