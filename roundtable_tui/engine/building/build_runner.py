"""Do a build's work in the repository: open its branch, run its jobs, and run the check."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar, assert_never

from roundtable_tui.config.paths import data_folder
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.building.tracker import Tracker
from roundtable_tui.engine.journal import Journal
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.masking import keys_in_use
from roundtable_tui.session.build import (
    Build,
    changed_files,
    describe_left_out,
    describe_secret_files,
)
from roundtable_tui.session.events import BranchOpened, Inspected, Noted
from roundtable_tui.session.records.files import LeftOut, Unseen
from roundtable_tui.setup.crew import require_reviewed_code
from roundtable_tui.text import clean
from roundtable_tui.workflows.prompts.build import DIFF_TITLE
from roundtable_tui.workflows.steps import RepoStep
from roundtable_tui.workspace.building.diffs import find_added_secrets, mask_diff
from roundtable_tui.workspace.building.left_out import (
    find_left_out,
    find_outputs,
    keep_left_out,
    restore_left_out,
)
from roundtable_tui.workspace.building.repository import require_repository
from roundtable_tui.workspace.building.worktree import Diff, Worktree, run_file_work
from roundtable_tui.workspace.secrets import has_secret_name, mask_content

_MAX_CHECK_OUTPUT_CHARS = 20_000

_Result = TypeVar("_Result")


class BuildRunner:
    """Owns a session's worktree. A `RoundtableError` from here stops the run, which can resume."""

    def __init__(self, journal: Journal, settings: Settings) -> None:
        self._journal = journal
        self._check_seconds = settings.limits.turn_seconds
        self._keys = keys_in_use(settings.endpoints, settings.models)
        self._project = Path(journal.session.start.project)
        self._kept_root = data_folder().resolve() / "left-out"
        # Left-out files that could not be put back for the running job, and so are still missing.
        self._unrestored: list[str] = []
        folder = data_folder().resolve() / "worktrees" / journal.id
        self.worktree = Worktree(self._project, folder, f"roundtable/{journal.id}")
        self.tracker = Tracker(journal, settings, self.worktree, self._keys)

    @property
    def build(self) -> Build:
        assert self._journal.session.build
        return self._journal.session.build

    async def run_step(self, step: RepoStep) -> None:
        match step.name:
            case "open_branch":
                await self._open_branch()
            case "inspect":
                await self._inspect()
            case _:
                assert_never(step.name)

    async def prepare_worktree(self) -> Path:
        """Return the folder of a clean worktree on the session's branch."""
        assert self._journal.session.head
        return await self.worktree.prepare(self._journal.session.head)

    async def prepare_job(self) -> Path:
        """Prepare the worktree, with the files that earlier jobs wrote and git would not take."""
        project_folder = await self.prepare_worktree()
        left_out, root = self.build.left_out, self.worktree.folder
        kept = Path(left_out.folder).resolve()
        # An imported session may name any folder.
        if left_out.paths and kept.is_relative_to(self._kept_root):
            await _copy_files(partial(restore_left_out, kept, root))
        self._unrestored = [path for path in left_out.sources if not os.path.lexists(root / path)]
        return project_folder

    async def keep_uncommitted_files(self) -> None:
        """Copy what a job's commit lacks to where it outlasts the worktree, and say so."""
        left_out = await _copy_files(self._keep_files)
        if left_out.paths and left_out != self.build.left_out:
            await self._journal.record(Noted(text=describe_left_out(left_out), left_out=left_out))
        elif self.build.left_out.paths and not left_out.paths:
            text = "The files that were left out are now committed or deleted."
            await self._journal.record(Noted(text=text, left_out=LeftOut()))

    def _keep_files(self) -> LeftOut:
        root = self.worktree.folder
        missing = [path for path in self._unrestored if not os.path.lexists(root / path)]
        folder = self._kept_root / self._journal.id / str(len(self._journal.session.topics))
        paths = [*find_left_out(root), *missing]
        outputs = find_outputs(root, paths, has_check=self.build.crew.check is not None)
        # Among the earlier outputs are the sources that the user chose to go on without.
        return keep_left_out(root, paths, {*outputs, *self.build.left_out.outputs}, folder)

    async def _open_branch(self) -> None:
        await asyncio.to_thread(require_repository, self._project, self.build.crew.check)
        await asyncio.to_thread(require_reviewed_code, self._journal.session, self._keys)
        # A later build continues from the earlier ones. The first starts from the user's HEAD.
        commit = self._journal.session.head
        dirty = False
        if commit is None:
            commit, dirty = await self.worktree.read_user_head()
        await self.worktree.prepare(commit)
        for number in range(1, len(self.build.jobs) + 1):
            await self.tracker.report_step(self.build, number, "pending")
        head = await self.worktree.head()
        await self._journal.record(
            BranchOpened(branch=self.worktree.branch, commit=head, dirty=dirty)
        )

    async def _inspect(self) -> None:
        """Record the build's diff, and the result of its check."""
        build = self.build
        assert build.base
        # A new checkout holds the branch and nothing else, whatever the implementer did to the old.
        await self.worktree.remove()
        await self.prepare_worktree()
        diff = await self.worktree.diff(build.base)
        text = await asyncio.to_thread(mask_diff, diff.text, self._keys)
        if diff.is_cut:
            text += "[The rest is on the branch: this diff stops at 1 MB.]\n"
        notes = [*await self._note_secrets(build.base), *self._note_unseen(diff)]

        passed, output = None, ""
        # A loop's next quorum needs the check's output, even if this iteration changed nothing.
        has_work = bool(text) or self._journal.session.traits.iterates_on_check
        if build.crew.check and has_work and not build.left_out.sources:
            passed, output = await self._run_check(build.crew.check)
            # What the check wrote must not be taken for the next job's work.
            await self.worktree.remove()
        await self._journal.record(*notes, Inspected(diff=text, passed=passed, output=output))

    async def _note_secrets(self, base: str) -> list[Noted]:
        history = await self.worktree.history(base)
        paths = tuple(await asyncio.to_thread(find_added_secrets, history, self._keys))
        if not paths or paths == self.build.secret_files:
            return []
        return [Noted(text=describe_secret_files(paths, self.worktree.branch), secret_files=paths)]

    def _note_unseen(self, diff: Diff) -> list[Noted]:
        """Report what the reviewers will not get of the diff."""
        if not self._journal.session.traits.reviews_diff:
            return []
        reasons = [
            f"{clean(path)} is a secret by its name, so its lines were left out"
            for path in changed_files(diff.text)
            if has_secret_name(Path(path))
        ]
        if diff.is_cut:
            reasons.append("Only its first 1 MB was recorded")
        return [
            Noted(
                text=f"The reviewers do not get the whole diff. {reason}.",
                unseen=(Unseen(path=DIFF_TITLE, reason=reason),),
            )
            for reason in reasons
        ]

    async def _run_check(self, command: str) -> tuple[bool, str]:
        result = await self.worktree.check(command, self._check_seconds)
        if result.status is None:
            ending = f"It was stopped after {self._check_seconds:g} s (limits.turn_seconds)."
        else:
            ending = f"It exited with status {result.status}."
        # Masked before it is cut, as half a key would not be recognised.
        output = mask_content(result.output, self._keys).rstrip()
        if len(output) > _MAX_CHECK_OUTPUT_CHARS:
            output = f"[Earlier output is left out.]\n{output[-_MAX_CHECK_OUTPUT_CHARS:]}"
        return result.status == 0, clean(f"{output}\n{ending}".strip())


async def _copy_files(copy: Callable[[], _Result]) -> _Result:
    try:
        return await run_file_work(copy)
    except OSError as error:
        raise RoundtableError(f"Cannot copy the files that git would not take: {error}") from None
