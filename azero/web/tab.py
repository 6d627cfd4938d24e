"""One open page: its requests, and the moves and analysis that happen between them."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from azero.agents.searching import SearchAgent
from azero.errors import AzeroError, Forfeit, summary
from azero.search import Budget
from azero.web.evaluation import REPORT_SECONDS, Analyst, Evaluation, search
from azero.web.history import Step
from azero.web.menu import Menu
from azero.web.messages import Analyse, read_request
from azero.web.review import DEEP, QUICK, evaluate_quickly, review
from azero.web.search_thread import SearchThread
from azero.web.session import Session
from azero.web.view import (
    Json,
    describe_evaluation,
    describe_graph,
    describe_menu,
    describe_session,
)

MOVE_DELAY = 0.45
"""The least time that a position stays on show before an agent changes it."""
STUDY_SECONDS = 1.0
"""For the analysis of the position on show."""
LONGEST_ERROR = 400

_log = logging.getLogger(__name__)


class Tab:
    """Each request cancels the background task, and starts a new one from the new state."""

    _session: Session

    def __init__(self, menu: Menu, send: Callable[[Json], None]) -> None:
        self._menu, self._send, self._thread = menu, send, SearchThread()
        self._is_open = False
        self._background: asyncio.Task[None] | None = None
        self._decision: tuple[Step, str, Evaluation] | None = None
        """An agent's finished search, so that it plays after a pause what it showed during it."""

    async def handle(self, text: str | bytes) -> None:
        """Answer with an error if the request is refused, and then always with the session."""
        self._cancel()
        seconds = None
        with self._reporting_errors():
            # Loading a game may compile it, and other tabs should not wait for that.
            if not self._is_open:
                self._session = await asyncio.to_thread(Session, self._menu)
                self._send({"menu": await asyncio.to_thread(describe_menu, self._menu)})
                self._is_open = True
            request = read_request(text)
            await asyncio.to_thread(self._session.apply, request)
            seconds = request.seconds if isinstance(request, Analyse) else None
        if self._is_open:
            with self._reporting_errors():
                self._send(await asyncio.to_thread(self._describe) | {"isAnswer": True})
                self._background = asyncio.create_task(self._play_and_analyse(seconds))

    def close(self) -> None:
        self._cancel()
        self._thread.close()

    def _cancel(self) -> None:
        if self._background:
            self._background.cancel()

    def _describe(self) -> Json:
        session = self._session
        return {"session": describe_session(session), "graph": describe_graph(session.history)}

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """A failure, even of a user's rules, becomes one line on the page, and the game is kept."""
        try:
            yield
        except AzeroError as error:
            self._send({"error": str(error)[:LONGEST_ERROR]})
        except Exception as error:
            _log.exception("The page's request failed")
            self._send({"error": summary(error)[:LONGEST_ERROR]})

    async def _play_and_analyse(self, seconds: float | None) -> None:
        """Play until a person is to move; then analyse, for `seconds` if that was asked for."""
        session = self._session
        history, switches = session.history, session.switches
        with self._reporting_errors():
            while session.is_automatic and not switches.paused:
                await self._move()
                self._send(await asyncio.to_thread(self._describe))  # it may judge dead stones
            step = history.shown
            if session.needs_agent and not seconds:
                await self._search_as_agent(step)
            elif not step.position.is_over and (seconds or switches.analysing):
                await self._study(step, seconds)
            if switches.analysing:
                await self._review()

    async def _move(self) -> None:
        session, loop = self._session, asyncio.get_running_loop()
        step, due, action = session.history.shown, loop.time() + MOVE_DELAY, None
        if session.switches.analysing:
            budget = Budget(QUICK.simulations, QUICK.seconds)  # no minimum: the game is waiting
            await self._thread.run(partial(evaluate_quickly, step, await self._analyst(), budget))
            self._send({"graph": describe_graph(session.history)})
        if session.needs_agent:
            if (decision := await self._search_as_agent(step)) is None:
                return
            action = step.position.parse(decision.analysis.best or "")
        await asyncio.sleep(due - loop.time())
        session.play_automatically(action)

    async def _search_as_agent(self, step: Step) -> Evaluation | None:
        """Show the search of the agent that is to move. Returns None if it gives up the game."""
        position, spec = step.position, self._session.agents[step.position.seat]
        assert spec is not None
        agent = await self._thread.agent(position.seat, spec, position.game)
        describe = partial(describe_evaluation, position.game, has_values=agent.has_opinions)
        if self._decision is None or self._decision[:2] != (step, spec):
            try:
                growing = search(agent, position, self._session.seed_for(position))
                async for evaluation in self._thread.iterate(growing):
                    self._send({"analysis": describe(evaluation, is_final=False)})
            except Forfeit as forfeit:
                if not self._session.switches.paused:
                    self._session.history.resign(position.seat, forfeit.reason)
                return None
            self._decision = step, spec, evaluation
        self._send({"analysis": describe(self._decision[2], is_final=True)})
        return self._decision[2]

    async def _study(self, step: Step, seconds: float | None) -> None:
        """Show the deepest evaluation of a step, searching first if it is new or `seconds` says."""

        async def follow(growing: Iterator[Evaluation]) -> None:
            async for evaluation in self._thread.iterate(growing):
                step.keep(evaluation)
                self._show(step, is_final=False)

        if seconds or not step.is_studied:
            self._show(step, is_final=False)
            analyst, seconds = await self._analyst(), seconds or STUDY_SECONDS
            if not (step.evaluation and step.evaluation.analysis.proven and step.evaluation.tree):
                await follow(analyst.evaluate(step.position, Budget(seconds=seconds)))
            if (found := step.evaluation) and found.analysis.proven:
                await follow(analyst.evaluate_other_moves(step.position, found, seconds))
            step.is_studied = True
        self._show(step, is_final=True)

    async def _review(self) -> None:
        history, loop = self._session.history, asyncio.get_running_loop()
        sent, steps = loop.time(), review(history.current, await self._analyst(), QUICK, DEEP)
        async for _ in self._thread.iterate(steps):
            if loop.time() > sent + REPORT_SECONDS:
                self._send({"graph": describe_graph(history)})
                sent = loop.time()
        self._send({"graph": describe_graph(history) | {"isComplete": True}})

    def _show(self, step: Step, is_final: bool) -> None:
        """The graph goes with it, so that the two never give different chances."""
        if step.evaluation:
            analysis = describe_evaluation(step.position.game, step.evaluation, is_final)
            self._send({"analysis": analysis, "graph": describe_graph(self._session.history)})

    async def _analyst(self) -> Analyst:
        game = self._session.history.game
        agent = await self._thread.agent("analyst", self._menu.analyst(game), game)
        assert isinstance(agent, SearchAgent)
        return Analyst(agent, self._session.seed)
