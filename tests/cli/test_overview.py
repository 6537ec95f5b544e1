"""`help`, `version`, and words that are no command."""

import json

import pytest

from tests.support.commands import run_in_process
from tests.support.mock_server import MockServer
from tests.support.table import Seats, seat_table


@pytest.fixture
def server():
    with MockServer(Seats()) as server:
        seat_table(server)
        yield server


@pytest.mark.parametrize("names", [(), ("review",), ("sessions", "export")])
def test_help_is_the_same_as_the_option(names):
    done = run_in_process("help", *names)
    assert (done.exit_code, done.stdout) == (0, run_in_process(*names, "--help").stdout)


def test_help_names_the_nearest_command_and_version_is_the_same_as_the_option():
    done = run_in_process("help", "sessions", "exprot")
    assert (done.exit_code, "Did you mean 'export'?" in done.stderr) == (2, True)
    assert run_in_process("help", "ask", "more").exit_code == 2
    assert run_in_process("version").stdout == run_in_process("--version").stdout


def test_a_word_that_is_no_command_costs_nothing(server):
    advice_by_line = {
        "models": "Did you mean 'doctor'?",
        "status --debug": "Did you mean 'doctor'?",
        "models --help": 'roundtable ask "models"',
        "reveiw": "Did you mean 'review'?",
        "qourum --json": "Did you mean 'quorum'?",
        "Quorum": "Did you mean 'quorum'?",
        "why not kafka": 'as a question: roundtable ask "why not kafka"',
    }
    for line, advice in advice_by_line.items():
        done = run_in_process(*line.split())
        assert (done.exit_code, advice in done.stderr) == (2, True), done.stderr
    assert server.calls == []


@pytest.mark.parametrize("line", ["caching --option=A --option=B", "Kafka", "żółw", "-- models"])
def test_any_other_word_is_still_a_question(server, line):
    assert run_in_process(*line.split()).exit_code == 0
    assert line.removeprefix("-- ").split()[0] in server.calls[0].prompt


@pytest.mark.parametrize("word", ["versioning", "status", "preview"])
def test_a_word_near_a_later_command_is_a_question_with_an_option(server, word):
    assert json.loads(run_in_process(word, "--json").stdout)["question"] == word


@pytest.mark.parametrize("command", [["ask"], ["code"], ["team"], []])
def test_a_question_without_quotes_is_refused_with_the_fix(command):
    done = run_in_process(*command, "Where", "should", "jobs", "go?")
    assert done.exit_code == 2
    assert "(should jobs go?). Put the whole text in quotes." in done.stderr
