"""Whether the browser's blunder marks agree with the Connect Four solver, bitbully.

    python benchmarks/blunders.py [--games 200] [--seed 0] [--players AGENT ...]

Agents of mixed strength play the games, and the browser's review marks them. A mark is false if the
solver gives the same result before and after the move. The searches run all their simulations, with
no time limit, so the figures do not depend on the machine.
"""

import argparse
import itertools
import random
import time
from collections import Counter
from typing import Any

import bitbully

import azero
from azero.agents.searching import SearchAgent
from azero.records import Record
from azero.search import Budget
from azero.web.evaluation import Analyst
from azero.web.history import Variation
from azero.web.menu import Menu
from azero.web.review import DEEP, QUICK, blunders, review

PLAYERS = ("az:level=easy", "az:level=medium", "az:level=hard", "mcts:sims=100", "mcts:sims=2000")
RESULTS = {1: "win", 0: "draw", -1: "loss"}


def play_game(game: azero.Game[Any], agents: list[azero.Agent], seed: int) -> azero.Position:
    rng, position = random.Random(seed), azero.Position(game)
    players = [rng.choice(agents).seated(1) for _ in range(2)]
    while not position.is_over:
        position = position.play(players[position.seat].choose(position, rng.getrandbits(32)))
    return position


def solve(solver: Any, position: azero.Position) -> int:
    """The first seat's result under perfect play: 1, 0 or -1."""
    if position.outcome:
        return int(position.outcome[0])
    board = bitbully.Board([int(move) - 1 for move in position.moves])
    score: int = max(solver.score_all_moves(board).values())
    return ((score > 0) - (score < 0)) * (1, -1)[position.seat]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    parser.add_argument("--players", nargs="+", default=PLAYERS)
    arguments = parser.parse_args()
    game, solver = azero.load_game("connect4"), bitbully.BitBully()
    agents = [azero.load_agent(spec, game).varied() for spec in arguments.players]
    agent = azero.load_agent(Menu("connect4").analyst(game), game)
    assert isinstance(agent, SearchAgent)
    moves: Counter[tuple[int, int]] = Counter()  # by the mover's result before and after
    marks: Counter[tuple[int, int]] = Counter()
    seconds = 0.0
    for seed in range(arguments.seed, arguments.seed + arguments.games):
        end = play_game(game, agents, seed)
        variation, started = Variation.of(Record(end)), time.process_time()
        analyst = Analyst(agent.seated(1), seed)
        list(review(variation, analyst, Budget(QUICK.simulations), Budget(DEEP.simulations)))
        seconds += time.process_time() - started
        marked, results = blunders(variation), [solve(solver, each) for each in end.path()]
        for number, (before, after) in enumerate(itertools.pairwise(results), 1):
            change = (before, after) if number % 2 else (-before, -after)
            moves[change] += 1
            marks[change] += number in marked
    for (before, after), count in sorted(moves.items(), reverse=True):
        share = f"{marks[before, after]} of {count} ({marks[before, after] / count:.1%})"
        print(f"{RESULTS[before]} to {RESULTS[after]}: {share} moves marked")
    false = sum(marks[result, result] for result in RESULTS)
    print(f"false marks: {false} of {marks.total()} ({false / max(1, marks.total()):.2%})")
    print(f"a review takes {seconds / arguments.games:.1f} s of CPU time")


if __name__ == "__main__":
    main()
