"""Inference on a GPU, for many search threads at once.

Each call borrows a replica: a copy of the network with a stream of its own. So one thread's search,
copies and inference overlap with those of the other threads.
"""

import copy
from collections import deque
from functools import partial

import torch
from torch import Tensor, nn

from azero.evaluators.device import Device
from azero.evaluators.stream import DeviceStream
from azero.jit import Array
from azero.networks.towers import Block, Tower

SMALLEST_BATCH = 32


class GpuEvaluator:
    """Runs a frozen copy of one of our towers. Several threads may share one.

    Replicas are slow to set up, so it shares those of an `earlier` evaluator of the same
    architecture. A replica takes the weights of whichever evaluator borrows it.
    """

    def __init__(self, tower: Tower, device: Device, earlier: "GpuEvaluator | None" = None) -> None:
        self._stream: DeviceStream = earlier._stream if earlier else DeviceStream(device)
        self._idle: deque[Replica] = earlier._idle if earlier else deque()
        dtype = torch.float16 if device.low_precision else torch.float32
        with self._stream.active():
            self._tower = copy.deepcopy(tower).requires_grad_(False).eval()
            self._tower.to(device.type, dtype, memory_format=device.memory_format)  # type: ignore[call-overload]
        self._stream.wait()

    def __call__(self, observations: Array) -> tuple[Array, Array]:
        try:
            replica = self._idle.pop()
        except IndexError:
            replica = Replica(self._tower, self._stream.device)
        outputs = replica.evaluate(self._tower, observations)
        self._idle.append(replica)
        return outputs


class Replica:
    def __init__(self, tower: Tower, device: Device) -> None:
        self._stream, self._source = DeviceStream(device), tower
        self._actions, self._seats = tower.sizes.actions, tower.sizes.seats
        self._buffers: dict[int, tuple[Tensor, ...]] = {}
        """By batch size: the inputs on the host and on the device, then the outputs likewise."""
        with self._stream.active():
            self._tower = copy.deepcopy(tower)
        for index, layer in enumerate(self._tower.trunk):
            if device.fused_kernels and isinstance(layer, Block) and FusedBlock.suits(layer):
                self._tower.trunk[index] = FusedBlock(layer)

    def evaluate(self, tower: Tower, observations: Array) -> tuple[Array, Array]:
        rows, stream = len(observations), self._stream
        if (size := padded(rows)) not in self._buffers:
            with stream.active():
                self._buffers[size] = (
                    *stream.buffers(size, *observations.shape[1:]),
                    *stream.buffers(size, self._actions + self._seats),
                )
        host_inputs, _, host_outputs, _ = buffers = self._buffers[size]
        host_inputs.numpy()[:rows] = observations
        with stream.active():
            if tower is not self._source:
                self._source = tower
                for ours, theirs in zip(self._tower.parameters(), tower.parameters(), strict=True):
                    ours.copy_(theirs)
            stream.run_as_graph(size, partial(self._forward, *buffers))
        stream.wait()
        outputs = host_outputs.numpy()[:rows]
        return outputs[:, : self._actions].copy(), outputs[:, self._actions :].copy()

    def _forward(
        self, host_inputs: Tensor, inputs: Tensor, host_outputs: Tensor, outputs: Tensor
    ) -> None:
        inputs.copy_(host_inputs, non_blocking=True)
        dtype = next(self._tower.parameters()).dtype
        outputs.copy_(torch.cat(self._tower(inputs.to(dtype)), dim=1))
        host_outputs.copy_(outputs, non_blocking=True)


class FusedBlock(nn.Module):
    """A `Block` of convolutions as two kernels of cuDNN, in place of seven."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.first, self.second = block.first, block.second

    @staticmethod
    def suits(block: Block) -> bool:
        weight = block.first.weight
        return weight.ndim == 4 and len(weight) % 8 == 0

    def forward(self, x: Tensor) -> Tensor:
        first, second, shape = self.first, self.second, ((1, 1), (1, 1), (1, 1), 1)
        inner = torch.cudnn_convolution_relu(x, first.weight, first.bias, *shape)
        return torch.cudnn_convolution_add_relu(inner, second.weight, x, 1, second.bias, *shape)


def padded(rows: int) -> int:
    """`rows` rounded up to a multiple of 32 or more, because each size needs its own CUDA graph.

    Above 128 rows, the padding is under a quarter.
    """
    step = max(SMALLEST_BATCH, 2 ** (rows - 1).bit_length() // 8)
    return -(-rows // step) * step
