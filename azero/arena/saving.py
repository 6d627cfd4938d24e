"""The files that a match writes. Each is checked before any game, so a bad name fails at once."""

from collections.abc import Sequence
from pathlib import Path

from azero.agents.base import Agent
from azero.arena.runner import Played
from azero.errors import AzeroError
from azero.files import make_writable_folder, user_path, write_new
from azero.records import Record, format_record, suffix_for

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


class RecordFolder:
    """A numbered record for each game, after those that are there already."""

    def __init__(self, folder: str | Path) -> None:
        self._folder = user_path(folder)
        make_writable_folder(self._folder)

    def save(self, agents: Sequence[Agent], played: Sequence[Played]) -> None:
        numbers = (int(path.stem) for path in self._folder.iterdir() if path.stem.isdecimal())
        for number, game in enumerate(played, start=max(numbers, default=0) + 1):
            players = tuple(str(agents[index]) for index in game.setup.seating)
            # Matches of Go are scored with every stone alive, and their records must say so.
            record = Record(game.last_position(), players, game.result.forfeit, dead=frozenset())
            suffix = suffix_for(game.setup.start.game)
            write_new(self._folder / f"{number:05}{suffix}", format_record(record, suffix))


def new_file(name: str | Path, suffixes: Sequence[str]) -> Path:
    """The path of a file that has one of `suffixes`, does not exist yet, and can be written."""
    path = user_path(name)
    if path.suffix.lower() not in suffixes:
        raise AzeroError(f"cannot write {path}; end its name in {' or '.join(suffixes)}")
    if path.exists():
        raise AzeroError(f"{path} already exists; choose another name")
    make_writable_folder(path.parent)
    return path
