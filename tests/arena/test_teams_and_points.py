"""One to eight seats, teams, shared outcomes, and games of points."""

import json

import numpy as np
import pytest
import toys

import azero
from azero.arena.statistics import Sample, estimate_mean
from azero.game import State


class Gather(State):
    """Each seat once takes a die's worth of points, or a hundred times as many."""

    compiled = False

    def __init__(self, players: int = 1, sides: int = 0, plays_for: str = "points"):
        self.seats, self.plays_for = players, plays_for
        self.teams = [seat % sides for seat in range(players)] if sides else ()
        self.points = [0] * players

    def moves(self):
        return ["few", "many"]

    def play(self, move):
        self.points[self.turn] = self.roll(6) * (100 if move == "many" else 1)
        if self.turn == self.seats - 1:
            self.end()
        self.next_turn()


class Takes(azero.Agent):
    def __init__(self, move):
        self.name = move

    def choose(self, position, seed):
        return position.parse(self.name)


def gather(**options):
    return azero.load_game(f"{__file__}:" + ",".join(f"{k}={v}" for k, v in options.items()))


def compare(game, games=120):
    agents = Takes("many"), Takes("few")
    return azero.compare(game, agents, games=games, opening_moves=0, workers=1)


@pytest.mark.parametrize(("players", "sides"), [(1, 0), (3, 0), (8, 0), (4, 2), (3, 1)])
def test_outcomes_are_mean_points(players, sides, capsys):
    result = compare(gather(players=players, sides=sides))
    (pair,) = result.pairs
    assert (result.unit, result.par) == ("points", 1 / max(sides or players, 2))
    assert pair.outcome_a_low < 350 < pair.outcome_a_high < 600
    assert pair.outcome_b_low < 3.5 < pair.outcome_b_high < 6
    assert pair.difference_low < 346.5 < pair.difference_high
    assert pair.score == 1
    azero.show(result)
    printed = capsys.readouterr().out
    assert "mean points" in printed
    assert "many is stronger" in printed


def test_an_agent_takes_a_whole_team():
    result = compare(gather(players=4, sides=2, plays_for="win"), games=10)
    assert result.teams == ((0, 2), (1, 3))
    assert (result.unit, result.pairs[0].wins, result.pairs[0].outcome_a) == ("outcome", 10, 1)


def test_balance_gives_each_seat_the_wins_of_its_team(capsys):
    result = azero.balance(
        gather(players=6, sides=3, plays_for="win"), "random", games=150, workers=1
    )
    (level,) = result.levels
    assert result.par == 1 / 3
    assert level.wins[:3] == level.wins[3:]
    assert sum(share.games for share in level.wins[:3]) + level.ties.games == 150
    assert all(share.low < 1 / 3 < share.high for share in level.wins)
    azero.show(result)
    assert "X+Z wins" in capsys.readouterr().out


def test_one_seat_gets_the_spread_of_its_points(cli):
    words = "balance", __file__, "--agent", "random", "--games", 200, "--workers", 1
    (spread,) = json.loads(cli(*words, "--json").out)["levels"][0]["spreads"]
    assert spread["low"] < (3.5 + 350) / 2 < spread["high"]
    assert (spread["quartiles"][0], spread["quartiles"][-1]) == (1, 600)
    assert "wins" not in (printed := cli(*words).out)
    assert "median" in printed


def test_an_analysis_is_in_points(cli):
    result = azero.analyze(gather(players=1), "mcts:sims=400,solver=false,exploration=5")
    assert result.expected_points == pytest.approx({"few": 3.5, "many": 350}, rel=0.25)
    printed = cli("analyze", __file__, "--agent", "mcts:sims=50").out
    assert "Best: many, with about" in printed
    assert "value" not in printed


def test_shared_outcomes_are_compared_as_outcomes():
    nodes = {
        "start": toys.choice(0, "little", "second"),
        "second": toys.choice(1, "nothing", "much"),
        "little": toys.end(0.2, 0.2),
        "nothing": toys.end(-1, -1),
        "much": toys.end(0.9, 0.9),
    }
    game = toys.PlainGraph(nodes)
    result = azero.compare(game, [Takes("1"), Takes("0")], games=8, opening_moves=0, workers=1)
    (pair,) = result.pairs
    assert result.teams == ((0, 1),)
    (level,) = azero.balance(game, "random", games=8, workers=1).levels
    assert len(level.outcomes) == len(level.wins) == 2
    assert (pair.wins, pair.outcome_a, pair.outcome_b) == pytest.approx((8, 0.9, 0.2))


def test_a_game_that_is_always_drawn_is_not_taken_for_a_cooperative_one():
    game = toys.PlainGraph({"start": toys.choice(0, "draw", "draw"), "draw": toys.DRAW})
    assert azero.compare(game, ["random", "random"], games=2, workers=1).teams == ((0,), (1,))


@pytest.mark.parametrize("games", [3, 10, 50])
def test_intervals_cover_the_mean_of_skewed_points(games):
    trials = np.random.default_rng(games).exponential(1000, (150, games, 1)).tolist()
    found = [estimate_mean(Sample.independent(each), None) for each in trials]
    assert np.mean([each.low <= 1000 <= each.high for each in found]) >= 0.92
