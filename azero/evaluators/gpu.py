"""Inference on a GPU, for many search threads at once.

Each call takes a lane: a channel with its own copy of the network. So one thread's search, its
copies and its inference overlap with those of the others.
"""

import copy
from collections import deque
from functools import partial

import torch
from torch import Tensor, nn

from azero.evaluators.channel import Channel
from azero.jit import Array
from azero.networks.towers import Block, Tower

SMALLEST_BATCH = 32


class GpuEvaluator:
    """Runs a frozen copy of one of our towers, in half precision. Several threads may share one.

    An `earlier` evaluator of the same architecture shares its lanes, which are slow to set up.
    """

    def __init__(
        self, tower: Tower, device: torch.device, earlier: "GpuEvaluator | None" = None
    ) -> None:
        self._channel: Channel = earlier._channel if earlier else Channel(device)
        self._idle: deque[Lane] = earlier._idle if earlier else deque()
        dtype = torch.float32 if device.type == "cpu" else torch.float16
        with self._channel.open():
            self._tower = copy.deepcopy(tower).requires_grad_(False).eval()
            self._tower.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._channel.wait()

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        try:
            lane = self._idle.pop()
        except IndexError:
            lane = Lane(self._tower, self._channel.device)
        outputs = lane.evaluate(self._tower, observations)
        self._idle.append(lane)
        return outputs


class Lane:
    def __init__(self, tower: Tower, device: torch.device) -> None:
        self._channel, self._source = Channel(device), tower
        self._actions, self._seats = tower.sizes.actions, tower.sizes.seats
        self._buffers: dict[int, tuple[Tensor, ...]] = {}
        with self._channel.open():
            self._tower = copy.deepcopy(tower)
        for index, layer in enumerate(self._tower.trunk):
            if isinstance(layer, Block) and FusedBlock.suits(layer):
                self._tower.trunk[index] = FusedBlock(layer)

    def evaluate(self, tower: Tower, observations: Array) -> tuple[Array, Array]:
        rows, channel = len(observations), self._channel
        if (size := padded(rows)) not in self._buffers:
            with channel.open():
                self._buffers[size] = (
                    *channel.buffers(size, *observations.shape[1:]),
                    *channel.buffers(size, self._actions + self._seats),
                )
        sent, inputs, received, outputs = self._buffers[size]
        sent.numpy()[:rows] = observations
        with channel.open():
            if tower is not self._source:
                self._source = tower
                for ours, theirs in zip(self._tower.parameters(), tower.parameters(), strict=True):
                    ours.copy_(theirs)
            inputs.copy_(sent, non_blocking=True)
            channel.repeat(size, partial(self._forward, inputs, outputs))
            received.copy_(outputs, non_blocking=True)
        channel.wait()
        answers = received.numpy()[:rows]
        return answers[:, : self._actions].copy(), answers[:, self._actions :].copy()

    def _forward(self, inputs: Tensor, outputs: Tensor) -> None:
        dtype = next(self._tower.parameters()).dtype
        outputs.copy_(torch.cat(self._tower(inputs.to(dtype)), dim=1))


class FusedBlock(nn.Module):
    """A `Block` of convolutions as two kernels of cuDNN, in place of seven."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.first, self.second = block.first, block.second

    @staticmethod
    def suits(block: Block) -> bool:
        weight = block.first.weight
        has_cudnn = weight.is_cuda and torch.version.cuda is not None  # AMD's GPUs are `cuda` too
        return has_cudnn and weight.ndim == 4 and len(weight) % 8 == 0

    def forward(self, x: Tensor) -> Tensor:
        first, second, shape = self.first, self.second, ((1, 1), (1, 1), (1, 1), 1)
        inner = torch.cudnn_convolution_relu(x, first.weight, first.bias, *shape)
        return torch.cudnn_convolution_add_relu(inner, second.weight, x, 1, second.bias, *shape)


def padded(rows: int) -> int:
    """A recorded graph has one size. These are few, and at most a quarter too large."""
    step = max(SMALLEST_BATCH, 2 ** (rows - 1).bit_length() // 8)
    return -(-rows // step) * step
