"""Keeps what is running equal to what the workflow wants, until it wants nothing."""

import asyncio
from collections.abc import Iterable, Sequence

from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.budget import Budget, BudgetReached
from roundtable_tui.engine.build_runner import BuildRunner, JobRunner
from roundtable_tui.engine.journal import Journal, heed
from roundtable_tui.engine.models import Models
from roundtable_tui.engine.turn.runner import TurnContext, TurnRunner
from roundtable_tui.errors import RoundtableError
from roundtable_tui.reports.text.summary import session_summary
from roundtable_tui.session.events import Event, SessionEnded, Stopped, TurnId
from roundtable_tui.session.state import Session
from roundtable_tui.text import clean
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.schedule import next_steps
from roundtable_tui.workflows.steps import Ask, RepoStep

_Key = TurnId | RepoStep


class Executor:
    """Drives one session. To stop is an event like any other, after which nothing is wanted."""

    def __init__(self, journal: Journal, models: Models, settings: Settings) -> None:
        self._journal = journal
        limits = settings.limits
        self._means = TurnContext(journal, models, Budget(journal.session, limits), limits)
        self._site = BuildRunner(journal, settings)
        self._running: dict[_Key, asyncio.Task[None]] = {}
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
        try:
            await self._journal.record(*events)
        finally:
            # The state has changed even where the commit failed or the caller was cancelled.
            self._changed.set()
        if not self.busy:
            self._driver = asyncio.create_task(self._drive())

    async def wait_until_idle(self) -> None:
        """Wait until the session needs the person. Raises what broke the run, if anything did."""
        if self._driver:
            await asyncio.shield(self._driver)

    async def stop(self) -> None:
        """Stop what is under way, keeping all that was said."""
        if self.busy:
            try:
                await self.submit(user_actions.interrupt(self.session))
            finally:
                await self.wait_until_idle()

    async def end(self) -> str:
        """`/done`: stop at once, record what is undecided as such, and give the summary."""
        await self.stop()
        if self.session.topics and self.session.summary is None:
            await self._journal.record(
                *user_actions.abandon_topic(self.session, "You ended the session")
            )
            await self._journal.record(SessionEnded(summary=session_summary(self.session)))
        return self.session.summary or ""

    async def _drive(self) -> None:
        keeper = asyncio.create_task(self._journal.keep_streams())
        keeper.add_done_callback(self._notice)
        try:
            while await self._advance():
                if keeper.done():
                    keeper.result()
        except BaseException:
            await self._abandon()
            raise
        finally:
            # Nothing is awaited here, as a new submission would go unnoticed meanwhile.
            keeper.cancel()

    async def _abandon(self) -> None:
        """Leave nothing behind after an error, though the store may take no word of it."""
        try:
            await self._cancel(list(self._running))
        finally:
            if self._site.worktree.is_open:
                await self._site.worktree.remove()

    async def _advance(self) -> bool:
        """Do one thing that the state calls for; False once it calls for nothing."""
        self._changed.clear()
        for key in [key for key, task in self._running.items() if task.done()]:
            if not (task := self._running.pop(key)).cancelled():
                task.result()
        steps = next_steps(self.session)
        wanted = {_key(step): step for step in steps if isinstance(step, Ask | RepoStep)}
        if events := [step for step in steps if not isinstance(step, Ask | RepoStep)]:
            await self._journal.record(*events)
        elif unwanted := {key for key in self._running.keys() - wanted if not self._is_over(key)}:
            await self._cancel(unwanted)
        elif wanted or self._running:
            # What is over is only tidying up; what follows it waits for that.
            if self._running.keys() <= wanted.keys():
                self._launch(step for key, step in wanted.items() if key not in self._running)
            await self._changed.wait()
        elif self._site.worktree.is_open:
            await self._site.worktree.remove()
        else:
            return False
        return True

    def _is_over(self, key: _Key) -> bool:
        turn = self.session.turn(key) if isinstance(key, TurnId) else None
        return turn is not None and turn.is_over

    def _launch(self, steps: Iterable[Ask | RepoStep]) -> None:
        for step in steps:
            task = self._running[_key(step)] = asyncio.create_task(self._take(step))
            task.add_done_callback(self._notice)

    def _notice(self, task: asyncio.Task[None]) -> None:
        # When the store fails, many tasks fail alike, and only the first is asked why.
        heed(task)
        self._changed.set()

    async def _take(self, step: Ask | RepoStep) -> None:
        try:
            if isinstance(step, RepoStep):
                await self._site.do(step)
            elif step.id.task == "job":
                await JobRunner(step, self._means, self._site).take()
            else:
                await TurnRunner(step, self._means).take()
        except BudgetReached as reached:
            if not self.session.stop:
                await self._journal.record(Stopped(cause="budget", detail=str(reached)))
        except RoundtableError as error:
            # If it is the store that failed, this fails too, and ends the run with its words.
            await self._journal.record(Stopped(cause="failed", detail=clean(str(error))))

    async def _cancel(self, keys: Iterable[_Key]) -> None:
        tasks = [self._running.pop(key) for key in keys]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        # A task that was cancelled as it wrote may have left its commit unfinished.
        await self._journal.record()


def _key(step: Ask | RepoStep) -> _Key:
    return step.id if isinstance(step, Ask) else step
