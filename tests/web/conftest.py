import threading

import pytest

from azero.web.command import listen
from azero.web.menu import Menu
from azero.web.server import make_server


@pytest.fixture
def serve(monkeypatch):
    """Starts a hasty server with the arguments of `azero play`, and gives its host and port."""
    for name, seconds in {"PAUSE": 0, "STUDY_SECONDS": 0.05, "GLANCE_SECONDS": 0.01}.items():
        monkeypatch.setattr(f"azero.web.tab.{name}", seconds)
    running = []

    def start(*arguments, **options):
        server, listener = make_server(Menu(*arguments, **options)), listen(0)
        host = "{}:{}".format(*listener.getsockname())
        running.append((server, threading.Thread(target=server.run, args=([listener],))))
        running[-1][1].start()
        return host

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()
