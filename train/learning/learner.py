"""The learner: it moves the network towards what search found."""

import warnings
from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from azero.errors import NetworkError
from azero.evaluators.device import Device
from azero.evaluators.stream import DeviceStream
from azero.jit import Array
from azero.networks.modules import load_weights, weights_of
from azero.networks.towers import Tower
from azero.storage import group, prefixed

from ..recipes.schema import Learning
from .muon import Muon
from .samples import ILLEGAL, UNKNOWN, Samples

NARROWEST_FOR_MUON = 16
"""Thinner matrices, such as the heads', do better with AdamW."""


class Learner:
    """loss = cross-entropy(search's policy, priors) + value_weight · (value - target)²

    With `ownership`, one of our towers gets a further head, which only training uses, and a further
    squared error. Each step works on the same tensors, so that a GPU can replay it as a graph.
    """

    def __init__(
        self, module: nn.Module, recipe: Learning, device: Device, ownership: bool = False
    ) -> None:
        self.module, self._recipe = module, recipe
        self._model = nn.ModuleDict({"network": module})
        self._loss_weights = {"policy": 1.0, "value": recipe.value_weight}
        if isinstance(module, Tower):
            if ownership and recipe.ownership_weight:
                self._model["ownership"] = module.new_cell_head()
                self._loss_weights["ownership"] = recipe.ownership_weight
            self._model.to(memory_format=device.memory_format)  # type: ignore[call-overload]
        else:  # a user's network may do different work in each step
            device = device._replace(cuda_graphs=False)
        self._stream = DeviceStream(device)
        with self._stream.active():
            self._model.to(device.type)
            self._rate = torch.zeros((), device=device.type)
            self._losses = torch.zeros(len(self._loss_weights), device=device.type)
        self._buffers: list[tuple[Tensor, Tensor]] = []
        """For each column of a batch, a tensor on the host and one on the device."""
        self._steps = 0
        self._bfloat16 = device.low_precision
        self._parameters = {n: p for n, p in self._model.named_parameters() if p.requires_grad}
        matrices = [p for p in self._parameters.values() if _suits_muon(p)]
        others = [p for p in self._parameters.values() if not _suits_muon(p)]
        dtype = torch.bfloat16 if self._bfloat16 else torch.float32
        self._muon = Muon(matrices, self._rate, recipe.weight_decay, dtype)
        self._adam = torch.optim.AdamW(
            [{"params": others}],
            self._rate,
            weight_decay=0,
            fused=device.fused_kernels,
            capturable=device.cuda_graphs,
        )

    def seed(self, seed: int) -> None:
        """For a user's network with dropout."""
        with self._stream.active():
            torch.manual_seed(seed)

    def step(self, samples: Samples, rate_factor: float) -> None:
        """Take one gradient step. Every batch must be of one size."""
        if not self._buffers:
            with self._stream.active():
                self._buffers = [self._stream.buffers(*column.shape) for column in samples]
        self._stream.wait()  # the last step may still be reading them
        for (on_host, _), column in zip(self._buffers, samples, strict=True):
            on_host.numpy()[:] = column
        with self._stream.active():
            self._rate.fill_(self._recipe.learning_rate * rate_factor)
            self._stream.run_as_graph("step", self._descend)
        self._steps += 1

    def losses(self) -> dict[str, float]:
        """The mean of each loss, over the steps since this was last asked."""
        self._stream.wait()
        with self._stream.active():
            means, self._steps = self._losses.cpu() / self._steps, 0
            self._losses.zero_()
        _require_finite(means)
        return dict(zip(self._loss_weights, means.tolist(), strict=True))

    def weights(self) -> dict[str, Array]:
        """Those of the network that plays."""
        self._stream.wait()
        weights = weights_of(self.module)
        for name, _ in self.module.named_parameters():
            _require_finite(torch.from_numpy(weights[name]))
        return weights

    def state(self) -> dict[str, Array]:
        """The weights and the optimisers' state."""
        self._stream.wait()
        arrays = prefixed("weights", weights_of(self._model))
        for name, parameter in self._parameters.items():
            for key, tensor in self._optimiser_of(parameter).state.get(parameter, {}).items():
                arrays[f"optimiser/{name}/{key}"] = tensor.cpu().numpy().copy()
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        with self._stream.active():
            load_weights(self._model, group("weights", arrays))
            for name, parameter in self._parameters.items():
                optimiser_state = self._optimiser_of(parameter).state[parameter]
                for key, array in group(f"optimiser/{name}", arrays).items():
                    like = self._rate if key == "step" else parameter  # for its layout
                    optimiser_state[key] = torch.empty_like(like).copy_(
                        torch.tensor(array).view(like.shape)
                    )

    def _descend(self) -> None:
        batch = [device.copy_(host, non_blocking=True) for host, device in self._buffers]
        losses = self._losses_of(*batch)
        self._model.zero_grad()
        weighted = [loss * w for loss, w in zip(losses, self._loss_weights.values(), strict=True)]
        torch.autograd.backward(weighted)
        self._muon.step()
        with warnings.catch_warnings():  # that the steps before a graph is recorded are not in one
            warnings.filterwarnings("ignore", "This instance was constructed with capturable=True")
            self._adam.step()
        self._losses += torch.stack(losses).detach()

    def _losses_of(
        self, observations: Tensor, policies: Tensor, values: Tensor, ownership: Tensor
    ) -> list[Tensor]:
        module, extra = self.module.train(), []
        device = self._stream.device.type
        with torch.autocast(device, torch.bfloat16, self._bfloat16, cache_enabled=False):
            if isinstance(module, Tower) and "ownership" in self._model:
                logits, predictions = module.heads(features := module.trunk(observations))
                owners = self._model["ownership"](features).float().tanh()
                extra = [mse_loss(owners, torch.where(ownership == UNKNOWN, owners, ownership))]
            else:
                logits, predictions = module(observations)
        log_priors = logits.float().masked_fill(policies == ILLEGAL, -1e9).log_softmax(dim=1)
        policy_loss = -(policies.clamp(min=0) * log_priors).sum() / len(policies)
        return [policy_loss, mse_loss(predictions.float(), values), *extra]

    def _optimiser_of(self, parameter: Tensor) -> torch.optim.Optimizer:
        return self._muon if _suits_muon(parameter) else self._adam


def _suits_muon(parameter: Tensor) -> bool:
    return parameter.ndim >= 2 and min(parameter.flatten(1).shape) >= NARROWEST_FOR_MUON


def _require_finite(tensor: Tensor) -> None:
    if not tensor.isfinite().all():
        raise NetworkError(
            "training gave a NaN or infinite number; the last good checkpoint is kept. "
            "Try a lower learner.learning_rate"
        )
