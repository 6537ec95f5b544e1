"""A branch and a worktree of our own. The person's tree, index and branch are never touched."""

import asyncio
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.text import one_line
from roundtable_tui.workspace.programs import Ran, environment, run_program

_DIFF_BYTES = 1_000_000
_CHECK_BYTES = 20_000
_GIT_SECONDS = 600
# Our commits carry our own identity, and run none of the repository's hooks.
GIT = (
    *("git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "commit.gpgsign=false"),
    *("-c", "user.name=Roundtable", "-c", "user.email=roundtable@localhost"),
    *("-c", "core.quotepath=false", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"),
)


def find_repository_problem(project: Path) -> str | None:
    """Why no branch could be started here. It is asked before any model is paid for a plan."""
    if not project.is_dir():
        return f"The session's project, {project}, is not on this machine. Put it back there."
    if not any((folder / ".git").exists() for folder in (project, *project.parents)):
        return (
            f"{project} is not in a git repository, and an implementer works on a branch. "
            "Run `git init` and commit there, or leave the implementer out to get the plan alone."
        )
    command = [*GIT, "rev-parse", "--quiet", "--verify", "HEAD"]
    try:
        ran = subprocess.run(command, cwd=project, env=environment(), capture_output=True)
    except OSError as error:
        return f"An implementer works on a branch, but git cannot be run: {error.strerror}."
    if complaint := ran.stderr.decode(errors="replace") if ran.returncode else "":
        return f"git cannot read {project}: {one_line(complaint, 500)}"
    return f"{project} has no commit to branch from. Make one first." if ran.returncode else None


def require_repository(project: Path) -> None:
    if why := find_repository_problem(project):
        raise InputError(why)


async def git(
    folder: Path, *arguments: str, keep: slice = slice(None), options: Sequence[str] = ()
) -> str:
    ran = await run_program([*GIT, *options, *arguments], folder, seconds=_GIT_SECONDS, keep=keep)
    if ran.status != 0:
        raise RoundtableError(f"git {arguments[0]} failed: {one_line(ran.complaint, 500)}")
    return ran.output


class Worktree:
    """Only commits last. The folder is made when it is needed, and can be removed at any time."""

    def __init__(self, project: Path, folder: Path, branch: str) -> None:
        self.branch = branch
        self.is_open = False
        self._project = project
        self._folder = folder
        # Where the project lies within its repository.
        self._inside = folder

    async def read_user_head(self) -> tuple[str, bool]:
        """The person's commit, and whether they have work that is not in it."""
        await asyncio.to_thread(require_repository, self._project)
        commit = (await git(self._project, "rev-parse", "HEAD")).strip()
        return commit, bool(await git(self._project, "status", "--porcelain", keep=slice(100)))

    async def ready(self, commit: str) -> Path:
        """The project's folder on the branch, with nothing uncommitted in it.

        A branch that does not exist starts at `commit`. One that does keeps all its commits.
        """
        if not self.is_open:
            await asyncio.to_thread(require_repository, self._project)
            await self.remove()
            # A git that was stopped may have left its lock, and only we write to this branch.
            lock = await git(
                self._project, "rev-parse", "--git-path", f"refs/heads/{self.branch}.lock"
            )
            (self._project / lock.rstrip("\n")).unlink(missing_ok=True)
            exists = await self._has(f"refs/heads/{self.branch}")
            if not (exists or await self._has(commit)):
                raise RoundtableError(
                    f"{self._project} lacks the commit {commit[:8]}, which the work so far is on. "
                    "Fetch the session's branch from where it was built."
                )
            start = (self.branch,) if exists else ("--no-track", "-b", self.branch, commit)
            self.is_open = True
            try:
                await git(self._project, "worktree", "add", "--quiet", str(self._folder), *start)
            except BaseException:
                await self.remove()
                raise
            prefix = await git(self._project, "rev-parse", "--show-prefix")
            self._inside = self._folder / prefix.rstrip("\n")
        await self._return_to_branch()
        await self._git("reset", "--quiet", "--hard")
        await self._git("clean", "--quiet", "-ffd")
        self._inside.mkdir(parents=True, exist_ok=True)
        return self._inside

    async def head(self) -> str:
        return (await self._git("rev-parse", f"refs/heads/{self.branch}")).strip()

    async def commit(self, message: str) -> str:
        """Commit whatever has changed, and give the branch's latest commit."""
        await self._return_to_branch()
        await self._git("add", "--all")
        if await self._git("status", "--porcelain", "--ignore-submodules=dirty"):
            await self._git("commit", "--quiet", "--message", message)
        return await self.head()

    async def diff(self, base: str) -> str:
        plain = (
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--src-prefix=a/",
            "--dst-prefix=b/",
        )
        diff = await self._git("diff", *plain, base, "HEAD", "--", keep=slice(_DIFF_BYTES))
        is_cut = len(diff.encode()) >= _DIFF_BYTES
        return (
            f"{diff}\n[The rest is on the branch: this diff stops at 1 MB.]\n" if is_cut else diff
        )

    async def check(self, command: str, seconds: float) -> Ran:
        """Run the person's check on the branch, and keep the end of what it prints."""
        shell = ["/bin/sh", "-c", f"exec 2>&1\n{command}"]
        return await run_program(
            shell, self._inside, seconds=seconds, keep=slice(-_CHECK_BYTES, None)
        )

    async def remove(self) -> None:
        """Remove the folder and git's note of it. The branch is kept."""
        self.is_open = False
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        # It fails where git has no such worktree, which is what is wanted.
        forget = [*GIT, "worktree", "remove", "--force", "--force", str(self._folder)]
        await run_program(forget, self._project, seconds=_GIT_SECONDS)

    async def _return_to_branch(self) -> None:
        # An agent or a check may have switched branches: the files still belong on ours.
        await self._git("symbolic-ref", "HEAD", f"refs/heads/{self.branch}")

    async def _git(self, *arguments: str, keep: slice = slice(None)) -> str:
        # Named outright: were its .git file gone, git would search upward for another repository.
        where = (f"--git-dir={self._folder / '.git'}", f"--work-tree={self._folder}")
        return await git(self._folder, *arguments, keep=keep, options=where)

    async def _has(self, commit: str) -> bool:
        command = [*GIT, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"]
        return (await run_program(command, self._project, seconds=_GIT_SECONDS)).status == 0
