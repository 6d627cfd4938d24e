"""The file that the figure of a comparison goes to."""

from collections.abc import Sequence
from pathlib import Path

from azero.errors import AzeroError
from azero.files import make_writable_folder, user_path, write_new
from azero.plots import Plot, Ranking, draw

KINDS = ("png", "svg", "pdf")


class FigureFile:
    """It is made before any game, so that a bad name fails now and not after hours of play."""

    def __init__(self, path: str | Path) -> None:
        self._path = path = user_path(path)
        self._kind = path.suffix[1:].lower()
        if self._kind not in KINDS:
            raise AzeroError(f"cannot draw {path}; end its name in .{' or .'.join(KINDS)}")
        if path.exists():
            raise AzeroError(f"{path} already exists; choose another name")
        make_writable_folder(path.parent)

    def write(self, title: str, plots: Sequence[Plot | Ranking]) -> None:
        write_new(self._path, draw(title, plots, self._kind))
