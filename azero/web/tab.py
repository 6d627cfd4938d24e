"""One open page: its requests, and all that happens by itself between them."""

import asyncio
import logging
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from azero.agents.searching import SearchAgent
from azero.errors import AzeroError, Forfeit, summary
from azero.game.contract import CHANCE
from azero.game.position import Position
from azero.jit.random import derive_seed
from azero.search import Budget
from azero.specs import split_spec
from azero.web.line import Step, Verdict
from azero.web.messages import Analyse, read_request
from azero.web.scene import Json, describe_graph, describe_menu, describe_table
from azero.web.table import Table
from azero.web.thinker import Thinker
from azero.web.thoughts import Show, think_aloud, verdict_of

PAUSE = 0.45
"""The least time that a position stays on show before an agent or the dice change it."""
STUDY_SECONDS = 1.0
"""For the position on show."""
GLANCE_SECONDS = 0.1
"""For each other point of the graph."""
LONGEST_ERROR = 400

_log = logging.getLogger(__name__)


class Tab:
    """Each request stops whatever was going on, and starts it afresh from the new state."""

    def __init__(self, table: Table, send: Callable[[Json], None]) -> None:
        self._table, self._send, self._thinker = table, send, Thinker()
        self._going_on: asyncio.Task[None] | None = None
        send({"menu": describe_menu(table.menu)})

    async def handle(self, text: str | bytes) -> None:
        self._stop()
        seconds = None
        with self._reporting():
            request = read_request(text)
            # The first use of a game compiles it, and other tabs should not wait for that.
            await asyncio.to_thread(self._table.apply, request)
            seconds = request.seconds if isinstance(request, Analyse) else None
        with self._reporting():
            self._send(await asyncio.to_thread(self._scene))
            self._going_on = asyncio.create_task(self._go_on(seconds))

    def close(self) -> None:
        self._stop()
        self._thinker.close()

    def _stop(self) -> None:
        if self._going_on:
            self._going_on.cancel()

    def _scene(self) -> Json:
        return {"table": describe_table(self._table), "graph": describe_graph(self._table.line)}

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A failure, even of a user's rules, costs one line on the page and not the game."""
        try:
            yield
        except AzeroError as error:
            self._send({"error": str(error)[:LONGEST_ERROR]})
        except Exception as error:
            _log.exception("The page's request failed")
            self._send({"error": summary(error)[:LONGEST_ERROR]})

    async def _go_on(self, seconds: float | None) -> None:
        """Play until a person is to move; then analyse, for `seconds` if that was asked for."""
        line, switches = self._table.line, self._table.switches
        with self._reporting():
            while line.is_live and not switches.paused and self._is_automatic(line.shown.position):
                await self._move(line.shown)
                self._send(self._scene())
            if line.shown.position.seat >= 0 and (seconds or switches.analysing):
                await self._judge(line.shown, seconds or STUDY_SECONDS, self._shower())
            for step in reversed(line.steps):
                await self._glance_at(step)

    def _is_automatic(self, position: Position) -> bool:
        return position.must_pass or not self._table.is_for_human(position)

    async def _move(self, step: Step) -> None:
        line, loop = self._table.line, asyncio.get_running_loop()
        due = loop.time() + PAUSE
        await self._glance_at(step)
        try:
            action = await self._choose(step.position)
        except Forfeit as forfeit:
            line.forfeit = step.position.seat, forfeit.reason
        else:
            await asyncio.sleep(due - loop.time())
            line.play(action)

    async def _choose(self, position: Position) -> int:
        seed = self._seed_for(position)
        if position.seat == CHANCE or position.must_pass:
            return position.random_action(random.Random(seed))
        spec = self._table.agents[position.seat]
        assert spec is not None
        agent, show = await self._thinker.agent(position.seat, spec, position.game), self._shower()
        analysis = await self._thinker.run(lambda: think_aloud(agent, position, seed, show))
        return position.parse(analysis.best or "")

    async def _glance_at(self, step: Step) -> None:
        if self._table.switches.analysing and step.position.seat >= 0 and not step.verdict:
            await self._judge(step, GLANCE_SECONDS)

    async def _judge(self, step: Step, seconds: float, show: Show | None = None) -> None:
        position, seed = step.position, self._seed_for(step.position)
        spec = self._table.menu.adviser(position.game)
        adviser = await self._thinker.agent("adviser", spec, position.game)
        assert isinstance(adviser, SearchAgent)
        agent = adviser.with_budget(Budget.of(None, seconds, default=0))
        agent.name = split_spec(spec)[0]  # the spec's own budget does not apply

        def judge() -> Verdict:
            if show is None:
                return verdict_of(agent, position, agent.analyze(position, seed))
            return verdict_of(agent, position, think_aloud(agent, position, seed, show))

        step.verdict = await self._thinker.run(judge)
        self._send({"graph": describe_graph(self._table.line)})

    def _seed_for(self, position: Position) -> int:
        """By the ply, so that neither analysis nor an interruption changes the dice."""
        return derive_seed(self._table.seed, position.ply)

    def _shower(self) -> Show:
        """Passes thoughts from the thinker's thread to the page, until they are out of date."""
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        def send(thought: Json) -> None:
            if not task.cancelling():
                self._send({"thought": thought})

        def show(thought: Json) -> None:
            loop.call_soon_threadsafe(send, thought)

        return show
