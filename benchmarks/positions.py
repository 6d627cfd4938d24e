"""Make a Connect Four positions file to tune on, labelled by the bitbully solver.

    python benchmarks/positions.py runs/tuning.tsv

The positions come from random games in which nobody misses a win or a block, spread over the
opening, the middle and the end, like Pascal Pons's test sets, which are kept for final figures.
"""

import argparse
import random
from pathlib import Path

import bitbully

import azero

# Each group: its range of moves played, its size, and whether the result is 14 or more moves away.
GROUPS = {
    "begin-easy": (range(4, 15), 1, False),
    "begin-hard": (range(2, 15), 2, True),
    "middle-easy": (range(15, 29), 1, False),
    "middle-hard": (range(15, 29), 1, True),
    "end": (range(29, 40), 1, False),
}


def random_position(
    start: azero.Position, length: int, rng: random.Random
) -> azero.Position | None:
    """A position after `length` random moves, none of which lets the opponent win at once."""
    position = start
    for _ in range(length):
        for action in rng.sample(position.legal, len(position.legal)):
            following = position.play(action)
            if not following.is_over and start.game.winning_action(following.state) < 0:
                position = following
                break
        else:
            return None
    return position


def moves_left(score: int, played: int) -> int:
    """A solver's score is the number of discs that the winner has to spare, plus one."""
    return 42 - played - (2 * abs(score) - 1 if score else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--size", type=int, default=2000, help="positions in a sixth of the file")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, solver = random.Random(arguments.seed), bitbully.BitBully()
    start = azero.Position(azero.load_game("connect4"))
    rows: dict[str, str] = {}
    for group, (lengths, share, hard) in GROUPS.items():
        wanted = len(rows) + share * arguments.size
        while len(rows) < wanted:
            position = random_position(start, rng.choice(lengths), rng)
            if position is None or (moves := "".join(position.moves)) in rows:
                continue
            board = bitbully.Board([int(move) - 1 for move in moves])
            if (moves_left(solver.mtdf(board), len(moves)) >= 14) != hard:
                continue
            results = {c: (s > 0) - (s < 0) for c, s in solver.score_all_moves(board).items()}
            good = sorted(c + 1 for c, result in results.items() if result == max(results.values()))
            rows[moves] = f"{group}\t{moves}\t{' '.join(map(str, good))}\n"
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.write_text("group\tmoves\tgood\n" + "".join(rows.values()), encoding="utf-8")


if __name__ == "__main__":
    main()
