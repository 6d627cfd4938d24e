import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyspiel
import pytest

import azero
from azero import AzeroError, Position

BREAKTHROUGH = "openspiel:breakthrough,rows=6,columns=6"


@pytest.mark.parametrize(
    "spec", [BREAKTHROUGH, "openspiel:pig,players=3,winscore=10", "openspiel:catch"]
)
def test_games_with_and_without_chance_keep_the_contract(spec, monkeypatch):
    monkeypatch.setattr("azero.game.check.GAMES", 20)
    assert azero.check(spec).problem is None


def test_chess_has_its_published_perft_and_its_notation(monkeypatch):
    monkeypatch.setattr("azero.game.check.GAMES", 1)
    assert azero.check("openspiel:chess", perft=3).perft == (20, 400, 8902)
    assert azero.analyze("openspiel:chess", "mcts:sims=100", moves="f3 e5 g4").best == "Qh4#"
    position = Position(azero.load_game("openspiel:chess")).after("e4 c5 d4 c4 b3 a6")
    assert [position.after(move).moves[-1] for move in ("bxc4", "Bxc4", "NF3")] == [
        "bxc4",
        "Bxc4",
        "Nf3",
    ]


def test_the_network_is_told_who_moves():
    game = azero.load_game(BREAKTHROUGH)
    first = game.initial()
    second = game.play(first, game.legal(first)[0])
    assert [game.observe(state)[-2:].mean(axis=(1, 2)).tolist() for state in (first, second)] == [
        [1, 0],
        [0, 1],
    ]
    assert np.array_equal(game.observe(first)[:3].ravel(), first.observation_tensor(0))


def test_the_spec_is_canonical():
    assert azero.load_game("OpenSpiel:breakthrough, rows=6").spec == "openspiel:breakthrough,rows=6"
    assert azero.load_game("openspiel:breakthrough,rows=8").spec == "openspiel:breakthrough"


@pytest.mark.parametrize("parameters", ["board_size=4,num_cols=11", "board_size=3,num_rows=11"])
def test_a_parameter_that_equals_its_listed_default_still_counts(parameters):
    game = azero.load_game(f"openspiel:hex,{parameters}")
    assert game.actions == pyspiel.load_game(f"hex({parameters})").num_distinct_actions()
    assert azero.load_game(game.spec).actions == game.actions


def test_threads_may_share_a_game():
    game = azero.load_game("openspiel:tic_tac_toe")
    states = [game.play(game.initial(), action) for action in range(4)]

    def answers(state, times):
        action = game.legal(state)[0]
        return {(game.observe(state).tobytes(), game.action_name(state, action)) for _ in times}

    alone = [answers(state, [0]) for state in states]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(answers, states, [range(5000)] * 4)) == alone
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("kuhn_poker", "hidden information"),
        ("goofspiel", "do not move in turn"),
        ("ches", "did you mean chess"),
        ("breakthrough,row=6", "did you mean rows"),
        ("breakthrough,rows=six", "valid integer"),
        ("breakthrough,rows=0", "OpenSpiel refuses"),
        ("pig,players=9", "seats from 1 to 8"),
    ],
)
def test_other_games_are_refused_with_the_reason(cli, spec, reason):
    done = cli("analyze", f"openspiel:{spec}", "--agent", "random")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert reason in done.err


def test_without_openspiel_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(AzeroError, match="pip install"):
        azero.load_game("openspiel:chess")


def test_training_resumes_and_its_agent_is_found(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for iterations in (1, 2):
        result = azero.train.train("openspiel:tic_tac_toe", iterations=iterations, settings=tiny)
    assert result.spent.iterations == 2
    assert azero.analyze("openspiel:tic_tac_toe").simulations > 0
