"""How the executor handles a bug in a provider, and a store that fails."""

import asyncio
import gc
import threading
from pathlib import Path

import pytest

from benchmarks.faults import break_store, repair_store
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.listener import Listener
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.base import Provider, Text
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events
from tests.support import repository
from tests.support.mock_server import KEY, Reply, wait_until_async
from tests.support.repository import BUILD_OPTIONS, THREE_SEATS, worktrees_left
from tests.support.table import OPTIONS, ballot, seat_table

agent, server = repository.agent, repository.server
QUESTION = Question("Which?", (), OPTIONS)


class Buggy(Provider):
    async def prepare(self, model, report):
        if model == "lab/early":
            raise KeyError(KEY)

    async def stream(self, request):
        yield Text(ballot("A"))
        if request.model == "lab/late":
            raise TimeoutError(f"no lock for {KEY}")


async def test_a_bug_in_a_provider_fails_its_seat_and_not_the_run(server, monkeypatch):
    monkeypatch.setenv("LAB_KEY", KEY)
    seat_table(server, {"review": ["early", "late", "ann", "bob", "cy"]})
    provider = Buggy()
    async with Engine(load_settings()) as engine:
        start = start_events(RunOptions(), engine.settings)
        async with engine.start(start, Listener(), lambda seat: (provider, seat)) as executor:
            await executor.submit(await engine.message_events(executor, QUESTION))
            await executor.wait_until_idle()
    assert executor.session.outcome == "decided"
    assert executor.session.topic.failures() == {
        "Early": "KeyError: '[redacted]'",
        "Late": "TimeoutError: no lock for [redacted]",
    }
    notes = [event.text for event in executor.session.log if event.kind == "noted"]
    [note] = [text for text in notes if text.startswith("Late failed")]
    traceback = Path(note.rpartition(" is in ")[2]).read_text()
    assert "in stream" in traceback and KEY not in traceback


async def test_stopping_while_the_store_fails_leaves_nothing_running_or_printed(server, caplog):
    server.answer = Reply(["Half a thought"], hold=threading.Event())
    seat_table(server)
    tasks = asyncio.all_tasks()
    async with Engine(load_settings()) as engine:
        with pytest.raises(RoundtableError, match="outage"):
            async with engine.start(
                start_events(RunOptions(), engine.settings), Listener()
            ) as executor:
                await executor.submit(await engine.message_events(executor, QUESTION))
                await wait_until_async(lambda: server.open_streams == 3)
                await asyncio.to_thread(break_store)
        assert not executor.busy
        # Once it works again, it is given all that it refused.
        repair_store()
        await executor.submit([])
        await executor.wait_until_idle()
        assert (await engine.store.load(executor.id)).log == executor.session.log
    gc.collect()
    assert (asyncio.all_tasks(), caplog.records) == (tasks, [])


async def test_a_store_that_fails_in_a_build_leaves_no_worktree(server, agent, project):
    agent.set_script("sleep 60")
    async with Engine(load_settings()) as engine:
        start = start_events(
            RunOptions("code", seats=THREE_SEATS, **BUILD_OPTIONS), engine.settings
        )
        async with engine.start(start, Listener()) as executor:
            await executor.submit(await engine.message_events(executor, Question("What now?")))
            await wait_until_async(lambda: agent.prompts)
            await asyncio.to_thread(break_store)
            with pytest.raises(RoundtableError, match="outage"):
                await executor.stop()
    assert worktrees_left(project) == []
