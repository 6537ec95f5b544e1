import asyncio

import pytest

from roundtable_tui.config.paths import database_file
from roundtable_tui.session.events import AlgorithmSwitched
from roundtable_tui.store.sessions import Store
from tests.support.app import LARGE, SMALL, AppUser, make_app
from tests.support.records import START, Record, hostile, mitigated

pytestmark = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@pytest.fixture(autouse=True)
def _sessions(server, monkeypatch):
    monkeypatch.setattr("roundtable_tui.tui.browser.results.format_age", lambda _: "2 days ago")
    monkeypatch.setattr("roundtable_tui.tui.browser.screen.project_folder", lambda: "/srv/shop")
    here = {"project": "/srv/shop"}
    queue = Record(**here).ask("Which queue should carry the orders?", ("Kafka", "SQS"))
    queue.round("AABB").round("ABBA").round("BBAA")
    queue.add(AlgorithmSwitched(algorithm=queue.session.algorithm)).rule("B")
    long = Record(scripted=True, **here).ask("注文をどこに保存すべきですか？" * 6).round("AAB-")
    records = {"k3f9b2": mitigated(at=START + 99, **here), "q7m2xd": queue, "w4t8hn": long}

    async def keep():
        async with Store(database_file()) as store:
            for id, record in (records | {"z2z2z2": hostile("[/bold]")}).items():
                await record.keep(store, id)

    asyncio.run(keep())


def test_browser(snap_compare, size):
    async def play(pilot):
        person = AppUser(pilot)
        await person.wait_for_text("What should")
        await person.press("f4")
        await person.wait_for_dialog("Browser")
        await person.press(*"simple")
        await person.wait_for_text("That is simplest", "Decided: A")
        await person.wait_for_frame()

    assert snap_compare(make_app(), terminal_size=size, run_before=play)


def test_replay(snap_compare, size):
    async def play(pilot):
        person = AppUser(pilot)
        await person.wait_for_dialog("Replay")
        await person.press("space", "home", "down", "right", "right", "right")
        await person.wait_for_text("turn 7 of 12")
        await pilot.pause()

    assert snap_compare(make_app(replay="q7m2xd"), terminal_size=size, run_before=play)
