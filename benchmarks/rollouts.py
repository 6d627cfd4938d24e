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

GAMES = {"connect4": "connect_four", "tictactoe": "tic_tac_toe"}


def main() -> None:
    print("game       simulations    azero/s  OpenSpiel/s  ratio")
    for ours, theirs in GAMES.items():
        game, peer = azero.load_game(ours), pyspiel.load_game(theirs)
        for sims in (1000, 10_000, 100_000, 1_000_000):
            agent = azero.load_agent(f"mcts:sims={sims},solver=false,reuse=false", game)
            rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
            bot = pyspiel.MCTSBot(peer, rollouts, UCB1_EXPLORATION, sims, 10_000, False, 0, False)
            jobs = {
                "ours": partial(agent.choose, azero.Position(game), 0),
                "theirs": partial(bot.step, peer.new_initial_state()),
            }
            seconds = median_seconds(jobs, rounds=max(3, 100_000 // sims))
            fast, slow = sims / seconds["ours"], sims / seconds["theirs"]
            print(f"{ours:<10} {sims:>11,} {fast:>10,.0f} {slow:>12,.0f} {fast / slow:>6.1f}")


if __name__ == "__main__":
    main()
