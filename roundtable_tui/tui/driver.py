"""What drives the session on the screen. It knows the engine and the feed, and no widget."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.models import Route
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.session.events import Event
from roundtable_tui.session.state import Session
from roundtable_tui.setup.run_options import Question
from roundtable_tui.tui.feed import Feed

if TYPE_CHECKING:
    from roundtable_tui.engine.engine import Engine
    from roundtable_tui.engine.executor import Executor


class Driver:
    """Holds one session at a time, and calls `on_rest` whenever that waits for the person."""

    def __init__(self, settings: Settings, feed: Feed, on_rest: Callable[[], object]) -> None:
        self._settings = settings
        self.executor: Executor | None = None
        # The files and options for the first message; once that is sent, its text too.
        self.question = Question()
        self._feed = feed
        self._on_rest = on_rest
        self._engine_held = AsyncExitStack()
        self._session_held = AsyncExitStack()
        self._watching: asyncio.Task[None] | None = None
        # What the person does happens in the order in which it was typed.
        self._in_turn = asyncio.Lock()

    @cached_property
    def engine(self) -> Engine:
        """It is loaded on first use, which is after the first frame."""
        from roundtable_tui.engine.engine import Engine

        return Engine(self._settings)

    @property
    def open_executor(self) -> Executor:
        if self.executor is None:
            raise InputError("No session is open. /new starts one.")
        return self.executor

    @property
    def session(self) -> Session:
        """The newest state, for deciding on actions. Draw from the feed instead."""
        return self.open_executor.session

    @property
    def busy(self) -> bool:
        return self.executor is not None and self.executor.busy

    def never_started(self, model: str | None) -> str:
        """Why the embedded model could not be fetched or loaded, where that stopped the run."""
        session = self.session
        is_embedded = model is not None and model.partition(":")[0] == "local"
        if not (is_embedded and session.topic and session.outcome == "failed"):
            return ""
        failures = session.topic.failures()
        seats = (seat.name for seat in session.table.seats if seat.model == model)
        return "" if session.usage.calls else failures.get(next(seats, ""), "")

    async def open(self) -> None:
        await self._engine_held.enter_async_context(self.engine)

    async def aclose(self) -> None:
        """Stop, keeping all that was said, and end every connection and child process."""
        async with self._in_turn, self._engine_held, self._session_held:
            self._unwatch()

    async def start(
        self, events: Sequence[Event], question: Question, route: Route | None = None
    ) -> None:
        """Leave the present session for a new one, and ask the question if it has text."""
        async with self._in_turn:
            await self._switch(self.engine.start(events, self._feed, route), question)
            # The engine is silent until the first submission, which starts the feed afresh.
            self._feed.reset(events)
        if question.text:
            await self.say(question.text)
        elif question.files or question.options:
            # A mistake in them would otherwise refuse every first message.
            await self.engine.message_events(self.open_executor, replace(question, text="?"))

    async def reopen(self, name: str) -> None:
        """Leave the present session for a stored one. Nothing runs until the person says so."""
        id = await self.engine.store.resolve(name)
        async with self._in_turn:
            if not (self.executor and self.executor.id == id):
                await self._switch(self.engine.reopen(id, self._feed), Question())
        self._on_rest()

    async def _switch(self, to: AbstractAsyncContextManager[Executor], question: Question) -> None:
        """If the other session cannot be had, the present one stays open."""
        self._unwatch()
        if self.executor:
            await self.executor.stop()
        held = AsyncExitStack()
        self.executor, self.question = await held.enter_async_context(to), question
        left, self._session_held = self._session_held, held
        await left.aclose()

    async def say(self, text: str) -> None:
        """A message: a new question, or input for the next round."""
        async with self._in_turn:
            is_first = not self.session.topics
            question = replace(self.question, text=text) if is_first else Question(text)
            await self._submit(await self.engine.message_events(self.open_executor, question))
            if is_first:
                self.question = question

    async def act(self, action: Callable[[Session], Sequence[Event]]) -> None:
        """Do one of the actions of `workflows.person`."""
        async with self._in_turn:
            await self._submit(action(self.session))

    async def go_on(self) -> None:
        """After a fault the log shows no stop, and what was under way only needs starting."""
        from roundtable_tui.workflows import user_actions

        await self.act(user_actions.resume if self._feed.fault else user_actions.continue_topic)

    async def end(self) -> str:
        async with self._in_turn:
            return await self.open_executor.end()

    async def _submit(self, events: Sequence[Event]) -> None:
        await self.open_executor.submit(events)
        self._feed.on_fault("")
        self._unwatch()
        self._watching = asyncio.create_task(self._watch(self.open_executor))

    async def _watch(self, executor: Executor) -> None:
        try:
            await executor.wait_until_idle()
        except RoundtableError as error:
            self._feed.on_fault(str(error))
        except Exception as error:
            self._feed.on_fault(f"Roundtable itself failed, with {error!r}. Please report this.")
        self._on_rest()

    def _unwatch(self) -> None:
        if self._watching:
            self._watching.cancel()
