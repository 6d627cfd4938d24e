"""A device, the faster ways of using it, and finding out which of them work on this machine.

Torch says that a GPU is available even if it has no kernels for it, and some drivers give wrong
numbers without an error. So nothing is used until it has given the CPU's results on a small job.
"""

import contextlib
import shutil
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch

from azero.errors import AzeroError, summary, unknown, warn_once


class Device(NamedTuple):
    type: str
    """`cpu`, `cuda` or `mps`."""
    low_precision: bool = False
    """Inference in float16, or training in bfloat16."""
    channels_last: bool = False
    """The memory layout in which convolutions are fastest."""
    fused_kernels: bool = False
    """A convolution with its activation, or a whole step of AdamW, in one kernel."""
    cuda_graphs: bool = False
    """Record a sequence of kernels once, and then launch it with one call."""

    @property
    def memory_format(self) -> torch.memory_format:
        return torch.channels_last if self.channels_last else torch.contiguous_format


CPU = Device("cpu")
SPEEDUPS = Device._fields[1:]


class UnusableDevice(AzeroError):
    """A device fails, or gives wrong results, even without any speed-up."""


def without_failing_speedups(device: Device, check: Callable[[Device], None]) -> Device:
    """`device` without those of its speed-ups under which `check` raises an error."""
    if (error := _failure(check, device)) is None:
        return device
    working = Device(device.type)
    if error := _failure(check, working):
        raise UnusableDevice(f"the {device.type} device does not work with this torch ({error})")
    for speedup in SPEEDUPS:
        if getattr(device, speedup):
            faster = working._replace(**{speedup: True})  # type: ignore[arg-type]
            if error := _failure(check, faster):
                name = speedup.replace("_", " ")
                warn_once(f"The {device.type} device is used without {name} ({error}).")
            else:
                working = faster
    return working


def chosen_device(name: str, checked: Callable[[str], Device]) -> Device:
    """`checked(name)`, for a device that is present. `auto` is a CUDA GPU that works, if any."""
    if name not in ("auto", "cpu", "cuda", "mps"):
        raise unknown("device", name, ["auto", "cpu", "cuda", "mps"])
    if name == "auto":
        try:
            if _is_present("cuda"):
                return checked("cuda")
            if hint := _missing_cuda_hint():
                warn_once(f"The CPU is used, since {hint}.")
        except UnusableDevice as error:
            warn_once(f"The CPU is used, since {error}.")
        return checked("cpu")
    if name != "cpu" and not _is_present(name):
        hint = _missing_cuda_hint() if name == "cuda" else None
        raise AzeroError(
            hint or f"torch finds no {name} device on this machine; use the device cpu"
        )
    return checked(name)


@contextlib.contextmanager
def explaining_full_memory(device: Device) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # each backend has a kind of its own
        if "out of memory" not in str(error):
            raise
        raise AzeroError(
            f"the {device.type} device is out of memory; close other programs that use it, choose "
            "a smaller network or batch, or use the device cpu"
        ) from error


def _failure(check: Callable[[Device], None], device: Device) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            check(device)
    except Exception as error:
        return summary(error)
    return None


def _is_present(name: str) -> bool:
    with warnings.catch_warnings(action="ignore"):  # about old drivers
        return torch.cuda.is_available() if name == "cuda" else torch.mps.is_available()


def _missing_cuda_hint() -> str | None:
    """PyPI's torch for Windows has no CUDA, so a user with a GPU may not know why it is idle."""
    if torch.version.cuda is None and shutil.which("nvidia-smi"):
        return "this torch is built without CUDA; see pytorch.org/get-started for one that has it"
    return None
