"""Going on from a veto or a failure without the app, and what each step prints."""

import json

import pytest

from tests.support.commands import run_in_process
from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, ballot, block, concern, seat_table
from tests.support.vetoes import NO_SECURITY_WARNING, write_veto_algorithm

QUESTION = ("ask", "Which database?", "--option", "PostgreSQL", "--option", "MongoDB")
VETO = ("--algorithm", "security_first_veto")
SAM_OBJECTS = {"sam": ballot("B", concern("A"))}
REFUSAL = block(accepted=False, text="Only with encryption.")


@pytest.fixture(autouse=True)
def server():
    with MockServer(Seats(SAM_OBJECTS, review=REFUSAL)) as server:
        seat_table(server, limits={"retries": 0})
        yield server


def resume(*arguments):
    return run_in_process("resume", "last", *arguments)


def latest_result():
    return json.loads(run_in_process("sessions", "show", "last", "--json").stdout)


def test_a_vetoed_option_needs_a_reason_however_it_is_spelt():
    run_in_process(*QUESTION, *VETO)
    for spelling in ("A · PostgreSQL", "a: postgresql", "Option A", "PostgreSQL (A)"):
        done = resume("--choose", spelling)
        assert (done.exit_code, "reason" in done.stderr) == (2, True)
    assert latest_result()["outcome"] == "halted"


def test_an_override_keeps_what_was_offered_with_its_caveat():
    assert "--drop-conditions" in run_in_process(*QUESTION, *VETO).stderr
    done = resume("--choose", "A", "--reason", "Internal only")
    caveat = "offered to security, which did not accept it"
    assert f"Conditions:\n- {caveat.capitalize()}: Take nightly backups." in done.stdout
    result = latest_result()
    assert result["conditions"] == ["Take nightly backups."]
    assert result["concerns"][0]["caveat"] == caveat


def test_an_override_can_drop_what_was_offered():
    run_in_process(*QUESTION, *VETO)
    assert resume("--drop-conditions").exit_code == 2
    done = resume("--choose", "A", "--reason", "Internal only", "--drop-conditions")
    assert (done.exit_code, latest_result()["conditions"]) == (0, [])
    assert "without the offered conditions" in done.stderr


def test_a_key_in_use_is_masked_in_a_ruling(server, monkeypatch):
    monkeypatch.setenv("LAB_APIKEY", "k9x7Qw2Lm4Zp8Rt6")
    seat_table(server, lab={"key_env": "LAB_APIKEY"})
    run_in_process(*QUESTION, *VETO)
    resume("--choose", "A", "--reason", "We rotate k9x7Qw2Lm4Zp8Rt6")
    assert latest_result()["ruling"]["reason"] == "We rotate [redacted]"


def test_a_message_gets_a_veto_upheld_and_then_lifted(server):
    done = run_in_process(*QUESTION, *VETO)
    assert "To lift it: Answer security with a message" in done.stdout
    assert "Answer the veto:" in done.stderr
    assert latest_result()["concerns"][0]["appeal"] is None

    done = resume("--say", "Go ahead.")
    assert done.exit_code == 3
    assert "Sam (security) refuses your answer, and upholds its veto on A" in done.stderr

    server.answer = Seats(SAM_OBJECTS, review=block(accepted=True, text="AES-256 at rest."))
    done = resume("--say", "We will encrypt.")
    assert done.exit_code == 0
    assert "Sam (security) accepts your answer, and lifts its veto on A" in done.stderr
    assert "Lifted:\n- security lifts its veto on A" in done.stdout
    appeal = latest_result()["concerns"][0]["appeal"]
    assert (appeal["text"], appeal["accepted"]) == ("We will encrypt.", True)
    assert (
        "AES-256 at rest."
        in run_in_process("sessions", "export", "last", "--format", "html").stdout
    )


def test_failed_backers_are_shown_with_their_errors_and_the_way_on(server):
    server.answer = Seats(SAM_OBJECTS, exchange=Reply(status=503, error="overloaded"))
    done = run_in_process(*QUESTION, *VETO)
    assert done.exit_code == 1
    assert "Failed:\n- Jordan, Robin: " in done.stdout and "overloaded" in done.stdout
    assert "Ask them again:" in done.stderr and "--continue" in done.stderr
    server.answer = Seats(SAM_OBJECTS)
    assert resume("--continue").exit_code == 0


def test_a_concession_is_told_as_one(server):
    server.answer = Seats(SAM_OBJECTS, exchange=block(response="concede", text="It is true."))
    assert "concedes security's concern about A" in run_in_process(*QUESTION).stderr


def test_a_veto_that_nobody_can_raise_is_warned_of(server, project):
    seat_table(server, {"data": ["jordan"], "product": ["robin"]})
    assert NO_SECURITY_WARNING not in run_in_process(*QUESTION).output
    switch = ("config", "set-algorithm", write_veto_algorithm(project))
    assert NO_SECURITY_WARNING in run_in_process(*switch, "--session", "last").stderr
    assert NO_SECURITY_WARNING in run_in_process(*switch).stderr
    done = run_in_process(*QUESTION)
    assert done.exit_code == 0
    assert NO_SECURITY_WARNING in done.stderr and NO_SECURITY_WARNING in done.stdout
