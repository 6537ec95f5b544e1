"""What the engine lets a seat see: the session's own project, and no key."""

import shutil

import pytest

from roundtable_tui.config.paths import database_file
from roundtable_tui.session.events import TopicOpened
from roundtable_tui.store.sessions import Store
from roundtable_tui.workflows import user_actions
from tests.support.mock_server import MockServer
from tests.support.repository import write_files
from tests.support.table import Seats, act, ballot, debate, seat_table, write_settings

KEY = "open_sesame"


def dump_log(session):
    return "\n".join(event.model_dump_json() for event in session.log)


async def test_a_key_in_use_is_neither_sent_nor_stored(project, monkeypatch):
    monkeypatch.setenv("DOOR", KEY)
    monkeypatch.setenv("PARTITION_KEY", "customer_id")
    write_files(project, {"app.log": f"401 for {KEY} on customer_id\n"})
    with MockServer(lambda call: f"Rotate {KEY}; index customer_id.\n{ballot('A')}") as server:
        endpoints = {"lab": {"url": server.url}, "unused": {"url": server.url, "key_env": "DOOR"}}
        write_settings(server, endpoints=endpoints)
        _, session = await debate(f"Is {KEY} safe? See @app.log", [f"Keep {KEY}", "Rotate"])
    prompts = "".join(call.prompt for call in server.calls)
    assert "401 for [redacted] on customer_id" in prompts and "Is [redacted] safe?" in prompts
    assert "Rotate [redacted]; index customer_id." in dump_log(session)
    assert "masked in your message" in dump_log(session)
    assert KEY not in prompts + dump_log(session)


async def test_the_seats_are_told_of_a_file_that_they_do_not_get(project):
    write_files(project, {"change.diff": "\n"})
    with MockServer(Seats()) as server:
        seat_table(server)
        _, session = await debate(files=["change.diff"])
    assert [item.path for item in session.topic.unseen] == ["change.diff"]
    assert "it is empty" in server.calls[0].prompt


@pytest.mark.parametrize("case", ["moved", "gone", "imported"])
async def test_a_quorum_resumed_elsewhere_reads_its_own_project_unless_it_was_imported(
    project, tmp_path, monkeypatch, case
):
    write_files(project, {"where.txt": "the recorded project"})
    write_files(tmp_path, {"where.txt": "another folder"})
    with MockServer(Seats()) as server:
        write_settings(server, harnesses={"mine": {"command": ["cat", "where.txt"]}})
        id, first = await debate(options=(), workflow="quorum", seats=("mine", "mine"))
        asked = next(n for n, event in enumerate(first.log, 1) if isinstance(event, TopicOpened))
        async with Store(database_file()) as store:
            fork = await store.fork(id, asked)
            if case == "imported":
                fork, _ = await store.import_session(
                    await store.new_id(), await store.load(fork), []
                )
        monkeypatch.chdir(tmp_path)
        if case == "gone":
            shutil.rmtree(project)
        log = dump_log(await act(fork, user_actions.resume))
    assert ("the recorded project" in log) == (case == "moved")
    assert (f"{project}, is gone" in log) == (case == "gone")
    assert ("another folder" in log) == (case == "imported")
