"""Keeps what is running equal to what the workflow wants, until it wants nothing."""

import asyncio
from collections.abc import Iterable, Sequence

from roundtable_tui.config.settings import Limits
from roundtable_tui.engine.budget import Budget, BudgetReached
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.models import Models
from roundtable_tui.engine.turns import TurnTaker
from roundtable_tui.reports.summary import session_summary
from roundtable_tui.session.events import Event, SessionEnded, Stopped, TurnId
from roundtable_tui.session.state import Session
from roundtable_tui.workflows import person
from roundtable_tui.workflows.agenda import next_steps
from roundtable_tui.workflows.steps import Ask


class Executor:
    """Drives one session. To stop is an event like any other, after which nothing is wanted."""

    def __init__(self, journal: Journal, models: Models, limits: Limits) -> None:
        self._journal = journal
        self._models = models
        self._limits = limits
        self._budget = Budget(journal.session, limits)
        self._running: dict[TurnId, asyncio.Task[None]] = {}
        self._driver: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()

    @property
    def id(self) -> str:
        return self._journal.id

    @property
    def session(self) -> Session:
        """The newest state, for deciding on actions. It may be ahead of what is committed."""
        return self._journal.session

    @property
    def busy(self) -> bool:
        return self._driver is not None and not self._driver.done()

    async def submit(self, events: Sequence[Event]) -> None:
        """Record what the person did, and start on whatever follows from it."""
        await self._journal.record(*events)
        self._changed.set()
        if not self.busy:
            self._driver = asyncio.create_task(self._drive())

    async def rest(self) -> None:
        """Wait until the session needs the person. Raises what broke the run, if anything did."""
        if self._driver:
            await asyncio.shield(self._driver)

    async def stop(self) -> None:
        """Stop what is under way, keeping all that was said."""
        if self.busy:
            await self.submit(person.interrupt(self.session))
            await self.rest()

    async def end(self) -> str:
        """`/done`: stop at once, record what is undecided as such, and give the summary."""
        await self.stop()
        if self.session.topics and self.session.summary is None:
            await self._journal.record(*person.leave(self.session, "You ended the session"))
            await self._journal.record(SessionEnded(summary=session_summary(self.session)))
        return self.session.summary or ""

    async def _drive(self) -> None:
        keeper = asyncio.create_task(self._journal.keep_streams())
        keeper.add_done_callback(lambda _: self._changed.set())
        try:
            while await self._advance():
                if keeper.done():
                    keeper.result()
        finally:
            keeper.cancel()
            # Only after an error: a wait here would let a new submission go unnoticed.
            if self._running:
                await self._cancel(list(self._running))

    async def _advance(self) -> bool:
        """Do one thing that the state calls for; False once it calls for nothing."""
        self._changed.clear()
        for id in [id for id, task in self._running.items() if task.done()]:
            if not (task := self._running.pop(id)).cancelled():
                task.result()
        steps = next_steps(self.session)
        asks = {step.id: step for step in steps if isinstance(step, Ask)}
        if events := [step for step in steps if not isinstance(step, Ask)]:
            await self._journal.record(*events)
        elif unwanted := self._running.keys() - asks.keys() - self._ending():
            await self._cancel(unwanted)
        elif asks or self._running:
            for id, ask in asks.items():
                if id not in self._running:
                    self._running[id] = asyncio.create_task(self._take(ask))
                    self._running[id].add_done_callback(lambda _: self._changed.set())
            await self._changed.wait()
        else:
            return False
        return True

    def _ending(self) -> set[TurnId]:
        """The turns that are over and only wait for their commit."""
        return {id for id in self._running if (turn := self.session.turn(id)) and turn.is_over}

    async def _take(self, ask: Ask) -> None:
        try:
            await TurnTaker(ask, self._journal, self._models, self._budget, self._limits).take()
        except BudgetReached as reached:
            if not self.session.stop:
                await self._journal.record(Stopped(cause="budget", detail=str(reached)))

    async def _cancel(self, ids: Iterable[TurnId]) -> None:
        tasks = [self._running.pop(id) for id in ids]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        # A turn that was cancelled as it wrote may have left its commit unfinished.
        await self._journal.record()
