"""The state of turning one decision into commits."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from roundtable_tui.session.events import BuildEnded, BuildEscalated, Inspected
from roundtable_tui.session.parsed_replies import Change, Plan
from roundtable_tui.session.table import Crew
from roundtable_tui.text import one_line

JobSource = Literal["plan", "check", "reviewers", "person"]
_TITLES = {"check": "Make the check pass", "reviewers": "Make the changes that reviewers asked for"}


@dataclass(slots=True)
class Job:
    """One run of the implementer, and one commit: a step of the plan, or work sent back."""

    source: JobSource
    text: str
    change: Change | None = None

    @property
    def title(self) -> str:
        return _TITLES.get(self.source) or one_line(self.text, 200)

    @property
    def status(self) -> Literal["pending", "done", "no_change"]:
        if self.change is None:
            return "pending"
        return "no_change" if self.change.before == self.change.after else "done"


@dataclass(slots=True)
class Build:
    # Counts through the session. Its turns' subjects start with it.
    number: int
    crew: Crew
    plan: Plan | None = None
    jobs: list[Job] = field(default_factory=list)
    # The commit that it started from.
    base: str | None = None
    # None until the last job's work has been looked at.
    inspection: Inspected | None = None
    escalation: BuildEscalated | None = None
    ending: BuildEnded | None = None

    @property
    def job(self) -> Job | None:
        """The next job to do."""
        return next((job for job in self.jobs if job.change is None), None)

    @property
    def jobs_done(self) -> int:
        return sum(job.change is not None for job in self.jobs)

    def times_sent_back(self, source: JobSource) -> int:
        return sum(job.source == source for job in self.jobs)

    def take_over(self, earlier: "Build") -> None:
        """Go on from its work. The returns that it used up are given anew."""
        self.plan, self.base = earlier.plan, earlier.base
        kept = (job for job in earlier.jobs if job.source in ("plan", "person") or not job.change)
        self.jobs = [replace(job) for job in kept]

    def outcome(self, *, approved: bool) -> Literal["decided", "escalated", "failed", "paused"]:
        """To stop at a plan that nobody has approved is a result; to stop halfway is not."""
        if self.ending:
            return "decided" if self.ending.result in ("done", "planned") else "failed"
        if self.escalation:
            return "escalated"
        return "decided" if self.plan and self.base is None and not approved else "paused"


def changed_files(diff: str) -> list[str]:
    return re.findall(r'^diff --git .* "?b/(.*?)"?$', diff, re.MULTILINE)
