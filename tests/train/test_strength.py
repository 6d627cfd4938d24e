import pytest

import azero
from azero.game.probe import Probe
from azero.train.monitoring import strength
from azero.train.recipes.schema import Strength


@pytest.fixture
def trial(tictactoe, monkeypatch):
    """Tic-tac-toe has about 3.8 moves a side. Here a rollout from the start takes 2 ms."""
    monkeypatch.setattr(strength, "_time_a_rollout", lambda game: 0.002)
    return strength.StrengthTest(Probe(tictactoe), Strength(opponents=(1000,)), threads=1)


def test_an_opponent_is_cut_to_fit_and_a_slow_agent_plays_fewer_games(trial, tictactoe):
    agent = azero.load_agent("random", tictactoe)
    assert trial.run(agent, run_seconds=1, rate=0)["strength/games_vs_mcts_10"] == 48
    assert trial.run(agent, run_seconds=1, rate=500)["strength/games_vs_mcts_10"] == 6
    assert trial.run(agent, run_seconds=3600, rate=500)["strength/games_vs_mcts_10"] == 48


def test_a_beaten_opponent_grows_back_once_there_is_time(trial, tictactoe, monkeypatch):
    monkeypatch.setattr(strength, "BEATEN", 0.5)
    agent = azero.load_agent("az:sims=50", tictactoe)
    tested = [next(iter(trial.run(agent, seconds, rate=0))) for seconds in (1, 3600, 3600)]
    assert tested == [f"strength/score_vs_mcts_{sims}" for sims in (10, 10, 100)]


def test_an_opponent_may_have_no_simulations(tictactoe):
    trial = strength.StrengthTest(Probe(tictactoe), Strength(opponents=(0,), games=2), threads=1)
    assert trial.run(azero.load_agent("random", tictactoe), 1, 0)["strength/games_vs_mcts_0"] == 2
