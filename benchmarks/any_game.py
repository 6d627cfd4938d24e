"""Train each game with default settings, then play it at 100 simulations against rollout MCTS.

python benchmarks/any_game.py [GAME ...] [options of azero train]
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from timing import azero_command, fresh_run_folder, json_of, output_of

GAMES = (
    "othello:size=6",
    "hex",
    "kalah",
    "uttt.py",
    "openspiel:breakthrough,rows=6,columns=6",
)


def write_tutorial_games(folder: Path) -> None:
    page = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    files: dict[str, str] = defaultdict(str)
    for name, code in re.findall(r'```python title="(.+?)"\n(.*?)```', page, re.DOTALL):
        files[name] += code
    for name, code in files.items():
        (folder / name).write_text(code, encoding="utf-8")


def located(game: str, folder: Path) -> str:
    return str(folder / game) if game.endswith(".py") else game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("games", nargs="*", default=GAMES)
    arguments, options = parser.parse_known_args()
    folder = fresh_run_folder("any-game")
    write_tutorial_games(folder)
    print(f"The runs, with their own strength tests, are in {folder}")
    print(f"{'game':<40} score  95% interval")
    for number, game in enumerate(arguments.games):
        run = folder / str(number)
        output_of(azero_command("train", located(game, folder), "--out", run, *options))
        agents = f"az:sims=100,checkpoint={run}", "mcts:sims=1000"
        (pair,) = json_of("compare", located(game, folder), *agents)["pairs"]
        interval = f"{pair['score_low']:.1%} to {pair['score_high']:.1%}"
        print(f"{game:<40} {pair['score']:.1%}  {interval}", flush=True)


if __name__ == "__main__":
    main()
