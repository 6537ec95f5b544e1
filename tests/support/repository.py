"""A scratch repository, a real subprocess that implements in it, and sessions that build.

agent, server = repository.agent, repository.server  # the fixtures

async def test_it(server, agent):
    agent.does("echo more >> work.txt")
    id, session = await run("code", **BUILD)
"""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.mock_server import MockServer
from tests.support.table import Seats, block, debate, proposals, write_settings

THREE_SEATS = ("lab/ann", "lab/bob", "lab/cy")
FIVE_SEATS = (*THREE_SEATS, "lab/di", "lab/ed")
BUILD_OPTIONS = {"implementer": "agent", "yes": True}


def git(folder, *arguments):
    identity = ("-c", "user.name=Tester", "-c", "user.email=tester@localhost")
    command = ["git", "--no-optional-locks", *identity, *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True
    ).stdout.strip()


def make_repository(folder, files=None):
    """One commit on `main`. Neither it nor the scratch home has an identity."""
    git(folder, "init", "--initial-branch=main", "--template=")
    for name, text in (files or {"README.md": "A project.\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Start")
    return folder


def leave_work_uncommitted(folder):
    (folder / "staged.txt").write_text("staged\n")
    git(folder, "add", "staged.txt")
    (folder / "staged.txt").write_text("staged, and then edited\n")
    (folder / "untracked.txt").write_text("untracked\n")


def snapshot_user_files(folder):
    """Their tree, index, HEAD, branch and git settings."""
    tree = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    own = [folder / ".git" / name for name in ("index", "HEAD", "config", "refs/heads/main")]
    return {path: path.read_bytes() for path in (*tree, *own)}


def session_branches(folder):
    return git(folder, "branch", "--list", "roundtable/*", "--format=%(refname:short)").split()


def worktrees_left(folder):
    """Those that git knows of, and those on the disk."""
    known = git(folder, "worktree", "list").splitlines()[1:]
    return [*known, *Path(os.environ["ROUNDTABLE_HOME"]).glob("worktrees/*")]


def commit_subjects(folder, id):
    """The subjects of the session's commits, oldest first."""
    return git(folder, "log", "--reverse", "--format=%s", f"main..roundtable/{id}").splitlines()


class Agent:
    """The harness `agent`. It runs `script` in a shell, with its prompt in `$prompt`."""

    def __init__(self, folder, script="echo more >> work.txt"):
        self._log, self._script = folder / "prompts", folder / "agent.sh"
        self._log.touch()
        self.set_script(script)
        command = ["sh", str(self._script)]
        self.harnesses = {"agent": {"command": ["cat"], "write_command": command}}

    def set_script(self, script):
        keep = f"prompt=$(cat)\nprintf '%s\\0' \"$prompt\" >> '{self._log}'"
        self._script.write_text(f"{keep}\n{script}\necho Done.\n")

    @property
    def prompts(self):
        return self._log.read_text().split("\0")[:-1]


def plan_reply(*steps):
    return block(
        summary="Do it in small steps.",
        components=["work.txt"],
        steps=list(steps or ["Write the file"]),
        dependencies=["A shell"],
        testing="Read the file.",
        rollback="Revert the branch.",
    )


def building_seats(votes=(), **tasks):
    """Seats that propose three options, and plan one step."""
    return Seats(
        votes, **{"plan": plan_reply(), "options": proposals("One", "Two", "Three"), **tasks}
    )


def quorum_seats(replies, **tasks):
    """Seats that give a quorum these replies, by model. A list is gone through in turn."""
    left = {
        model: list(each) if isinstance(each, list) else [each] for model, each in replies.items()
    }

    def reply(call):
        return left[call.model].pop(0) if len(left[call.model]) > 1 else left[call.model][0]

    return Seats(prose=reply, **tasks)


async def run_workflow(workflow, question="What now?", **choices):
    """Run a new session until it rests, and give its id and state."""
    return await debate(
        question, options=(), workflow=workflow, **{"seats": THREE_SEATS, **choices}
    )


@pytest.fixture
def agent(project, tmp_path):
    """An implementer, with the working folder made a repository."""
    make_repository(project)
    return Agent(tmp_path)


@pytest.fixture
def server(agent):
    """Seats that agree on A, with settings that know them and the agent."""
    with MockServer(building_seats()) as server:
        write_settings(server, harnesses=agent.harnesses)
        yield server
