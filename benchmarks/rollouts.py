"""Rollout MCTS beside OpenSpiel's C++ MCTSBot: one core each, from the initial position.

    python benchmarks/rollouts.py

Both use UCB1 with the same constant, one rollout a leaf and no solver. Each is asked for one
move from Python, and starts with an empty tree.
"""

from functools import partial

import pyspiel
from timing import median_seconds

import azero
from azero.search.settings import UCB1_EXPLORATION

# Our spec, OpenSpiel's name, and the budgets.
GAMES = (
    ("connect4", "connect_four", (1000, 10_000, 100_000, 1_000_000)),
    ("tictactoe", "tic_tac_toe", (1000, 100_000)),
    ("kalah", "mancala", (1000, 100_000)),
    ("othello", "othello", (1000,)),
    ("hex", "hex(board_size=7)", (1000, 10_000)),
    ("hex:size=11", "hex(board_size=11)", (1000, 10_000)),
    ("gomoku", "gomoku(size=15)", (1000, 10_000)),
    ("go", "go(board_size=9,komi=7.0)", (1000,)),
    ("go:size=19", "go(board_size=19,komi=7.0)", (1000,)),
    ("pig", "pig", (1000,)),
)


def main() -> None:
    print("game        simulations    azero/s  OpenSpiel/s  ratio")
    for ours, theirs, budgets in GAMES:
        game, peer = azero.load_game(ours), pyspiel.load_game(theirs)
        for sims in budgets:
            agent = azero.load_agent(f"mcts:sims={sims},solver=false,reuse=false", game)
            rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
            bot = pyspiel.MCTSBot(peer, rollouts, UCB1_EXPLORATION, sims, 10_000, False, 0, False)
            jobs = {
                "ours": partial(agent.choose, azero.Position(game), 0),
                "theirs": partial(bot.step, peer.new_initial_state()),
            }
            seconds = median_seconds(jobs, rounds=7 if sims == 1000 else 3)
            fast, slow = sims / seconds["ours"], sims / seconds["theirs"]
            print(f"{ours:<11} {sims:>11,} {fast:>10,.0f} {slow:>12,.0f} {fast / slow:>6.1f}")


if __name__ == "__main__":
    main()
