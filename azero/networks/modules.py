"""Making a torch module for a game: one of our towers, or the user's own."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

import torch
from torch import nn

from azero.errors import AzeroError, NetworkError, summary
from azero.files import import_file, user_path
from azero.game.contract import Sizes
from azero.jit import Array
from azero.networks.checkpoint import Architecture
from azero.networks.towers import TOWERS

MAX_WEIGHTS = 200_000_000
TRIAL_SIZES = Sizes((3, 5, 5), 26, 2)

NetworkFactory: TypeAlias = Callable[[tuple[int, ...], int, int], nn.Module]
"""Makes a network from the observation shape, the number of actions and the number of seats."""


def find_factory(network: str | NetworkFactory) -> NetworkFactory:
    """The class or function that `my_net.py:Net` names."""
    if not isinstance(network, str):
        return network
    path, _, name = network.rpartition(":")
    if not path.endswith(".py"):
        raise AzeroError(f"cannot read the network {network!r}; write it as my_net.py:Net")
    factory: NetworkFactory | None = getattr(import_file(user_path(path)), name, None)
    if not callable(factory):
        raise AzeroError(f"{path} defines no class or function called {name!r}")
    return factory


def build_module(
    sizes: Sizes, architecture: Architecture, factory: NetworkFactory | None = None
) -> nn.Module:
    """A network with fresh weights. `factory` makes it if the architecture is the user's own."""
    if architecture.kind != "custom":
        return _build_tower(sizes, architecture)
    if factory is None:
        raise AzeroError(
            f"the network {architecture.name} is defined in your own file; "
            f"name it, as in network=my_net.py:{architecture.name} for an agent, or "
            f"--network my_net.py:{architecture.name} for training"
        )
    expected = [(2, sizes.actions), (2, sizes.seats)]
    try:
        module = factory(*sizes)
        with torch.no_grad():
            outputs = module.eval()(torch.zeros(2, *sizes.observation_shape))
        shapes = [tuple(output.shape) for output in outputs]
    except Exception as error:
        raise NetworkError(
            f"{architecture.name}(observation_shape, actions, seats) must make a module that takes "
            f"a batch of {sizes.observation_shape} observations, but: {summary(error)}"
        ) from error
    if shapes != expected:
        raise NetworkError(
            f"for 2 observations {architecture.name} must give logits and values of shapes "
            f"{expected[0]} and {expected[1]}, not {shapes}"
        )
    return module


def _build_tower(sizes: Sizes, architecture: Architecture) -> nn.Module:
    build = partial(TOWERS[architecture.kind], sizes, architecture.width, architecture.blocks)
    with torch.device("meta"):  # which allocates nothing
        weights = sum(parameter.numel() for parameter in build().parameters())
    if weights > MAX_WEIGHTS:
        raise AzeroError(
            f"the network would have {weights:,} weights, over the limit of {MAX_WEIGHTS:,}; "
            "lower network.width or network.blocks"
        )
    return build()


def trial_tower() -> nn.Module:
    """A small network with every kind of layer, always the same, for testing a device."""
    tower, random = TOWERS["board"](TRIAL_SIZES, 16, 1), torch.Generator().manual_seed(0)
    for parameter in tower.parameters():
        nn.init.normal_(parameter, std=0.1, generator=random)
    return tower


def weights_of(module: nn.Module) -> dict[str, Array]:
    """A copy of a module's parameters and buffers, wherever it runs."""
    return {name: tensor.cpu().numpy().copy("C") for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Mapping[str, Array]) -> None:
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        raise AzeroError(
            "the saved weights do not fit the network; has its code changed?"
        ) from error
