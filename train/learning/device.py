"""Choosing the learner's device, and checking its results against the CPU's."""

import functools

import numpy as np
import torch

from azero.evaluators.device import CPU, Device, chosen_device, without_failing_speedups
from azero.evaluators.stream import WARM_UP_RUNS
from azero.evaluators.torch import checked_for_inference
from azero.jit import Array
from azero.networks.modules import TRIAL_SIZES, trial_tower

from ..recipes.schema import Learning
from .learner import Learner
from .samples import Samples

MAX_GRADIENT_ERROR, MAX_UPDATE_ERROR = 0.25, 0.6
"""Relative to the CPU's in float32. The optimisers give small gradients large steps, so rounding
changes an update far more than it changes a gradient."""


def find_learner_device(name: str) -> Device:
    """The device for training: `cpu`, `cuda`, `mps` or `auto`."""
    return chosen_device(name, checked_for_learning)


@functools.cache
def checked_for_learning(name: str) -> Device:
    if name == "cpu":
        features = torch.cpu.get_capabilities()
        return Device(
            name, bool(features.get("avx512_bf16") or features.get("amx_bf16")), True, True
        )
    if name == "mps":
        return without_failing_speedups(
            Device(name, channels_last=True, fused_kernels=True), check_learning
        )
    checked_for_inference(name)  # self-play shares the GPU
    has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)  # a T4 has none
    return without_failing_speedups(Device(name, has_bfloat16, True, True, True), check_learning)


def check_learning(device: Device) -> None:
    """Raise an error unless the device gives the CPU's gradients and the CPU's update."""
    actual, expected = _gradients_and_updates(device), _gradients_and_updates(CPU)
    for name, array in expected.items():
        most = MAX_UPDATE_ERROR if name.startswith("weights/") else MAX_GRADIENT_ERROR
        if not np.linalg.norm(actual[name] - array) <= most * np.linalg.norm(array):
            raise ArithmeticError(f"its {name} differs from the CPU's")


def _gradients_and_updates(device: Device) -> dict[str, Array]:
    """The optimisers' mean gradients over a few batches, and how the last step changed each
    weight. Only that step has a learning rate, and on CUDA it is a replayed graph."""
    learner = Learner(trial_tower(), Learning(), device)
    before, rng, rows = learner.state(), np.random.default_rng(0), 64
    for rate in [0] * (WARM_UP_RUNS + 1) + [1]:
        observations = rng.random((rows, *TRIAL_SIZES.observation_shape), np.float32)
        policies = np.eye(TRIAL_SIZES.actions, dtype=np.float32)[rng.integers(3, size=rows)]
        values = rng.random((rows, TRIAL_SIZES.seats), np.float32)
        learner.step(Samples(observations, policies, values, np.zeros((rows, 0), "f4")), rate)
    return {name: array - before.get(name, 0) for name, array in learner.state().items()}
