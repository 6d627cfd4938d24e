"""Whether the browser's blunder marks agree with the Connect Four solver, bitbully.

    python benchmarks/blunders.py [--games 200] [--seed 0] [--players AGENT ...] [--log FILE]

Agents of mixed strength play the games, and the browser's review marks them. A mark is false if the
solver gives the same result before and after the move. The searches run all their simulations, with
no time limit, so the figures do not depend on the machine. `--log` keeps each game's moves, values
and marks as a line of JSON, and a run that was interrupted goes on from it.
"""

import argparse
import itertools
import json
import random
import time
from collections import Counter
from pathlib import Path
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


def review_game(end: azero.Position, analyst: Analyst, solver: Any) -> dict[str, Any]:
    variation, started = Variation.of(Record(end)), time.process_time()
    list(review(variation, analyst, Budget(QUICK.simulations), Budget(DEEP.simulations)))
    return {
        "seconds": time.process_time() - started,
        "moves": "".join(end.moves),
        "results": [solve(solver, position) for position in end.path()],
        "values": [(variation.values(n) or [None])[0] for n in range(len(variation.steps))],
        "visits": [step.evaluation and step.evaluation.visits for step in variation.steps],
        "marked": list(blunders(variation)),
    }


def report(games: list[dict[str, Any]]) -> str:
    moves: Counter[tuple[int, int]] = Counter()  # by the mover's result before and after
    marks: Counter[tuple[int, int]] = Counter()
    for game in games:
        for number, (before, after) in enumerate(itertools.pairwise(game["results"]), 1):
            change = (before, after) if number % 2 else (-before, -after)
            moves[change] += 1
            marks[change] += number in game["marked"]
    false = sum(marks[result, result] for result in RESULTS)
    seconds = sum(game["seconds"] for game in games) / len(games)
    lines = [
        f"{len(games)} games, each reviewed in {seconds:.1f} s of CPU time",
        f"false marks: {false} of {marks.total()} ({false / max(1, marks.total()):.2%})",
    ]
    for (before, after), count in sorted(moves.items(), reverse=True):
        share = f"{marks[before, after]} of {count} ({marks[before, after] / count:.1%})"
        lines.append(f"{RESULTS[before]} to {RESULTS[after]}: {share} moves marked")
    return "\n  ".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first game")
    parser.add_argument("--players", nargs="+", default=PLAYERS)
    parser.add_argument("--log", type=Path)
    arguments = parser.parse_args()
    game, solver, log = azero.load_game("connect4"), bitbully.BitBully(), arguments.log
    agents = [azero.load_agent(spec, game).varied() for spec in arguments.players]
    agent = azero.load_agent(Menu("connect4").analyst(game), game)
    assert isinstance(agent, SearchAgent)
    lines = log.read_text("utf-8").splitlines() if log and log.exists() else []
    games = [json.loads(line) for line in lines]
    for seed in range(arguments.seed + len(games), arguments.seed + arguments.games):
        end = play_game(game, agents, seed)
        games.append(review_game(end, Analyst(agent.seated(1), seed), solver))
        if log:
            with log.open("a", encoding="utf-8") as file:
                print(json.dumps(games[-1]), file=file)
        if len(games) % 10 == 0 and len(games) < arguments.games:
            print(report(games), flush=True)
    print(report(games))


if __name__ == "__main__":
    main()
