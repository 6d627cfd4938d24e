import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from azero.search import Budget
from azero.web.command import listen
from azero.web.menu import Menu
from azero.web.server import make_server

POLL_SECONDS = 180_000  # milliseconds; the first use of a game compiles it, on any machine
SHORT_SEARCHES = {
    "MOVE_DELAY": 0,
    "STUDY_SECONDS": 0.05,
    "QUICK": Budget(16, min_simulations=16),
    "DEEP": Budget(64),
}

expect.set_options(timeout=POLL_SECONDS)


class Servers:
    """Calling it starts a server with the arguments of `azero play`, and gives host and port."""

    def __init__(self):
        self._running = []

    def __call__(self, *arguments, **options):
        server, listener = make_server(Menu(*arguments, **options)), listen(0)
        host = "{}:{}".format(*listener.getsockname())
        thread = threading.Thread(target=server.run, args=([listener],))
        self._running.append((server, thread))
        thread.start()
        return host

    def stop(self):
        for server, thread in self._running:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(monkeypatch):
    for name, value in SHORT_SEARCHES.items():
        monkeypatch.setattr(f"azero.web.tab.{name}", value)
    yield (servers := Servers())
    servers.stop()


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, serve):
    """Starts a server and opens its page, which must log no error and ask no other host."""
    complaints, window = [], {"width": 1280, "height": 800}
    with browser.new_context(reduced_motion="reduce", viewport=window) as context:
        context.set_default_timeout(POLL_SECONDS)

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
