"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import contextlib
import hashlib
import io
import os
import re
import sys
import time
import types
import uuid
from pathlib import Path

from azero.errors import AzeroError, summary

REPLACE_PAUSES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""Seconds between tries to replace a file that is in use."""
USER_MODULE = "azero_file_"
"""How the names of the modules from `import_file` begin."""


def user_path(path: str | Path) -> Path:
    """A path as the user typed it. A `~` that names no home, as in `~$copy.tsv`, is kept."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def make_writable_folder(path: Path) -> None:
    """Make a folder if need be, and raise `OSError` now if files cannot be written in it."""
    path.mkdir(parents=True, exist_ok=True)
    # Not with `tempfile`, which on Windows tries for ever in a folder that denies writes.
    (trial := _partial_name(path / "trial")).touch()
    remove(trial)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` by `data`. Whatever happens, it holds the old bytes or the new ones."""
    partial = _partial_name(path)
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace_once_free(partial, path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    """Delete a file that is no longer needed, unless another program is holding it."""
    with contextlib.suppress(FileNotFoundError, PermissionError):
        path.unlink()


def is_partial(path: Path) -> bool:
    """Whether this is a file that `write_atomically` did not finish."""
    return re.fullmatch(r".+\.[0-9a-f]{8}\.partial", path.name) is not None


def _partial_name(path: Path) -> Path:
    return path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")


def _replace_once_free(source: Path, target: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    for pause in REPLACE_PAUSES:
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_new(path: Path, data: bytes) -> None:
    """Make a file, and its folder. One that is there already is never replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        raise AzeroError(f"{path} already exists; choose another name") from None


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """The contents of a file. The limit is checked by reading, since a pipe has no size."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise AzeroError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > most_bytes:
        raise AzeroError(f"{path} is over the limit of {most_bytes >> 20} MB")
    return data


def read_text(path: Path, most_bytes: int = 64 * 2**20) -> str:
    """The contents of a UTF-8 text file."""
    return decode(read_bytes(path, most_bytes), str(path))


def decode(data: bytes, name: str) -> str:
    """UTF-8 as text, with any kind of line end."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise AzeroError(f"{name} is not UTF-8 text; save it as UTF-8") from error


def import_file(path: Path) -> types.ModuleType:
    """Run a Python file that the user named. As for a script, it can import its neighbours."""
    source = read_text(path)
    # Compiled code is linked by name, so each version of a file needs a name of its own.
    name = f"{USER_MODULE}{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path.resolve())
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        raise AzeroError(f"{path} failed to load: {summary(error)}") from error
    return module
