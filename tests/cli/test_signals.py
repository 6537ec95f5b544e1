"""SIGHUP without the app, in real processes."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import repository
from tests.support.mock_server import wait_until
from tests.support.repository import worktrees_left
from tests.support.table import command_line, roundtable, write_settings

agent, server = repository.agent, repository.server

BUILD = ("code", "Limit the rate", "--seats", "lab/ann,lab/bob,reader", "--implementer", "agent")
VOTE = """printf '```json\\n{"vote": "A", "reasoning": "Fine.", "concerns": []}\\n```'"""


def seat_reader(server, agent, script):
    write_settings(
        server, harnesses={**agent.harnesses, "reader": {"command": ["sh", "-c", script]}}
    )


def wait_for_line(file):
    wait_until(lambda: file.exists() and file.read_text().endswith("\n"), seconds=90)
    return file.read_text().strip()


def last_outcome():
    return json.loads(roundtable("sessions", "show", "last", "--json").stdout)["outcome"]


def test_when_the_terminal_closes_the_session_is_kept_and_nothing_else(
    server, agent, project, tmp_path
):
    seat_reader(server, agent, f"pwd > {tmp_path}/copy; {VOTE}")
    agent.set_script(f"echo > {tmp_path}/building; sleep 600")
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command_line(*BUILD, "--yes", "--json"), **streams) as run:
        os.close(theirs)
        wait_for_line(tmp_path / "building")
        os.close(ours)
        # One comes from the terminal, and one from its shell.
        run.send_signal(signal.SIGHUP)
        run.send_signal(signal.SIGHUP)
    assert (run.returncode, worktrees_left(project), last_outcome()) == (130, [], "paused")
    assert not Path(wait_for_line(tmp_path / "copy")).exists()


@pytest.mark.parametrize(("trap", "status"), [("", 130), ("trap '' HUP;", 0)])
def test_a_pipe_still_gets_the_result_and_nohup_is_obeyed(server, agent, tmp_path, trap, status):
    seat_reader(server, agent, VOTE)
    wait = f"until test -f {tmp_path}/go; do sleep 0.1; done"
    agent.set_script(f"echo > work; echo > {tmp_path}/building; {wait}")
    command = ["sh", "-c", f'{trap} exec "$@"', "sh", *command_line(*BUILD, "--yes", "--json")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        wait_for_line(tmp_path / "building")
        run.send_signal(signal.SIGHUP)
        if trap:
            (tmp_path / "go").touch()
        result = json.loads(run.stdout.read())
    assert (run.returncode, result["outcome"]) == (status, "paused" if status else "decided")


def test_the_mcp_server_keeps_its_session_and_removes_its_copies(server, agent, tmp_path):
    seat_reader(server, agent, f"pwd > {tmp_path}/copy; sleep 600")
    client = {"name": "test", "version": "1"}
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "quorum", "arguments": {"task": "Safe?", "seats": ["reader", "lab/ann"]}}
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    with subprocess.Popen(command_line("mcp"), stdin=subprocess.PIPE, text=True) as run:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=run.stdin, flush=True)
        copy = Path(wait_for_line(tmp_path / "copy"))
        run.send_signal(signal.SIGHUP)
        # The client has not closed its end.
        run.wait(timeout=90)
    assert (run.returncode, copy.exists(), last_outcome()) == (130, False, "paused")
