"""`--debug`, through the real command."""

import os
import pty
import re
import subprocess

import pytest

from tests.support.mock_server import MockServer
from tests.support.table import Seats, command_line, roundtable, seat_table

SECRET = "a-secret-of-some-length"
QUESTION = ("Which database?", "--option", "SQLite", "--option", "Files")
LEAVE_ALTERNATE_SCREEN = "\x1b[?1049l"


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.setenv("LAB_PASS", SECRET)
    with MockServer(Seats()) as server:
        seat_table(server, lab={"key_env": "LAB_PASS"})
        yield server


def only_log(home):
    [path] = (home / "logs").iterdir()
    return path


def count_records(log):
    return len(re.findall(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+ ", log, re.MULTILINE))


@pytest.mark.parametrize(
    "args",
    [
        ("--debug", "ask", *QUESTION),
        ("ask", *QUESTION, "--debug"),
        ("--debug", "ask", "--debug", *QUESTION),
        ("--debug", *QUESTION),
        (*QUESTION, "--debug"),
        ("synth", "--task", "Which database?", "--seats", "lab/ann,lab/bob", "--debug"),
    ],
    ids=" ".join,
)
def test_each_call_is_logged_wherever_the_flag_stands(server, home, args):
    done = roundtable(*args)
    log = only_log(home).read_text()
    assert done.returncode == 0
    assert done.stderr.count(str(only_log(home))) == 1
    assert "Which database?" in log
    # One record holds a call's request, and another its timing.
    assert count_records(log) == 2 * len(server.calls)


def test_doctors_calls_are_logged(server, home):
    roundtable("doctor", "--call", "--seats", "lab/m", "--debug")
    assert "Reply with the one word" in only_log(home).read_text()


def test_secrets_in_a_request_are_masked(server, home):
    secrets = (SECRET, "from-the-environment", "sk-abcdefghijklmnopqrstuvwx")
    roundtable("ask", f"Rotate {' '.join(secrets)}?", "--debug", OTHER_API_KEY=secrets[1])
    log = only_log(home).read_text()
    assert "Rotate [redacted] [redacted] [redacted]?" in log
    assert [secret for secret in secrets if secret in log] == []


@pytest.mark.parametrize(
    "args",
    [("ask", "--option", "Yes", "--option", "--debug", "Which?"), ("ask", "--", "--debug")],
    ids=" ".join,
)
def test_the_flag_is_plain_text_where_a_value_is_expected(server, home, args):
    assert roundtable(*args).returncode == 0
    assert "--debug" in server.calls[0].prompt
    assert not (home / "logs").exists()


def test_a_mistyped_command_after_the_flag_is_still_refused(server):
    done = roundtable("--debug", "sesions")
    assert (done.returncode, server.calls) == (2, [])
    assert "Did you mean 'sessions'" in done.stderr


def test_a_nested_command_accepts_the_flag():
    assert roundtable("sessions", "list", "--debug").returncode == 0


def test_a_log_that_cannot_be_written_stops_the_run_before_any_call(server, home):
    (home / "logs").write_text("A file stands where the folder would be.")
    done = roundtable("--debug", "ask", *QUESTION)
    assert (done.returncode, server.calls) == (1, [])
    assert "Cannot write the debug log" in done.stderr


def read_until(terminal, text):
    output = b""
    while text.encode() not in output:
        output += os.read(terminal, 2**16)
    return output.decode(errors="replace")


def test_the_app_logs_its_calls_and_names_the_file_after_leaving(server, home):
    terminal, child_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_end)
    with subprocess.Popen(command_line("--debug", *QUESTION), **streams) as app:
        os.close(child_end)
        try:
            on_screen = read_until(terminal, "Decided")
            app.terminate()
            on_leaving = read_until(terminal, ".log")
        finally:
            os.close(terminal)
            app.terminate()
    assert str(only_log(home)) in on_leaving.partition(LEAVE_ALTERNATE_SCREEN)[2]
    assert count_records(only_log(home).read_text()) == 2 * len(server.calls)
    assert "Your task" not in on_screen
