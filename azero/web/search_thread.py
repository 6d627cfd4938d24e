"""The thread in which one tab's agents search, so that requests never wait for a search."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from azero.agent_registry import load_agent
from azero.agents.base import Agent
from azero.game.contract import Game
from azero.parallel.threads import run_until

T = TypeVar("T")


class SearchThread:
    """Runs one job at a time, so that no agent is used by two threads at once."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="search")
        self._agents: dict[object, tuple[Game[Any], str, Agent]] = {}

    async def agent(self, role: object, spec: str, game: Game[Any]) -> Agent:
        """Each role, such as a seat, keeps its agent and that agent's tree until it changes."""

        def load() -> Agent:
            self._agents = {key: kept for key, kept in self._agents.items() if kept[0] is game}
            if role not in self._agents or self._agents[role][1] != spec:
                self._agents[role] = game, spec, load_agent(spec, game).seated(1)
            return self._agents[role][2]

        return await self.run(load)

    async def run(self, job: Callable[[], T]) -> T:
        """If the caller is cancelled, the job ends at its next `stop_if_abandoned`."""
        abandoned = threading.Event()
        try:
            return await asyncio.wrap_future(self._thread.submit(run_until, abandoned, job))
        finally:
            abandoned.set()

    async def iterate(self, items: Iterator[T]) -> AsyncIterator[T]:
        """Work out each item in the thread. None of them may be None."""
        while (item := await self.run(lambda: next(items, None))) is not None:
            yield item

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
