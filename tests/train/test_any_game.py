"""Training learns whatever the length of a game or the scale of its inputs."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import azero
from azero.evaluators.onnx import onnxruntime
from azero.game import CHANCE, OVER, Game
from azero.game.probe import Probe
from azero.networks.checkpoint import Checkpoint
from azero.networks.scaling import InputScaling
from azero.train.learning.inputs import InputRanges
from azero.train.recipes.schema import SelfPlay
from azero.train.selfplay.worker import Worker


class Orchard(Game):
    """Each seat in turn rests or picks an apple. The one with more apples at the end wins."""

    actions, max_moves, observation_shape = 2, 100_000, (1,)

    def __init__(self, moves):
        self.moves = moves

    def initial(self):
        return 0, 0  # the moves made, and the mover's lead

    def to_move(self, state):
        return OVER if state[0] == self.moves else state[0] % 2

    def legal(self, state):
        return [0, 1]

    def play(self, state, action):
        return state[0] + 1, -state[1] - action

    def outcome(self, state):
        return [float(np.sign(state[1])), float(-np.sign(state[1]))]

    def observe(self, state):
        return [max(-1, min(1, state[1] / 20))]


class Guess(Game):
    """Chance picks one of four cards, and the seat wins by naming it. Both inputs are on scales of
    the game's own: the card's, and that of a second draw, which does not matter."""

    seats, actions, max_moves, observation_shape = 1, 4, 3, (5,)

    def __init__(self, card, noise):
        self.card, self.noise = card, noise

    def initial(self):
        return ()

    def to_move(self, state):
        return (CHANCE, CHANCE, 0, OVER)[len(state)]

    def legal(self, state):
        return [0, 1, 2, 3]

    def play(self, state, action):
        return (*state, action)

    def outcome(self, state):
        return [1 if state[0] == state[2] else -1]

    def observe(self, state):
        return [*(self.card[state[0] == n] for n in range(4)), self.noise * state[1]]


def metrics(run):
    return list(map(json.loads, (run.directory / "metrics.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("moves", [6, 5000])
def test_learning_starts_in_the_first_iteration_however_long_the_games(moves, tiny, tmp_path):
    settings = tiny | {"selfplay.positions": 1024, "selfplay.simulations": 4}
    game = Orchard(moves)
    run = azero.train.train(game, iterations=12, out=tmp_path, settings=settings, workers=1)
    rows = metrics(run)
    assert "loss/value" in rows[0]
    assert rows[0]["run/games"] > 0
    assert run.spent.positions >= 9 * 1024
    assert azero.analyze(game, f"{run.agent},sims=0", moves="1 1").best == "1"


def test_slow_rules_get_few_boards_and_one_of_them_is_near_its_end():
    worker = Worker.for_task_size(Probe(Orchard(400)), SelfPlay(), positions=70)
    assert worker.boards == 2
    assert 400 - 35 <= max(worker.first_openings) < 400


def test_a_run_in_which_no_game_ends_says_that_it_learned_nothing(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("azero.game.probe.LONG_GAME_SECONDS", 0)
    with pytest.raises(azero.AzeroError, match="learned nothing: no game of orchard ended"):
        azero.train.train(Orchard(3000), iterations=2, out=tmp_path, settings=tiny, workers=1)


def test_a_game_without_a_choice_is_refused(tmp_path):
    class Lottery(Guess):
        def to_move(self, state):
            return OVER if len(state) == 3 else CHANCE

    with pytest.raises(azero.AzeroError, match="nothing to learn"):
        azero.train.train(Lottery((0, 1), 1), out=tmp_path)


@pytest.mark.parametrize(("card", "noise"), [((0, 1), 1e6), ((0, 1e-6), 1), ((2000, 2001), 0)])
def test_inputs_of_any_scale_are_learned_in_int8_and_exported(card, noise, tiny, tmp_path):
    game, out = Guess(card, noise), tmp_path / "run"
    for total in (4, 8):
        run = azero.train.train(game, iterations=total, out=out, settings=tiny, workers=1)
    assert Checkpoint.load(out, game).header.ranges
    agent, draws = azero.load_agent(f"{run.agent},sims=0", game), list(np.ndindex(4, 4))
    positions = [azero.Position(game).after(draw) for draw in draws]
    assert [agent.choose(position) for position in positions] == [first for first, _ in draws]
    session = onnxruntime.InferenceSession(azero.export(out, tmp_path / "a.onnx").read_bytes())
    observations = np.array([game.observe(position.state) for position in positions], "f4")
    logits, _ = session.run(None, {"observations": observations})
    assert logits.argmax(axis=1).tolist() == [first for first, _ in draws]


@given(st.lists(st.floats(-(2.0**60), 2.0**60, width=32), min_size=2, max_size=2))
def test_any_range_is_brought_to_a_usual_size(ends):
    low, high = np.sort(np.array(ends, "f4"))[:, None]
    scaling = InputScaling.for_range(low, high) or (lambda inputs: inputs)
    ends = np.concatenate([scaling(low), scaling(high)])
    assert ends.dtype == np.float32
    assert np.abs(ends).max() <= 2.001
    assert ends[1] - ends[0] >= 0.16 or high - low < 1e-29


def test_scaling_follows_an_input_that_grows_and_keeps_a_plane_together():
    observations = np.zeros((2, 2, 3, 3), "f4")
    observations[0, :, 0, 0] = 1
    ranges = InputRanges("conv", observations)
    assert ranges.scaling is None
    observations[1, 1, 2, 2] = 1000
    ranges.widen(observations)
    assert ranges.scaling(np.ones_like(observations))[0, :, 1, 1] == pytest.approx([1, 0.002])
    assert InputRanges("custom", observations).scaling is None


def test_few_positions_are_each_learned_from_more_often(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("azero.train.loop.SLOW_RULES_SHARE", 1e9)
    settings = tiny | {"selfplay.positions": 10**7, "replay.reuse": 0.25}
    run = azero.train.train(Orchard(6), minutes=0.03, out=tmp_path, settings=settings, workers=1)
    assert metrics(run)[0]["learner/reuse"] >= 1
