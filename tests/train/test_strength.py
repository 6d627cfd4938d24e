import math

import pytest

import azero
from azero.game.probe import Probe
from azero.train.monitoring import strength
from azero.train.monitoring.report import Report
from azero.train.recipes.schedule import Spent
from azero.train.recipes.schema import Strength


@pytest.fixture(autouse=True)
def matches_without_a_deadline(monkeypatch):
    """So that the number of games does not depend on this machine's speed."""
    monkeypatch.setattr(strength, "compare", lambda *a, max_seconds, **k: azero.compare(*a, **k))


@pytest.fixture
def trial(tictactoe, monkeypatch):
    """Tic-tac-toe has about 3.8 moves a side. Here a rollout from the start takes 2 ms, so ten
    simulations a move take 38 ms a game."""
    monkeypatch.setattr(strength, "_time_a_rollout", lambda probe: 0.002)
    return lambda seconds=math.inf: strength.StrengthTest(
        Probe(tictactoe), Strength(opponents=(1000,)), 1, seconds
    )


def test_an_opponent_is_weakened_to_fit_and_a_slow_agent_plays_fewer_games(trial, tictactoe):
    agent, test = azero.load_agent("random", tictactoe), trial()
    assert test.run(agent, seconds=8, rate=0)["strength/games_vs_mcts_10"] == 48
    assert 8 <= test.run(agent, seconds=8, rate=500)["strength/games_vs_mcts_10"] <= 10
    assert test.run(agent, seconds=180, rate=500)["strength/games_vs_mcts_10"] == 48


def test_a_test_that_cannot_fit_is_not_begun(trial, tictactoe, monkeypatch):
    monkeypatch.setattr(strength, "compare", None)
    assert trial().run(azero.load_agent("random", tictactoe), seconds=0.2, rate=0) == {}


def test_a_short_run_gets_an_opponent_that_it_has_time_for(trial, tictactoe):
    metrics = trial(seconds=5).run(azero.load_agent("random", tictactoe), seconds=8, rate=0)
    assert metrics["strength/games_vs_mcts_1"] == 48


def test_a_match_that_runs_out_of_time_gives_no_score(trial, tictactoe, monkeypatch):
    def compare(*arguments, max_seconds, **options):
        assert max_seconds <= 8
        return azero.compare(*arguments, max_seconds=0, **options)

    monkeypatch.setattr(strength, "compare", compare)
    assert trial().run(azero.load_agent("random", tictactoe), seconds=8, rate=0) == {}


def test_a_beaten_opponent_grows_back_once_there_is_time(trial, tictactoe, monkeypatch):
    monkeypatch.setattr(strength, "BEATEN", 0.5)
    agent, test = azero.load_agent("az:sims=50", tictactoe), trial()
    tested = [next(iter(test.run(agent, seconds, rate=0))) for seconds in (4, 180, 180)]
    assert tested == [f"strength/score_vs_mcts_{sims}" for sims in (10, 10, 100)]


def test_three_seats_are_reported_with_their_par(tmp_path):
    pig = azero.load_game("pig:players=3,target=10")
    test = strength.StrengthTest(Probe(pig), Strength(opponents=(0,), games=3), 1, math.inf)
    metrics = test.run(azero.load_agent("random", pig), 8, 0)
    assert metrics["strength/games_vs_mcts_0"] == 3
    assert str(Report(tmp_path, 1, 0, Spent(), metrics)).endswith("mcts:sims=0 (par is 33%)")
