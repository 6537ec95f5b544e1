"""The building site: the executor's work in the repository, and word of it to the tracker."""

import json
from dataclasses import replace
from pathlib import Path

from roundtable_tui.config.paths import data_folder
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.journal import Journal
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.engine.turn.runner import TurnContext, TurnRunner
from roundtable_tui.errors import RoundtableError
from roundtable_tui.providers.base import Request
from roundtable_tui.providers.masking import keys_in_environment
from roundtable_tui.session.build import Build
from roundtable_tui.session.events import BranchOpened, Event, Inspected, Noted, TurnFinished
from roundtable_tui.session.parsed_replies import Change
from roundtable_tui.text import clean, mask_known_secrets, mask_secrets, one_line
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.steps import Ask, RepoStep
from roundtable_tui.workspace.programs import run_program
from roundtable_tui.workspace.worktree import Worktree

_TRACKER_SECONDS = 20


class BuildRunner:
    """Anything here may raise `RoundtableError`, which stops the run so that it can be resumed."""

    def __init__(self, journal: Journal, settings: Settings) -> None:
        self._journal = journal
        self._settings = settings
        self._project = Path(journal.session.start.project)
        folder = data_folder().resolve() / "worktrees" / journal.id
        self.worktree = Worktree(self._project, folder, f"roundtable/{journal.id}")
        # A demo has nothing to tell a real tracker.
        self._tracker = () if journal.session.start.scripted else settings.tracker

    @property
    def build(self) -> Build:
        assert self._journal.session.build
        return self._journal.session.build

    async def do(self, chore: RepoStep) -> None:
        await (self._open_branch() if chore.name == "open_branch" else self._inspect())

    async def ready(self) -> Path:
        assert self._journal.session.head
        return await self.worktree.ready(self._journal.session.head)

    async def _open_branch(self) -> None:
        # Later builds go on from the earlier ones.
        commit, dirty = self._journal.session.head, False
        if commit is None:
            commit, dirty = await self.worktree.read_user_head()
        await self.worktree.ready(commit)
        for number in range(1, len(self.build.jobs) + 1):
            await self.tell(self.build, number, "pending")
        head = await self.worktree.head()
        await self._journal.record(
            BranchOpened(branch=self.worktree.branch, commit=head, dirty=dirty)
        )

    async def _inspect(self) -> None:
        build, seconds = self.build, self._settings.limits.turn_seconds
        assert build.base
        await self.ready()
        # Only real keys are taken out: a diff is otherwise kept as it is.
        diff = mask_known_secrets(await self.worktree.diff(build.base), keys_in_environment())
        seen = Inspected(diff=diff)
        # A loop's next quorum needs the check's output, even if this iteration changed nothing.
        if build.crew.check and (seen.diff or self._journal.session.traits.iterates_on_check):
            ran = await self.worktree.check(build.crew.check, seconds)
            late = f"It was stopped after {seconds:g} s (limits.turn_seconds)."
            end = late if ran.status is None else f"It exited with status {ran.status}."
            output = mask_secrets(
                clean(f"{ran.output.rstrip()}\n{end}".strip()), keys_in_environment()
            )
            seen = Inspected(diff=seen.diff, passed=ran.status == 0, output=output)
        await self._journal.record(seen)

    async def tell(self, build: Build, number: int, status: str) -> None:
        """Tell the tracker of a step. One that fails is reported once, and never stops the work."""
        if not self._tracker:
            return
        job = build.jobs[number - 1]
        news = {
            "session": self._journal.id,
            "branch": self.worktree.branch,
            "plan": build.number,
            "step": number,
            "steps": len(build.jobs),
            "title": job.title,
            "status": status,
            "commit": job.change.after if job.change else None,
        }
        try:
            line = json.dumps(news) + "\n"
            ran = await run_program(
                self._tracker, self._project, seconds=_TRACKER_SECONDS, input=line, keep=slice(0)
            )
            fault = "" if ran.status == 0 else ran.complaint or "it failed, or ran out of time"
        except RoundtableError as error:
            fault = str(error)
        if fault:
            self._tracker = ()
            words = one_line(mask_secrets(clean(fault), keys_in_environment()), 300)
            await self._journal.record(Noted(text=f"The tracker is told no more: {words}"))


class JobRunner(TurnRunner):
    """An implementer's turn. It starts from a clean tree, and is over only once it is committed."""

    def __init__(self, ask: Ask, means: TurnContext, site: BuildRunner) -> None:
        super().__init__(ask, means)
        self._site = site
        self._build = site.build
        self._number = site.build.jobs_done + 1
        self._job = site.build.jobs[self._number - 1]
        # As recorded, so that a commit made just before a crash still counts for its step.
        self._before = means.journal.session.head or ""

    async def take(self) -> None:
        await self._site.tell(self._build, self._number, "started")
        await super().take()
        status = self._job.status if self._job.change else "failed"
        await self._site.tell(self._build, self._number, status)

    async def _request(self, request: Request) -> Request:
        return replace(request, write_in=await self._site.ready())

    async def _read(self, attempt: Attempt, prompt: Prompt, *, may_repair: bool) -> Event:
        worktree = self._site.worktree
        body = f"Step {self._number} of the plan in Roundtable session {self._journal.id}."
        try:
            after = await worktree.commit(f"{one_line(self._job.title, 72)}\n\n{body}")
        except RoundtableError as error:
            return self._failed(attempt, clean(str(error)))
        change = Change(branch=worktree.branch, before=self._before, after=after)
        return TurnFinished(**self._account(attempt), reading=change)
