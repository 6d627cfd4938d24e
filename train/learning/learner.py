"""The learner: it moves the network towards what search found."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from azero.errors import NetworkError
from azero.evaluators.channel import Channel
from azero.jit import Array
from azero.networks.modules import load_weights, weights_of
from azero.networks.towers import Tower
from azero.storage import group, prefixed

from ..recipes.schema import Learning
from .muon import Muon
from .samples import ILLEGAL, Samples

NARROWEST_FOR_MUON = 16
"""Thinner matrices, such as the heads', do better with AdamW."""


class Learner:
    """Each step works on the same tensors and waits for nothing, so that a GPU can replay it.

    With `ownership`, one of our towers gets a further head, which only training uses.
    """

    def __init__(
        self, module: nn.Module, recipe: Learning, device: torch.device, ownership: bool = False
    ) -> None:
        self.module, self._recipe = module, recipe
        self._model = nn.ModuleDict({"network": module})
        self._weights = {"policy": 1.0, "value": recipe.value_weight}
        if isinstance(module, Tower):
            if ownership and recipe.ownership_weight:
                self._model["ownership"] = module.new_cell_head()
                self._weights["ownership"] = recipe.ownership_weight
            self._model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._channel = Channel(device, records=isinstance(module, Tower))
        with self._channel.open():
            self._model.to(device)
            self._rate = torch.zeros((), device=device)
            self._losses = torch.zeros(len(self._weights), device=device)
        self._batch: list[Tensor] = []
        self._steps = 0
        self._bfloat16 = _has_fast_bfloat16(device)
        self._parameters = {n: p for n, p in self._model.named_parameters() if p.requires_grad}
        matrices = [p for p in self._parameters.values() if _suits_muon(p)]
        others = [p for p in self._parameters.values() if not _suits_muon(p)]
        dtype = torch.bfloat16 if self._bfloat16 else torch.float32
        self._muon = Muon(matrices, self._rate, recipe.weight_decay, dtype)
        self._adam = torch.optim.AdamW(
            [{"params": others}],
            self._rate,
            weight_decay=0,
            fused=True,
            capturable=device.type == "cuda",
        )

    def seed(self, seed: int) -> None:
        """For a user's network with dropout."""
        with self._channel.open():
            torch.manual_seed(seed)

    def step(self, samples: Samples, rate_factor: float) -> None:
        """Take one gradient step. Every batch must be of one size."""
        columns = list(map(torch.from_numpy, samples))
        self._channel.wait()  # or the copies would, while they keep other threads from launching
        with self._channel.open():
            self._batch = self._batch or [c.to(self._channel.device, copy=True) for c in columns]
            for kept, column in zip(self._batch, columns, strict=True):
                kept.copy_(column)
            self._rate.fill_(self._recipe.learning_rate * rate_factor)
            self._channel.repeat("step", self._descend)
        self._steps += 1

    def losses(self) -> dict[str, float]:
        """The mean of each loss, over the steps since this was last asked."""
        self._channel.wait()
        with self._channel.open():
            means, self._steps = self._losses.cpu() / self._steps, 0
            self._losses.zero_()
        _require_finite(means)
        return dict(zip(self._weights, means.tolist(), strict=True))

    def weights(self) -> dict[str, Array]:
        """Those of the network that plays."""
        self._channel.wait()
        weights = weights_of(self.module)
        for name, _ in self.module.named_parameters():
            _require_finite(torch.from_numpy(weights[name]))
        return weights

    def state(self) -> dict[str, Array]:
        """The weights and the optimisers' memory."""
        self._channel.wait()
        arrays = prefixed("weights", weights_of(self._model))
        for name, parameter in self._parameters.items():
            for key, tensor in self._optimiser_of(parameter).state.get(parameter, {}).items():
                arrays[f"optimiser/{name}/{key}"] = tensor.cpu().numpy().copy()
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        with self._channel.open():
            load_weights(self._model, group("weights", arrays))
            for name, parameter in self._parameters.items():
                memory = self._optimiser_of(parameter).state[parameter]
                for key, array in group(f"optimiser/{name}", arrays).items():
                    like = self._rate if key == "step" else parameter  # for its layout
                    memory[key] = torch.empty_like(like).copy_(torch.tensor(array).view(like.shape))

    def _descend(self) -> None:
        losses = self._measure(*self._batch)
        self._model.zero_grad()
        weighted = [loss * w for loss, w in zip(losses, self._weights.values(), strict=True)]
        torch.autograd.backward(weighted)
        self._muon.step()
        self._adam.step()
        self._losses += torch.stack(losses).detach()

    def _measure(
        self, observations: Tensor, policies: Tensor, values: Tensor, ownership: Tensor
    ) -> list[Tensor]:
        module, extra = self.module.train(), []
        device = self._channel.device.type
        with torch.autocast(device, torch.bfloat16, self._bfloat16, cache_enabled=False):
            if isinstance(module, Tower) and "ownership" in self._model:
                logits, predictions = module.heads(features := module.trunk(observations))
                extra = [mse_loss(self._model["ownership"](features).float().tanh(), ownership)]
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


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
