"""Run an implementer's turn."""

from dataclasses import replace

from roundtable_tui.engine.building.build_runner import BuildRunner
from roundtable_tui.engine.building.tracker import StepStatus
from roundtable_tui.engine.models import Model
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.engine.turn.runner import TurnContext, TurnRunner
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.base import Request
from roundtable_tui.session.events import AttemptEnding
from roundtable_tui.session.records.parsed_replies import Change
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.steps import Ask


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
        # Opening the worktree settles the branch's name, which the tracker is told.
        if not self._builds.worktree.is_ready:
            await self._builds.prepare_worktree()
        await tracker.report_step(self._build, self._number, "started")
        await super().run()
        status: StepStatus = self._job.status if self._job.change else "failed"
        await tracker.report_step(self._build, self._number, status)

    async def _build_request(self, model: Model, prompt: Prompt, *, may_look: bool) -> Request:
        request = await super()._build_request(model, prompt, may_look=may_look)
        return replace(request, write_in=await self._builds.prepare_job())

    async def _parse_reply(self, attempt: Attempt, prompt: Prompt) -> AttemptEnding:
        """Commit the implementer's changes. They are the turn's result, whatever its reply says."""
        worktree = self._builds.worktree
        subject = one_line(self._job.title, 72)
        body = f"Step {self._number} of the plan in Roundtable session {self._journal.id}."
        try:
            commit = await worktree.commit(f"{subject}\n\n{body}", self._commit_before)
            await self._builds.keep_uncommitted_files()
        except RoundtableError as error:
            return self._turn_failed(attempt, clean(str(error)))
        change = Change(branch=worktree.branch, before=self._commit_before, after=commit)
        return self._turn_finished(attempt, change)
