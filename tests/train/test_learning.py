import json

import minimax
import numpy as np
import pytest
import torch
import toys
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import azero
from azero.evaluators.device import CPU
from azero.game.contract import Sizes
from azero.networks.checkpoint import Architecture, Checkpoint
from azero.networks.modules import build_module
from azero.train import train
from azero.train.learning.learner import Learner
from azero.train.learning.muon import Muon, orthogonalise
from azero.train.learning.samples import ILLEGAL, Samples
from azero.train.recipes.schema import Learning
from azero.train.selfplay.worker import Worker


def test_tic_tac_toe_is_learned_from_scratch_until_it_never_loses(tictactoe, tmp_path):
    run = train(tictactoe, iterations=40, out=tmp_path, workers=2, settings={"strength.tests": 0})
    for sims in (0, 32):
        agent = azero.load_agent(f"{run.agent},sims={sims}", tictactoe)
        for seat in (0, 1):
            assert minimax.lost_games(agent, azero.Position(tictactoe), seat) == []


@pytest.mark.parametrize("nodes", [toys.THREE_SEATS, toys.GAMBLE])
def test_the_network_alone_learns_a_toy_games_planted_values(graph, nodes, tiny, tmp_path):
    game = graph(nodes)
    run = train(game, iterations=40, out=tmp_path, settings=tiny, workers=1)
    analysis = azero.analyze(game, f"{run.agent},sims=0")
    assert analysis.best == "1"
    assert analysis.value == pytest.approx(toys.exact_values(nodes, "start")[0], abs=0.1)


@pytest.mark.parametrize("kind", ["dense", "conv"])
def test_sixteen_samples_can_be_overfitted(connect4, kind):
    rng = np.random.default_rng(0)
    policies = np.eye(7, dtype="f4")[rng.integers(6, size=16)]
    policies[:, 6] = ILLEGAL
    values = rng.uniform(-0.8, 0.8, (16, 2)).astype("f4")
    samples = Samples(
        rng.integers(2, size=(16, *connect4.observation_shape)).astype("f4"),
        policies,
        values,
        np.zeros((16, 0), "f4"),
    )
    torch.manual_seed(0)
    module = build_module(Sizes.of(connect4), Architecture(kind=kind, width=32, blocks=1))
    learner = Learner(module, Learning(), CPU)
    losses = [learner.step(samples, 1 - step / 200) or learner.losses() for step in range(200)]
    assert losses[0]["policy"] == pytest.approx(np.log(6), abs=0.1), "the illegal one has no share"
    assert max(losses[-1].values()) < 0.01


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_muon_keeps_the_directions_and_evens_the_sizes(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    sizes = left.T @ orthogonalise(matrix[None], torch.float32)[0] @ right.T
    assert sizes.numpy() == pytest.approx(np.eye(20), abs=0.35)


def test_muons_steps_are_nesterovs_momentum_through_the_published_polynomial():
    """Newton and Schulz's iteration acts on each singular value alone, so an SVD predicts it."""
    rng, rate, decay = np.random.default_rng(0), 0.1, 0.5
    shapes = [(20, 4, 3, 3), (20, 4, 3, 3), (40, 16)]
    expected = [rng.normal(size=shape) for shape in shapes]
    weights = [torch.tensor(each, dtype=torch.float32) for each in expected]
    optimiser, momenta = Muon(weights, torch.tensor(rate), decay, torch.float32), [0, 0, 0]
    for _ in range(3):
        for index, shape in enumerate(shapes):
            gradient = rng.normal(size=shape) * 10**index
            weights[index].grad = torch.tensor(gradient, dtype=torch.float32)
            momenta[index] = 0.9 * momenta[index] + gradient
            direction = (gradient + 0.9 * momenta[index]).reshape(shape[0], -1)
            left, sizes, right = np.linalg.svd(direction, full_matrices=False)
            sizes /= np.linalg.norm(sizes)
            for _ in range(4):
                sizes = 3.4445 * sizes - 4.7750 * sizes**3 + 2.0315 * sizes**5
            update = 0.2 * max(direction.shape) ** 0.5 * (left * sizes @ right).reshape(shape)
            expected[index] -= rate * (decay * expected[index] + update)
        optimiser.step()
    for ours, theirs in zip(weights, expected, strict=True):
        assert ours.numpy() == pytest.approx(theirs, abs=1e-4)


def test_connect_four_is_learned_as_well_as_ever(connect4, tmp_path):
    """The default recipe, made smaller. With three seeds the network alone scored 35% to 38%, and
    with search 72% to 77%. At a seventh of the learning rate it scored 13% and 65%, and with no
    value loss 11% and 23%."""
    smaller = {"network.width": 96, "selfplay.positions": 4096, "learner.batch_size": 256}
    settings = smaller | {"strength.tests": 0}
    run = train(connect4, iterations=14, out=tmp_path, workers=1, settings=settings)
    for sims, least in ((0, 0.25), (16, 0.62)):
        match = azero.compare(connect4, [f"{run.agent},sims={sims}", "mcts:sims=100"], games=400)
        assert match.pairs[0].score > least


def test_workers_use_the_learners_latest_weights(connect4, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("azero.train.run.SAVE_SECONDS", 0)
    observation, play = connect4.observe(connect4.initial())[None], Worker.play
    used, saved = [], []

    def spy(self, evaluator, task):
        if task.positions:  # an empty task only compiles
            used.append(evaluator(observation)[0].tolist())
        return play(self, evaluator, task)

    def on_report(report):
        if report.metrics:
            saved.append(
                azero.load_agent(f"az:checkpoint={tmp_path}", connect4)
                .evaluator(observation)[0]
                .tolist()
            )

    monkeypatch.setattr(Worker, "play", spy)
    train(connect4, iterations=4, out=tmp_path, settings=tiny, workers=1, on_report=on_report)
    assert used[1:] == saved[:-1]
    assert saved[1] != saved[2]


def test_a_run_keeps_its_recipe_metrics_and_snapshots(trained, connect4):
    lines = (trained.directory / "metrics.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    assert [row["iteration"] for row in rows] == list(range(1, 13))
    assert [row["iteration"] for row in rows if "strength/score_vs_mcts_10" in row] == [6, 12]
    events = EventAccumulator(str(trained.directory / "tensorboard")).Reload()
    for tag in (
        "loss/policy",
        "loss/value",
        "speed/simulations_per_second",
        "games/length",
        "memory/policy_shift",
        "memory/value_shift",
        "strength/score_vs_mcts_10",
    ):
        expected = [row[tag] for row in rows if tag in row]
        assert [event.value for event in events.Scalars(tag)] == pytest.approx(expected)
    snapshots = sorted((trained.directory / "snapshots").iterdir())
    assert [Checkpoint.load(path, connect4).header.made.iterations for path in snapshots] == [
        3,
        6,
        9,
        12,
    ]
    assert (trained.directory / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "width = 32" in (trained.directory / "recipe.toml").read_text(encoding="utf-8")


def test_a_run_in_minutes_fits_its_schedule_to_them(tiny, tmp_path):
    reports = []
    run = train("tictactoe", minutes=0.02, out=tmp_path, settings=tiny, on_report=reports.append)
    assert run.spent.seconds >= 1.2 > reports[-2].spent.seconds
    assert [r.progress for r in reports[:-1]] == pytest.approx(
        [r.spent.seconds / 1.2 for r in reports[:-1]]
    )
