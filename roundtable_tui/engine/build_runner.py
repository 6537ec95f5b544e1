"""Do a build's work in the repository: open its branch, run its jobs, and run the check."""

from dataclasses import replace
from pathlib import Path
from typing import assert_never

from roundtable_tui.config.paths import data_folder
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.models import Model
from roundtable_tui.engine.tracker import StepStatus, Tracker
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.engine.turn.runner import AttemptEnding, TurnContext, TurnRunner
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.base import Request
from roundtable_tui.session.build import Build
from roundtable_tui.session.events import BranchOpened, Inspected
from roundtable_tui.session.parsed_replies import Change
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.steps import Ask, RepoStep
from roundtable_tui.workspace.secrets import keys_in_environment, mask_known_secrets, mask_secrets
from roundtable_tui.workspace.worktree import Worktree


class BuildRunner:
    """Owns a session's worktree. A `RoundtableError` from here stops the run, which can resume."""

    def __init__(self, journal: Journal, settings: Settings) -> None:
        self._journal = journal
        self._check_seconds = settings.limits.turn_seconds
        project = Path(journal.session.start.project)
        folder = data_folder().resolve() / "worktrees" / journal.id
        self.worktree = Worktree(project, folder, f"roundtable/{journal.id}")
        self.tracker = Tracker(journal, settings, self.worktree.branch)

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

    async def _open_branch(self) -> None:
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
        await self.prepare_worktree()
        # Only real keys are masked, so that the diff is otherwise exact.
        diff = mask_known_secrets(await self.worktree.diff(build.base), keys_in_environment())
        # A loop's next quorum needs the check's output, even if this iteration changed nothing.
        if build.crew.check and (diff or self._journal.session.traits.iterates_on_check):
            passed, output = await self._run_check(build.crew.check)
            await self._journal.record(Inspected(diff=diff, passed=passed, output=output))
        else:
            await self._journal.record(Inspected(diff=diff))

    async def _run_check(self, command: str) -> tuple[bool, str]:
        result = await self.worktree.check(command, self._check_seconds)
        if result.status is None:
            ending = f"It was stopped after {self._check_seconds:g} s (limits.turn_seconds)."
        else:
            ending = f"It exited with status {result.status}."
        output = clean(f"{result.output.rstrip()}\n{ending}".strip())
        return result.status == 0, mask_secrets(output, keys_in_environment())


class JobRunner(TurnRunner):
    """Runs an implementer's turn, which starts from a clean worktree and ends with a commit."""

    def __init__(self, ask: Ask, context: TurnContext, builds: BuildRunner) -> None:
        super().__init__(ask, context)
        self._builds = builds
        self._build = builds.build
        self._number = self._build.jobs_done + 1
        self._job = self._build.jobs[self._number - 1]
        # Taken from the log, so that a commit made just before a crash still counts for this job.
        self._commit_before = context.journal.session.head or ""

    async def run(self) -> None:
        tracker = self._builds.tracker
        await tracker.report_step(self._build, self._number, "started")
        await super().run()
        status: StepStatus = self._job.status if self._job.change else "failed"
        await tracker.report_step(self._build, self._number, status)

    async def _build_request(self, model: Model, prompt: Prompt, *, is_repair: bool) -> Request:
        request = await super()._build_request(model, prompt, is_repair=is_repair)
        return replace(request, write_in=await self._builds.prepare_worktree())

    async def _parse_reply(
        self, attempt: Attempt, prompt: Prompt, *, is_repair: bool
    ) -> AttemptEnding:
        """Commit the implementer's changes. They are the turn's result, whatever its reply says."""
        worktree = self._builds.worktree
        subject = one_line(self._job.title, 72)
        body = f"Step {self._number} of the plan in Roundtable session {self._journal.id}."
        try:
            commit = await worktree.commit(f"{subject}\n\n{body}")
        except RoundtableError as error:
            return self._turn_failed(attempt, clean(str(error)))
        change = Change(branch=worktree.branch, before=self._commit_before, after=commit)
        return self._turn_finished(attempt, change)
