"""A table as the page is told of it. The page draws this, and knows no rules."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from azero.agents.levels import LEVELS
from azero.game.contract import CHANCE
from azero.game.position import Position
from azero.records import suffix_for
from azero.specs import file_name
from azero.web.line import Line
from azero.web.menu import BASELINES, BEST, Menu
from azero.web.messages import MAX_RECORD_BYTES
from azero.web.table import Table

Json = dict[str, Any]


def describe_menu(menu: Menu) -> Json:
    return {
        "games": menu.games(),
        "levels": list(LEVELS),
        "levelled": [BEST, *BASELINES],
        "recordBytes": MAX_RECORD_BYTES,
    }


def describe_table(table: Table) -> Json:
    line, game, position = table.line, table.line.game, table.line.shown.position
    is_last = line.shown is line.steps[-1]
    forfeit = line.forfeit if is_last else None
    movers = [None, *(step.position.seat for step in line.steps)]
    return {
        "game": {"name": game.name, "spec": game.spec, "options": dict(game.options)},
        "file": file_name(game.spec) + suffix_for(game),
        "kinds": table.menu.kinds(game),
        "agents": table.agents,
        "names": table.names,
        "board": describe_board(position),
        "ply": position.ply,
        "seat": position.seat,
        "outcome": position.outcome,
        "lead": _lead(position),
        "forfeit": forfeit,
        "comment": line.shown.comment,
        "history": [{"move": step.move, "seat": movers[n]} for n, step in enumerate(line.steps)],
        "canMove": table.is_for_human(position) and not forfeit,
        "canUndo": table.last_choice() is not None,
        "memento": table.memento().model_dump(),
    }


def describe_graph(line: Line) -> Json:
    return {"values": [step.values for step in line.steps], "blunders": line.blunders()}


def describe_board(position: Position) -> Json:
    """Each move has the index of the cell or pile that plays it, or else None."""
    game, state = position.game, position.state
    actions = position.legal if position.seat >= 0 else ()
    board: Json = {"chance": _last_chance(position)}
    if game.grid is not None:
        spots = {action: _cell_of(position, action) for action in actions}
        last = next((_cell_of(p, a) for p, a in position.retrace() if p.seat >= 0), None)
        cells = [int(seat) for seat in game.cells(state)]
        board |= {"style": game.board_style, "grid": asdict(game.grid), "cells": cells}
        board["last"] = last
    elif piles := game.piles(state):
        spots = {pile.action: n for n, pile in enumerate(piles) if pile.action is not None}
        board |= {"style": "piles", "piles": [pile._asdict() for pile in piles]}
    else:
        spots = {}
        board |= {"style": "text", "text": game.describe(state)}
    uses = Counter(spots.values())  # a click on a cell that two moves share could mean either
    board["moves"] = [
        {"move": position.name(action), "spot": spot if uses[spot] == 1 else None}
        for action in actions
        for spot in [spots.get(action)]
    ]
    return board


def _cell_of(position: Position, action: int) -> int | None:
    cell = position.game.cell_of(position.state, action)
    return None if cell is None else int(cell)


def _lead(position: Position) -> float | None:
    lead = position.game.lead(position.state) if position.is_over else None
    return None if lead is None else float(lead)


def _last_chance(position: Position) -> Json | None:
    """The latest outcome of chance, and the ply that it led to."""
    rolls = ((before, action) for before, action in position.retrace() if before.seat == CHANCE)
    return next(({"name": p.name(action), "ply": p.ply + 1} for p, action in rolls), None)
