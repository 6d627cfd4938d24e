"""The page, in real headless Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import azero
from azero.game.starters import plain
from azero.records import read_record

PATIENCE = 120_000  # milliseconds; the first use of a game compiles it
OVER = re.compile("wins|draw")

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, serve):
    """Starts a server and opens its page, which must log no error and ask no other host."""
    complaints = []
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)

        def open_page(*arguments, **options):
            address, page = f"http://{serve(*arguments, **options)}/", context.new_page()
            page.on("pageerror", lambda error: complaints.append(error))
            page.on("console", lambda message: complaints.append(message.text))
            page.on("request", lambda r: address[:-1] in r.url or complaints.append(r.url))
            page.goto(address)
            page.wait_for_selector("body[data-ply]")
            return page

        yield open_page
    assert complaints == []


def at_ply(page, ply):
    page.wait_for_selector(f"body[data-ply='{ply}']")


def click(page, move):
    page.click(f"[data-move='{move}']")


def history(page):
    return page.locator("#history button")


def load(page, text, name="game.txt"):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def pieces(page):
    """The seat that holds each cell."""
    drawn = page.locator("#drawing .piece").evaluate_all(
        "all => all.map(piece => [piece.dataset.cell, piece.classList[1]])"
    )
    return {int(cell): int(seat.removeprefix("seat-")) for cell, seat in drawn}


def test_a_whole_game_is_played_by_clicking_and_saved(visit, connect4, tmp_path):
    page = visit("connect4", seed=1)
    while not OVER.search(page.inner_text("#status")):
        ply = history(page).count()
        page.locator("[data-move]").first.click()
        page.wait_for_selector(f"body:not([data-ply='{ply}']) #status:not(:has-text('thinking'))")
    expect(page.locator("#status")).to_have_text("Yellow wins.")
    expect(page.locator("[data-move]")).to_have_count(0)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    end = read_record(path, connect4).position
    assert (end.moves, end.outcome) == (history(page).all_inner_texts(), (-1, 1))
    assert pieces(page) == {c: s for c, s in enumerate(connect4.cells(end.state)) if s >= 0}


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


def test_a_move_is_made_in_every_game_at_phone_width(visit):
    page = visit("tictactoe")
    page.set_viewport_size({"width": 360, "height": 740})
    page.select_option("#kind-1", "human")
    expect(page.locator("#status")).to_have_text("X to move.")
    page.uncheck("#analysing")
    for name in FIRST_MOVES:
        move, expected = FIRST_MOVES[name]
        page.click("#new")
        page.select_option("#game", name)
        page.click("#start")
        expect(page).to_have_title(f"{name} · azero")
        click(page, move)
        expect(history(page)).to_have_text([move])
        assert pieces(page) == expected
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_keyboard_plays_steps_and_undoes_and_a_reload_loses_nothing(visit):
    page = visit("connect4", level="easy")
    page.focus("#board")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    at_ply(page, 2)
    page.keyboard.type("m 1 \n")
    at_ply(page, 4)
    moves = history(page).all_inner_texts()
    assert moves[::2] == ["5", "1"]
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    at_ply(page, 3)
    page.reload()
    expect(page.locator("#status")).to_have_text("Move 3 of 4.")
    expect(history(page)).to_have_text(moves)
    expect(page.locator("#level-1")).to_have_value("easy")
    page.keyboard.press("U")
    expect(history(page)).to_have_text(moves[:2])
    page.keyboard.type("m9\n")
    expect(page.locator("#error")).to_contain_text("'9' is not a legal move")


def test_both_memories_a_proof_and_a_blunder_are_shown(visit):
    """Yellow leaves Red's two in the bottom row open at both ends, and 2 or 5 wins by force."""
    page = visit("connect4")
    page.click("#hint")
    expect(page.locator("#status")).to_contain_text("Hint")
    rows = [row.split() for row in page.locator("#moves tr").all_inner_texts()]
    assert sorted(move for move, *_ in rows) == list("1234567")
    assert sum(int(prior[:-1]) for _, prior, *_ in rows) == pytest.approx(100, abs=4)
    assert page.locator(".note .prior").count() == page.locator(".note .visits").count() > 0
    closed = page.locator("#tree details:not([open]) > summary").first
    shown = page.locator("#tree .branch:visible").count()
    closed.click()
    assert page.locator("#tree .branch:visible").count() > shown

    load(page, "4 4 3 3")
    at_ply(page, 4)
    page.click("#hint")
    expect(page.locator("#status")).to_have_text(re.compile(r"Hint: [25]\."))
    expect(page.locator(".note.best.proven")).to_have_text("win")
    expect(page.locator("#line b")).to_have_count(3)
    expect(history(page).last).to_have_class("blunder")
    assert page.locator("#graph .blunder").count() > 0


def test_two_agents_are_watched_and_a_person_takes_a_seat(visit):
    page = visit("tictactoe", "mcts:sims=20000", seat=0, seed=1)
    expect(page.locator("#status")).to_have_text("The game is a draw.")
    assert len(pieces(page)) == 9
    page.select_option("#kind-0", "human")
    expect(page.locator("#undo")).to_be_enabled()
    page.click("#swap")
    expect(page.locator("#kind-1")).to_have_value("human")
    page.keyboard.type("n")
    page.click("#start")
    expect(page.locator("#status")).to_have_text("Your move, O.")
    assert list(pieces(page).values()) == [0]


def test_names_and_comments_stay_text(visit):
    page, markup = visit("tictactoe"), "<img src=x onerror=alert(1)><b>bold</b>"
    load(page, f"(;GM[1]SZ[5]PB[{markup}];B[cc]C[{markup}])", "game.sgf")
    for _ in ("loaded", "reloaded"):
        expect(page.locator("#comment")).to_have_text(markup)
        expect(page.locator(".who").first).to_have_text(markup)
        assert page.locator("main img").count() == 0
        assert pieces(page) == {12: 0}
        page.reload()
    load(page, " " * (2**20 + 1))
    expect(page.locator("#error")).to_contain_text("limit of 1 MB")


def test_a_users_own_game_gets_a_board(visit):
    page = visit(f"{plain.__file__}:size=5", level="easy")
    click(page, "b2")
    at_ply(page, 2)
    assert pieces(page)[6] == 0
    page.reload()
    at_ply(page, 2)
    assert page.locator("[data-move]").count() == 23


def test_a_game_with_dice_and_no_board_gets_buttons(visit, tmp_path):
    manual = Path(azero.__file__).parents[1] / "docs" / "your-game.md"
    rules = re.search(r'title="race.py"\n(.*?)```', manual.read_text("utf-8"), re.DOTALL)
    (tmp_path / "race.py").write_text(rules[1], encoding="utf-8")
    page = visit(str(tmp_path / "race.py"), "random")
    expect(page.locator("#description")).to_have_text("((0, 0, 0), 0, False)")
    click(page, "gamble")
    expect(history(page).nth(1)).to_have_text(re.compile("miss|six"))
    expect(page.locator("#status")).to_have_text("Your move, X.")
    expect(page.locator("#graph polyline")).to_have_count(3)
