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

MAX_RECORD_BYTES = 2**20
MAX_MESSAGE_BYTES = 4 * MAX_RECORD_BYTES
MAX_ANALYSIS_SECONDS = 30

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


class Memento(_Message):
    """A game as its tab keeps it. The server forgets a tab that goes, so a reload sends this."""

    record: str
    players: Players
    switches: Switches
    ply: int
    seed: Annotated[int, Field(ge=0, lt=2**53)]  # JavaScript would round a larger one


class Resume(_Message):
    do: Literal["resume"]
    memento: Memento | None = None


class New(_Message):
    do: Literal["new"]
    game: Word
    options: Annotated[dict[Word, bool | int | FiniteFloat], Field(max_length=16)] = {}


class Load(_Message):
    do: Literal["load"]
    data: Base64Bytes


class Seat(_Message):
    do: Literal["seat"]
    players: Players


class Switch(_Message):
    do: Literal["switch"]
    switches: Switches


class Play(_Message):
    do: Literal["play"]
    move: Word
    ply: int
    """Of the position that was on the screen, so that a double click is one move."""


class Undo(_Message):
    do: Literal["undo"]


class Go(_Message):
    do: Literal["go"]
    ply: int


class Analyse(_Message):
    do: Literal["analyse"]
    seconds: Annotated[float, Field(gt=0, le=MAX_ANALYSIS_SECONDS)]


Request = Resume | New | Load | Seat | Switch | Play | Undo | Go | Analyse
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="do")])


def read_request(text: str | bytes) -> Request:
    try:
        return _REQUEST.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]  # without its input, which may be megabytes long
        where = ".".join(map(str, first["loc"])) or "the request"
        raise AzeroError(f"{where}: {first['msg']}") from None
