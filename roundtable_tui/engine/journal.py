"""Records a session: events at once, streamed text in timed batches."""

import asyncio
import time

from roundtable_tui.engine.listener import Listener
from roundtable_tui.session.events import Event, StreamDelta
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.store.sessions import Store

_BATCH_SECONDS = 0.5


def heed(task: asyncio.Task[None]) -> None:
    """Keep asyncio from printing the task's error, should nobody ask for it."""
    if not task.cancelled():
        task.exception()


class Journal:
    """The only writer of one session's log.

    An event changes the state at once, so no step is ever taken on a stale one. The listener hears
    of it only after the commit, so nothing that was shown can be lost.
    """

    def __init__(
        self, store: Store, id: str, session: Session, stored: int, listener: Listener
    ) -> None:
        self.id = id
        self.session = session
        self.listener = listener
        self._store = store
        self._stored = stored
        self._pieces: list[StreamDelta] = []
        self._writing = asyncio.Lock()

    async def record(self, *events: Event) -> None:
        for event in events:
            apply(self.session, event.model_copy(update={"at": time.time()}))
        commit = asyncio.create_task(self._commit())
        # A failure that no caller is left to hear needs no report: the next commit tries again.
        commit.add_done_callback(heed)
        # Shielded: a turn that is cancelled must not take the others' commit with it.
        await asyncio.shield(commit)

    def stream(self, piece: StreamDelta) -> None:
        self._pieces.append(piece)
        self.listener.on_delta(piece)

    async def keep_streams(self) -> None:
        """Store streamed text at intervals, until cancelled."""
        while True:
            await asyncio.sleep(_BATCH_SECONDS)
            await self.record()

    async def _commit(self) -> None:
        async with self._writing:
            events = self.session.log[self._stored :]
            pieces = self._pieces.copy()
            if events or pieces:
                await self._store.append(self.id, self.session, events, pieces)
                self._stored += len(events)
                del self._pieces[: len(pieces)]
            for event in events:
                self.listener.on_event(event)
