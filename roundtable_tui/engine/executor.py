"""Run a session: start the steps that its workflow wants, and cancel those it no longer wants."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import assert_never

from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.budget import Budget, BudgetReached
from roundtable_tui.engine.building.build_runner import BuildRunner
from roundtable_tui.engine.building.job_runner import JobRunner
from roundtable_tui.engine.clocks import TopicClock
from roundtable_tui.engine.journal import Journal, mark_error_seen
from roundtable_tui.engine.models import Models
from roundtable_tui.engine.reply_caps import Funds
from roundtable_tui.engine.turn.runner import TurnContext, TurnRunner
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.base import Price
from roundtable_tui.reports.text.summary import session_summary
from roundtable_tui.session.events import (
    BaseEvent,
    Event,
    Resumed,
    SessionEnded,
    Stopped,
    TopicOpened,
)
from roundtable_tui.session.records.turns import TurnId
from roundtable_tui.session.state import Session
from roundtable_tui.text import clean
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.schedule import next_steps
from roundtable_tui.workflows.steps import Ask, RepoStep, Step
from roundtable_tui.workspace.project import Workspace

# A step that takes time runs as a task, which is found again by its key.
_Work = Ask | RepoStep
_WorkKey = TurnId | RepoStep


class Executor:
    """Runs one session. Stopping is an ordinary event, after which the workflow wants no steps."""

    def __init__(
        self, journal: Journal, models: Models, settings: Settings, workspace: Workspace
    ) -> None:
        self._journal = journal
        budget = Budget(journal.session, settings.limits)
        self._context = TurnContext(
            journal, models, budget, settings.limits, workspace, asyncio.Lock()
        )
        self._builds = BuildRunner(journal, settings)
        self._tasks: dict[_WorkKey, asyncio.Task[None]] = {}
        self._main_loop: asyncio.Task[None] | None = None
        self._state_changed = asyncio.Event()
        self._clock = TopicClock(settings.limits.topic_seconds, self._state_changed.set)

    @property
    def id(self) -> str:
        return self._journal.id

    @property
    def session(self) -> Session:
        """The newest state, for choosing actions. It may be ahead of what is committed."""
        return self._journal.session

    @property
    def workspace(self) -> Workspace:
        return self._context.workspace

    @property
    def funds_left(self) -> Funds:
        return self._context.budget.left()

    async def find_price(self, reference: str) -> Price | None:
        """Prepare a model as its first call would, and return its price if that is known."""
        model = await self._context.models.prepare(reference, self._journal.listener.on_progress)
        return model.price

    @property
    def busy(self) -> bool:
        return self._main_loop is not None and not self._main_loop.done()

    @property
    def work_under_way(self) -> list[TurnId | RepoStep]:
        """The steps that are started. A turn that waits for its model is not yet in the log."""
        return list(self._tasks)

    async def submit(self, events: Sequence[Event]) -> None:
        """Record a user's action, and start whatever follows from it."""
        if any(isinstance(event, TopicOpened | Resumed) for event in events):
            self._clock.restart()
        try:
            await self._journal.record(*events)
        finally:
            # The state has changed even if the commit failed or the caller was cancelled.
            self._state_changed.set()
        if not self.busy:
            self._main_loop = asyncio.create_task(self._run_until_idle())

    async def wait_until_idle(self) -> None:
        """Wait until the session needs the user. Raises the error that ended the run, if any."""
        if self._main_loop:
            await asyncio.shield(self._main_loop)

    async def stop(self) -> None:
        """Stop whatever is running, and keep everything said so far."""
        if self.busy:
            try:
                await self.submit(user_actions.interrupt(self.session))
            finally:
                await self.wait_until_idle()

    async def end(self) -> str:
        """Stop at once, record an unfinished topic as undecided, and return the summary."""
        await self.stop()
        if self.session.topics and self.session.summary is None:
            events = user_actions.abandon_topic(self.session, "You ended the session")
            await self._journal.record(*events)
            await self._journal.record(SessionEnded(summary=session_summary(self.session)))
        return self.session.summary or ""

    async def _run_until_idle(self) -> None:
        flusher = asyncio.create_task(self._journal.flush_periodically())
        flusher.add_done_callback(self._on_task_done)
        try:
            with self._clock.running():
                while await self._advance():
                    if flusher.done():
                        flusher.result()
        except BaseException:
            await self._clean_up_after_error()
            raise
        finally:
            # Await nothing here: a submission made meanwhile would find us busy, and be missed.
            flusher.cancel()

    async def _advance(self) -> bool:
        """Do one thing that the state calls for. Returns False once there is nothing to do."""
        self._state_changed.clear()
        self._collect_finished_tasks()
        events, wanted = _split_steps(next_steps(self.session))
        unwanted = [key for key in self._tasks if key not in wanted]
        # A turn that is over is only tidying up, and is left to finish.
        to_cancel = [key for key in unwanted if not self._is_turn_over(key)]

        if events:
            await self._journal.record(*events)
        elif to_cancel:
            await self._cancel(to_cancel)
        elif unwanted:
            await self._state_changed.wait()
        elif wanted and self._clock.has_expired:
            stopped = Stopped(cause="timeout", detail=self._clock.describe_expiry())
            await self._journal.record(stopped)
        elif wanted:
            self._start_missing(wanted)
            await self._state_changed.wait()
        elif self._builds.worktree.needs_removal:
            await self._builds.worktree.remove()
        else:
            return False
        return True

    def _collect_finished_tasks(self) -> None:
        """Forget the tasks that are done, and raise the error of one that failed."""
        for key, task in list(self._tasks.items()):
            if task.done():
                del self._tasks[key]
                if not task.cancelled():
                    task.result()

    def _is_turn_over(self, key: _WorkKey) -> bool:
        turn = self.session.turn(key) if isinstance(key, TurnId) else None
        return turn is not None and turn.is_over

    def _start_missing(self, wanted: dict[_WorkKey, _Work]) -> None:
        self._context.budget.expected_calls = len(wanted)
        for key, work in wanted.items():
            if key not in self._tasks:
                self._tasks[key] = asyncio.create_task(self._run(work))
                self._tasks[key].add_done_callback(self._on_task_done)

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        # When the store fails, many tasks fail alike, and only the first error is raised.
        mark_error_seen(task)
        self._state_changed.set()

    async def _run(self, work: _Work) -> None:
        try:
            match work:
                case RepoStep():
                    await self._builds.run_step(work)
                case Ask() if work.id.task == "job":
                    await JobRunner(work, self._context, self._builds).run()
                case Ask():
                    # A round keeps a seat's old model once it has answered any call there.
                    seat = self.session.find_seat(work.seat.name) or work.seat
                    await TurnRunner(replace(work, seat=seat), self._context).run()
                case _:
                    assert_never(work)
        except BudgetReached as reached:
            # Several calls may reach it at once, and one stop is enough.
            if next_steps(self.session):
                await self._journal.record(Stopped(cause="budget", detail=str(reached)))
        except RoundtableError as error:
            # If it was the store that failed, this fails too, and ends the run with that error.
            await self._journal.record(Stopped(cause="failed", detail=clean(str(error))))

    async def _cancel(self, keys: Iterable[_WorkKey]) -> None:
        tasks = [self._tasks.pop(key) for key in keys]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        # A task that was cancelled while it wrote may have left its commit unfinished.
        await self._journal.record()

    async def _clean_up_after_error(self) -> None:
        """Cancel every task and remove the worktree, even if the store can record none of it."""
        try:
            await self._cancel(list(self._tasks))
        finally:
            if self._builds.worktree.needs_removal:
                await self._builds.worktree.remove()


def _split_steps(steps: Iterable[Step]) -> tuple[list[Event], dict[_WorkKey, _Work]]:
    """Separate the events to record from the work to run."""
    events: list[Event] = []
    work: dict[_WorkKey, _Work] = {}
    for step in steps:
        match step:
            case Ask():
                work[step.id] = step
            case RepoStep():
                work[step] = step
            case BaseEvent():
                events.append(step)
            case _:
                assert_never(step)
    return events, work
