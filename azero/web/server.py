"""The server: static files, and one WebSocket for each tab."""

import asyncio
import contextlib
import json
import mimetypes
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from fastapi.staticfiles import StaticFiles

from azero.web.guard import Guard
from azero.web.menu import Menu
from azero.web.messages import MAX_MESSAGE_BYTES
from azero.web.tab import Tab
from azero.web.view import Json

MAX_TABS = 16
TRY_AGAIN_LATER = 1013

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def make_server(menu: Menu) -> uvicorn.Server:
    """A server to `run` on a socket."""
    config = uvicorn.Config(
        make_app(menu),
        log_level="warning",
        lifespan="off",
        proxy_headers=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def make_app(menu: Menu) -> FastAPI:
    for suffix, kind in _TYPES.items():  # Windows's registry may say that a script is plain text
        mimetypes.add_type(kind, suffix)
    app, free_tabs = FastAPI(openapi_url=None), asyncio.Semaphore(MAX_TABS)

    @app.websocket("/{_:path}")
    async def connect(socket: WebSocket) -> None:
        await socket.accept()
        if free_tabs.locked():
            await socket.close(TRY_AGAIN_LATER, f"{MAX_TABS} tabs are open; close one and reload")
            return
        async with free_tabs:
            await _serve_tab(socket, menu)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard)
    return app


async def _serve_tab(socket: WebSocket, menu: Menu) -> None:
    outbox: asyncio.Queue[str] = asyncio.Queue()
    tab = Tab(menu, lambda message: outbox.put_nowait(_encode(message)))

    async def send() -> None:
        while True:
            await socket.send_text(await outbox.get())
            outbox.task_done()

    async def receive() -> None:
        while (message := await socket.receive())["type"] == "websocket.receive":
            await tab.handle(message.get("text") or message.get("bytes") or "")
            await outbox.join()  # a page that does not read must not pile up answers
        raise WebSocketDisconnect

    with contextlib.closing(tab):
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(send())
                tasks.create_task(receive())
        except* WebSocketDisconnect:
            pass


def _encode(message: Json) -> str:
    """A user's game may give NumPy's numbers, and have parameters of any type."""
    return json.dumps(
        message, default=lambda value: value.item() if isinstance(value, np.generic) else str(value)
    )
