"""Inference by torch: the choice of a device, and of a way to run a module on it."""

import copy

import torch
from torch import nn

from azero.errors import AzeroError, unknown
from azero.evaluators import Evaluator
from azero.evaluators.gpu import GpuEvaluator
from azero.jit import Array
from azero.networks.towers import Tower


class TorchEvaluator:
    """Runs a frozen copy of any module, as it is. Several threads may share one."""

    def __init__(self, module: nn.Module, device: torch.device) -> None:
        self._module = copy.deepcopy(module).to(device).eval()
        self._device = device

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        with torch.inference_mode():
            logits, values = self._module(torch.from_numpy(observations).to(self._device))
            return logits.float().cpu().numpy(), values.float().cpu().numpy()


def torch_evaluator(
    module: nn.Module, device: torch.device, earlier: Evaluator | None = None
) -> Evaluator:
    """The fastest way that is safe for this module. `earlier` ran its earlier weights."""
    if device.type == "cpu" or not isinstance(module, Tower):
        return TorchEvaluator(module, device)
    return GpuEvaluator(module, device, earlier if isinstance(earlier, GpuEvaluator) else None)


def find_device(name: str) -> torch.device:
    """`cpu`, `cuda` or `mps`; or for `auto`, a CUDA GPU if there is one and else the CPU."""
    present = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}
    if name == "auto":
        name = "cuda" if present["cuda"] else "cpu"
    if name not in present:
        raise unknown("device", name, ["auto", *present])
    if not present[name]:
        raise AzeroError(f"torch finds no {name} device on this machine; use the device cpu")
    return torch.device(name)
