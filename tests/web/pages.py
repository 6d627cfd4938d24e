"""What the tests in Chromium do with a page."""

from pathlib import Path

from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}


def at_move(page, number):
    page.wait_for_selector(f"body[data-ply='{number}']")


def click(page, move):
    page.click(f"[data-move='{move}']:not([aria-disabled='true'])")


def play(page, moves):
    """Click each move, and wait for the server's answer to it."""
    for move in moves.split():
        number = page.get_attribute("body", "data-ply")
        click(page, move)
        page.wait_for_selector(f"body:not([data-ply='{number}'])")


def seat_people(page):
    for seat in range(page.locator(".player").count()):
        if page.input_value(f"#kind-{seat}") != "human":
            page.select_option(f"#kind-{seat}", "human")
            expect(page.locator(f"#level-{seat}")).to_have_count(0)


def history(page):
    return page.locator("#history button")


def says(page, text, where="#status"):
    expect(page.locator(where)).to_contain_text(text)


def load(page, text, name="game.txt"):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def save(page):
    with page.expect_download() as download:
        page.click("#save")
    return Path(download.value.path()).read_text("utf-8")


def pieces(page, which=".piece"):
    """The seat that holds each cell."""
    drawn = page.locator(f"#drawing {which}").evaluate_all(
        "all => all.map(piece => [piece.dataset.cell, piece.classList[1]])"
    )
    return {int(cell): int(seat.removeprefix("seat-")) for cell, seat in drawn}


def is_uncovered(page, selector):
    """Whether an element is wholly in the window without scrolling, with nothing over it."""
    return page.locator(selector).evaluate(
        """element => {
          const { x, y, width, height, right, bottom } = element.getBoundingClientRect();
          const top = document.elementFromPoint(x + width / 2, y + height / 2);
          return right <= innerWidth && bottom <= innerHeight && element.contains(top);
        }"""
    )
