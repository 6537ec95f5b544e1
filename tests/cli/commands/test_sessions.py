"""The commands that work on stored sessions: `sessions`, `spec` and `config`."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable
from roundtable_tui.cli.open_store import with_store
from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store
from tests.support.mock_server import MockServer
from tests.support.records import START, Record, hostile, mitigated
from tests.support.table import Seats, ballot, command_line, concern, debate, seat_table


def run_command(*args, status=0):
    result = CliRunner().invoke(roundtable, args, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def sessions_json(*args):
    return json.loads(run_command("sessions", *args, "--json").stdout)


def store_record(record, session_id):
    return with_store(record.keep)(session_id)


def test_a_real_debate_is_listed_found_shown_compared_and_moved(monkeypatch, tmp_path):
    with MockServer(Seats({"sam": ballot("B", concern("A"))})) as server:
        seat_table(server)
        id, _ = asyncio.run(debate())
    assert [(row["session"], row["outcome"]) for row in sessions_json("list")] == [(id, "decided")]
    assert "nightly backups" in sessions_json("search", "nightly")[0]["snippet"]
    output = sessions_json("show", id[:3])
    compared = sessions_json("compare", "last", "--algorithm", "security_first_veto")
    assert (compared["outcome"], compared["next"], compared["changed"]) == ("open", "review", True)
    assert compared["recorded"]["answer"] == output["answer"] == "PostgreSQL"
    assert "Take nightly backups." in run_command("spec", "show").stdout
    run_command("sessions", "export", id, "--output", "moved.json")

    monkeypatch.setenv("ROUNDTABLE_HOME", str(tmp_path))
    assert sessions_json("list") == []
    assert run_command("sessions", "import", "moved.json").stdout == f"{id}\n"
    assert "Already here" in run_command("sessions", "import", "moved.json").stderr
    assert sessions_json("show", id) == output
    again = run_command("sessions", "export", id, "--format", "json").stdout
    assert again == Path("moved.json").read_text()


def test_the_list_says_when_it_is_cut_and_marks_scripted_sessions(project):
    store_record(mitigated(project=str(project)), "old")
    store_record(Record(at=START + 99, scripted=True).ask("Which queue?"), "new")
    limited = run_command("sessions", "list", "--limit", "1")
    assert limited.stdout.endswith("paused  (scripted) Which queue?\n")
    assert "--limit 0" in limited.stderr
    assert "→ localStorage" in run_command("sessions", "list", "--limit", "0").stdout
    assert [row["session"] for row in sessions_json("list", "--project")] == ["old"]


def test_show_gives_every_topic_and_exits_0_without_a_decision():
    store_record(mitigated().ask("Which queue?").round("AAB-"), "k3")
    output = run_command("sessions", "show", "k3").stdout
    for text in ("1. Where should", "Decided: A", "2. Which queue?", "Pat: 401"):
        assert text in output
    assert (
        "Pat: 401"
        in run_command("sessions", "compare", "k3", "--algorithm", "consensus_first").stdout
    )


def test_markup_is_printed_as_text():
    store_record(hostile("[/bold] list[int] :smile:"), "k3")
    compare = ("compare", "k3", "--algorithm", "consensus_first")
    for args in (("list",), ("search", "list[int]"), ("show", "k3"), compare):
        assert "[/bold] list[int] :smile:" in run_command("sessions", *args).stdout


def test_a_fork_at_a_round_stands_where_that_round_ended():
    store_record(mitigated(), "k3")
    fork = run_command("sessions", "fork", "k3", "--round", "1").stdout.strip()
    assert (sessions_json("show", fork)["rounds"], sessions_json("show", fork)["next"]) == (
        1,
        "revote",
    )
    assert sessions_json("show", "k3")["outcome"] == "decided"


def test_delete_needs_no_terminal_but_respects_a_claim():
    store_record(mitigated(), "k3")
    with Store(database_file()).claim("k3"):
        assert "open elsewhere" in run_command("sessions", "delete", "k3", status=2).stderr
    run_command("sessions", "delete", "k3")
    assert sessions_json("list") == []


@pytest.mark.parametrize(
    ("args", "unchanged"),
    [
        (("sessions", "delete", "k3"), "Nothing was deleted"),
        (("config", "set-algorithm", "consensus_first", "--session", "k3"), "Nothing was changed"),
    ],
)
def test_on_a_terminal_no_means_no(args, unchanged):
    store_record(mitigated(), "k3")
    before = sessions_json("list")
    terminal, child_end = os.openpty()
    os.write(terminal, b"n\n")
    command = command_line(*args)
    done = subprocess.run(command, stdin=child_end, stdout=child_end, stderr=subprocess.PIPE)
    os.close(terminal)
    os.close(child_end)
    assert unchanged in done.stderr.decode()
    assert sessions_json("list") == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("show zz", "no session 'zz'"),
        ("fork k3 --round 9", "no verdict for round 9"),
        ("compare k3 --algorithm consensus_frist", "Did you mean 'consensus_first'"),
        ("compare k3 --algorithm healthcare_compliance_first", "none is seated"),
        ("export k3 --format html --topic 1", "goes with --format adr"),
        ("import gone.json", "Cannot read"),
    ],
)
def test_bad_input_exits_2_with_the_cause(args, message):
    store_record(mitigated(), "k3")
    assert message in run_command("sessions", *args.split(), status=2).stderr


def test_setting_the_projects_algorithm_keeps_comments_and_shows_in_the_spec(project):
    store_record(mitigated(project=str(project)), "k3")
    store_record(Record(project=str(project), scripted=True).ask("Only a demo?").round(), "demo")
    assert "democratic_majority (the default)" in run_command("config", "show-algorithm").stdout
    template = "# Ours\nconstitution:\n  consensus_algorithm: {}  # agreed in May\n"
    Path("roundtable.yaml").write_text(template.format("democratic_majority"))
    run_command("config", "set-algorithm", "Security-First-Veto")
    assert Path("roundtable.yaml").read_text() == template.format("security_first_veto")
    assert "security_first_veto (set in" in run_command("config", "show-algorithm").stdout
    for scope in ((), ("--session", "k3")):
        output = run_command(
            "spec", "show", *scope, "--highlight-affected-by-algorithm-change"
        ).stdout
        assert "1 of 1 result would change" in output
        assert "Only a demo?" not in output


def test_an_algorithm_file_is_named_from_the_constitutions_folder(project, monkeypatch):
    (project / ".git").mkdir()
    (project / "rules").mkdir()
    monkeypatch.chdir(project / "rules")
    Path("ours.yaml").write_text("consensus_algorithm: {name: ours, extends: consensus_first}")
    run_command("config", "set-algorithm", "ours.yaml")
    assert "./rules/ours.yaml" in (project / "roundtable.yaml").read_text()
    assert "Current: ours" in run_command("config", "show-algorithm").stdout


def test_switching_a_session_leaves_its_verdicts_and_the_project_alone():
    store_record(Record().ask().round("AABB"), "k3")
    before = sessions_json("show", "k3")
    switch = ("config", "set-algorithm", "consensus_first")
    with Store(database_file()).claim("k3"):
        assert "open elsewhere" in run_command(*switch, "--session", "k3", status=2).stderr
    assert "from round 2" in run_command(*switch, "--session", "last").stdout
    assert "consensus_first" in run_command("config", "show-algorithm", "--session", "k3").stdout
    assert sessions_json("show", "k3") == before
    assert not Path("roundtable.yaml").exists()


@pytest.mark.parametrize("scope", [(), ("--session", "k3")])
def test_an_algorithm_whose_panel_is_not_seated_is_refused(scope):
    store_record(mitigated(), "k3")
    refused = run_command(
        "config", "set-algorithm", "healthcare_compliance_first", *scope, status=2
    )
    assert "none is seated" in refused.stderr
    assert not Path("roundtable.yaml").exists()
