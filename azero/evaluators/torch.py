"""Inference by torch: the choice of a device, and of a way to run a module on it."""

import copy
import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from azero.evaluators import Evaluator
from azero.evaluators.device import (
    CPU,
    Device,
    chosen_device,
    explaining_full_memory,
    without_failing_speedups,
)
from azero.evaluators.gpu import GpuEvaluator
from azero.evaluators.stream import WARM_UP_RUNS
from azero.jit import Array
from azero.networks.modules import TRIAL_SIZES, trial_tower
from azero.networks.towers import Tower

_metal_thread = ThreadPoolExecutor(1)


class TorchEvaluator:
    """Runs a frozen copy of any module, as it is. Several threads may share one."""

    def __init__(self, module: nn.Module, device: Device) -> None:
        with explaining_full_memory(device):
            self._module, self._device = copy.deepcopy(module).to(device.type).eval(), device

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        with torch.inference_mode(), explaining_full_memory(self._device):
            logits, values = self._module(torch.from_numpy(observations).to(self._device.type))
            return logits.float().cpu().numpy(), values.float().cpu().numpy()


class MetalEvaluator:
    """Runs a module on Apple's GPU. Torch crashes if several threads call Metal, so all calls
    are made by one thread."""

    def __init__(self, module: nn.Module, device: Device) -> None:
        self._evaluator = _metal_thread.submit(TorchEvaluator, module, device).result()

    def __call__(self, observations: Array) -> tuple[ArrayLike, ArrayLike]:
        return _metal_thread.submit(self._evaluator, observations).result()


def torch_evaluator(
    module: nn.Module, device: Device, earlier: Evaluator | None = None
) -> Evaluator:
    """The fastest way that is safe for this module. `earlier` ran its earlier weights."""
    if device.type == "mps":
        return MetalEvaluator(module, device)
    if device.type == "cpu" or not isinstance(module, Tower):
        return TorchEvaluator(module, device)
    return GpuEvaluator(module, device, earlier if isinstance(earlier, GpuEvaluator) else None)


def find_device(name: str) -> Device:
    """The device for inference: `cpu`, `cuda`, `mps` or `auto`."""
    return chosen_device(name, checked_for_inference)


@functools.cache
def checked_for_inference(name: str) -> Device:
    if name == "cpu":
        return CPU
    if name == "mps":
        return without_failing_speedups(Device(name), check_inference)
    has_cudnn = torch.version.cuda is not None  # AMD's GPUs are `cuda` too
    return without_failing_speedups(Device(name, True, True, has_cudnn, True), check_inference)


def check_inference(device: Device) -> None:
    """Raise an error unless the device gives the CPU's outputs, before and after graphs begin."""
    tower, rng = trial_tower(), np.random.default_rng(0)
    evaluator, reference = torch_evaluator(tower, device), TorchEvaluator(tower, CPU)
    for _ in range(WARM_UP_RUNS + 2):
        observations = rng.random((20, *TRIAL_SIZES.observation_shape), np.float32)
        for actual, expected in zip(evaluator(observations), reference(observations), strict=True):
            if not np.allclose(actual, expected, rtol=0.01, atol=0.01):
                raise ArithmeticError("its outputs differ from the CPU's")
