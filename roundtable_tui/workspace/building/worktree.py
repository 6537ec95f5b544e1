"""A session's own branch and worktree. The user's tree, index and branch are never touched."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from roundtable_tui.child import KEEP_ALL, ProgramResult
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.workspace.building.programs import run_program
from roundtable_tui.workspace.building.repository import find_head_problem
from roundtable_tui.workspace.building.submodules import (
    SUBMODULE_MODE,
    clone_submodules,
    find_submodules,
)
from roundtable_tui.workspace.git import git_output, run_git_async
from roundtable_tui.workspace.scratch import remove_folder

_MAX_DIFF_BYTES = 1_000_000
_MAX_HISTORY_BYTES = 20_000_000
_MAX_CHECK_OUTPUT_BYTES = 100_000
# These override the user's git settings, so that a diff always has the same format.
_PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
# The check must see the whole branch, however little of it the user has checked out.
_WHOLE_CHECKOUT = ("-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false")

_Result = TypeVar("_Result")


class Diff(NamedTuple):
    text: str
    is_cut: bool


class Worktree:
    """A checkout of the session's branch.

    Only commits persist. The folder is created on demand, and can be removed at any time.
    """

    def __init__(self, project: Path, folder: Path, branch: str) -> None:
        self.branch = branch
        # After a creation or removal that was cancelled, it is not ready but still needs removal.
        self.is_ready = False
        self.needs_removal = False
        self._usual_branch = branch
        self._project = project
        self.folder = folder
        # Below `folder` if the project is a subfolder of its repository.
        self._project_in_worktree = folder

    @property
    def _branch_ref(self) -> str:
        return f"refs/heads/{self.branch}"

    async def read_user_head(self) -> tuple[str, bool]:
        """Return the user's current commit, and whether they have uncommitted work."""
        commit = await git_output(self._project, "rev-parse", "HEAD")
        changes = await git_output(self._project, "status", "--porcelain", keep=slice(100))
        return commit.strip(), bool(changes)

    async def prepare(self, commit: str) -> Path:
        """Check out the branch with nothing uncommitted, and return the project's folder in it.

        A new branch starts at `commit`. An existing one keeps all its commits.
        """
        if not self.is_ready:
            await self._create(commit)
        await self._return_to_branch()
        await self._git("reset", "--quiet", "--hard")
        await self._git("clean", "--quiet", "-ffd")
        await self._reset_submodules()
        self._project_in_worktree.mkdir(parents=True, exist_ok=True)
        return self._project_in_worktree

    async def head(self) -> str:
        """Return the branch's latest commit."""
        return (await self._git("rev-parse", self._branch_ref)).strip()

    async def commit(self, message: str, before: str) -> str:
        """Commit whatever has changed since the commit `before`, and return the latest commit.

        Changes in a submodule or a nested repository stay uncommitted. Git would record only that
        repository's commit, which exists nowhere but in this folder.
        """
        await self._return_to_branch()
        untracked = await self._git("ls-files", "--others", "--exclude-standard", "-z")
        nested = [path for path in untracked.split("\0") if path.endswith("/")]
        await self._git("add", "--all", "--", ".", *(f":(exclude,literal){p}" for p in nested))
        for path in await self._find_moved_submodules(before):
            await self._git("reset", "--quiet", before, "--", f":(literal){path}")
        if await self._git("diff-index", "--cached", "--ignore-submodules=none", "HEAD", "--"):
            await self._git("commit", "--quiet", "--message", message)
        return await self.head()

    async def diff(self, base: str) -> Diff:
        """Return the branch's changes since `base`, cut at the end of a line if they are large."""
        keep = slice(_MAX_DIFF_BYTES + 1)
        text = await self._git("diff", *_PLAIN_DIFF, base, "HEAD", "--", keep=keep)
        if len(text.encode()) <= _MAX_DIFF_BYTES:
            return Diff(text, is_cut=False)
        # Half a line may end in half a key, which nothing would recognise.
        return Diff(text[: text.rfind("\n") + 1], is_cut=True)

    async def history(self, base: str) -> str:
        """Return the diff of each commit since `base`. It shows what a later commit took out."""
        log = ("log", "--patch", "--format=", "--no-show-signature", *_PLAIN_DIFF)
        return await self._git(*log, f"{base}..HEAD", "--", keep=slice(_MAX_HISTORY_BYTES))

    async def check(self, command: str, seconds: float) -> ProgramResult:
        """Run the user's check command on the branch, keeping the end of its output."""
        tail = slice(-_MAX_CHECK_OUTPUT_BYTES, None)
        return await run_program(command, self._project_in_worktree, seconds=seconds, keep=tail)

    async def remove(self) -> None:
        """Remove the folder and git's record of it. The branch is kept."""
        self.is_ready = False
        await run_file_work(partial(remove_folder, self.folder))
        # This fails if git has no such worktree, which is fine.
        await run_git_async(
            self._project, "worktree", "remove", "--force", "--force", str(self.folder)
        )
        self.needs_removal = False

    async def _create(self, commit: str) -> None:
        if problem := await asyncio.to_thread(find_head_problem, self._project):
            raise InputError(problem)
        await self.remove()
        await self._choose_branch()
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
        self.needs_removal = True
        try:
            add = ("worktree", "add", "--quiet", str(self.folder), *start)
            await git_output(self._project, *add, options=_WHOLE_CHECKOUT)
        except BaseException:
            await self.remove()
            raise
        prefix = await git_output(self._project, "rev-parse", "--show-prefix")
        self._project_in_worktree = self.folder / prefix.rstrip("\n")
        self.is_ready = True

    async def _choose_branch(self) -> None:
        """Git cannot hold both `a` and `a/b`, so beside a branch `a` ours is named `a-b`."""
        parent = self._usual_branch.partition("/")[0]
        flat = self._usual_branch.replace("/", "-")
        for taken in (parent, flat):
            if await self._has_commit(f"refs/heads/{taken}"):
                self.branch = flat

    async def _reset_submodules(self) -> None:
        # Neither `reset` nor `clean` reaches into a submodule's folder.
        for submodule in await asyncio.to_thread(find_submodules, self.folder, "HEAD"):
            await run_file_work(partial(remove_folder, self.folder / submodule.path))
            (self.folder / submodule.path).mkdir(exist_ok=True)
        root = await git_output(self._project, "rev-parse", "--show-toplevel")
        await clone_submodules(Path(root.removesuffix("\n")), self.folder)

    async def _find_moved_submodules(self, before: str) -> list[str]:
        """List the paths at which the index names another repository's commit anew."""
        changes = ("diff-index", "--cached", "--ignore-submodules=none", "-z", before, "--")
        fields = (await self._git(*changes)).split("\0")
        # Each change is ":OLD_MODE NEW_MODE ...", and then its path.
        pairs = zip(fields[::2], fields[1::2], strict=False)
        return [path for details, path in pairs if details.split()[1] == SUBMODULE_MODE]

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
        location = (f"--git-dir={self.folder / '.git'}", f"--work-tree={self.folder}")
        options = (*location, *_WHOLE_CHECKOUT)
        return await git_output(self.folder, *arguments, keep=keep, options=options)

    async def _has_commit(self, revision: str) -> bool:
        result = await run_git_async(
            self._project, "rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}"
        )
        return result.status == 0


async def run_file_work(work: Callable[[], _Result]) -> _Result:
    """Run it in a thread. If cancelled, wait for it, so that the next step has the folder alone."""
    task = asyncio.create_task(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])
