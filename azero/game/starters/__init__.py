"""The games that `azero new` copies, for users to change into their own."""

from pathlib import Path

from azero.errors import AzeroError, unknown
from azero.files import read_text, user_path, write_new

STARTERS = ("four", "pieces", "dice", "score", "plain")


def new_game(path: str | Path, like: str = "four") -> Path:
    """Write a short game for the user to change, and return where it is.

    Args:
        like: "four" is Connect Four, "pieces" has pieces that move, "dice" has dice and any number
            of seats, and "score" is a puzzle for points. These are written as rules only. "plain"
            is a subclass of `Game`, which numbers its own actions and makes its own input.
    """
    path, like = user_path(path), like.strip().lower()
    if like not in STARTERS:
        raise unknown("kind of game", like, STARTERS)
    if path.suffix != ".py":
        raise AzeroError(f"a game's file must end in .py, as in {path.stem or 'my_game'}.py")
    source = read_text(Path(__file__).with_name(f"{like}.py"))
    if path.stem.replace("-", "_").isidentifier():  # any other name could break the docstring
        source = source.replace("my_game.py", path.name)
    write_new(path, source.encode("utf-8"))
    return path
