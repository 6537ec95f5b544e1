"""Shell completion, and the help of every command."""

import shutil
import subprocess

import click
import pytest

from roundtable_tui.cli.main import roundtable as root
from tests.support.table import roundtable

BASH = shutil.which("bash")
PRESS_TAB = """
eval "$(_ROUNDTABLE_COMPLETE=bash_source roundtable)"
COMP_WORDS=(roundtable "$@") COMP_CWORD=$#
_roundtable_completion roundtable
echo "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(BASH is None, reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("doc", "doctor"), ("sessions exp", "export"), ("ask --req", "--require")],
)
def test_bash_completes(typed, offered, tmp_path, monkeypatch):
    # Click's script runs the command through `env`.
    (tmp_path / "env").symlink_to("/usr/bin/env")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    (tmp_path / "bash").symlink_to(BASH)
    done = subprocess.run([BASH, "-c", PRESS_TAB, "-", *typed.split()], capture_output=True)
    assert (done.stdout.decode().strip(), done.stderr) == (offered, b"")


@pytest.mark.parametrize(("shell", "word"), [("zsh", "1"), ("fish", "doc")])
def test_other_shells_are_answered(shell, word):
    environment = {"COMP_WORDS": "roundtable doc", "COMP_CWORD": word}
    assert "doctor" in roundtable(_ROUNDTABLE_COMPLETE=f"{shell}_complete", **environment).stdout


def walk_commands(command=root, path="roundtable"):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from walk_commands(command.get_command(context, name), f"{path} {name}")


def test_every_command_has_an_example():
    assert [path for path, command in walk_commands() if "Example" not in command.help] == []
