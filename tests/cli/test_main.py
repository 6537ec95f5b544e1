"""What happens around every command: start-up, and the report of an unexpected error."""

import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.table import command_line

SECRET = "a-secret-of-some-length"
# The real command, with a bug planted in one function.
WITH_BUG = """
import asyncio, os
import {module}
from roundtable_tui.cli.main import main

def planted_bug(*args, **kwargs):
    raise {error}("bad " + os.environ["LAB_KEY"])

{module}.{function} = planted_bug
main()
"""


@pytest.fixture(autouse=True)
def secret(home, monkeypatch):
    monkeypatch.setenv("LAB_KEY", SECRET)


def run_with_bug(error="ValueError"):
    code = WITH_BUG.format(module="roundtable_tui.cli.output", function="print_json", error=error)
    command = [sys.executable, "-c", code, "algorithm", "list", "--json"]
    return subprocess.run(command, capture_output=True, text=True)


def assert_names_a_masked_report(message, home):
    [report] = (home / "logs").iterdir()
    assert str(report) in message
    assert "in planted_bug" in report.read_text()
    assert "bad [redacted]" in report.read_text()
    assert SECRET not in message + report.read_text()


@pytest.mark.parametrize("error", ["ValueError", "asyncio.CancelledError"])
def test_a_bug_in_a_command_exits_1_with_one_line_that_names_its_report(home, error):
    done = run_with_bug(error)
    assert (done.returncode, done.stdout) == (1, "")
    [message] = done.stderr.splitlines()
    assert_names_a_masked_report(message, home)


def test_a_report_that_cannot_be_written_still_gives_the_error(home):
    (home / "logs").write_text("A file stands where the folder would be.")
    done = run_with_bug()
    [message] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "ValueError('bad [redacted]')" in message and "could not be saved" in message


async def test_a_bug_in_an_mcp_tool_names_its_report_and_the_server_goes_on(home):
    code = WITH_BUG.format(module="roundtable_tui.api", function="debate", error="ValueError")
    parameters = StdioServerParameters(
        command=sys.executable, args=["-c", code, "mcp"], env=dict(os.environ)
    )
    async with Client(parameters) as client:
        crashed = await client.call_tool("ask", {"question": "Which?"})
        next_call = await client.call_tool("search_sessions", {"words": "any"})
    assert (crashed.is_error, next_call.is_error) == (True, False)
    assert_names_a_masked_report(crashed.content[0].text, home)


def test_a_closed_pipe_is_not_reported_as_a_bug(home):
    reader, writer = os.pipe()
    os.close(reader)
    command = command_line("algorithm", "list", "--json")
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
    assert not (home / "logs").exists()


def test_start_up_imports_stay_light():
    code = (
        "import json, sys, roundtable_tui.cli.main, roundtable_tui.cli.commands.app;"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", code])))
    heavy = {"litellm", "httpx", "textual", "numpy", "jinja2", "mcp", "markdown_it"}
    heavy |= {f"roundtable_tui.{name}" for name in ("engine", "reports", "store", "workflows")}
    assert loaded & heavy == set()
