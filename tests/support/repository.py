"""A scratch git repository, a shell script as its implementer, and helpers to run builds.

Usage:

    agent, server = repository.agent, repository.server  # the fixtures

    async def test_it(server, agent):
        agent.set_script("echo more >> work.txt")
        id, session = await run_workflow("code", **BUILD_OPTIONS)
"""

import os
import shlex
import shutil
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


def write_files(folder, files):
    """Write text or bytes to each relative path, creating its folders."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def make_repository(folder, files=None):
    """Make a repository with one commit on `main`, and no git identity configured."""
    git(folder, "init", "--initial-branch=main", "--template=")
    write_files(folder, files or {"README.md": "A project.\n"})
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Start")
    return folder


def commit_files(folder, files):
    write_files(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "More")


def add_submodule(folder, scratch):
    """Commit a submodule `shared`, with a file `shared.txt`. Its origin then goes out of reach."""
    origin = scratch / "origin"
    origin.mkdir(parents=True)
    make_repository(origin, {"shared.txt": "shared"})
    # `git submodule` is a shell script, which needs more programs than the tests' PATH has.
    git(folder, "clone", str(origin), "shared")
    commit_files(folder, {".gitmodules": f'[submodule "shared"]\npath = shared\nurl = {origin}\n'})
    shutil.rmtree(origin)


def write_command(files):
    """Return a shell command that writes text to each relative path, creating its folders."""
    program = (
        f"import pathlib\nfor name, text in {files!a}.items():\n"
        "    path = pathlib.Path(name)\n"
        "    path.parent.mkdir(parents=True, exist_ok=True)\n"
        "    path.write_text(text)"
    )
    return shlex.join(["python", "-S", "-c", program])


def files_on_branch(folder, id):
    """Return the paths that the session's branch has changed."""
    return set(git(folder, "diff", "--name-only", "main", f"roundtable/{id}").splitlines())


def leave_work_uncommitted(folder):
    (folder / "staged.txt").write_text("staged\n")
    git(folder, "add", "staged.txt")
    (folder / "staged.txt").write_text("staged, and then edited\n")
    (folder / "untracked.txt").write_text("untracked\n")


def snapshot_user_files(folder):
    """Return the bytes of the user's tree, index, HEAD, branch and git settings."""
    tree = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    git_files = [folder / ".git" / name for name in ("index", "HEAD", "config", "refs/heads/main")]
    return {path: path.read_bytes() for path in (*tree, *git_files)}


def session_branches(folder):
    return git(folder, "branch", "--list", "roundtable/*", "--format=%(refname:short)").split()


def worktrees_left(folder):
    """List the extra worktrees that git has a record of, and those still on disk."""
    known = git(folder, "worktree", "list").splitlines()[1:]
    return [*known, *Path(os.environ["ROUNDTABLE_HOME"]).glob("worktrees/*")]


def commit_subjects(folder, id):
    """Return the subjects of the session's commits, oldest first."""
    return git(folder, "log", "--reverse", "--format=%s", f"main..roundtable/{id}").splitlines()


class Agent:
    """An agent CLI named `agent`. It runs `script` in a shell, with its prompt in `$prompt`."""

    def __init__(self, folder, script="echo more >> work.txt"):
        self._log = folder / "prompts"
        self._script = folder / "agent.sh"
        self._log.touch()
        self.set_script(script)
        command = ["sh", str(self._script)]
        self.harnesses = {"agent": {"command": ["cat"], "write_command": command}}

    def set_script(self, script):
        log_prompt = f"prompt=$(cat)\nprintf '%s\\0' \"$prompt\" >> '{self._log}'"
        self._script.write_text(f"{log_prompt}\n{script}\necho Done.\n")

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
    """Make seats that propose three options and plan one step."""
    return Seats(
        votes, **{"plan": plan_reply(), "options": proposals("One", "Two", "Three"), **tasks}
    )


def quorum_seats(replies, **tasks):
    """Make seats that answer a quorum, by model. A list is used in order, and its last repeats."""
    queues = {
        model: list(each) if isinstance(each, list) else [each] for model, each in replies.items()
    }

    def reply(call):
        queue = queues[call.model]
        return queue.pop(0) if len(queue) > 1 else queue[0]

    return Seats(prose=reply, **tasks)


async def run_workflow(workflow, question="What now?", **choices):
    """Run a new session until it is idle, and return its id and state."""
    return await debate(
        question, options=(), workflow=workflow, **{"seats": THREE_SEATS, **choices}
    )


@pytest.fixture
def agent(project, tmp_path):
    """An implementer, in a working folder that is a git repository."""
    make_repository(project)
    return Agent(tmp_path)


@pytest.fixture
def server(agent):
    """A mock server whose seats agree on A, with settings for it and for the agent."""
    with MockServer(building_seats()) as server:
        write_settings(server, harnesses=agent.harnesses)
        yield server
