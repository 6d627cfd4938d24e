"""Muon: momentum, with each matrix's update made nearly orthogonal (Jordan and others, 2024).

Torch has one too, but it takes no convolutions, and always works in bfloat16, which is very slow
on a processor without it.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 4


class Muon(torch.optim.Optimizer):
    """Updates are scaled to be as large as AdamW's, so that the two share a learning rate."""

    def __init__(
        self, matrices: Iterable[Tensor], rate: Tensor, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": rate, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        alike, decay = defaultdict(list), 1 - group["lr"] * group["weight_decay"]
        for matrix in group["params"]:
            if matrix.grad is not None:
                alike[matrix.shape].append(matrix)
        for matrices in alike.values():
            gradients = torch.stack([self._look_ahead(matrix) for matrix in matrices]).flatten(2)
            updates = orthogonalise(gradients, self._dtype).float()
            updates *= 0.2 * max(updates.shape[1:]) ** 0.5 * group["lr"]
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(decay).sub_(update.view_as(matrix))

    def _look_ahead(self, matrix: Tensor) -> Tensor:
        """Nesterov's momentum."""
        assert matrix.grad is not None
        if not self.state[matrix]:
            self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        momentum = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
        return matrix.grad.lerp(momentum, MOMENTUM)


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """A stack of matrices with their singular values moved close to 1, by Newton and Schulz."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x: Tensor = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    x = x.mT if is_tall else x
    a, b, c = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return (x.mT if is_tall else x).contiguous()
