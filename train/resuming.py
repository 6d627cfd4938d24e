"""Opening a run directory: a new run, or the saved one if it may go on as asked."""

import logging
from collections.abc import Mapping
from typing import Any

from azero.errors import AzeroError
from azero.game.contract import Game, is_built_in, owned_cells
from azero.game.identity import Identity, rules_changed
from azero.game.probe import Probe
from azero.jit import Array

from .directory import RunDirectory, RunState
from .recipes.defaults import default_recipe
from .recipes.schedule import Schedule, Spent
from .recipes.schema import BUDGETS, overlaid
from .selfplay.scheduler import unfinished_games
from .stored_games import replays_alike

START_AFRESH = "to start afresh, delete or rename that folder, or choose another --out"


def open_run(
    directory: RunDirectory, probe: Probe, chosen: dict[str, Any]
) -> tuple[RunState, dict[str, Array] | None]:
    """The run's state, and its arrays if it is resumed. Edits of `recipe.toml` join `chosen`."""
    identity = Identity.of(probe.game, probe)
    if loaded := directory.load():
        saved, arrays = loaded
        edits = directory.recipe_edits(saved)
        edited = [key for key in edits if key not in chosen]
        chosen.update(overlaid(edits, chosen))
        if saved.spent.iterations > 0:  # there is nothing to lose in a run without any
            _require_same_rules(directory, saved, arrays, probe.game, identity)
            return _with_settings(directory, saved, chosen, edited), arrays
    recipe = default_recipe(probe, chosen.get("agent")).with_settings(chosen)
    schedule = Schedule(minutes=recipe.minutes, iterations=recipe.iterations)
    return RunState(game=identity, recipe=recipe, schedule=schedule, spent=Spent()), None


def _require_same_rules(
    directory: RunDirectory,
    saved: RunState,
    arrays: Mapping[str, Array],
    game: Game[Any],
    identity: Identity,
) -> None:
    """Rules count as the same if random games and all of the run's own games go as before."""
    owner = f"the run in {directory.path}"
    saved.game.require_same(identity, owner, START_AFRESH)
    if is_built_in(game):
        return
    is_alike = (
        saved.game.trained_games_replay_alike(game)
        and all(replays_alike(game, games) for games in unfinished_games(arrays))
        and all(
            replays_alike(game, games, header.margin_weight is not None or not owned_cells(game))
            for header, games in directory.load_shards(saved)
        )
    )
    if not is_alike:
        raise rules_changed(game.spec, owner, START_AFRESH)
    if saved.game.was_edited(identity):
        logging.getLogger("azero").warning(
            "%s has been edited. The run's stored games all replay as before, so it goes on.",
            game.source,
        )
        saved.game = saved.game.model_copy(update={"code": identity.code})


def _with_settings(
    directory: RunDirectory, saved: RunState, chosen: Mapping[str, Any], edited: list[str]
) -> RunState:
    """The saved run with the budget asked for, provided that no other change is asked for."""
    recipe = saved.recipe.with_settings(chosen)
    if differences := saved.recipe.differences(recipe):
        changes = (f"{key} was {old!r}, not {new!r}" for key, (old, new) in differences.items())
        remedy = "resume it without those settings, or choose another --out"
        if differences.keys() & edited:
            remedy = (
                f"undo that edit of {directory.recipe}, or start a new run from the file with "
                "--config and another --out"
            )
        raise AzeroError(
            f"the run in {directory.path} has another recipe ({'; '.join(changes)}); {remedy}"
        )
    if not any(budget in chosen for budget in BUDGETS):
        return saved
    schedule = saved.schedule.with_budget(recipe, saved.spent)
    return saved.model_copy(update={"recipe": recipe, "schedule": schedule})
