import json
from xml.etree import ElementTree

import numpy as np
import pytest

import azero


def test_a_round_robin_is_rated_in_order_and_drawn_with_its_names_as_text(tmp_path):
    agents = [azero.load_agent(s, "connect4") for s in ("mcts:sims=30", "random", "mcts:sims=500")]
    agents[1].name = r"$\nonsense$ <b>"
    result = azero.compare("connect4", agents, games=30, plot=tmp_path / "new" / "r.SVG")
    middle, weak, strong = result.ratings
    assert weak.low < weak.elo < weak.high < middle.elo == 0 < strong.low < strong.elo < strong.high
    assert ElementTree.parse(tmp_path / "new" / "r.SVG").getroot().tag.endswith("svg")


def test_the_ratings_are_printed_best_first(cli):
    out = cli("compare", "connect4", "random", "mcts:sims=300", "mcts:sims=20", "--games", 20).out
    assert [line.split()[0] for line in out.splitlines()[-3:]] == [
        "mcts:sims=300",
        "mcts:sims=20",
        "random",
    ]


@pytest.mark.parametrize(("order", "verdict"), [(1, "stronger"), (-1, "not stronger")])
def test_a_clear_match_stops_early_and_saves_only_the_games_that_count(order, verdict, tmp_path):
    agents = ["mcts:sims=100", "random"][::order]
    result = azero.compare("connect4", agents, sprt=True, games=400, record=tmp_path)
    (pair,) = result.pairs
    assert result.sprt.verdict == verdict
    assert pair.wins + pair.draws + pair.losses == result.games == len(list(tmp_path.iterdir()))
    assert result.games == 2 * len(result.sprt.evidence) < 100


def test_a_test_that_runs_out_of_games_says_so(cli, tmp_path):
    words = "compare", "connect4", "random", "random", "--games", 11, "--sprt-elo", -5, 5
    assert "no verdict yet" in cli(*words, "--plot", tmp_path / "test.png").out
    assert (tmp_path / "test.png").read_bytes().startswith(b"\x89PNG")
    result = json.loads(cli(*words, "--json").out)
    assert (result["games"], result["sprt"]["verdict"]) == (11, "undecided")


def test_rollout_search_is_worth_its_own_simulations(cli, tmp_path):
    words = "compare", "connect4", "mcts:sims=50", "--worth"
    result = json.loads(cli(*words, "--json").out)
    assert 25 < result["low"] <= 50 <= result["high"] < 100
    out = cli(*words, "--most-sims", 3, "--plot", tmp_path / "worth.pdf").out
    assert "mcts:sims=50 is worth over 3 rollout simulations." in out
    assert (tmp_path / "worth.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("random random random --sprt", "for two agents"),
        ("random random --sprt-elo 20 10", "lower Elo first"),
        ("random random --sprt-elo 0 nan", "must be from"),
        ("random random --worth", "one agent"),
        ("random --worth --most-sims 0", "must be from"),
        ("random random --plot figure.jpg", ".png or .svg or .pdf"),
        ("random random --plot old.png", "already exists"),
    ],
)
def test_a_mistake_is_refused_before_any_game(words, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.png").write_bytes(b"mine")
    done = cli("compare", "connect4", *words.split(), "--record", "games")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err
    assert [path.read_bytes() for path in tmp_path.rglob("*.*")] == [b"mine"]


def test_arguments_as_programs_pass_them(tictactoe):
    agents = iter(["random", "random"])
    assert azero.compare(tictactoe, agents, games=1e1, seed=None, workers=1.0).games == 10
    assert azero.balance(tictactoe, "random", games=np.int64(3), seed=None).games == 3
    assert azero.analyze(tictactoe, "random", moves=("a1", "b2"), seed=None).best


@pytest.mark.parametrize(
    "wrong",
    [{"games": 2.5}, {"games": "many"}, {"seed": 0.5}, {"sprt": 50}, {"record": 1}, {"workers": 0}],
    ids=str,
)
def test_a_bad_argument_is_named(tictactoe, wrong):
    with pytest.raises(azero.AzeroError, match=next(iter(wrong))):
        azero.compare(tictactoe, ["random", "random"], **wrong)
