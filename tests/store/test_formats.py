"""What people stored with an earlier release opens whole. Each N.db was written in format N."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from roundtable_tui.config.paths import database_file
from roundtable_tui.reports.export.formats import render_export
from roundtable_tui.reports.result import session_result
from roundtable_tui.store.migrations import FORMAT
from roundtable_tui.store.sessions import Store
from roundtable_tui.workflows import user_actions
from tests.support.table import act

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(params=range(1, FORMAT + 1))
def recorded(request):
    """Puts that format's database in place, and gives what was recorded of its sessions."""
    shutil.copyfile(FORMATS / f"{request.param}.db", database_file())
    return json.loads((FORMATS / f"{request.param}.json").read_text())


def holds(now, then):
    """Keys may have been added since; nothing may be lost or changed."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


async def test_every_session_opens_with_its_events_text_and_result(recorded):
    with closing(sqlite3.connect(database_file())) as sql:
        rows = sql.execute(
            "SELECT id, body FROM events JOIN sessions ON session = number ORDER BY sequence"
        ).fetchall()
    async with Store(database_file()) as store:
        assert {each.session for each in await store.listing()} == set(recorded)
        for id, then in recorded.items():
            session, pieces = await store.load(id), await store.pieces(id)
            events = [event.model_dump(mode="json") for event in session.log]
            assert holds(events, [json.loads(body) for owner, body in rows if owner == id])
            assert holds(session_result(id, session), then["result"])
            assert sum(len(piece.text) for piece in pieces) == then["streamed"]
            assert then["result"]["question"][:20] in render_export(id, session, "markdown")


async def test_a_stored_escalation_is_found_and_can_be_decided(recorded):
    async with Store(database_file()) as store:
        [hit] = await store.search("basements")
    assert hit.listing.outcome == "escalated"
    session = await act(hit.listing.session, user_actions.choose, "B")
    assert session.topic.decision.title == "HTTP-only cookies"
