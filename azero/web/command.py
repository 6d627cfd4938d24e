"""`azero play --web`."""

import contextlib
import socket
import sys
import threading
import webbrowser

from azero.errors import AzeroError, require_range
from azero.game.position import Position
from azero.web.menu import Menu
from azero.web.server import make_server

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642


def play_in_browser(
    game: str,
    agent: str | None = None,
    level: str | None = None,
    seat: int = 1,
    seed: int | None = None,
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Serve the page until Ctrl-C. The arguments are those of `azero play`."""
    menu = Menu(game, agent, level, seat, seed)
    Position(menu.first_game())  # rules that fail at once should say so here
    with listen(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        print(address, flush=True)
        print("Open this address to play. Ctrl-C stops the server.", file=sys.stderr)
        if browser:  # in a thread, because some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        make_server(menu).run([listener])


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. With no port given, it has the usual one if that is free."""
    if port is None:
        with contextlib.suppress(AzeroError):
            return listen(USUAL_PORT)
        port = 0
    require_range("port", port, 0, 65535)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise AzeroError(
            f"port {port} is taken or not allowed; give another, or 0 for any"
        ) from error
    # Without this, the answer to a click can wait 40 ms for the last message to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
