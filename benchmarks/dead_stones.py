"""How often our count of a finished game of Go agrees with GNU Go's.

    python benchmarks/dead_stones.py GAMES.jsonl [NUMBER]

GNU Go plays until the file holds NUMBER games at each size, which takes about 20 s for each game
at all three. Half of the games are close. In the others, one side plays 10% to 50% of its moves at
random, and so loses large groups. After two passes, GNU Go at level 10 gives the score.
"""

import json
import random
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from azero import Position
from azero.gtp.process import EngineProcess
from azero.gtp.protocol import COLOURS
from azero.scoring import Count, judge

SIZES = (9, 13, 19)
KOMI = 7.5
RANDOM_OPENING = 4
FIRST_SEED = 1000
"""The judging of dead stones was tuned on games of lower seeds."""
GNU_GO = shutil.which("gnugo") or "/usr/games/gnugo"
OPTIONS = f"--mode gtp --chinese-rules --positional-superko --never-resign --level 0 --komi {KOMI}"


def play(size: int, seed: int) -> dict[str, Any]:
    rng, position = random.Random(f"{size} {seed}"), Position(f"go:size={size},komi={KOMI}")
    engine = EngineProcess(f"{GNU_GO} {OPTIONS} --boardsize {size} --seed {seed + 1}", 3600)
    weak_seat, random_share = rng.randrange(2), rng.uniform(0.1, 0.5) if seed % 2 else 0
    move = ""
    while not position.is_over:
        colour, stones = COLOURS[position.seat], position.legal[:-1]
        errs = position.seat == weak_seat and move != "pass" and rng.random() < random_share
        if stones and (errs or position.ply < RANDOM_OPENING):
            move = position.name(rng.choice(stones))
        else:
            move = engine.ask(f"reg_genmove {colour}").lower()
        engine.ask(f"play {colour} {move}")
        position = position.after(move)
    engine.ask("level 10")
    return {
        "size": size,
        "kind": "lopsided" if random_share else "close",
        "moves": " ".join(position.moves),
        "dead": engine.ask("final_status_list dead").split(),
        "result": engine.ask("final_score"),
    }


def report(size: int, kind: str, games: list[dict[str, Any]]) -> None:
    strict_winners = winners = scores = 0
    slowest = 0.0
    for game in games:
        position = Position(f"go:size={size},komi={KOMI}").after(game["moves"])
        started = time.process_time()
        result = judge(position).result
        slowest = max(slowest, time.process_time() - started)
        strict_winners += Count(position).result[0] == game["result"][0]
        winners += result[0] == game["result"][0]
        scores += result == game["result"]
    dead = sum(len(game["dead"]) for game in games) / len(games)
    print(
        f"size {size}, {len(games)} {kind} games with {dead:.1f} dead stones each: same winner in "
        f"{winners}, same score in {scores}, at most {slowest:.2f} s of CPU time; "
        f"same winner with every stone alive in {strict_winners}"
    )


def main(file: str, number: str = "0") -> None:
    (path := Path(file)).touch()
    games = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for index in range(len(games), int(number) * len(SIZES)):
        games.append(play(SIZES[index % len(SIZES)], FIRST_SEED + index // len(SIZES)))
        path.write_text("".join(f"{json.dumps(game)}\n" for game in games), "utf-8")
    judge(Position("go"))  # loads the compiled code
    for size, kind in sorted({(game["size"], game["kind"]) for game in games}):
        report(size, kind, [g for g in games if (g["size"], g["kind"]) == (size, kind)])


if __name__ == "__main__":
    main(*sys.argv[1:])
