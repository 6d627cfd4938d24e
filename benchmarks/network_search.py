"""Batched network search beside mctx with pgx, on Connect Four, on all cores.

    python benchmarks/network_search.py

Both search 1,024 varied openings for 64 simulations with the same weights, on pgx's two input
planes. Our cache and solver are off, so every simulation in an open position is an evaluation.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pgx
import torch
from peer import search
from timing import median_seconds

import azero
from azero.agents.base import Turn
from azero.arena.openings import draw_openings
from azero.evaluators.export import export_graph
from azero.evaluators.onnx import OnnxEvaluator, calibrate
from azero.game import Array, CompiledGame, compiled
from azero.game.contract import Sizes
from azero.game.probe import Probe
from azero.networks.graph import with_weights
from azero.networks.modules import weights_of
from azero.networks.towers import dense_tower
from azero.parallel.threads import count_workers, run_in_threads
from azero.search.settings import Selection

TREES, SIMULATIONS, BLOCKS = 1024, 64, 2


@compiled
def observe_as_pgx(state: Array, params: Array, planes: Array) -> None:
    for row in range(6):
        for column in range(7):
            for side in range(2):
                planes[(row * 7 + column) * 2 + side] = state[side] >> (column * 7 + 5 - row) & 1


def jax_network(weights: dict[str, Array], observations: Any) -> tuple[Any, Any]:
    def layer(name: str, x: Any) -> Any:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    x = jax.nn.relu(layer("trunk.1", observations.reshape(len(observations), -1).astype("float32")))
    for block in (f"trunk.{3 + number}" for number in range(BLOCKS)):
        x = jax.nn.relu(x + layer(f"{block}.second", jax.nn.relu(layer(f"{block}.first", x))))
    return layer("policy", x), jnp.tanh(layer("value", x))[:, 0]


def peer_search(
    weights: dict[str, Array], openings: list[azero.Position], select: Selection
) -> tuple[Callable[[], object], Array]:
    """A function that searches every opening with mctx, and the logits at the roots."""
    env, key = pgx.make("connect_four"), jax.random.PRNGKey(0)
    states = jax.vmap(env.init)(jax.random.split(key, TREES))
    for actions in np.array([[int(move) - 1 for move in p.moves] for p in openings]).T:
        states = jax.vmap(env.step)(states, actions)

    jitted = jax.jit(partial(search, env, jax_network, select, SIMULATIONS))
    placed = jax.device_put(weights)
    logits = np.asarray(jax_network(weights, states.observation)[0])
    return lambda: jitted(placed, key, states).block_until_ready(), logits


def our_search(agent: azero.Agent, openings: list[azero.Position]) -> Callable[[], object]:
    threads = count_workers(None)
    shares = [[Turn(b, p, 0) for b, p in enumerate(openings[t::threads])] for t in range(threads)]
    jobs = [partial(agent.seated(len(share)).choose_all, share) for share in shares]
    return partial(run_in_threads, jobs)


def main() -> None:
    game = azero.load_game("connect4")
    assert isinstance(game, CompiledGame)
    game.rules, game.observation_shape = game.rules._replace(observe=observe_as_pgx), (6, 7, 2)
    openings = draw_openings(game, TREES, moves=4, seed=0)
    samples = Probe(game).observations()
    print("network    select    mctx/s   int8/s  ratio   fp32/s  ratio")
    for width in (128, 256):
        torch.manual_seed(0)
        module = dense_tower(Sizes.of(game), width, BLOCKS)
        for parameter in module.parameters():
            torch.nn.init.normal_(parameter, std=width**-0.5)
        weights = weights_of(module)
        model = with_weights(export_graph(module, game.observation_shape) or b"", weights)
        evaluators = {
            "int8": calibrate(model, samples, Probe(game).legal_masks()),
            "fp32": OnnxEvaluator(model),
        }
        assert evaluators["int8"].ranges, "int8 was refused"
        selections: tuple[Selection, ...] = ("puct", "gumbel")
        for select in selections:
            peer, logits = peer_search(weights, openings, select)
            roots = np.array([game.observe(position.state) for position in openings])
            assert np.allclose(logits, evaluators["fp32"](roots)[0], atol=1e-3), "networks differ"
            jobs = {"mctx": peer}
            for name, evaluator in evaluators.items():
                agent = azero.AlphaZero(
                    game,
                    evaluator,
                    sims=SIMULATIONS,
                    select=select,
                    solver=False,
                    reuse=False,
                    cache=False,
                )
                jobs[name] = our_search(agent, openings)
            rate = {name: TREES * SIMULATIONS / s for name, s in median_seconds(jobs, 9).items()}
            ours = "".join(f"{rate[n]:>10,.0f} {rate[n] / rate['mctx']:>5.1f}" for n in evaluators)
            print(f"dense {width}  {select:<7} {rate['mctx']:>8,.0f}{ours}")


if __name__ == "__main__":
    main()
