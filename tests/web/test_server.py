"""The server, over real sockets."""

import http.client
import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from azero.web.command import listen
from azero.web.messages import MAX_MESSAGE_BYTES


def get(host, path="/", **headers):
    connection = http.client.HTTPConnection(host, timeout=60)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        response.text = response.read().decode()
    connection.close()
    return response


def open_tab(host):
    return connect(f"ws://{host}/socket", origin=f"http://{host}", proxy=None, max_queue=None)


def hear(tab, key):
    while key not in (message := json.loads(tab.recv(timeout=120))):
        assert "error" not in message
    return message[key]


def ask(tab, answer="session", **request):
    tab.send(json.dumps(request))
    return hear(tab, answer)


def test_only_its_own_page_is_answered(serve):
    host = serve("tictactoe")
    page = get(host)
    assert page.status == 200
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")
    assert get(host, "/main.js").getheader("Content-Type").startswith("text/javascript")
    assert get(host, Host="localhost:9000").status == 200  # as through a tunnel
    for name in ("other.invalid", "localhost.other.invalid", "127.0.0.1.other.invalid:80"):
        assert get(host, Host=name).status == 403
    for path in ("/../server.py", "/%2e%2e/server.py", "/docs", "/openapi.json"):
        assert get(host, path).status == 404
    for origin in ("http://other.invalid", "http://127.0.0.1:1", "null"):
        assert get(host, Origin=origin).status == 403
    for origin in ("http://other.invalid", "http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{host}/socket", origin=origin, proxy=None).close()


def test_tabs_are_independent_and_limited(serve, monkeypatch):
    monkeypatch.setattr("azero.web.server.MAX_TABS", 2)
    host = serve("tictactoe")
    with open_tab(host) as one, open_tab(host) as other:
        ask(one, do="seat", players=[{}, {}])
        assert ask(one, do="play", move="b2", number=0)["number"] == 1
        untouched = ask(other, do="open")
        assert (untouched["number"], untouched["agents"]) == (0, [None, "az:level=hard"])
        with open_tab(host) as third, pytest.raises(ConnectionClosed, match="2 tabs are open"):
            third.recv(timeout=60)


def test_a_bad_request_costs_one_line_and_a_huge_one_the_connection(serve):
    with open_tab(serve("tictactoe")) as tab:
        assert "30" in ask(tab, "error", do="analyse", seconds=31)
        tab.send(b"\xff not JSON")
        assert "Invalid JSON" in hear(tab, "error")
        assert ask(tab, do="open")["canMove"]
        with pytest.raises(ConnectionClosed):
            tab.send(" " * (MAX_MESSAGE_BYTES + 1))
            hear(tab, "nothing")


def test_an_analysis_grows_until_a_request_or_the_end_of_the_tab_stops_the_search(serve):
    def search_threads():
        return [thread for thread in threading.enumerate() if thread.name.startswith("search_")]

    with open_tab(serve("connect4", "mcts:seconds=3600", seat=2)) as tab:
        first = ask(tab, "analysis", do="open")
        later = hear(tab, "analysis")
        assert later["simulations"] > first["simulations"] > 0
        assert not later["isFinal"]
        ask(tab, do="seat", players=[{}, {}])
        while not hear(tab, "analysis")["isFinal"]:  # the analyst waits for the same thread
            pass
        ask(tab, do="seat", players=[{"kind": "own"}, {}])
        assert not hear(tab, "analysis")["isFinal"]
        assert search_threads()
    deadline = time.monotonic() + 60
    while search_threads() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not search_threads()


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C")
def test_the_command_serves_on_loopback_until_ctrl_c():
    arguments = "play connect4 --web --no-browser --port 0 --seat 2 --agent mcts:seconds=3600"
    command, pipe = [sys.executable, "-m", "azero", *arguments.split()], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8") as server:
        try:
            host = server.stdout.readline().split("/")[2]
            assert host.startswith("127.0.0.1:")
            with open_tab(host) as tab:
                ask(tab, "analysis", do="open")
                server.send_signal(signal.SIGINT)
                assert "Traceback" not in server.communicate(timeout=60)[1]
            assert server.returncode == 130
        finally:
            server.kill()


def test_mistakes_on_the_command_line_get_one_line(cli):
    with listen(0) as taken:
        assert taken.getsockname()[0] == "127.0.0.1"
        for option, message in {
            f"--port={taken.getsockname()[1]}": "is taken",
            "--port=70000": "65,535",
            "--seat=3": "no seat 3",
            "--agent=nobody": "unknown agent",
            "--record=game.txt": "Save and Load buttons",
        }.items():
            done = cli("play", "tictactoe", "--web", "--no-browser", option)
            assert (done.status, done.err.count("\n")) == (2, 1)
            assert message in done.err
