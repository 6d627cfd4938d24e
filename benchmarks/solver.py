"""The Connect Four agent moves first from the empty board, against perfect defence.

    python benchmarks/solver.py [AGENT] [--games 200]

The first player has a forced win, and a single mistake loses it. The bitbully solver puts off its
loss for as long as it can, and breaks ties at random.
"""

import argparse
import random

import bitbully

import azero
from azero.arena.replays import count_observations
from azero.arena.runner import Setup, play_games
from azero.arena.statistics import Sample, score_interval


class Solver(azero.Agent):
    def __init__(self) -> None:
        self._solver = bitbully.BitBully()

    def choose(self, position: azero.Position, seed: int) -> int:
        board = bitbully.Board([int(move) - 1 for move in position.moves])
        scores: dict[int, int] = self._solver.score_all_moves(board)
        best = [column for column, score in scores.items() if score == max(scores.values())]
        return random.Random(seed).choice(sorted(best))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="az:sims=600")
    parser.add_argument("--games", type=int, default=200)
    arguments = parser.parse_args()
    game = azero.load_game("connect4")
    start = azero.Position(game)
    setups = [Setup(start, (0, 1), 0, seed) for seed in range(arguments.games)]
    played = play_games([azero.load_agent(arguments.agent, game), Solver()], setups, workers=1)
    won = [each.result.outcome == (1, -1) for each in played]
    low, high = score_interval(Sample([[each] for each in won], count_observations(played, 1)[-1]))
    print(
        f"{arguments.agent} wins {sum(won)} of {len(won)} ({low:.1%} to {high:.1%}); "
        f"{len({each.result.actions for each in played})} distinct games"
    )


if __name__ == "__main__":
    main()
