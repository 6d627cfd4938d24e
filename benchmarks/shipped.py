"""The agents that ship, against outside engines and against rollout MCTS with far more to spend.

    python benchmarks/shipped.py [GAME ...]

Othello needs GRhino's `gtp-rhino`, and Go needs GNU Go.
"""

import shutil
import sys

import azero

GAMES = ("hex", "hex:swap=true", "othello", "kalah", "pig", "gomoku", "go", "draughts", "2048")
HANDICAP = 10
"""Rollout MCTS gets this many times the agent's time a move."""


def engine(name: str, options: str) -> str:
    return f"gtp:cmd={shutil.which(name) or '/usr/games/' + name} {options}"


def matches(game: str) -> list[tuple[str, str, int]]:
    """Ours, theirs, and the number of games."""
    if game == "hex":
        return [(f"az:sims={sims}", "mcts:sims=100000", 200) for sims in (100, 0)]
    if game == "othello":
        return [("az:sims=800", engine("gtp-rhino", "--level=3"), 200)]
    if game == "go":
        options = "--mode gtp --level 10 --chinese-rules --positional-superko"
        return [("az:sims=800", engine("gnugo", options), 100)]
    if game == "2048":
        return [(f"az:sims={sims}", "mcts:sims=100", 40) for sims in (100, 0)]
    if game == "draughts":
        return [("az:sims=100", "mcts:sims=1000", 100)]
    (trial,) = azero.compare(game, ["az:sims=400", "mcts:sims=100"], games=100).pairs
    return [("az:sims=400", f"mcts:seconds={HANDICAP * trial.seconds_a:.2g}", 200)]


def main() -> None:
    for game in sys.argv[1:] or GAMES:
        for ours, theirs, games in matches(game):
            (pair,) = azero.compare(game, [ours, theirs], games=games).pairs
            print(
                f"{game}: {ours} scores {pair.score:.1%} ({pair.score_low:.1%} to "
                f"{pair.score_high:.1%}) against {theirs} in {games} games; "
                f"{1000 * pair.seconds_a:.2f} and {1000 * pair.seconds_b:.2f} ms a move; "
                f"mean outcomes {pair.outcome_a:.2f} and {pair.outcome_b:.2f}; "
                f"forfeits: {pair.forfeits}",
                flush=True,
            )


if __name__ == "__main__":
    main()
