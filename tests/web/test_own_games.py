"""Games that bring no code for the page, in real headless Chromium."""

import re
from pathlib import Path

from playwright.sync_api import expect
from web.pages import (
    PHONE,
    at_move,
    click,
    history,
    is_uncovered,
    load,
    pieces,
    play,
    save,
    says,
    seat_people,
)

import azero

MARKUP = "<img/src=x>"

PRIZES = """
from azero.game import State

class Prizes(State):
    seats, teams, compiled = 2, (0, 0), False

    def __init__(self):
        self.points = 0

    def moves(self):
        return ["collect"] if self.points else ["small", "large"]

    def play(self, move):
        if move == "collect":
            self.end()
        else:
            self.points = 40 if move == "small" else 1500
            self.next_turn()
"""

HEXAGON = f"""
from azero.game import EMPTY, Board, Cards, Dice, State

class Hexagon(State):
    seats, teams, compiled, symmetric = 8, (0, 1) * 4, False, False

    def __init__(self):
        kinds = {{"plain": "", "tower": "{MARKUP}"}}
        self.board = Board(3, 3, kinds=kinds, hexagonal=True, holes=[(0, 0), (2, 2)])
        self.hands = [Cards(["{MARKUP}", "2"]) for _ in range(8)]
        self.dice = Dice(1)
        self.points = [0] * 8

    def moves(self):
        return self.board.cells_of(EMPTY) + list(self.hands[self.turn])

    def play(self, move):
        if isinstance(move, str):
            self.hands[self.turn].remove(move)
            self.dice[0] = self.roll(6)
            self.points[self.turn] += self.dice[0]
            if move == "2":
                self.end()
        else:
            self.board.put(move, self.turn, "tower")
        self.next_turn()
"""


def test_a_game_and_its_record_open_after_an_edit_of_a_default(visit, tmp_path):
    azero.new_game(path := tmp_path / "mine.py", like="plain")
    page = visit(str(path), "random")
    click(page, "b2")
    at_move(page, 2)
    board, record, cells = pieces(page), save(page), page.locator("#drawing .tile").count()
    edited = re.sub(r"size: int = \d+", "size: int = 8", path.read_text("utf-8"))
    path.write_text(edited, "utf-8")
    page.reload()
    at_move(page, 2)
    assert pieces(page) == board
    page.click("#new")
    page.fill("[name='size']", "8")
    page.click("#start")
    expect(page.locator("#drawing .tile")).to_have_count(64)
    load(page, record)
    expect(page.locator("#drawing .tile")).to_have_count(cells)
    assert pieces(page) == board


def test_a_game_with_dice_and_no_board_gets_buttons(visit, tmp_path):
    manual = Path(azero.__file__).parents[1] / "docs" / "your-game.md"
    rules = re.search(r'title="race.py"\n(.*?)```', manual.read_text("utf-8"), re.DOTALL)
    (tmp_path / "race.py").write_text(rules[1], encoding="utf-8")
    page = visit(str(tmp_path / "race.py"), "random")
    expect(page.locator("#description")).to_have_text("((0, 0, 0), 0, False)")
    click(page, "gamble")
    expect(history(page).nth(1)).to_have_text(re.compile("miss|six"))
    says(page, "Your move, X.")
    expect(page.locator("#graph polyline")).to_have_count(3)


def test_draughts_is_played_from_and_to_with_multiple_jumps_and_kings(visit):
    def cell(name):
        return 8 * (8 - int(name[1])) + "abcdefgh".index(name[0])

    page = visit("draughts", "random", seat=2)
    page.uncheck("#analysing")
    at_move(page, 1)
    heights = {seat: page.locator(f".piece.seat-{seat}").first.bounding_box() for seat in (0, 1)}
    assert heights[1]["y"] > heights[0]["y"]  # the board is turned for the second seat
    for clicks in ("b4 d6 f8", "b4 f8"):
        load(page, "g3-f4 d6-e5 f4-d6 e7-c5 c3-b4 f8-e7")
        at_move(page, 6)
        for name in clicks.split():
            page.click(f"#spot-{cell(name)}")
        at_move(page, 7)
        expect(history(page).last).to_have_text("b4-d6-f8")
        expect(page.locator(f".piece[data-cell='{cell(name)}']")).to_have_text("K")
        assert len(pieces(page)) == 20
    page.click("#resign")
    says(page, "White resigned.")


def test_2048_is_played_with_the_arrow_keys(visit):
    page = visit("2048")
    page.uncheck("#analysing")
    load(page, "a4 2 d4 2")
    expect(history(page)).to_have_text(["a4", "2", "d4", "2"])
    page.keyboard.press("ArrowUp")  # which moves nothing
    page.keyboard.press("ArrowLeft")
    at_move(page, 7)
    expect(page.locator(".piece[data-cell='0']")).to_have_text("4")
    expect(page.locator(".points")).to_have_text("4")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")  # without waiting for the answer
    at_move(page, 13)
    assert history(page).all_inner_texts()[4::3] == ["left", "down", "right"]
    page.keyboard.press("u")
    at_move(page, 10)
    page.set_viewport_size(PHONE)
    assert all(is_uncovered(page, f"[data-move='{move}']") for move in ("left", "right"))
    page.click("#resign")
    says(page, "You resigned. The game is over.")


def test_a_game_for_joint_points_is_analysed_and_ends_in_points(visit, tmp_path):
    (tmp_path / "prizes.py").write_text(PRIZES, encoding="utf-8")
    page = visit(str(tmp_path / "prizes.py"))
    expect(page.locator("#value-heading")).to_have_text("Points")
    expect(page.locator("#moves td:last-child")).to_have_text(["1,500", "40"])
    expect(page.locator("#graph text")).to_have_text(["2,000", "1,000", "0"])
    click(page, "small")
    says(page, "The game is over, with 40 points.")


def test_hexagons_cards_dice_teams_and_eight_seats_need_no_code(visit, tmp_path):
    (tmp_path / "hexagon.py").write_text(HEXAGON, encoding="utf-8")
    page = visit(str(tmp_path / "hexagon.py"), "mcts:sims=10")
    page.uncheck("#analysing")
    seat_people(page)
    expect(page.locator("polygon.tile")).to_have_count(7)
    expect(page.locator(".player small")).to_have_text(["team 1", "team 2"] * 4)
    assert is_uncovered(page, "#undo")
    play(page, "b2")
    expect(page.locator(".piece.seat-0")).to_have_text(MARKUP)
    page.click(f".owner.seat-1 button:has-text('{MARKUP}')")
    at_move(page, 3)
    face = page.get_attribute(".item .die", "aria-label")
    expect(page.locator(".points")).to_have_text(["0", face, *"000000"])
    expect(page.locator(".owner.seat-1 .playing-card")).to_have_text(["2"])
    play(page, "a2")
    assert is_uncovered(page, ".owner.to-move [data-move='2']")
    assert is_uncovered(page, ".item .die")
    play(page, "2")
    says(page, "O, Z, B and D win.")
    assert page.locator("main img").count() == 0
