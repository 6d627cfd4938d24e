"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import hashlib
import io
import os
import sys
import tempfile
import types
import uuid
from pathlib import Path

from azero.errors import AzeroError, summary

PARTIAL_SUFFIX = ".partial"
USER_MODULE = "azero_file_"
"""How the names of the modules from `import_file` begin."""


def user_path(path: str | Path) -> Path:
    """A path as the user typed it. A `~` that names no home, as in `~$copy.tsv`, is a letter."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def make_writable_folder(path: Path) -> None:
    """Make a folder if need be, and raise `OSError` now if files cannot be written in it."""
    path.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path).close()


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` by `data`. Whatever happens, it holds the old bytes or the new ones."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_new(path: Path, data: bytes) -> None:
    """Make a file, and its folder. One that is there already is never replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        raise AzeroError(f"{path} already exists; choose another name") from None


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """The contents of a file. A pipe has no size to ask for, so the limit is found by reading."""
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
