"""Self-play on a GPU beside mctx with pgx: Othello, with one network of 6 blocks of 128 planes.

    python benchmarks/gpu.py

It needs JAX built for CUDA. First both sides' outputs are checked against torch on the CPU. Then
each plays with 32 simulations of Gumbel search a move, in half precision, on pgx's two input
planes. Each side has several batch sizes to choose its best from.
"""

import math
import os
import time
from functools import partial
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or JAX takes most of the memory

import jax
import jax.numpy as jnp
import numpy as np
import pgx
import torch
from peer import search
from pgx.experimental import auto_reset
from timing import median_seconds

import azero
from azero.evaluators import Evaluator
from azero.evaluators.device import CPU
from azero.evaluators.torch import TorchEvaluator, find_device, torch_evaluator
from azero.game import Array, CompiledGame, compiled
from azero.game.contract import Sizes
from azero.game.probe import Probe
from azero.networks.modules import weights_of
from azero.networks.towers import conv_tower
from azero.parallel.threads import count_workers, run_in_threads
from azero.train.recipes.defaults import gpu_workers
from azero.train.recipes.schema import SelfPlay
from azero.train.selfplay.worker import Task, Worker
from azero.train.trajectories import Trajectories

WIDTH, BLOCKS, SIMULATIONS = 128, 6, 32
MOVES = 64
"""On each board: about one whole game."""


@compiled
def observe_discs(state: Array, params: Array, planes: Array) -> None:
    for cell in range(128):
        planes[cell] = state[cell // 64] >> cell % 64 & 1


def jax_network(weights: dict[str, Any], observations: Any) -> tuple[Any, Any]:
    def convolve(name: str, x: Any) -> Any:
        layout = ("NHWC", "OHWI", "NHWC")
        kernel, bias = weights[f"trunk.{name}.weight"], weights[f"trunk.{name}.bias"]
        return jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", None, None, layout) + bias

    def head(name: str) -> Any:
        return (x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]).astype("float32")

    x = jax.nn.relu(convolve("0", observations.astype("float16")))
    for block in range(2, 2 + BLOCKS):
        inner = jax.nn.relu(convolve(f"{block}.first", x))
        x = jax.nn.relu(x + convolve(f"{block}.second", inner))
    x = jax.nn.relu(convolve(str(2 + BLOCKS), x)).transpose(0, 3, 1, 2).reshape(len(x), -1)
    return head("policy"), jnp.tanh(head("value"))[:, 0]


def peer_rate(weights: dict[str, Any], boards: int) -> float:
    env, key = pgx.make("othello"), jax.random.PRNGKey(0)

    def move(weights: Any, states: Any, key: Any) -> tuple[Any, None]:
        actions = search(env, jax_network, "gumbel", SIMULATIONS, weights, key, states)
        step = jax.vmap(auto_reset(env.step, env.init))
        return step(states, actions, jax.random.split(key, boards)), None

    def play(weights: Any) -> Any:
        states = jax.vmap(env.init)(jax.random.split(key, boards))
        return jax.lax.scan(partial(move, weights), states, jax.random.split(key, MOVES))[0].rewards

    compiled_play = jax.jit(play).lower(weights).compile()
    started = time.perf_counter()
    compiled_play(weights).block_until_ready()
    return boards * MOVES * SIMULATIONS / (time.perf_counter() - started)


def our_rates(
    game: CompiledGame, evaluator: Evaluator, threads: int, boards: int, cache: bool
) -> tuple[float, float]:
    """Simulations and evaluations a second."""
    recipe = SelfPlay(simulations=SIMULATIONS, select="gumbel", opening_moves=0, cache=cache)
    worker, blank = Worker(game, recipe, boards), Trajectories.blank(0, 0, 2)
    for moves in (2, MOVES):  # the first compiles
        orders = [Task(boards * moves, math.inf, seed, blank) for seed in range(threads)]
        started = time.perf_counter()
        done = run_in_threads([partial(worker.play, evaluator, order) for order in orders])
    seconds = time.perf_counter() - started
    simulations, evaluations = (
        sum(d.totals[k] for d in done) for k in ("simulations", "evaluations")
    )
    return simulations / seconds, evaluations / seconds


def main() -> None:
    device, game = find_device("cuda"), azero.load_game("othello")
    assert isinstance(game, CompiledGame)
    game.rules, game.observation_shape = game.rules._replace(observe=observe_discs), (2, 8, 8)
    torch.manual_seed(0)
    module = conv_tower(Sizes.of(game), WIDTH, BLOCKS)
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.8 * max(parameter[0].numel(), 16) ** -0.5)
    evaluator = torch_evaluator(module, device)
    weights = {
        name: jnp.asarray(w.transpose(0, 2, 3, 1) if w.ndim == 4 else w, "float16")
        for name, w in weights_of(module).items()
    }

    seen = Probe(game).observations()
    logits, values = TorchEvaluator(module, CPU)(seen)
    ours = [evaluator(seen) for _ in range(4)][-1]  # by then it replays a graph
    for name, outputs in (
        ("ours", ours),
        ("JAX", jax_network(weights, seen.transpose(0, 2, 3, 1))),
    ):
        theirs = np.asarray(outputs[0]), np.reshape(outputs[1], (len(seen), -1))[:, 0]
        error = max(np.abs(theirs[0] - logits).max(), np.abs(theirs[1] - values[:, 0]).max())
        print(
            f"{name}: largest difference from the CPU {error:.4f}; logits span {np.ptp(logits):.1f}"
        )
        assert error < 0.03

    threads = gpu_workers(count_workers(None))
    print(f"\n{torch.cuda.get_device_name()}, {threads} search threads")
    batch = np.resize(seen, (1024, *seen.shape[1:]))
    jobs = [lambda: [evaluator(batch) for _ in range(50)]] * threads
    seconds = median_seconds({"": partial(run_in_threads, jobs)}, 3)[""]
    print(f"our network alone: {50 * threads * len(batch) / seconds:,.0f} evaluations/s")
    for boards in (256, 512, 1024):
        for cache in (False, True):
            rates = our_rates(game, evaluator, threads, boards, cache)
            print(
                f"ours, {threads} x {boards} games, cache {'on' if cache else 'off'}: "
                f"{rates[0]:,.0f} simulations/s, {rates[1]:,.0f} evaluations/s"
            )
    for boards in (1024, 4096):
        print(f"mctx, {boards} games: {peer_rate(weights, boards):,.0f} simulations/s")


if __name__ == "__main__":
    main()
