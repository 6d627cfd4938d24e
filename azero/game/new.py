"""Starting a game of the user's own."""

from pathlib import Path

from azero.errors import AzeroError
from azero.files import read_text, user_path, write_new


def new_game(path: str | Path) -> Path:
    """Write a short game in plain Python, for the user to change. Returns where it is."""
    path = user_path(path)
    if path.suffix != ".py":
        raise AzeroError(f"a game's file must end in .py, as in {path.stem or 'my_game'}.py")
    source = read_text(Path(__file__).with_name("starter.py"))
    if path.stem.replace("-", "_").isidentifier():  # any other name could break the docstring
        source = source.replace("my_game.py", path.name)
    write_new(path, source.encode("utf-8"))
    return path
