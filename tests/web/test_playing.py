"""Playing the built-in games, in real headless Chromium."""

import re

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

from azero.records import parse_record

# Black has columns A to E, and White F to J and a lone stone on B5, which cannot live.
WALLS = "".join(f";B[e{row}];W[f{row}]" for row in "abcdefghi") + ";B[];W[be]"
B5 = 37


def test_a_whole_game_is_played_by_clicking_and_saved(visit, connect4):
    page = visit("connect4", seed=1)
    while "wins" not in page.inner_text("#status"):
        number = history(page).count()
        page.locator("[data-move]").first.click()
        page.wait_for_selector(f"body:not([data-ply='{number}']) #status:not(:has-text('think'))")
    says(page, "Yellow wins.")
    expect(page.locator("[data-move]")).to_have_count(0)
    end = parse_record(save(page).encode(), ".txt", connect4).position
    assert (end.moves, end.outcome) == (history(page).all_inner_texts(), (-1, 1))
    assert pieces(page) == {c: s for c, s in enumerate(connect4.cells(end.state)) if s >= 0}


def test_a_win_shows_its_line_and_stays_yours_when_the_seats_change(visit):
    page = visit("connect4", "random")
    load(page, "# X: you\n# O: random\n1 7 2 7 3 7")
    at_move(page, 6)
    click(page, "4")
    says(page, "You win.")
    assert set(pieces(page, ".piece:has(.decisive)")) == {35, 36, 37, 38}
    page.click("#swap")
    expect(page.locator("#kind-1")).to_have_value("human")
    says(page, "You win.")
    assert "# X: you\n# O: random\n# result: 1 -1" in save(page)


FIRST_MOVES = {  # with the pieces that follow, by cell
    "connect4": ("4", {38: 0}),
    "go": ("C7", {20: 0}),
    "gomoku": ("c2", {17: 0}),
    "hex": ("c2", {9: 0}),
    "kalah": ("2", {}),
    "othello": ("d3", {19: 0, 27: 0, 28: 0, 35: 0, 36: 1}),
    "pig": ("hold", {}),
    "tictactoe": ("c1", {2: 0}),
}


def test_a_move_and_a_resignation_in_every_game_at_phone_width(visit):
    page = visit("tictactoe")
    page.set_viewport_size({"width": 360, "height": 740})
    seat_people(page)
    page.uncheck("#analysing")
    for name, (move, expected) in FIRST_MOVES.items():
        page.click("#new")
        page.select_option("#game", name)
        page.click("#start")
        expect(page).to_have_title(f"{name} · azero")
        click(page, move)
        expect(history(page)).to_have_text([move])
        assert pieces(page) == expected
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.click("#resign")
        says(page, re.compile(r"^(Yellow|White|Blue|O) resigned\. (Red|Black|X) wins\.$"))


def test_a_resignation_is_saved_and_can_be_taken_back(visit):
    page = visit("tictactoe")
    page.click("#resign")
    says(page, "You resigned. O wins.")
    expect(page.locator("[data-move]")).to_have_count(0)
    assert "# result: X resigned" in save(page)
    page.reload()
    says(page, "You resigned. O wins.")
    page.click("#undo")
    says(page, "Your move, X.")


def test_go_ends_with_a_count_that_can_be_corrected_or_played_out(visit):
    page = visit("go")
    page.uncheck("#analysing")
    load(page, f"(;GM[1]SZ[9]KM[6.5]{WALLS})")
    at_move(page, 20)
    page.dblclick("[data-move='pass']")
    says(page, "Black passed. White to move.")
    click(page, "pass")
    says(page, "Black wins by 2.5.")
    says(page, "Black 45, White 36 + 6.5 komi", "#detail")
    assert pieces(page, ".dead") == {B5: 1}
    assert [page.locator(f".territory.seat-{seat}").count() for seat in (0, 1)] == [36, 27]
    assert "RE[B+2.5]" in save(page)

    page.click(f"#spot-{B5}")  # alive: Black keeps 9 stones, against 10 stones, 27 points and komi
    says(page, "White wins by 34.5.")
    page.reload()
    says(page, "White wins by 34.5.")
    assert "RE[W+34.5]" in save(page)

    page.click("#play-on")
    play(page, "B6 pass B4 pass A5 pass C5")
    page.reload()
    play(page, "pass pass")
    says(page, "Black wins by 2.5.")
    assert B5 not in pieces(page)


def test_a_records_own_result_is_shown_beside_ours_and_kept(visit):
    page = visit("go")
    page.uncheck("#analysing")
    load(page, f"(;GM[1]SZ[9]KM[6.5]RU[Japanese]RE[B+3.5]{WALLS};B[];W[])")
    for is_reloaded in (False, True):
        if is_reloaded:
            page.reload()
        says(page, "Black wins by 2.5.")
        says(page, "The record's result is B+3.5, but our count by area gives B+2.5", "#detail")
        assert "RE[B+3.5]" in save(page)


def test_a_handicap_is_no_move_and_a_ko_is_refused_by_name(visit):
    page = visit("go")
    page.uncheck("#analysing")
    load(page, "(;GM[1]SZ[9]HA[3]AB[ba][ab][bc];W[ca];B[ii];W[db];B[hi];W[cc];B[cb];W[bb])")
    at_move(page, 7)
    expect(history(page).first).to_have_text("C9")
    page.set_viewport_size(PHONE)
    page.click(".target.forbidden")
    says(page, re.compile(r"\bko\b"), "#error")
    assert is_uncovered(page, "#undo")
    page.click("#first")
    says(page, "Move 0 of 7.")
    assert pieces(page) == {1: 0, 9: 0, 19: 0}


def test_othello_shows_the_count_and_announces_a_forced_pass(visit):
    page = visit("othello")
    page.uncheck("#analysing")
    expect(page.locator(".points")).to_have_text(["2", "2"])
    load(page, "d3 c3 b3 b2 f5 a3 a1")
    at_move(page, 7)
    click(page, "c1")
    says(page, "Black had to pass. White to move.")
    discs = list(pieces(page).values())
    expect(page.locator(".points")).to_have_text([str(discs.count(seat)) for seat in (0, 1)])


def test_the_keyboard_plays_steps_and_undoes_and_a_reload_loses_nothing(visit):
    page = visit("connect4", level="easy")
    page.focus("#board")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    at_move(page, 2)
    page.keyboard.type("m 1 \n")
    at_move(page, 4)
    moves = history(page).all_inner_texts()
    assert moves[::2] == ["5", "1"]
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    at_move(page, 3)
    page.reload()
    says(page, "Move 3 of 4.")
    expect(history(page)).to_have_text(moves)
    expect(page.locator("#level-1")).to_have_value("easy")
    page.keyboard.press("U")
    expect(history(page)).to_have_text(moves[:2])
    page.keyboard.type("m9\n")
    says(page, "'9' is not a legal move", "#error")


def test_the_arrow_keys_go_one_row_at_a_time_in_hex(visit):
    page = visit("hex")
    page.focus("#board")
    for key, move in {"ArrowDown": "d5", "ArrowRight": "e5", "ArrowUp": "e4"}.items():
        page.keyboard.press(key)
        expect(page.locator("[aria-selected='true']")).to_have_attribute("data-move", move)


def test_a_double_click_is_one_move_and_a_stopped_server_locks_the_board(visit, serve):
    page = visit("connect4")
    seat_people(page)
    box = page.locator("[data-move='4']").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 30)
    page.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 })")
    for count in (1, 2):  # the second click comes after the answer to the first
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        says(page, "Yellow to move.")
    play(page, "1")
    assert pieces(page) == {38: 0, 35: 1}
    serve.stop()
    says(page, "The server has stopped.")
    page.mouse.click(box["x"] + 30, box["y"] + 30)
    assert pieces(page) == {38: 0, 35: 1}
    assert save(page).endswith("\n4 1\n")


def test_dice_fall_with_the_move_and_the_button_keeps_the_focus(visit):
    page = visit("pig:players=4", "random", seed=1)
    seat_people(page)
    assert all(is_uncovered(page, each) for each in ("[data-move='roll']", "#undo"))
    page.focus("[data-move='roll']")
    for number in (2, 4, 6):
        page.keyboard.press("Enter")
        at_move(page, number)
        expect(page.locator("[data-move='roll']")).to_be_focused()
    face = page.get_attribute("#chance .die", "aria-label")
    expect(history(page).last).to_have_text(face)


def test_two_agents_are_watched_and_a_person_takes_a_seat(visit):
    page = visit("tictactoe", "mcts:sims=20000", seat=0, seed=1)
    says(page, "The game is a draw.")
    assert len(pieces(page)) == 9
    page.select_option("#kind-0", "human")
    expect(page.locator("#undo")).to_be_enabled()
    page.click("#swap")
    expect(page.locator("#kind-1")).to_have_value("human")
    page.keyboard.type("n")
    page.click("#start")
    says(page, "Your move, O.")
    assert list(pieces(page).values()) == [0]


def test_new_game_shows_ranges_and_stays_open_after_a_bad_value(visit):
    page = visit("tictactoe")
    page.click("#new")
    page.select_option("#game", "pig")
    says(page, "players 2 to 4", "#options")
    page.fill("[name='players']", "9")
    page.click("#start")
    says(page, "from 2 to 4", "#setup-error")
    page.fill("[name='players']", "3")
    page.click("#start")
    expect(page.locator("#setup")).to_be_hidden()
    expect(page.locator(".player")).to_have_count(3)
