"""How fast one core runs and trains each network. Time to strength follows these figures.

python benchmarks/networks.py [GAME]
"""

import sys
from functools import partial

import numpy as np
import torch
from timing import median_seconds

import azero
from azero.evaluators.export import export_graph
from azero.evaluators.onnx import OnnxEvaluator, calibrate
from azero.game.contract import Sizes
from azero.game.probe import Probe
from azero.networks.checkpoint import Architecture
from azero.networks.graph import with_weights
from azero.networks.modules import build_module, weights_of
from azero.train.learning.device import find_learner_device
from azero.train.learning.learner import Learner
from azero.train.learning.samples import Samples
from azero.train.recipes.schema import Learning

NETWORKS = (
    Architecture(kind="dense", width=128, blocks=2),
    Architecture(kind="dense", width=256, blocks=2),
    Architecture(kind="conv", width=32, blocks=3),
)
INFERENCE_BATCH, TRAINING_BATCH = 256, 2048


def main() -> None:
    torch.set_num_threads(1)
    game = azero.load_game(sys.argv[1] if len(sys.argv) > 1 else "connect4")
    seen = Probe(game).observations()
    observations = np.resize(seen, (TRAINING_BATCH, *game.observation_shape))
    policies = np.full((TRAINING_BATCH, game.actions), 1 / game.actions, np.float32)
    values, ownership = (np.zeros((TRAINING_BATCH, width), "f4") for width in (game.seats, 0))
    samples = Samples(observations, policies, values, ownership)
    print("network        int8/s     fp32/s  training samples/s")
    for network in NETWORKS:
        module = build_module(Sizes.of(game), network)
        graph = export_graph(module, game.observation_shape)
        model, batch = (
            with_weights(graph or b"", weights_of(module)),
            observations[:INFERENCE_BATCH],
        )
        jobs = {
            "int8": calibrate(model, batch, policies[:INFERENCE_BATCH] > 0),
            "fp32": OnnxEvaluator(model),
        }
        seconds = median_seconds({name: partial(job, batch) for name, job in jobs.items()}, 30)
        learner = Learner(module, Learning(), find_learner_device("cpu"))
        step = median_seconds({"step": partial(learner.step, samples, 1)}, 5)["step"]
        rates = "".join(f"{INFERENCE_BATCH / each:>11,.0f}" for each in seconds.values())
        name = f"{network.kind} {network.width}x{network.blocks}"
        print(f"{name:<11}{rates}{TRAINING_BATCH / step:>19,.0f}")


if __name__ == "__main__":
    main()
