"""Keeping other sites out of a server that has no login."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, so that the page works through an SSH tunnel.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # the next server on this port may be another version
}


class Guard:
    """Checks Host against DNS rebinding, and Origin because any page may open a WebSocket."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "websocket" and not _is_from_our_page(scope):
            app = WebSocketClose()
        elif scope["type"] == "http" and not _is_from_our_page(scope):
            app = PlainTextResponse("azero answers only its own page, at 127.0.0.1", 403)
        await app(scope, receive, send_with_headers)


def _is_from_our_page(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    is_plain_visit = origin is None and scope["type"] == "http"
    return bool(_LOOPBACK.fullmatch(host)) and (is_plain_visit or origin == f"http://{host}")
