"""The session browser, and forking and exporting from the app."""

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
    """A store with two sessions of this project, and one of another."""
    async with Store(database_file()) as store:
        await mitigated(project=str(project)).keep(store, "tokens")
        queue = Record(at=START + 900, project=str(project)).ask("Which queue?", ("Kafka", "SQS"))
        await queue.round("BBBB", says="Nobody wants to run brokers.").keep(store, "queue")
        await hostile(HOSTILE).keep(store, "abroad")
        yield store


async def open_browser(user):
    await user.send("/sessions")
    await user.wait_for_dialog("Browser")


async def test_the_chosen_row_stays_in_view_beside_a_taller_preview(store, project):
    for number in range(9):
        later = Record(at=START + 1000 + number, project=str(project)).ask(f"Number {number}?")
        await later.keep(store, f"later{number}")
    async with running_app(size=SMALL) as user:
        await open_browser(user)
        await user.wait_for_text("11 sessions")
        await user.press(*["down"] * 10)
        await user.wait_for_text("Decided: A · localStorage")
        await user.wait_for_frame()
        await user.wait_for_text("Where should auth tokens live?")


async def test_it_lists_this_project_newest_first_searches_and_opens(store):
    async with running_app() as user:
        await user.press("f4")
        await user.wait_for_text("2 sessions", "Decided: B · SQS", "4 calls")
        assert user.text().index("Which queue?") < user.text().index("auth tokens")
        await user.press("tab", *"click")
        await user.wait_for_text("all projects", "1 session ", HOSTILE)
        await user.press("tab")
        await user.wait_for_text("Other projects do")
        user.app.focused.clear()
        await user.send('"strict* (conten')
        await user.wait_for_text("Ask the moderator")
        assert user.app.driver.open_executor.id == "tokens"


async def test_a_replay_returns_to_the_browser_and_a_fork_leaves_it(store):
    async with running_app(size=SMALL) as user:
        await open_browser(user)
        await user.press("down", "ctrl+r")
        await user.wait_for_text("session tokens")
        await user.press("escape")
        await user.wait_for_dialog("Browser")
        await user.press("ctrl+f")
        await user.wait_for_text("You are now in")
        await user.wait_for_dialog("Live")
        first = user.app.driver.open_executor.id
        await user.send("/fork")
        await user.wait_until(lambda: user.app.driver.open_executor.id != first)
    assert len(await store.listing()) == 5


async def test_deleting_asks_first_and_spares_the_open_session(store):
    async with running_app(resume="queue") as user:
        await open_browser(user)
        await user.press("ctrl+d")
        await user.wait_for_text("This session is open")
        await user.press("down")
        for answer, count_left in (("Keep it", "2 sessions"), ("Delete it", "1 session ")):
            await user.press("ctrl+d")
            await user.wait_for_dialog("Confirm")
            await user.choose_option(answer)
            await user.wait_for_dialog("Browser")
            await user.wait_for_text(count_left)
    assert {listing.session for listing in await store.listing()} == {"queue", "abroad"}


async def test_a_session_that_is_open_elsewhere_is_refused_and_the_browser_stays(store):
    with store.claim("queue"):
        async with running_app() as user:
            await open_browser(user)
            await user.press("enter")
            await user.wait_for_text("open elsewhere")
            assert user.dialog == "Browser"


async def test_with_no_sessions_it_says_how_to_get_one(server):
    async with running_app(size=SMALL) as user:
        await open_browser(user)
        await user.press("enter", "down", "ctrl+d")
        await user.wait_for_text("No sessions yet")


async def test_the_first_run_screen_leads_to_it_and_back(store, server, project):
    (project / "roundtable.yaml").unlink()
    endpoints = {name: {"url": server.url} for name in ("ollama", "lmstudio")}
    settings_file().write_text(yaml.safe_dump({"endpoints": endpoints}))
    async with running_app() as user:
        for key, dialog in (("escape", "FirstRun"), ("enter", "Live")):
            await user.wait_for_dialog("FirstRun")
            await user.choose_option("earlier sessions")
            await user.wait_for_text("Which queue?")
            await user.press(key)
            await user.wait_for_dialog(dialog)
        assert user.topic.question == "Which queue?"


async def test_export_says_where_the_file_went_and_asks_before_replacing(store, project):
    file = project / "my notes.json"
    file.write_text("mine")
    async with running_app(resume="tokens") as user:
        await user.send("/export")
        await user.wait_for_dialog("Picker")
        await user.choose_option("adr")
        await user.wait_for_text("Wrote ")
        assert "localStorage" in (project / "roundtable-tokens.adr.md").read_text()
        await user.send("/export my notes.json")
        await user.wait_for_dialog("Confirm")
        await user.press("enter")
        await user.wait_for_text("Nothing was written")
        assert file.read_text() == "mine"
        await user.send("/export my notes.json")
        await user.wait_for_dialog("Confirm")
        await user.choose_option("Replace it")
        await user.wait_until(lambda: file.read_text() != "mine")
        assert json.loads(file.read_text())["pieces"]
        await user.send("/export pdf")
        await user.wait_for_text("'pdf' names no format")
