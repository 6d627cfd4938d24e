import minimax
import pytest

import azero
from azero.game.registry import built_in_games
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import shipped_checkpoint

OTHERS = ["go", "gomoku", "hex", "hex:swap=true", "kalah", "othello", "pig", "draughts"]


@pytest.mark.parametrize("name", [*built_in_games(), "hex:swap=true"])
def test_a_shipped_agent_is_small_and_says_how_it_was_made(name):
    path = shipped_checkpoint(name)
    assert path.stat().st_size <= 4_000_000
    assert Checkpoint.load(path, azero.load_game(name)).header.made.command.startswith(
        f"azero train {name}"
    )


@pytest.mark.parametrize("spec", ["az", "az:sims=0"])
def test_the_tic_tac_toe_agent_never_loses(tictactoe, spec):
    agent = azero.load_agent(spec, tictactoe)
    assert [minimax.lost_games(agent, azero.Position(tictactoe), seat) for seat in (0, 1)] == [
        [],
        [],
    ]


def test_the_connect_four_agent_opens_in_the_middle_and_beats_rollouts():
    assert azero.analyze("connect4").best == "4"  # the only winning move (Allis, 1988)
    assert (
        azero.compare("connect4", ["az:sims=100", "mcts:sims=1000"], games=100).pairs[0].score
        > 0.85
    )


@pytest.mark.parametrize("name", OTHERS)
def test_a_shipped_network_alone_beats_a_small_search(name):
    games = 20 if name in ("go", "gomoku", "draughts") else 100
    (pair,) = azero.compare(name, ["az:sims=0", "mcts:sims=20"], games=games).pairs
    assert pair.score_low > 0.5


def test_the_2048_network_alone_scores_over_twice_what_random_play_does():
    (pair,) = azero.compare("2048", ["az:sims=0", "random"], games=40).pairs
    assert pair.outcome_a > 2 * pair.outcome_b


def test_playing_does_not_import_torch(python):
    code = "import sys, azero; azero.analyze('connect4'); print('torch' in sys.modules)"
    assert python("-c", code).stdout.strip() == "False"


def test_a_game_without_an_agent_says_what_to_do():
    with pytest.raises(azero.AzeroError, match="train one with azero train"):
        azero.load_agent("az", "connect4:width=8")
