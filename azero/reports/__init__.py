"""`report`: answers for a game's designer, as a page with charts and as JSON."""

import dataclasses
import itertools
import json
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from azero.agents.base import resolve_seed
from azero.arena.arguments import convert_keywords
from azero.arena.balance import self_play_setups
from azero.arena.runner import play_games
from azero.arena.saving import new_file
from azero.arena.teams import unit_of
from azero.errors import AzeroError, OtherGame, require_range
from azero.files import write_new
from azero.game.check import require_sound
from azero.game.contract import Game
from azero.game.identity import Identity
from azero.game.registry import load_game
from azero.networks.checkpoint import Checkpoint
from azero.networks.finding import LATEST, default_run, find_checkpoint
from azero.parallel.threads import count_workers
from azero.reports.course import study_course
from azero.reports.fairness import study_fairness
from azero.reports.measures import CLAIM_ERROR, Measure
from azero.reports.moves import study_moves
from azero.reports.openings import study_openings
from azero.reports.page import render_page
from azero.reports.playtest import FEWEST_SIMULATIONS, Playtest, load_searcher
from azero.reports.results import Report, Study
from azero.reports.skill import study_skill
from azero.reports.variants import compare_variants, load_variants
from azero.specs import file_name

GAMES = (20, 50, 100, 200, 400, 1000)
SIMULATIONS = (2 * FEWEST_SIMULATIONS, 64, 128)
"""What `games` and `sims` are chosen from, to fit the time."""
ENOUGH_GAMES = 200
"""Search is cut down before the games get fewer than this."""
MOST_GAMES, MOST_SIMULATIONS = 10_000, 100_000
TRIAL_GAMES = 16


@convert_keywords
def report(
    game: str | Game[Any],
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    minutes: float = 2,
    agent: str | None = None,
    games: int | None = None,
    sims: int | None = None,
    out: str | Path | None = None,
    seed: int | None = 0,
    workers: int | None = None,
    on_step: Callable[[str], None] = lambda step: None,
) -> Report:
    """Is the game fair, is it skill or luck, how does it go, and which moves are too good or bad?

    Args:
        vary: Parameters and their values, such as `{"players": [2, 3]}`. Every combination is
            studied, and compared with the first.
        minutes: For each variant that has no trained agent, to train one in `runs/`. With 0, such a
            variant is played by `mcts`. The games then take about as long again, or one minute.
        agent: `az` or `mcts`, with options but no budget, in place of the trained agent.
        games, sims: The games at each level of play, and the strongest player's simulations. By
            default they are fitted to the time. Give both to repeat a report exactly.
        out: A new `.html` file. The JSON is written beside it, with the same stem.
        on_step: Given a sentence as each step begins.
    """
    game, seed, workers = load_game(game), resolve_seed(seed), count_workers(workers)
    require_range("minutes", minutes, 0, 10**6)
    require_range("games", GAMES[0] if games is None else games, 2, MOST_GAMES)
    require_range(
        "sims", SIMULATIONS[0] if sims is None else sims, SIMULATIONS[0], MOST_SIMULATIONS
    )
    variants = load_variants(game, vary or {})
    for each in variants.values():
        require_sound(each)
    page = None if out is None else new_file(out, [".html"])
    files = (page, new_file(page.with_suffix(".json"), [".json"])) if page else ()
    players = [
        (each, agent or _find_or_train(each, minutes, seed, workers, on_step))
        for each in variants.values()
    ]
    if games is None or sims is None:
        games, sims, seconds = _fit_to_time(players, 60 * max(minutes, 1), games, sims, workers)
        on_step(f"The games will take up to about {math.ceil(len(players) * seconds / 60):,} min")
    studies, measures = [], {name: dict[str, Measure]() for name in variants}
    for number, (name, (each, spec)) in enumerate(zip(variants, players, strict=True)):
        on_step(f"Playing {each.spec}: {games:,} games a level, at up to {sims:,} simulations")
        test = Playtest(
            each, spec, sims, games, seed + number, workers, CLAIM_ERROR / len(variants)
        )
        studies.append(_study(name, test, measures[name]))
    compared = compare_variants(measures) if len(variants) > 1 else None
    result = Report(game.spec, games, sims, seed, tuple(studies), compared, tuple(map(str, files)))
    if files:
        write_new(files[0], render_page(result))
        write_new(files[1], json.dumps(dataclasses.asdict(result), indent=2).encode())
    return result


def unused_name(game: Game[Any]) -> Path:
    """`GAME-report.html`, numbered if there is an earlier report."""
    stem = f"{file_name(game.spec)[:200]}-report"
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    free = (s for s in stems if not (Path(f"{s}.html").exists() or Path(f"{s}.json").exists()))
    return Path(f"{next(free)}.html")


def _study(variant: str, test: Playtest, measures: dict[str, Measure]) -> Study:
    return Study(
        variant=variant,
        game=test.game.spec,
        agent=test.agent,
        teams=test.teams.seats,
        team_names=tuple(test.team_names),
        unit=unit_of(test.game),
        fairness=study_fairness(test, measures),
        skill=study_skill(test, measures),
        course=study_course(test, measures),
        moves=study_moves(test),
        openings=study_openings(test),
    )


def _find_or_train(
    game: Game[Any], minutes: float, seed: int, workers: int, on_step: Callable[[str], None]
) -> str:
    """The spec of the game's trained agent.

    A designer edits the rules between reports. The run for the old rules is left as it is, and
    each version of the rules gets a run of its own.
    """
    run = default_run(game, "az")
    if found := find_checkpoint(game):
        try:
            Checkpoint.load(found, game)
        except OtherGame:
            run = run.with_name(f"{run.name}-{Identity.of(game).behaviour[:8]}")
        else:
            return f"az:checkpoint={found}" if found.is_dir() else "az"
    if not (run / LATEST).is_file():
        if not minutes:
            return "mcts"
        from azero.train import train  # slow to import

        on_step(f"Training an agent for {game.spec} in {run}, for {minutes:g} min")
        train(game, minutes=minutes, out=run, seed=seed, workers=workers)
    return f"az:checkpoint={run}"


def _fit_to_time(
    players: Iterable[tuple[Game[Any], str]],
    seconds: float,
    games: int | None,
    sims: int | None,
    workers: int,
) -> tuple[int, int, float]:
    """Choose whichever of `games` and `sims` is None, so that no variant takes over `seconds`.

    Also returns the time that the slowest variant will take, which is more if nothing fits.
    """
    slowest = max(_time_a_game(game, spec, seconds, workers) for game, spec in players)

    def cost(games: int, sims: int) -> float:
        """A report plays about 21 times `games`. A third of the work grows with `sims`."""
        return games * slowest * (14 + 7 * sims / SIMULATIONS[0])

    if sims is None:
        fitting = (n for n in SIMULATIONS if cost(games or ENOUGH_GAMES, n) <= seconds)
        sims = max(fitting, default=SIMULATIONS[0])
    if games is None:
        games = max((n for n in GAMES if cost(n, sims) <= seconds), default=GAMES[0])
    return games, sims, cost(games, sims)


def _time_a_game(game: Game[Any], spec: str, most_seconds: float, workers: int) -> float:
    """At the least of `SIMULATIONS`."""
    player = load_searcher(spec, game, SIMULATIONS[0]).varied()
    setups = self_play_setups(game, TRIAL_GAMES, 0)
    # A second of play first, so that compiling is not timed.
    play_games([player], setups[:2], 1, deadline=time.monotonic() + 1)
    started = time.monotonic()
    played = play_games([player], setups, workers, deadline=started + most_seconds)
    if any(result.is_unfinished for _, result in played):
        raise AzeroError(
            f"{TRIAL_GAMES} games of {game.spec} take over {math.ceil(most_seconds):,} s, and a "
            "report needs hundreds; allow more --minutes, or give --games and --sims"
        )
    return (time.monotonic() - started) / TRIAL_GAMES
