import itertools
import json

import numpy as np
import pytest
import toys

import azero

TARGET = 8


def exact_chances(choose):
    """Each seat's chance of winning three-player Pig, by value iteration from the written rules."""
    states = [
        (s, k) for s in itertools.product(range(TARGET), repeat=3) for k in range(TARGET - s[0])
    ]
    values = dict.fromkeys(states, np.ones(3) / 3)  # scores and chances start with the mover's

    def after(scores, stake):
        return np.array([1.0, 0, 0]) if scores[0] + stake >= TARGET else values[scores, stake]

    def passed(scores, gain):
        return np.roll(values[(*scores[1:], scores[0] + gain), 0], 1)

    for _ in range(12):
        for scores, stake in reversed(states):
            roll = (passed(scores, 0) + sum(after(scores, stake + f) for f in range(2, 7))) / 6
            values[scores, stake] = choose(roll, passed(scores, stake))
    return values[(0, 0, 0), 0]


@pytest.mark.parametrize(
    ("agent", "choose"),
    [
        ("random", lambda roll, hold: (roll + hold) / 2),
        ("mcts:sims=500", lambda roll, hold: roll if roll[0] > hold[0] else hold),
    ],
)
def test_balance_agrees_with_the_exact_answer_for_three_players_with_dice(agent, choose):
    (level,) = azero.balance(f"pig:players=3,target={TARGET}", agent, games=3000).levels
    for share, exact in zip(level.wins, exact_chances(choose), strict=True):
        assert share.low <= exact <= share.high
        assert share.high - share.low < 0.04
    assert level.ties.games == level.cut_off == 0


def test_random_tic_tac_toe_has_its_known_odds_and_strong_play_draws(cli):
    levels = json.loads(cli("balance", "tictactoe", "--games", 200, "--json").out)["levels"]
    assert [level["agent"] for level in levels[:4]] == [
        "random",
        "mcts:sims=10",
        "mcts:sims=100",
        "mcts:sims=1000",
    ]
    for share, exact in zip([*levels[0]["wins"], levels[0]["ties"]], (737, 363, 160), strict=True):
        assert share["low"] <= exact / 1260 <= share["high"]
    assert levels[3]["ties"]["share"] > 0.95
    assert levels[3]["longest"] == 9


def test_games_that_are_cut_off_are_counted(graph):
    (level,) = azero.balance(graph(toys.LOOP, max_moves=7), "random", games=5).levels
    assert (level.cut_off, level.ties.games, level.mean_length, level.distinct_games) == (
        5,
        5,
        7,
        1,
    )


def test_a_network_does_not_repeat_one_game():
    assert azero.balance("connect4", "az:sims=50", games=40).levels[0].distinct_games > 20


def test_every_game_is_saved_and_reads_back(cli, tmp_path):
    words = "balance", "pig:target=10", "--agent", "random", "--games", 12, "--record", tmp_path
    (level,) = json.loads(cli(*words, "--json").out)["levels"]
    ends = [azero.read_record(path, "pig").position for path in tmp_path.iterdir()]
    assert len(ends) == 12
    first = tmp_path / "00001.txt"
    for at in range(azero.read_record(first, "pig").length - 2):  # chance is to move at some
        assert azero.analyze("pig", "random", record=first, at=at).best in ("roll", "hold")
    assert sum(end.outcome == (1, -1) for end in ends) == level["wins"][0]["games"]
