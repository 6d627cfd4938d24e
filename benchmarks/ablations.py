"""What each technique is worth: Connect Four trained without it, for the same time.

python benchmarks/ablations.py POSITIONS.tsv [NAME ...] [--minutes 1] [--seeds 3] [--workers N]
"""

import argparse
import contextlib
import statistics
import tempfile
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import azero
from azero.game import Array, Symmetry, compiled, unpack
from azero.games import connect4


@compiled
def observe_discs(state: Array, params: Array, planes: Array) -> None:
    unpack(state[connect4.MINE], params[connect4.BITS :], planes, 0)
    unpack(state[connect4.THEIRS], params[connect4.BITS :], planes, 1)


class RawPlanes(connect4.ConnectFour):  # type: ignore[misc]
    """The network sees each side's discs, and nothing else. The name gets it the same recipe."""

    rules = connect4.ConnectFour.rules._replace(observe=observe_discs)
    name = "connect4"

    def __init__(self) -> None:
        super().__init__()
        self.observation_shape = (2, 6, 7)

    def symmetries(self) -> list[Symmetry]:
        return [self.grid.symmetry(np.fliplr, 2, actions=np.arange(7)[::-1])]


class Variant(NamedTuple):
    settings: dict[str, Any] = {}  # noqa: RUF012
    options: str = ""
    """Of the agent that is measured."""
    patch: tuple[str, Any] | None = None
    """For a technique that has no setting: a constant, and the value that turns it off."""
    game: Any = "connect4"


VARIANTS = {
    "default": Variant(),
    "raw-planes": Variant(game=RawPlanes()),
    "no-solver": Variant({"selfplay.solver": False}, ",solver=false"),
    "puct": Variant({"selfplay.select": "puct", "selfplay.simulations": 48}),
    "hard-priors": Variant({"selfplay.softness": 1, "play.softness": 1}),
    "outcome-only": Variant({"replay.outcome_weight": 1}),
    "no-openings": Variant({"selfplay.opening_moves": 0}),
    "no-symmetry": Variant({"replay.symmetries": False}),
    "no-cache": Variant({"selfplay.cache": False}),
    "no-int8": Variant(patch=("azero.evaluators.onnx.MAX_VALUE_ERROR", 0)),
    "no-muon": Variant(patch=("azero.train.learning.learner.NARROWEST_FOR_MUON", 10**9)),
}


def measure(variant: Variant, seed: int, arguments: argparse.Namespace) -> list[float]:
    """The mistakes at 600 simulations, and those of the network alone."""
    patch = mock.patch(*variant.patch) if variant.patch else contextlib.nullcontext()
    game, workers = variant.game, arguments.workers
    with tempfile.TemporaryDirectory() as out, patch:
        settings = variant.settings | {"strength.tests": 0, "minutes": arguments.minutes}
        run = azero.train.train(game, out=out, seed=seed, settings=settings, workers=workers)
        agents = [f"{run.agent},sims={sims}{variant.options}" for sims in (600, 0)]
        return [azero.evaluate(game, arguments.positions, a, workers=workers).rate for a in agents]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions")
    parser.add_argument("names", nargs="*", help=", ".join(VARIANTS))
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    print("variant       mistakes  network alone  mistakes by seed")
    for name in arguments.names or VARIANTS:
        rows = [measure(VARIANTS[name], seed, arguments) for seed in range(arguments.seeds)]
        searched, alone = map(statistics.fmean, zip(*rows, strict=True))
        each = " ".join(f"{row[0]:.2%}" for row in rows)
        print(f"{name:<14}{searched:>8.2%}{alone:>15.2%}  {each}", flush=True)


if __name__ == "__main__":
    main()
