"""The app as a process: its signals, and what it says as it leaves."""

import asyncio
import gc
import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roundtable_tui.engine.executor import Executor
    from roundtable_tui.tui.app import RoundtableApp


async def run_to_the_end(app: "RoundtableApp") -> None:
    """However the app ends, the session is stopped and stored, and no child process is left."""
    loop = asyncio.get_running_loop()
    # Windows has neither such handlers nor SIGHUP.
    with suppress(NotImplementedError, AttributeError):
        loop.add_signal_handler(signal.SIGINT, app.exit)
        loop.add_signal_handler(signal.SIGTERM, app.exit)
        loop.add_signal_handler(signal.SIGHUP, _hang_up, app)
    # What was imported lives as long as the app, and walking it again would stall frames.
    gc.freeze()
    try:
        await app.run_async()
    finally:
        await app.close_session()


def _hang_up(app: "RoundtableApp") -> None:
    # The terminal is gone, and a failed write to it would end the thread that draws.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    app.exit()


def parting_words(executor: "Executor | None", unsent: str) -> str:
    words = []
    if executor and executor.session.topics:
        id, summary = executor.id, executor.session.summary
        words += [summary or "", f"Session {id} is saved. To go on: roundtable resume {id}"]
    if unsent.strip():
        words.append(f"Not sent: {unsent}")
    return "\n\n".join(filter(None, words))
