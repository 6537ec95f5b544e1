"""Snapshots of the browser and of a replay, at two terminal sizes."""

import asyncio

import pytest

from roundtable_tui.config.paths import database_file
from roundtable_tui.session.events import AlgorithmSwitched
from roundtable_tui.store.sessions import Store
from tests.support.app import LARGE, SMALL, AppUser, make_app
from tests.support.records import START, Record, hostile, mitigated

pytestmark = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@pytest.fixture(autouse=True)
def _stored_sessions(server, monkeypatch):
    monkeypatch.setattr("roundtable_tui.tui.browser.results.format_age", lambda _: "2 days ago")
    monkeypatch.setattr("roundtable_tui.tui.browser.screen.project_folder", lambda: "/srv/shop")
    in_project = {"project": "/srv/shop"}
    queue = Record(**in_project).ask("Which queue should carry the orders?", ("Kafka", "SQS"))
    queue.round("AABB").round("ABBA").round("BBAA")
    queue.add(AlgorithmSwitched(algorithm=queue.session.algorithm)).rule("B")
    long_question = (
        Record(scripted=True, **in_project).ask("注文をどこに保存すべきですか？" * 6).round("AAB-")
    )
    records = {
        "k3f9b2": mitigated(at=START + 99, **in_project),
        "q7m2xd": queue,
        "w4t8hn": long_question,
        "z2z2z2": hostile("[/bold]"),
    }

    async def store_records():
        async with Store(database_file()) as store:
            for id, record in records.items():
                await record.keep(store, id)

    asyncio.run(store_records())


def test_browser(snap_compare, size):
    async def play(pilot):
        user = AppUser(pilot)
        await user.wait_for_text("What should")
        await user.press("f4")
        await user.wait_for_dialog("Browser")
        await user.press(*"simple")
        await user.wait_for_text("That is simplest", "Decided: A")
        await user.wait_for_frame()

    assert snap_compare(make_app(), terminal_size=size, run_before=play)


def test_replay(snap_compare, size):
    async def play(pilot):
        user = AppUser(pilot)
        await user.wait_for_dialog("Replay")
        await user.press("space", "home", "down", "right", "right", "right")
        await user.wait_for_text("turn 7 of 12")
        await pilot.pause()

    assert snap_compare(make_app(replay="q7m2xd"), terminal_size=size, run_before=play)
