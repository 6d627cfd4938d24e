"""How soon the browser draws a click while an agent is thinking. It needs Chromium on the PATH.

    python benchmarks/clicks.py [GAME ...]

Each click is a move, made during a ten-second analysis. Times run from the mouse event to the end
of a frame: the one that shows the piece, and the one that shows the server's new position.
"""

import random
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright
from timing import azero_command

GAMES = ("connect4", "go:size=19")
CLICKS = 12

STOPWATCH = """() => {
  const frameEnd = () => new Promise((end) =>
    requestAnimationFrame(() => setTimeout(() => end(performance.now()))));
  const answer = new Promise((come) =>
    new MutationObserver(come).observe(document.body, { attributeFilter: ["data-ply"] }));
  window.drawn = new Promise((resolve) => addEventListener("click", async ({ timeStamp }) => {
    const times = await Promise.all([frameEnd(), answer.then(frameEnd)]);
    resolve(times.map((time) => time - timeStamp));
  }, { once: true }));
}"""


def time_a_click(page: Page, rng: random.Random) -> list[float]:
    """Milliseconds. The move is taken back, so that the solver never ends the thinking early."""
    page.click("#longer")
    page.wait_for_selector("#moves tr")
    page.wait_for_timeout(rng.uniform(100, 300))
    page.evaluate(STOPWATCH)
    rng.choice(page.locator("[data-move]").all()).click()
    milliseconds: list[float] = page.evaluate("drawn")
    page.click("#undo")
    page.wait_for_selector("body[data-ply='0']")
    return milliseconds


def time_clicks(page: Page, game: str) -> list[list[float]]:
    command, rng = (
        azero_command("play", game, "--web", "--no-browser", "--port=0"),
        random.Random(0),
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stdout is not None
        try:
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("#moves tr", timeout=120_000)  # it may compile
            return [time_a_click(page, rng) for _ in range(CLICKS)]
        finally:
            server.terminate()


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for game in sys.argv[1:] or GAMES:
            with browser.new_page() as page:
                columns = zip(*time_clicks(page, game), strict=True)
            for what, times in zip(("piece", "position"), columns, strict=True):
                median, most = statistics.median(times), max(times)
                print(f"{game}, {what}: median {median:.0f} ms, most {most:.0f} ms")


if __name__ == "__main__":
    main()
