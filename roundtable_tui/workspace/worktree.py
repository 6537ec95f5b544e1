"""A session's own branch and worktree. The user's tree, index and branch are never touched."""

import asyncio
import shutil
from pathlib import Path

from roundtable_tui.child import KEEP_ALL, ProgramResult
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.text import one_line
from roundtable_tui.workspace.git import find_repository_root, git_output, run_git, run_git_async
from roundtable_tui.workspace.programs import run_program

_MAX_DIFF_BYTES = 1_000_000
_MAX_CHECK_OUTPUT_BYTES = 20_000
# These override the user's git settings, so that a diff always has the same format.
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")


def find_repository_problem(project: Path) -> str | None:
    """Return why no branch can be started here, so that no model is paid for a useless plan."""
    if not project.is_dir():
        return f"The session's project, {project}, is not on this machine. Put it back there."
    if not find_repository_root(project):
        return (
            f"{project} is not in a git repository, and an implementer works on a branch. "
            "Run `git init` and commit there, or leave the implementer out to get the plan alone."
        )
    try:
        result = run_git(project, "rev-parse", "--quiet", "--verify", "HEAD")
    except OSError as error:
        return f"An implementer works on a branch, but git cannot be run: {error.strerror}."
    if result.status == 0:
        return None
    if result.stderr:
        return f"git cannot read {project}: {one_line(result.stderr, 500)}"
    return f"{project} has no commit to branch from. Make one first."


def require_repository(project: Path) -> None:
    """Raise InputError unless a branch can be started in the project."""
    if problem := find_repository_problem(project):
        raise InputError(problem)


class Worktree:
    """A checkout of the session's branch.

    Only commits persist. The folder is created on demand, and can be removed at any time.
    """

    def __init__(self, project: Path, folder: Path, branch: str) -> None:
        self.branch = branch
        self.is_open = False
        self._branch_ref = f"refs/heads/{branch}"
        self._project = project
        self._folder = folder
        # Below `_folder` if the project is a subfolder of its repository.
        self._project_in_worktree = folder

    async def read_user_head(self) -> tuple[str, bool]:
        """Return the user's current commit, and whether they have uncommitted work."""
        await asyncio.to_thread(require_repository, self._project)
        commit = await git_output(self._project, "rev-parse", "HEAD")
        changes = await git_output(self._project, "status", "--porcelain", keep=slice(100))
        return commit.strip(), bool(changes)

    async def prepare(self, commit: str) -> Path:
        """Check out the branch with nothing uncommitted, and return the project's folder in it.

        A new branch starts at `commit`. An existing one keeps all its commits.
        """
        if not self.is_open:
            await self._create(commit)
        await self._return_to_branch()
        await self._git("reset", "--quiet", "--hard")
        await self._git("clean", "--quiet", "-ffd")
        self._project_in_worktree.mkdir(parents=True, exist_ok=True)
        return self._project_in_worktree

    async def head(self) -> str:
        """Return the branch's latest commit."""
        return (await self._git("rev-parse", self._branch_ref)).strip()

    async def commit(self, message: str) -> str:
        """Commit whatever has changed, and return the branch's latest commit."""
        await self._return_to_branch()
        await self._git("add", "--all")
        if await self._git("status", "--porcelain", "--ignore-submodules=dirty"):
            await self._git("commit", "--quiet", "--message", message)
        return await self.head()

    async def diff(self, base: str) -> str:
        """Return the branch's changes since `base`, truncated if they are very large."""
        diff = await self._git(
            "diff", *_PLAIN_DIFF, base, "HEAD", "--", keep=slice(_MAX_DIFF_BYTES)
        )
        if len(diff.encode()) >= _MAX_DIFF_BYTES:
            diff += "\n[The rest is on the branch: this diff stops at 1 MB.]\n"
        return diff

    async def check(self, command: str, seconds: float) -> ProgramResult:
        """Run the user's check command on the branch, keeping the end of its output."""
        shell = ["/bin/sh", "-c", f"exec 2>&1\n{command}"]
        tail = slice(-_MAX_CHECK_OUTPUT_BYTES, None)
        return await run_program(shell, self._project_in_worktree, seconds=seconds, keep=tail)

    async def remove(self) -> None:
        """Remove the folder and git's record of it. The branch is kept."""
        self.is_open = False
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        # This fails if git has no such worktree, which is fine.
        await run_git_async(
            self._project, "worktree", "remove", "--force", "--force", str(self._folder)
        )

    async def _create(self, commit: str) -> None:
        await asyncio.to_thread(require_repository, self._project)
        await self.remove()
        await self._remove_stale_lock()
        if await self._has_commit(self._branch_ref):
            start = [self.branch]
        elif await self._has_commit(commit):
            start = ["--no-track", "-b", self.branch, commit]
        else:
            raise RoundtableError(
                f"{self._project} lacks the commit {commit[:8]}, which the work so far is on. "
                "Fetch the session's branch from where it was built."
            )
        self.is_open = True
        try:
            await git_output(self._project, "worktree", "add", "--quiet", str(self._folder), *start)
        except BaseException:
            await self.remove()
            raise
        prefix = await git_output(self._project, "rev-parse", "--show-prefix")
        self._project_in_worktree = self._folder / prefix.rstrip("\n")

    async def _remove_stale_lock(self) -> None:
        # An interrupted git may have left its lock, and only we write to this branch.
        lock = f"{self._branch_ref}.lock"
        path = await git_output(self._project, "rev-parse", "--git-path", lock)
        (self._project / path.rstrip("\n")).unlink(missing_ok=True)

    async def _return_to_branch(self) -> None:
        # An agent or a check may have switched branches, but the files still belong on ours.
        await self._git("symbolic-ref", "HEAD", self._branch_ref)

    async def _git(self, *arguments: str, keep: slice = KEEP_ALL) -> str:
        # Without these, git would search upward for another repository if `.git` were deleted.
        location = (f"--git-dir={self._folder / '.git'}", f"--work-tree={self._folder}")
        return await git_output(self._folder, *arguments, keep=keep, options=location)

    async def _has_commit(self, revision: str) -> bool:
        result = await run_git_async(
            self._project, "rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}"
        )
        return result.status == 0
