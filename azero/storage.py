"""The one file format: safetensors arrays, with a versioned JSON header. Nothing is unpickled."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from azero.errors import AzeroError
from azero.files import write_atomically
from azero.jit import Array
from azero.specs import invalid

FORMAT_VERSION = 3
READABLE_FORMATS = (2, 3)
"""Every later release must read these too. `tests/stored` holds files of each."""

Header = TypeVar("Header", bound=BaseModel)


def save_arrays(path: Path, kind: str, header: BaseModel, arrays: Mapping[str, Array]) -> None:
    """Write a file atomically. `kind` says what it is, such as "checkpoint"."""
    fields = {"kind": kind, "format": FORMAT_VERSION, **header.model_dump(mode="json")}
    contiguous = {name: np.require(array, requirements="C") for name, array in arrays.items()}
    text = json.dumps(fields)
    metadata = {"azero": text, "crc32": _checksum(text, contiguous)}
    write_atomically(path, safetensors.numpy.save(contiguous, metadata))


def load_arrays(path: Path, kind: str, header: type[Header]) -> tuple[Header, dict[str, Array]]:
    """Read a file that `save_arrays` wrote, or say in one line why it cannot be read."""
    if not path.is_file():
        raise AzeroError(f"there is no {kind} at {path}")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            fields = _fields(path, kind, metadata)
            arrays = {name: file.get_tensor(name) for name in names}
        if metadata.get("crc32") != _checksum(metadata["azero"], arrays):
            raise AzeroError(f"{path} has been damaged or edited; restore it from a copy")
        return header.model_validate(fields), arrays
    except ValidationError as error:
        raise AzeroError(f"{path} is a damaged {kind} ({invalid(error)})") from error
    except (safetensors.SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise AzeroError(
            f"{path} is cut short, or is not an azero {kind} (a .safetensors file; "
            "pickles are never loaded)"
        ) from error


def _fields(path: Path, kind: str, metadata: Mapping[str, str]) -> dict[str, Any]:
    fields = json.loads(metadata.get("azero", "{}"))
    if not isinstance(fields, dict) or fields.pop("kind", None) != kind:
        raise AzeroError(f"{path} is not an azero {kind}")
    if (version := fields.pop("format", None)) not in READABLE_FORMATS:
        remedy = "train it again" if version == 1 else "upgrade azero"
        raise AzeroError(f"{path} has format {version}, which this azero does not read; {remedy}")
    return fields


def _checksum(text: str, arrays: Mapping[str, Array]) -> str:
    """Damage must be found on loading: a changed weight or action would raise no error later."""
    checksum = zlib.crc32(text.encode())
    for name, array in sorted(arrays.items()):
        label = f"{name} {array.dtype.str} {array.shape}"
        checksum = zlib.crc32(array.tobytes(), zlib.crc32(label.encode(), checksum))
    return f"{checksum:08x}"


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """A group of arrays, named so that it can share a file with others."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def group(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
