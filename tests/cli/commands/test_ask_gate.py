"""`--require` as a CI gate: it passes only on the option named, with nothing unseen."""

import json

import pytest

from tests.support.commands import run_in_process
from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, ballot, seat_table

YES_NO = ("--option", "Yes", "--option", "No")
GATE = ("Safe to merge?", *YES_NO, "--file", "change.diff", "--require", "Yes", "--json")
LONG_DIFF = "+    total = total + price\n" * 3000
TOO_LONG = Reply(status=400, error="This model's maximum context length is 4096 tokens.")


@pytest.fixture(autouse=True)
def server():
    with MockServer(Seats()) as server:
        seat_table(server)
        yield server


def test_a_diff_with_a_password_is_masked_and_seen(server, project):
    diff = '+def test_login():\n+    password = "CorrectHorseBattery12"\n+    drop_all_tables()\n'
    (project / "change.diff").write_text(diff)
    done = run_in_process("ask", *GATE)
    assert (done.exit_code, json.loads(done.stdout)["unseen"]) == (0, [])
    for call in server.calls:
        assert "drop_all_tables()" in call.prompt and "CorrectHorse" not in call.prompt


@pytest.mark.parametrize("command", [["ask"], []], ids=["ask", "no command"])
@pytest.mark.parametrize(
    "diff", [LONG_DIFF * 2, "", "\n", "\0\1\2" * 50], ids=["long", "empty", "blank", "binary"]
)
def test_a_diff_that_cannot_be_sent_whole_is_refused_before_any_call(
    server, project, command, diff
):
    (project / "change.diff").write_text(diff)
    done = run_in_process(*command, *GATE)
    assert (done.exit_code, server.calls) == (2, [])
    assert "unseen" in done.stderr and "- change.diff: " in done.stderr


def test_without_require_the_run_goes_on_and_names_what_was_unseen(project):
    (project / "change.diff").write_text("")
    done = run_in_process("ask", "Safe, given @change.diff?", *YES_NO, "--json")
    [unseen] = json.loads(done.stdout)["unseen"]
    assert (done.exit_code, list(unseen), unseen["path"]) == (0, ["path", "reason"], "change.diff")
    assert "Unseen: change.diff" in done.stderr
    assert "Unseen:\n- change.diff: " in run_in_process("sessions", "show", "last").stdout


@pytest.mark.parametrize(
    ("sam", "path"),
    [
        (lambda call: TOO_LONG if len(call.prompt) > 30_000 else "A", "change.diff"),
        (Reply(ballot("A"), usage=(4096, 50)), "The prompt"),
    ],
    ids=["cut by us", "cut by the server"],
)
def test_a_diff_that_one_model_missed_exits_3_and_names_the_model(server, project, sam, path):
    (project / "change.diff").write_text(LONG_DIFF)
    server.answer = Seats({"sam": sam})
    done = run_in_process("ask", *GATE)
    result = json.loads(done.stdout)
    assert (done.exit_code, result["outcome"]) == (3, "decided")
    assert [(row["path"], "lab/sam" in row["reason"]) for row in result["unseen"]] == [(path, True)]
    assert f"--require cannot pass while anything is unseen by a seat:\n- {path}" in done.stderr


def test_a_gate_recalls_nothing(server):
    run_in_process("ask", "Which database for orders?", "--option", "Postgres", "--option", "Mongo")
    question = ("ask", "Shard the orders database?", *YES_NO)
    run_in_process(*question, "--require", "Yes")
    assert "Postgres" not in server.calls[-1].prompt
    run_in_process(*question)
    assert "Postgres" in server.calls[-1].prompt


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_question_comes_whole_from_standard_input(server, encoding):
    question = "Is the café's change safe?"
    done = run_in_process("-", *YES_NO, "--require", "No", input=question.encode(encoding))
    assert done.exit_code == 4
    assert question in server.calls[0].prompt


@pytest.mark.parametrize(
    "data", [b"", b"x" * 900_000, b"\0\1\2" * 50], ids=["empty", "long", "binary"]
)
def test_standard_input_that_cannot_be_sent_whole_is_refused(server, data):
    done = run_in_process("ask", "-", *YES_NO, "--require", "Yes", input=data)
    assert (done.exit_code, server.calls) == (2, [])


@pytest.mark.parametrize("arguments", [("--require", "Yes"), ("Ship?", *YES_NO, "--require", "")])
def test_a_gate_without_a_question_or_an_option_is_refused(server, arguments):
    done = run_in_process(*arguments)
    assert (done.exit_code, server.calls) == (2, [])
    assert "--require" in done.stderr


@pytest.mark.parametrize(
    ("require", "status"), [("C", 0), ("A", 0), ("A · C", 0), ("Rust", 4), ("D", 4), ("E", 2)]
)
def test_an_option_whose_title_is_a_letter_is_not_taken_for_another(server, require, status):
    server.answer = Seats(dict.fromkeys(("sam", "jordan", "robin"), "C"))
    languages = ("--option", "C", "--option", "Go", "--option", "Rust")
    done = run_in_process("ask", "Which language?", *languages, "--require", require)
    assert done.exit_code == status
    assert status == 2 or done.stdout.startswith("Decided: A · C\n")
