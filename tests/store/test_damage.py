"""One damaged session is named, and hides none of the others."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable
from roundtable_tui.store import damage
from tests.support.app import running_app
from tests.support.database import run_sql
from tests.support.mock_server import MockServer
from tests.support.records import START, Record, mitigated
from tests.support.table import OPTIONS, Seats, seat_table

EVENT = "WHERE session = 1 AND sequence = 3"
TORN = f"UPDATE events SET body = substr(body, 1, 20) {EVENT}"
MALFORMED = [
    TORN,
    f"UPDATE events SET body = CAST(x'fffe' AS TEXT) {EVENT}",
    f"UPDATE events SET body = json_set(body, '$.kind', 'from_the_future') {EVENT}",
    f"DELETE FROM events {EVENT}",
]
WELL_FORMED = [
    f"UPDATE events SET body = json_remove(body, '$.turn') {EVENT}",
    f"UPDATE events SET body = json_set(body, '$.turn[0]', 9) {EVENT}",
]


@pytest.fixture(autouse=True)
async def _two_sessions(store, project):
    await mitigated(project=str(project)).keep(store, "bad111")
    later = Record(at=START + 1000, project=str(project))
    await later.ask("Which auth library?").round().keep(store, "good22")


async def run(*arguments):
    return await asyncio.to_thread(
        CliRunner().invoke, roundtable, arguments, catch_exceptions=False
    )


async def check_store():
    done = await run("doctor", "--json")
    [check] = [row for row in json.loads(done.stdout)["checks"] if row["check"] == "store"]
    return check


@pytest.mark.parametrize("statement", MALFORMED + WELL_FORMED)
async def test_the_rest_is_shown_and_the_damaged_session_is_named(statement):
    run_sql(statement)
    spec = await run("spec", "show")
    assert spec.exit_code == 0
    assert "Which auth library?" in spec.stdout and "Session bad111 is damaged" in spec.stdout
    for command in (("list",), ("search", "auth")):
        done = await run("sessions", *command, "--json")
        assert "good22" in [row["session"] for row in json.loads(done.stdout)]
        assert "Session bad111 is damaged" in done.stderr and "good22" not in done.stderr
    check = await check_store()
    assert (check["status"], "sessions delete bad111" in check["detail"]) == ("failed", True)
    await run("sessions", "delete", "bad111")
    assert (await check_store())["status"] == "ok"


@pytest.mark.parametrize("statement", MALFORMED)
async def test_in_a_large_store_older_sessions_are_still_checked(monkeypatch, statement):
    monkeypatch.setattr(damage, "MAX_REPLAYED_EVENTS", 1)
    assert "The newest 1 were read in full" in (await check_store())["detail"]
    run_sql(statement)
    assert "Session bad111 is damaged" in (await check_store())["detail"]


async def test_recall_goes_on_past_a_damaged_decision(store, project):
    run_sql("UPDATE decisions SET recollection = '{' WHERE session = 1")
    recalled = await store.recall(str(project), "Which auth library keeps tokens?")
    assert [decision.session for decision in recalled] == ["good22"]
    assert "Session bad111 is damaged" in (await check_store())["detail"]


async def test_an_export_of_a_damaged_session_can_be_imported(store):
    exported = await store.load("bad111")
    run_sql(TORN)
    id, is_new = await store.import_session("bad111", exported, [])
    assert (is_new, await store.load(id)) == (True, exported)


async def test_the_app_shows_the_rest_of_the_spec():
    run_sql(TORN)
    with MockServer(Seats()) as server:
        seat_table(server)
        async with running_app("Which?", OPTIONS) as user:
            await user.wait_for_text("Decided")
            await user.send("/spec project")
            await user.wait_for_text("Session bad111 is damaged", "Which auth library?")
