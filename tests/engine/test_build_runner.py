"""The check and the tracker, as real subprocesses."""

import json

import pytest

from roundtable_tui.reports.export.markdown import render_transcript
from roundtable_tui.reports.result import exit_status
from tests.support import repository
from tests.support.repository import BUILD_OPTIONS, building_seats, git, plan_reply, run_workflow
from tests.support.table import write_settings

agent, server = repository.agent, repository.server


async def test_the_tracker_hears_each_change_to_a_step(server, agent, project, tmp_path):
    heard = tmp_path / "heard"
    write_settings(server, harnesses=agent.harnesses, tracker=["sh", "-c", f"cat >> {heard}"])
    server.answer = building_seats(plan=plan_reply("First", "Second"))
    agent.set_script("echo same > work.txt")
    id, _ = await run_workflow("code", **BUILD_OPTIONS)
    news = [json.loads(line) for line in heard.read_text().splitlines()]
    assert [(each["title"], each["status"]) for each in news] == [
        *[("First", "pending"), ("Second", "pending"), ("First", "started"), ("First", "done")],
        *[("Second", "started"), ("Second", "no_change")],
    ]
    assert (news[3]["session"], news[3]["step"], news[3]["steps"]) == (id, 1, 2)
    assert news[3]["commit"] == git(project, "rev-parse", news[3]["branch"])


@pytest.mark.parametrize("tracker", [["no-such-tracker"], ["sh", "-c", "echo down >&2; exit 1"]])
async def test_a_broken_tracker_is_reported_once_and_stops_nothing(server, agent, tracker):
    write_settings(server, harnesses=agent.harnesses, tracker=tracker)
    id, session = await run_workflow("code", **BUILD_OPTIONS)
    assert exit_status(session) == 0
    assert render_transcript(id, session).count("The tracker is told no more") == 1


async def test_a_checks_output_is_harmless_and_holds_no_key(server, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "very-secret-value-123")
    _, session = await run_workflow(
        "code", check=r'printf "\033[2J $LAB_API_KEY" >&2', **BUILD_OPTIONS
    )
    assert session.topic.build.inspection.output == "␛[2J [redacted]\nIt exited with status 0."


async def test_what_a_check_leaves_behind_is_not_committed(server, project):
    check = 'echo > litter; test "$(git grep -hc more)" = 2'
    id, _ = await run_workflow("code", check=check, **BUILD_OPTIONS)
    assert git(project, "diff", "--name-only", "main", f"roundtable/{id}") == "work.txt"
