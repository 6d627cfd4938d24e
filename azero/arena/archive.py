"""A folder of numbered records, one for each game of a match."""

from collections.abc import Sequence
from pathlib import Path

from azero.agents.base import Agent
from azero.arena.fixture import Played
from azero.files import make_writable_folder, write_new
from azero.records import Record, format_record, suffix_for


class Archive:
    def __init__(self, folder: Path) -> None:
        make_writable_folder(folder)  # fail now, and not after hours of play
        self._folder = folder

    def save(self, agents: Sequence[Agent], played: Sequence[Played]) -> None:
        numbers = (int(path.stem) for path in self._folder.iterdir() if path.stem.isdecimal())
        for number, game in enumerate(played, start=max(numbers, default=0) + 1):
            players = tuple(str(agents[index]) for index in game.fixture.seating)
            suffix = suffix_for(game.fixture.start.game)
            data = format_record(Record(game.replay(), players, game.sheet.forfeit), suffix)
            write_new(self._folder / f"{number:05}{suffix}", data)
