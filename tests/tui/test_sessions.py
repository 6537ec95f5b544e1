import json

import pytest
import yaml

from roundtable_tui.config.paths import database_file, settings_file
from roundtable_tui.store.sessions import Store
from tests.support.app import SMALL, running_app
from tests.support.records import START, Record, hostile, mitigated

HOSTILE = "[/bold][@click=app.quit]x[/]"


@pytest.fixture
async def store(server, project):
    async with Store(database_file()) as store:
        await mitigated(project=str(project)).keep(store, "tokens")
        queue = Record(at=START + 900, project=str(project)).ask("Which queue?", ("Kafka", "SQS"))
        await queue.round("BBBB", says="Nobody wants to run brokers.").keep(store, "queue")
        await hostile(HOSTILE).keep(store, "abroad")
        yield store


async def browse(table):
    await table.send("/sessions")
    await table.wait_for_dialog("Browser")


async def test_it_lists_this_project_newest_first_searches_and_opens(store):
    async with running_app() as table:
        await table.press("f4")
        await table.wait_for_text("2 sessions", "Decided: B · SQS", "4 calls")
        assert table.text().index("Which queue?") < table.text().index("auth tokens")
        await table.press("tab", *"click")
        await table.wait_for_text("all projects", "1 session ", HOSTILE)
        await table.press("tab")
        await table.wait_for_text("Other projects do")
        table.app.focused.clear()
        await table.send('"strict* (conten')
        await table.wait_for_text("Ask a follow-up")
        assert table.app.driver.open_executor.id == "tokens"


async def test_a_replay_returns_to_the_browser_and_a_fork_leaves_it(store):
    async with running_app(size=SMALL) as table:
        await browse(table)
        await table.press("down", "ctrl+r")
        await table.wait_for_text("session tokens")
        await table.press("escape")
        await table.wait_for_dialog("Browser")
        await table.press("ctrl+f")
        await table.wait_for_text("You are now in")
        await table.wait_for_dialog("Live")
        first = table.app.driver.open_executor.id
        await table.send("/fork")
        await table.wait_until(lambda: table.app.driver.open_executor.id != first)
    assert len(await store.listing()) == 5


async def test_deleting_asks_first_and_spares_the_open_session(store):
    async with running_app(resume="queue") as table:
        await browse(table)
        await table.press("ctrl+d")
        await table.wait_for_text("This session is open")
        await table.press("down")
        for answer, left in (("Keep it", "2 sessions"), ("Delete it", "1 session ")):
            await table.press("ctrl+d")
            await table.wait_for_dialog("Confirm")
            await table.choose_option(answer)
            await table.wait_for_dialog("Browser")
            await table.wait_for_text(left)
    assert {each.session for each in await store.listing()} == {"queue", "abroad"}


async def test_a_session_that_is_open_elsewhere_is_refused_and_the_browser_stays(store):
    with store.claim("queue"):
        async with running_app() as table:
            await browse(table)
            await table.press("enter")
            await table.wait_for_text("open elsewhere")
            assert table.dialog == "Browser"


async def test_with_no_sessions_it_says_how_to_get_one(server):
    async with running_app(size=SMALL) as table:
        await browse(table)
        await table.press("enter", "down", "ctrl+d")
        await table.wait_for_text("No sessions yet")


async def test_the_first_run_screen_leads_to_it_and_back(store, server, project):
    (project / "roundtable.yaml").unlink()
    endpoints = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    settings_file().write_text(yaml.safe_dump({"endpoints": endpoints}))
    async with running_app() as table:
        for key, dialog in (("escape", "FirstRun"), ("enter", "Live")):
            await table.wait_for_dialog("FirstRun")
            await table.choose_option("earlier sessions")
            await table.wait_for_text("Which queue?")
            await table.press(key)
            await table.wait_for_dialog(dialog)
        assert table.topic.question == "Which queue?"


async def test_export_says_where_the_file_went_and_asks_before_replacing(store, project):
    file = project / "my notes.json"
    file.write_text("mine")
    async with running_app(resume="tokens") as table:
        await table.send("/export")
        await table.wait_for_dialog("Picker")
        await table.choose_option("adr")
        await table.wait_for_text("Wrote ")
        assert "localStorage" in (project / "roundtable-tokens.adr.md").read_text()
        await table.send("/export my notes.json")
        await table.wait_for_dialog("Confirm")
        await table.press("enter")
        await table.wait_for_text("Nothing was written")
        assert file.read_text() == "mine"
        await table.send("/export my notes.json")
        await table.wait_for_dialog("Confirm")
        await table.choose_option("Replace it")
        await table.wait_until(lambda: file.read_text() != "mine")
        assert json.loads(file.read_text())["pieces"]
        await table.send("/export pdf")
        await table.wait_for_text("'pdf' names no format")
