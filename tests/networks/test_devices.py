"""The GPU's way of running and training a network. On the CPU it does all but call CUDA."""

import copy
from functools import partial

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.evaluators.device import CPU
from azero.evaluators.gpu import GpuEvaluator, padded
from azero.evaluators.torch import TorchEvaluator, find_device
from azero.game.contract import Sizes
from azero.networks.towers import TOWERS
from azero.parallel.threads import run_in_threads
from azero.train.learning.device import find_learner_device
from azero.train.learning.learner import Learner
from azero.train.learning.samples import Samples
from azero.train.recipes.schema import Learning

SIZES = Sizes((3, 5, 5), 26, 2)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


def random_tower(kind, seed):
    torch.manual_seed(seed)
    tower = TOWERS[kind](SIZES, 16, 1)
    for parameter in tower.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    return tower


@given(st.integers(1, 100_000))
def test_batches_are_padded_by_a_quarter_at_most(rows):
    assert rows <= padded(rows) < max(rows + 32, 1.25 * rows + 1)


@pytest.mark.parametrize("kind", TOWERS)
def test_threads_that_share_replicas_each_get_their_own_weights_answers(kind, device):
    towers = [random_tower(kind, seed) for seed in range(2)]
    first = GpuEvaluator(towers[0], device := find_device(device))
    evaluators = [first, GpuEvaluator(towers[1], device, first)]

    def ask(seed):
        rng, plain = np.random.default_rng(seed), [TorchEvaluator(t, CPU) for t in towers]
        for _ in range(24):
            which, rows = rng.integers(2), rng.integers(1, 90)
            observations = rng.random((rows, *SIZES.observation_shape), "f4")
            pairs = zip(evaluators[which](observations), plain[which](observations), strict=True)
            for ours, expected in pairs:
                np.testing.assert_allclose(ours, expected, atol=5e-3)

    run_in_threads([partial(ask, seed) for seed in range(3)])


@pytest.mark.parametrize("kind", TOWERS)
def test_a_learner_that_moves_from_the_cpu_goes_on_alike(kind, device):
    rng, tower = np.random.default_rng(0), random_tower(kind, 0)
    batches = [
        Samples(
            rng.random((64, *SIZES.observation_shape), "f4"),
            rng.dirichlet(np.ones(26), 64).astype("f4"),
            np.full((64, 2), value, "f4"),
            np.full((64, 25), value, "f4"),
        )
        for value in np.linspace(-0.9, 0.9, 10)
    ]
    devices = map(find_learner_device, ("cpu", device))
    stayed, moved = (Learner(copy.deepcopy(tower), Learning(), d, True) for d in devices)
    stayed.step(batches[0], 1)
    stayed.losses()
    moved.restore(stayed.state())
    for number, batch in enumerate(batches):
        for learner in (stayed, moved):
            learner.step(batch, 1 - number / 9)
        assert moved.losses() == pytest.approx(stayed.losses(), abs=0.02)
    before = moved.weights()
    moved.step(batches[0], 0)  # a recorded step must follow the rate
    assert all((moved.weights()[name] == before[name]).all() for name in before)


@needs_gpu
def test_a_run_on_a_gpu_repeats_exactly_and_warns_of_nothing(tiny, tmp_path, recwarn):
    options = {"iterations": 4, "workers": 3, "device": "cuda"}
    settings = tiny | {"network.kind": "board", "selfplay.positions": 2048}
    first, second = (
        azero.train.train("hex:size=5", out=tmp_path / name, settings=settings, **options)
        for name in "ab"
    )
    first, second = (safetensors.numpy.load_file(run.checkpoint) for run in (first, second))
    assert all((first[name] == second[name]).all() for name in first)
    assert [str(each.message) for each in recwarn if "capturable" in str(each.message)] == []


@needs_gpu
def test_a_run_moves_between_the_cpu_and_a_gpu(tiny, tmp_path):
    for iterations, device in ((3, "cpu"), (6, "cuda"), (9, "cpu")):
        run = azero.train.train(
            "connect4", iterations=iterations, out=tmp_path, settings=tiny, workers=3, device=device
        )
        assert run.spent.iterations == iterations
    on_gpu, on_cpu = (
        azero.analyze("connect4", f"{run.agent},sims=0,precision=fp32,device={device}").value
        for device in ("cuda", "cpu")
    )
    assert on_gpu == pytest.approx(on_cpu, abs=0.01)
