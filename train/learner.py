"""The learner: it moves the network towards what search found."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from azero.errors import NetworkError
from azero.jit import Array
from azero.networks.modules import load_weights, weights_of
from azero.storage import group, prefixed

from .muon import Muon
from .recipe import Learning
from .samples import ILLEGAL, Samples

NARROWEST_FOR_MUON = 16
"""Thinner matrices, such as the heads', do better with AdamW."""


class Learner:
    def __init__(self, module: nn.Module, recipe: Learning, device: torch.device) -> None:
        self.module = module.to(device)
        self._recipe, self._device = recipe, device
        self._bfloat16 = _has_fast_bfloat16(device)
        self._parameters = {n: p for n, p in module.named_parameters() if p.requires_grad}
        matrices = [p for p in self._parameters.values() if _suits_muon(p)]
        others = [p for p in self._parameters.values() if not _suits_muon(p)]
        self._muon = Muon(
            matrices, recipe.weight_decay, torch.bfloat16 if self._bfloat16 else torch.float32
        )
        self._adam = torch.optim.AdamW([{"params": others}], weight_decay=0, fused=True)

    def step(self, samples: Samples, rate_factor: float) -> tuple[float, float]:
        """Take one gradient step. Returns the policy loss and the value loss before it."""
        observations, policies, values = (torch.from_numpy(a).to(self._device) for a in samples)
        self.module.train()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bfloat16):
            logits, predictions = self.module(observations)
        log_priors = logits.float().masked_fill(policies == ILLEGAL, -1e9).log_softmax(dim=1)
        policy_loss = -(policies.clamp(min=0) * log_priors).sum() / len(policies)
        value_loss = nn.functional.mse_loss(predictions.float(), values)
        loss = policy_loss + self._recipe.value_weight * value_loss
        _require_finite(loss)
        loss.backward()
        for optimiser in (self._muon, self._adam):
            optimiser.param_groups[0]["lr"] = self._recipe.learning_rate * rate_factor
            optimiser.step()
            optimiser.zero_grad()
        return policy_loss.item(), value_loss.item()

    def weights(self) -> dict[str, Array]:
        for parameter in self._parameters.values():
            _require_finite(parameter)
        return weights_of(self.module)

    def state(self) -> dict[str, Array]:
        """The weights and the optimisers' memory."""
        arrays = prefixed("weights", self.weights())
        for name, parameter in self._parameters.items():
            memory = self._optimiser_of(parameter).state.get(parameter, {})
            arrays |= prefixed(f"optimiser/{name}", {k: v.cpu().numpy() for k, v in memory.items()})
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        load_weights(self.module, group("weights", arrays))
        for name, parameter in self._parameters.items():
            self._optimiser_of(parameter).state[parameter] = {
                key: torch.tensor(array, device=self._device)
                for key, array in group(f"optimiser/{name}", arrays).items()
            }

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
