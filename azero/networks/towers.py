"""The built-in networks: residual towers with a policy head and a value head.

They have no normalisation layers. Each block starts as the identity, which keeps training stable
without them, and makes inference cheaper.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from azero.errors import AzeroError
from azero.game.contract import Sizes

HEAD_PLANES = 8
SUMMARY_UNITS = 64


class Block(nn.Module):
    """Two layers and a shortcut."""

    def __init__(self, layer: Callable[[], nn.Linear | nn.Conv2d]) -> None:
        super().__init__()
        self.first, self.second = layer(), layer()
        for parameter in self.second.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(x).relu_())
        return change.add_(x).relu_()


class Tower(nn.Module):
    """A trunk that turns observations into features, and heads that read them."""

    def __init__(self, trunk: list[nn.Module], sizes: Sizes) -> None:
        super().__init__()
        self.trunk, self.sizes = nn.Sequential(*trunk), sizes

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.trunk(observations))

    def heads(self, features: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def new_cell_head(self) -> nn.Module:
        """A head that reads a number for each cell of the observation."""
        raise NotImplementedError


class FlatTower(Tower):
    """Its trunk ends in a row of `features` numbers."""

    def __init__(self, trunk: list[nn.Module], features: int, sizes: Sizes) -> None:
        super().__init__(trunk, sizes)
        self.policy = nn.Linear(features, sizes.actions)
        self.value = nn.Linear(features, sizes.seats)

    def heads(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.policy(features), self.value(features).tanh()

    def new_cell_head(self) -> nn.Module:
        return nn.Linear(self.value.in_features, self.sizes.cells)


class BoardTower(Tower):
    """Its trunk ends in planes, which give each cell's logit. What is learned about a shape in one
    place then holds everywhere. The value, and any other action, read a summary of the board."""

    def __init__(self, trunk: list[nn.Module], width: int, sizes: Sizes) -> None:
        super().__init__(trunk, sizes)
        self._width = width
        self.cells = self.new_cell_head()
        self.summary = nn.Sequential(
            nn.Linear(2 * width, SUMMARY_UNITS),
            nn.ReLU(inplace=True),
            nn.Linear(SUMMARY_UNITS, sizes.seats + sizes.actions - sizes.cells),
        )

    def heads(self, features: Tensor) -> tuple[Tensor, Tensor]:
        board, seats = self.sizes.observation_shape[1:], self.sizes.seats
        pooled = [pool(features, board) for pool in (functional.avg_pool2d, functional.max_pool2d)]
        summary = self.summary(torch.cat(pooled, dim=1).flatten(1))
        logits = torch.cat([self.cells(features), summary[:, seats:]], dim=1)
        return logits, summary[:, :seats].tanh()

    def new_cell_head(self) -> nn.Module:
        return nn.Sequential(nn.Conv2d(self._width, 1, 1), nn.Flatten())


def dense_tower(sizes: Sizes, width: int, blocks: int) -> Tower:
    """Fully connected layers of `width` units. On small boards, the strongest for a CPU's time."""
    stem = [
        nn.Flatten(),
        nn.Linear(math.prod(sizes.observation_shape), width),
        nn.ReLU(inplace=True),
    ]
    body = [Block(lambda: nn.Linear(width, width)) for _ in range(blocks)]
    return FlatTower([*stem, *body], width, sizes)


def conv_tower(sizes: Sizes, width: int, blocks: int) -> Tower:
    """Convolutions, with fully connected heads."""
    trunk = _convolutions(sizes, width, blocks)
    neck = [nn.Conv2d(width, HEAD_PLANES, 1), nn.ReLU(inplace=True), nn.Flatten()]
    return FlatTower([*trunk, *neck], HEAD_PLANES * sizes.cells, sizes)


def board_tower(sizes: Sizes, width: int, blocks: int) -> Tower:
    """Convolutions throughout, for a game whose first actions are the cells of its observation."""
    trunk = _convolutions(sizes, width, blocks)
    if sizes.actions < sizes.cells:
        raise AzeroError("a board network needs an action for each cell; set network.kind=conv")
    return BoardTower(trunk, width, sizes)


def _convolutions(sizes: Sizes, width: int, blocks: int) -> list[nn.Module]:
    """3 x 3 convolutions of `width` planes."""
    if len(sizes.observation_shape) != 3:
        raise AzeroError(
            "a conv network needs observations of (planes, rows, columns), not "
            f"{sizes.observation_shape}; set network.kind=dense"
        )
    stem = [nn.Conv2d(sizes.observation_shape[0], width, 3, padding=1), nn.ReLU(inplace=True)]
    return [*stem, *(Block(lambda: nn.Conv2d(width, width, 3, padding=1)) for _ in range(blocks))]


TOWERS = {"dense": dense_tower, "conv": conv_tower, "board": board_tower}
