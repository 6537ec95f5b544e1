"""The store and the models of one process, and the sessions that it drives with them."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from roundtable_tui.config import paths
from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.executor import Executor
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.listener import Listener
from roundtable_tui.engine.models import Models
from roundtable_tui.providers.routes import Route, Routes
from roundtable_tui.session.events import Event, Noted, Recollection
from roundtable_tui.setup.run_options import Question
from roundtable_tui.store.sessions import Store
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.registry import session_from_log
from roundtable_tui.workspace.attachments import find_mentions, read_attachments

if TYPE_CHECKING:
    from roundtable_tui.providers.discovery import SeatOffer


class Engine:
    """Use it with `async with`: leaving ends every connection and child process."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(paths.database_file())
        self._routes = Routes(
            settings.endpoints, settings.harnesses, paths.cache_folder(), project_folder()
        )
        self._models = Models(self._routes.route)

    async def __aenter__(self) -> Self:
        await self.store.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._routes.aclose()
        finally:
            await self.store.aclose()

    @asynccontextmanager
    async def start(
        self, events: Sequence[Event], listener: Listener, route: Route | None = None
    ) -> AsyncIterator[Executor]:
        """Drive a new session. It is stored, and heard, from the first submission on."""
        id = await self.store.new_id()
        session = session_from_log(event.model_copy(update={"at": time.time()}) for event in events)
        with self.store.claim(id):
            async with self._driving(Journal(self.store, id, session, 0, listener), route) as run:
                yield run

    @asynccontextmanager
    async def reopen(self, name: str, listener: Listener) -> AsyncIterator[Executor]:
        """Drive a stored session. The listener hears its whole log first.

        Nothing runs until `person.resume`, or another action, is submitted.
        """
        id = await self.store.resolve(name)
        with self.store.claim(id):
            session = await self.store.load(id)
            for event in session.log:
                listener.on_event(event)
            journal = Journal(self.store, id, session, len(session.log), listener)
            await journal.record(*user_actions.recover(session))
            async with self._driving(journal, None) as run:
                yield run

    @asynccontextmanager
    async def _driving(self, journal: Journal, route: Route | None) -> AsyncIterator[Executor]:
        start = journal.session.start
        if start.scripted and route is None:
            from roundtable_tui.setup.demo import demo_route

            route = demo_route(start.workflow)
        executor = Executor(journal, Models(route) if route else self._models, self.settings)
        try:
            yield executor
        finally:
            await executor.stop()

    async def message_events(
        self, executor: Executor, question: Question, *, new_topic: bool = False
    ) -> list[Event]:
        """The events for a message from the person, with its files and its `@path` mentions."""
        session, here = executor.session, Path.cwd()
        text, files, options = question.text, question.files, question.options
        attached = await asyncio.to_thread(
            lambda: read_attachments([*files, *find_mentions(text, here)], here)
        )
        notes = [Noted(text=note) for note in attached.notes]
        if not (new_topic or user_actions.starts_new_topic(session)):
            return [*user_actions.add_message(session, text, attached.files), *notes]
        recalled: Sequence[Recollection] = ()
        if self.settings.recall and not session.start.scripted:
            recalled = await self.store.recall(session.start.project, text, exclude=executor.id)
        return [*user_actions.open_topic(session, text, options, attached.files, recalled), *notes]

    async def discover_models(self) -> "list[SeatOffer]":
        """The models that this machine could seat. Nothing is spent or downloaded."""
        from roundtable_tui.providers.discovery import discover_seats

        settings = self.settings
        return await discover_seats(settings.endpoints, settings.harnesses, paths.cache_folder())
