"""The textbook's results, within sampling error."""

import json
import math
from types import SimpleNamespace

import pytest

import azero
from azero.arena.ratings import fit_ratings


def test_blackjack():
    (_, exact, estimate, _), (_, best, learned, _), *_ = azero.experiment(
        "blackjack:episodes=50000", runs=1
    ).rows
    assert exact == pytest.approx(-0.2772, abs=1e-5)
    assert estimate == pytest.approx(-0.2772, abs=0.02)
    assert best - 0.02 < learned <= best


def test_ab():
    a, b = azero.experiment("ab", runs=4).rows
    assert a[1:4] == [0, 0.75, pytest.approx(0.75, abs=0.015)]
    assert b[1:4] == [pytest.approx(0.75), 0.75, pytest.approx(0.75, abs=0.015)]


def test_planning_shortens_learning_in_the_dyna_maze():
    none, few, many = (row[1] for row in azero.experiment("dyna-maze:episodes=40", runs=6).rows)
    assert (20 <= none <= 35, 4 <= few <= 8, 2 <= many <= 4) == (True, True, True)


# The book gives no settings for the changing mazes. Our totals are a little below its own.
def test_dyna_q_plus_ends_ahead_when_the_way_is_blocked():
    plain, plus = azero.experiment("blocking-maze", runs=30).rows
    assert plain[1] == pytest.approx(97, abs=plain[2] + 15)
    assert plus[1] == pytest.approx(150, abs=plus[2] + 22)
    assert plus[1] - plus[2] > plain[1] + plain[2]


def test_only_dyna_q_plus_finds_the_shortcut():
    plain, plus = azero.experiment("shortcut-maze", runs=2).rows
    assert (plain[1], plus[1]) == (pytest.approx(310, rel=0.15), pytest.approx(400, rel=0.15))
    assert (plain[3], plus[3]) == ("0 of 2", "2 of 2")


def test_prioritized_sweeping_needs_fewer_updates():
    assert all(
        row[-1] > 1.3 for row in azero.experiment("prioritized-sweeping:scale=2", runs=3).rows
    )


def test_the_table_is_the_tree_by_path_only_and_every_visit_is_biased_in_a_cycle():
    path, _, state, _, first, every = azero.experiment("equivalence:sims=300", runs=4).rows
    assert path[1] == 0 < state[1]
    # One episode of n steps gives n by first visits, and (n + 1) / 2 by every visit; n averages 10.
    assert first[1] == pytest.approx(10, abs=1.5 * first[2])
    assert every[1] == pytest.approx((first[1] + 1) / 2)


@pytest.mark.parametrize(("name", "agents"), [("ladder", 27), ("memories", 15)])
def test_a_tournament_rates_every_agent(name, agents):
    rows = azero.experiment(f"{name}:sims=100", runs=4).rows
    assert len(rows) == agents
    assert {row[0]: row[1] for row in rows}["az:sims=100"] > 400


def test_ratings_recover_planted_strengths():
    def pair(a, b, gap):
        return SimpleNamespace(a=a, b=b, effective_games=10_000, score=1 / (1 + 10 ** (-gap / 400)))

    ratings = fit_ratings([pair("b", "a", 100), pair("c", "b", 300), pair("a", "c", -400)], "a")
    assert [ratings[name].elo for name in "abc"] == pytest.approx([0, 100, 400], abs=0.5)
    alone = fit_ratings([pair("b", "a", 0)], "a")["b"]
    assert alone.high == pytest.approx(1.96 * 400 / math.log(10) * 2 / 100 / 2, rel=0.01)


def test_the_command_prints_a_table_and_writes_a_figure_and_its_data(cli, tmp_path):
    done = cli("experiment", "dyna-maze:planning=5,alpha=0.5", "--runs", 2, "--out", tmp_path)
    assert "planning steps" in done.out
    (figure,), (data,) = tmp_path.glob("*.png"), tmp_path.glob("*.json")
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert [len(c["y"]) for c in json.loads(data.read_bytes())["plots"][0]["curves"]] == [50, 50]
    assert "did you mean alpha" in cli("experiment", "dyna-maze:alpah=1").err
