"""The built-in networks: residual towers with a policy head and a value head.

They have no normalisation layers. Each block starts as the identity, which keeps training stable
without them, and inference then has nothing to fold or skip.
"""

import math
from collections.abc import Callable

from torch import Tensor, nn

from azero.errors import AzeroError
from azero.game.contract import Sizes

HEAD_PLANES = 8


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
    """A trunk that turns observations into `features` numbers, and the two heads that read them."""

    def __init__(self, trunk: list[nn.Module], features: int, sizes: Sizes) -> None:
        super().__init__()
        self.trunk = nn.Sequential(*trunk)
        self.policy = nn.Linear(features, sizes.actions)
        self.value = nn.Linear(features, sizes.seats)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.trunk(observations)
        return self.policy(features), self.value(features).tanh()


def dense_tower(sizes: Sizes, width: int, blocks: int) -> Tower:
    """Fully connected layers of `width` units. On small boards these give the most for a CPU."""
    stem = [
        nn.Flatten(),
        nn.Linear(math.prod(sizes.observation_shape), width),
        nn.ReLU(inplace=True),
    ]
    body = [Block(lambda: nn.Linear(width, width)) for _ in range(blocks)]
    return Tower([*stem, *body], width, sizes)


def conv_tower(sizes: Sizes, width: int, blocks: int) -> Tower:
    """3 x 3 convolutions of `width` planes."""
    if len(sizes.observation_shape) != 3:
        raise AzeroError(
            "a conv network needs observations of (planes, rows, columns), not "
            f"{sizes.observation_shape}; set network.kind=dense"
        )
    planes, rows, columns = sizes.observation_shape
    stem = [nn.Conv2d(planes, width, 3, padding=1), nn.ReLU(inplace=True)]
    body = [Block(lambda: nn.Conv2d(width, width, 3, padding=1)) for _ in range(blocks)]
    neck = [nn.Conv2d(width, HEAD_PLANES, 1), nn.ReLU(inplace=True), nn.Flatten()]
    return Tower([*stem, *body, *neck], HEAD_PLANES * rows * columns, sizes)
