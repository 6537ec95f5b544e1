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


def run(*args, status=0):
    result = CliRunner().invoke(roundtable, args, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*args):
    return json.loads(run("sessions", *args, "--json").stdout)


def keep(record, id):
    return with_store(record.keep)(id)


def test_a_real_debate_is_listed_found_shown_compared_and_moved(monkeypatch, tmp_path):
    with MockServer(Seats({"sam": ballot("B", concern("A"))})) as server:
        seat_table(server)
        id, _ = asyncio.run(debate())
    assert [(row["session"], row["outcome"]) for row in rows("list")] == [(id, "decided")]
    assert "nightly backups" in rows("search", "nightly")[0]["snippet"]
    shown = rows("show", id[:3])
    compared = rows("compare", "last", "--algorithm", "security_first_veto")
    assert (compared["outcome"], compared["next"], compared["changed"]) == ("open", "review", True)
    assert compared["recorded"]["answer"] == shown["answer"] == "PostgreSQL"
    assert "Take nightly backups." in run("spec", "show").stdout
    run("sessions", "export", id, "--output", "moved.json")

    monkeypatch.setenv("ROUNDTABLE_HOME", str(tmp_path))
    assert rows("list") == []
    assert run("sessions", "import", "moved.json").stdout == f"{id}\n"
    assert "Already here" in run("sessions", "import", "moved.json").stderr
    assert rows("show", id) == shown
    again = run("sessions", "export", id, "--format", "json").stdout
    assert again == Path("moved.json").read_text()


def test_the_list_says_when_it_is_cut_and_marks_scripts(project):
    keep(mitigated(project=str(project)), "old")
    keep(Record(at=START + 99, scripted=True).ask("Which queue?"), "new")
    cut = run("sessions", "list", "--limit", "1")
    assert cut.stdout.endswith("paused  (scripted) Which queue?\n")
    assert "--limit 0" in cut.stderr
    assert "→ localStorage" in run("sessions", "list", "--limit", "0").stdout
    assert [row["session"] for row in rows("list", "--project")] == ["old"]


def test_show_gives_every_topic_and_exits_0_without_a_decision():
    keep(mitigated().ask("Which queue?").round("AAB-"), "k3")
    shown = run("sessions", "show", "k3").stdout
    for words in ("1. Where should", "Decided: A", "2. Which queue?", "Pat: 401"):
        assert words in shown
    assert "Pat: 401" in run("sessions", "compare", "k3", "--algorithm", "consensus_first").stdout


def test_markup_is_printed_as_text():
    keep(hostile("[/bold] list[int] :smile:"), "k3")
    compare = ("compare", "k3", "--algorithm", "consensus_first")
    for args in (("list",), ("search", "list[int]"), ("show", "k3"), compare):
        assert "[/bold] list[int] :smile:" in run("sessions", *args).stdout


def test_a_fork_at_a_round_stands_where_that_round_ended():
    keep(mitigated(), "k3")
    fork = run("sessions", "fork", "k3", "--round", "1").stdout.strip()
    assert (rows("show", fork)["rounds"], rows("show", fork)["next"]) == (1, "revote")
    assert rows("show", "k3")["outcome"] == "decided"


def test_delete_needs_no_terminal_but_respects_a_claim():
    keep(mitigated(), "k3")
    with Store(database_file()).claim("k3"):
        assert "open elsewhere" in run("sessions", "delete", "k3", status=2).stderr
    run("sessions", "delete", "k3")
    assert rows("list") == []


@pytest.mark.parametrize(
    ("args", "unchanged"),
    [
        (("sessions", "delete", "k3"), "Nothing was deleted"),
        (("config", "set-algorithm", "consensus_first", "--session", "k3"), "Nothing was changed"),
    ],
)
def test_on_a_terminal_no_means_no(args, unchanged):
    keep(mitigated(), "k3")
    before = rows("list")
    ours, theirs = os.openpty()
    os.write(ours, b"n\n")
    done = subprocess.run(command_line(*args), stdin=theirs, stdout=theirs, stderr=subprocess.PIPE)
    os.close(ours), os.close(theirs)
    assert unchanged in done.stderr.decode()
    assert rows("list") == before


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
    keep(mitigated(), "k3")
    assert message in run("sessions", *args.split(), status=2).stderr


def test_setting_the_projects_algorithm_keeps_comments_and_shows_in_the_spec(project):
    keep(mitigated(project=str(project)), "k3")
    keep(Record(project=str(project), scripted=True).ask("Only a demo?").round(), "demo")
    assert "democratic_majority (the default)" in run("config", "show-algorithm").stdout
    written = "# Ours\nconstitution:\n  consensus_algorithm: {}  # agreed in May\n"
    Path("roundtable.yaml").write_text(written.format("democratic_majority"))
    run("config", "set-algorithm", "Security-First-Veto")
    assert Path("roundtable.yaml").read_text() == written.format("security_first_veto")
    assert "security_first_veto (set in" in run("config", "show-algorithm").stdout
    for scope in ((), ("--session", "k3")):
        shown = run("spec", "show", *scope, "--highlight-affected-by-algorithm-change").stdout
        assert "1 of 1 result would change" in shown
        assert "Only a demo?" not in shown


def test_an_algorithm_file_is_named_from_the_constitutions_folder(project, monkeypatch):
    (project / ".git").mkdir()
    (project / "rules").mkdir()
    monkeypatch.chdir(project / "rules")
    Path("ours.yaml").write_text("consensus_algorithm: {name: ours, extends: consensus_first}")
    run("config", "set-algorithm", "ours.yaml")
    assert "./rules/ours.yaml" in (project / "roundtable.yaml").read_text()
    assert "Current: ours" in run("config", "show-algorithm").stdout


def test_switching_a_session_leaves_its_verdicts_and_the_project_alone():
    keep(Record().ask().round("AABB"), "k3")
    before, switch = rows("show", "k3"), ("config", "set-algorithm", "consensus_first")
    with Store(database_file()).claim("k3"):
        assert "open elsewhere" in run(*switch, "--session", "k3", status=2).stderr
    assert "from round 2" in run(*switch, "--session", "last").stdout
    assert "consensus_first" in run("config", "show-algorithm", "--session", "k3").stdout
    assert rows("show", "k3") == before
    assert not Path("roundtable.yaml").exists()


@pytest.mark.parametrize("scope", [(), ("--session", "k3")])
def test_an_algorithm_whose_panel_is_not_seated_is_refused(scope):
    keep(mitigated(), "k3")
    refused = run("config", "set-algorithm", "healthcare_compliance_first", *scope, status=2)
    assert "none is seated" in refused.stderr
    assert not Path("roundtable.yaml").exists()
