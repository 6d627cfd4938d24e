"""A session as JSON for the page, which draws it and knows no rules."""

from dataclasses import asdict
from typing import Any

from azero.agents.levels import LEVELS
from azero.game.contract import CHANCE, MARKS, PASS, Game
from azero.game.position import Position
from azero.records import suffix_for
from azero.scoring import Count, is_go, resume
from azero.specs import file_name
from azero.web.evaluation import Evaluation, Tree
from azero.web.history import AND, History, Step, Variation
from azero.web.menu import AZERO, BASELINES, Menu, is_agent
from azero.web.messages import MAX_RECORD_BYTES
from azero.web.review import blunders
from azero.web.session import YOU, Session

Json = dict[str, Any]

DIRECTIONS = {"left", "up", "down", "right"}


def describe_menu(menu: Menu) -> Json:
    games = {
        name: {"defaults": defaults, "ranges": menu.ranges(name)}
        for name, defaults in menu.games().items()
    }
    return {
        "games": games,
        "levels": list(LEVELS),
        "kindsWithLevels": [AZERO, *BASELINES],
        "recordBytes": MAX_RECORD_BYTES,
    }


def describe_session(session: Session) -> Json:
    history = session.history
    game, variation, position = history.game, history.current, history.shown.position
    record, has_ended = variation.record, history.is_at_end and variation.is_over
    count = record.count if has_ended and not record.forfeit else None
    return {
        "game": {
            "name": game.name,
            "spec": game.spec,
            "options": dict(game.options),
            "marks": MARKS[: game.seats],
            "teams": game.seat_teams,
            "isForPoints": game.maximises_points,
            "unit": _unit(game),
            **_describe_controls(session),
        },
        "file": file_name(game.spec) + suffix_for(game),
        "kinds": session.menu.kinds(game),
        "agents": session.agents,
        "names": [_people(names) for names in variation.players(session.seated_names)],
        "board": describe_board(history.shown) | {"count": count and _describe_count(count)},
        "points": count.points if count else _points(position),
        "number": history.number,
        "seat": position.seat,
        "ending": _describe_ending(session) if has_ended else None,
        "passes": _recent_passes(session),
        "moves": [{"move": step.move, "seat": step.seat} for step in variation.steps],
        "variations": [_describe_variation(other, variation) for other in history.others],
        "comment": history.shown.comment,
        "notices": record.notices,
        "collection": {"number": record.number, "games": record.games},
        "isInPlay": session.is_in_play,
        "canMove": session.can_move,
        "canUndo": session.undo_point() is not None,
        "canResign": session.resigning_seat() is not None,
        "canPlayOn": _can_play_on(session),
        "saved": session.saved().model_dump(),
    }


def describe_graph(history: History) -> Json:
    game, variation = history.game, history.current
    values = [variation.values(number) for number in range(len(variation.steps))]
    if game.maximises_points and variation.record.forfeit:
        values[-1] = None  # the outcome of a resignation stands for no number of points
    evaluations = (step.evaluation for step in variation.steps if step.evaluation)
    return {
        "values": [each and [_in_unit(game, value) for value in each] for each in values],
        "blunders": blunders(variation),
        "hasNetwork": all(evaluation.has_network for evaluation in evaluations),
    }


def describe_evaluation(
    game: Game[Any], evaluation: Evaluation, is_final: bool, has_values: bool = True
) -> Json:
    def converted(node: Json) -> Json:
        lists: dict[str, Tree] = {key: node[key] for key in ("moves", "children") if key in node}
        parts = {key: list(map(converted, nodes)) for key, nodes in lists.items()}
        return node | parts | {"value": _in_unit(game, node["value"])}

    return converted(asdict(evaluation.analysis)) | {
        "agent": evaluation.agent,
        "seat": evaluation.seat,
        "hasNetwork": evaluation.has_network,
        "hasValues": has_values,
        "visits": evaluation.visits,
        "tree": evaluation.tree and list(map(converted, evaluation.tree)),
        "isFinal": is_final,
    }


def describe_board(step: Step) -> Json:
    """Each move has a `path`: the indices of the cells, or of the pile, to click for it."""
    position = step.position
    game, state = position.game, position.state
    actions = position.legal if position.seat >= 0 else ()
    drawn = game.drawn_items(state)
    on_seat_cards = "points" if _points(position) else None
    items = [item._asdict() for item in drawn if item.label != on_seat_cards]
    for item in items:
        item["moves"] = [position.name(a) if a in actions else None for a in item.pop("actions")]
    draws_own_chance = game.defines("drawn_items") and (
        game.grid is not None or any(item.kind in ("cards", "dice") for item in drawn)
    )
    board: Json = {"items": items, "chance": None if draws_own_chance else _last_chance(position)}
    paths: dict[int, list[int]] = {}
    if game.grid is not None:
        paths = {action: _path(position, action) for action in actions}
        board |= _describe_grid(step)
    elif piles := game.piles(state):
        paths = {pile.action: [n] for n, pile in enumerate(piles) if pile.action is not None}
        board |= {"style": "piles", "piles": [pile._asdict() for pile in piles]}
    else:
        board |= {"style": "text", "text": "" if drawn else game.describe(state)}
    board["moves"] = [{"move": position.name(a), "path": paths.get(a, [])} for a in actions]
    return board


def _describe_grid(step: Step) -> Json:
    position = step.position
    game, state = position.game, position.state
    assert game.grid is not None
    latest = ((before, action) for before, action in position.retrace() if before.seat >= 0)
    # A click on a move that history forbids, such as a ko, is sent, so that the error says why.
    offered = game.legal(state) if position.has_history and position.seat >= 0 else ()
    forbidden = set(offered).difference(position.legal)
    return {
        "style": game.board_style,
        "grid": asdict(game.grid),
        "cells": list(map(int, game.cells(state))),
        "labels": list(map(str, game.drawn_labels(state))),
        "lastPath": next((_path(before, action) for before, action in latest), []),
        "highlighted": list(map(int, game.highlighted_cells(state))) if position.is_over else [],
        "forbidden": [{"move": position.name(a), "path": _path(position, a)} for a in forbidden],
    }


def _describe_controls(session: Session) -> Json:
    """How moves are entered, judged by the game's first choice.

    Where pieces move and one person plays, the board is turned so that theirs start at the bottom.
    """
    steps = session.history.current.steps
    start = next((step.position for step in steps if step.position.seat >= 0), None)
    if start is None:
        return {"hasDirections": False, "hasMovingPieces": False, "isTurned": False}
    cells = start.game.cells(start.state) if start.game.grid else []
    people = [seat for seat, agent in enumerate(session.agents) if agent is None]
    own = [cell for cell, seat in enumerate(cells) if [seat] == people]
    is_at_top = bool(own) and sum(own) / len(own) < len(cells) / 3
    has_moving_pieces = len(cells) > 0 and any(len(_path(start, a)) > 1 for a in start.legal)
    return {
        "hasDirections": all(start.name(action) in DIRECTIONS for action in start.legal),
        "hasMovingPieces": has_moving_pieces,
        "isTurned": has_moving_pieces and is_at_top,
    }


def _people(names: str) -> str:
    """The people whom a loaded record names for a seat."""
    return AND.join(name for name in names.split(AND) if name != YOU and not is_agent(name))


def _describe_ending(session: Session) -> Json:
    variation = session.history.current
    record, position = variation.record, variation.record.position
    lead = None if record.forfeit else position.game.lead(position.state)
    last_movers = dict(enumerate(session.seated_names))
    last_movers |= {step.seat: step.player for step in variation.steps if step.seat >= 0}
    return {
        "forfeit": record.forfeit,
        "outcome": record.outcome,
        "lead": record.count.lead if record.count and not record.forfeit else lead,
        "yourSeats": [seat for seat, name in last_movers.items() if name == YOU],
    }


def _describe_count(count: Count) -> Json:
    return {
        "dead": sorted(count.dead),
        "territory": count.territory,
        "areas": count.areas,
        "komi": count.komi,
    }


def _describe_variation(other: Variation, current: Variation) -> Json:
    common = other.common_moves(current)
    return {
        "number": common + 1,
        "moves": [step.move for step in other.steps[common + 1 : common + 4]],
        "length": len(other.steps) - 1,
        "isOriginal": other.is_original,
    }


def _recent_passes(session: Session) -> list[Json]:
    """The passes that a person may have missed: the last move, and those since their own."""
    history, passes = session.history, []
    for step in reversed(history.current.steps[1 : history.number + 1]):
        assert step.before is not None
        was_chosen = session.is_for_human(step.before) and not step.before.must_pass
        if step is not history.shown and (was_chosen or all(session.agents)):
            break
        if step.move == PASS and step.seat >= 0:
            passes.append({"seat": step.seat, "wasForced": step.before.must_pass})
        if was_chosen:
            break
    return passes[: history.game.seats][::-1]


def _can_play_on(session: Session) -> bool:
    """Whether the game could go on from the position on show, and yet nobody will move."""
    position = session.history.shown.position
    if position.is_over:
        return is_go(position.game) and not resume(position).is_over
    return not (session.is_in_play or session.can_move)


def _unit(game: Game[Any]) -> str:
    """What the page shows in place of a value from -1 to 1."""
    if not game.maximises_points:
        return "Chances"
    return "Value" if game.points_at(0.0) is None else "Points"


def _in_unit(game: Game[Any], value: float | None) -> float | None:
    points = None if value is None else game.points_at(value)
    return value if points is None else points


def _points(position: Position) -> list[float] | None:
    """Go has none before the count, which leaves out the dead stones."""
    points = None if is_go(position.game) else position.game.seat_points(position.state)
    return None if points is None else list(map(float, points))


def _path(position: Position, action: int) -> list[int]:
    return list(map(int, position.game.drawn_path(position.state, action)))


def _last_chance(position: Position) -> Json | None:
    """The latest outcome of chance, and the ply that it led to."""
    draws = ((before, action) for before, action in position.retrace() if before.seat == CHANCE)
    return next(({"name": p.name(action), "ply": p.ply + 1} for p, action in draws), None)
