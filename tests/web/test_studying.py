"""Analysis, records and variations, in real headless Chromium."""

import re

import pytest
from playwright.sync_api import expect
from web.pages import at_move, click, history, load, pieces, play, save, says, seat_people

from azero.search import Budget


def rows(page):
    page.wait_for_selector("#analysis[aria-busy='false']")
    return [row.split() for row in page.locator("#moves tr").all_inner_texts()]


def test_a_hint_shows_priors_visits_and_the_tree(visit):
    page = visit("connect4")
    page.click("#hint")
    says(page, "Hint")
    assert sorted(move for move, *_ in rows(page)) == list("1234567")
    assert sum(int(prior[:-1]) for _, prior, *_ in rows(page)) == pytest.approx(100, abs=4)
    assert page.locator(".dial .prior").count() == page.locator(".dial .visits").count() > 0
    shown = page.locator("#tree .branch:visible").count()
    page.locator("#tree details:not([open]) > summary").first.click()
    assert page.locator("#tree .branch:visible").count() > shown


def test_a_click_on_a_blunder_shows_the_better_move_and_a_proof_hides_no_other(visit, monkeypatch):
    """Yellow leaves Red's two in the bottom row open at both ends, and 2 or 5 wins by force."""
    monkeypatch.setattr("azero.web.tab.QUICK", Budget(1000, min_simulations=1000))
    monkeypatch.setattr("azero.web.tab.DEEP", Budget(3000))
    page = visit("connect4")
    load(page, "4 4 3 3")
    at_move(page, 4)
    page.click("#hint")
    says(page, re.compile(r"Hint: [25]\."))
    expect(page.locator(".dial.best.proven")).to_have_text("win")
    assert "\N{EN DASH}" not in [chances for *_, chances in rows(page)]
    expect(history(page).last).to_have_class("blunder")
    assert page.locator("#graph .blunder").count() > 0
    history(page).last.click()
    at_move(page, 3)
    says(page, re.compile(r"Move 4 is a blunder: [25] was better than 3"), "#detail")
    expect(page.locator("#dials .better, #dials .played")).to_have_count(2)


def test_the_headline_is_the_graphs_value_and_says_that_there_is_no_network(visit):
    page = visit("go:size=19")
    load(page, "(;GM[1]SZ[19]KM[7.5];B[pd];W[dp];B[pq])")
    for number, side in ((3, "White"), (2, "Black")):
        at_move(page, number)
        page.wait_for_selector("#graph[aria-busy='false']")
        says(page, "No network", "#summary")
        name, percent = page.inner_text("#summary strong").split()
        point = page.get_attribute("#graph polyline", "points").split()[number]
        black = (102 - float(point.split(",")[1])) / 0.94  # the graph runs from y = 102 up to 8
        assert name == side
        assert int(percent[:-1]) == pytest.approx(black if side == "Black" else 100 - black, abs=1)
        page.click("#back")


def test_updates_replace_nothing_that_is_in_use(visit, monkeypatch):
    monkeypatch.setattr("azero.web.tab.STUDY_SECONDS", 3600)
    page = visit("pig")
    percentage = page.locator("[data-move='roll'] small")
    expect(percentage).to_contain_text("%")
    percentage.hover()
    page.mouse.down()
    effort = page.inner_text("#summary > span")
    expect(page.locator("#summary > span")).not_to_have_text(effort)
    page.mouse.up()
    expect(history(page).first).to_have_text("roll")

    page.select_option("#kind-0", "random")
    menu = page.query_selector("#kind-1")
    menu.focus()
    expect(history(page).nth(8)).to_be_attached()
    assert menu.evaluate("menu => menu === document.activeElement")


def test_a_pause_shows_the_search_of_the_agent_that_is_to_move(visit):
    page = visit("connect4")
    page.click("#pause")
    says(page, "Resume", "#pause")
    page.select_option("#kind-0", "mcts")
    says(page, "mcts", "#summary")
    expected = rows(page)[0][0]
    says(page, "No network", "#summary")
    expect(page.locator("#tree .branch").first).to_be_visible()
    page.click("#pause")
    expect(history(page).first).to_have_text(expected)


def test_a_position_before_a_die_falls_has_its_own_analysis(visit):
    page = visit("pig")
    load(page, "roll 5 roll 4")
    at_move(page, 4)
    assert {move for move, *_ in rows(page)} == {"roll", "hold"}
    page.click("#back")
    at_move(page, 3)
    assert [row[:2] for row in rows(page)] == [[face, "17%"] for face in "123456"]


def test_a_loaded_game_comes_back_after_a_stray_click(visit):
    page, moves = visit("connect4"), list("12345671")
    load(page, " ".join(moves))
    at_move(page, 8)
    for way_back in ("#undo", "#variations button:has-text('the loaded game')"):
        page.click("#first")
        at_move(page, 0)
        click(page, "7")
        expect(history(page)).to_have_text(["7"])
        page.reload()
        page.click(way_back)
        expect(history(page)).to_have_text(moves)
        page.click("#last")
        at_move(page, 8)


def test_the_agent_of_a_loaded_game_plays_on_even_after_a_repeated_move(visit):
    page = visit("connect4")
    load(page, "# X: you\n# O: az:level=easy\n4 4 3 2")
    at_move(page, 4)
    expect(page.locator("#level-1")).to_have_value("easy")
    page.click("#first")
    at_move(page, 0)
    click(page, "4")
    at_move(page, 2)
    click(page, "3")
    at_move(page, 4)
    click(page, "5")
    at_move(page, 6)
    assert history(page).all_inner_texts()[:5] == list("44325")
    assert "# O: az:level=easy\n" in save(page)


def test_a_file_of_several_games_says_so_and_opens_each(visit):
    page = visit("go:size=5")
    page.uncheck("#analysing")
    load(page, "(;GM[1]SZ[5];B[cc])(;GM[1]SZ[5];B[aa];W[ee])")
    says(page, "game 1 of 2", "#detail")
    page.fill("#game-number", "2")
    page.keyboard.press("Enter")
    expect(history(page)).to_have_text(["A5", "E1"])


def test_names_and_comments_stay_text(visit):
    page, markup = visit("tictactoe"), "<img src=x onerror=alert(1)><b>bold</b>"
    seat_people(page)
    play(page, "b2")
    load(page, f"(;GM[1]SZ[5]PB[{markup}]RE[{markup}];B[cc]C[{markup}])", "game.sgf")
    for _ in ("loaded", "reloaded"):
        expect(page.locator("#comment")).to_have_text(markup)
        expect(page.locator(".who").first).to_have_text(markup)
        says(page, markup, "#detail")
        assert page.locator("main img").count() == 0
        assert pieces(page) == {12: 0}
        page.reload()
    at_move(page, 1)
    load(page, " " * (2**20 + 1))
    says(page, "limit of 1 MB", "#error")
