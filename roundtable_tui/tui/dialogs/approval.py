"""The person's two calls in a build: whether the implementer may write, and refused work."""

from collections.abc import Callable

from roundtable_tui.errors import InputError
from roundtable_tui.reports.text.builds import approval_terms, describe_build_status
from roundtable_tui.session.build import Build
from roundtable_tui.session.table import Crew
from roundtable_tui.setup.session_setup import available_implementers, crew_for
from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.dialogs.decision_dialog import Call, Way
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.drawing.plan import render_checklist, render_labelled, render_plan
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.feed import Feed
from roundtable_tui.workflows import user_actions


class Approval(Call):
    HELP = (
        "Nothing is written until you approve, and waiting approves nothing. The implementer and "
        "the check run as you, in a worktree; your own files and branch are left alone. Page Up "
        "and Page Down scroll the plan. Esc puts this aside; /decide brings it back."
    )

    def __init__(
        self, feed: Feed, build: Build, driver: Driver, stray: Callable[[str], object]
    ) -> None:
        self._feed, self._build, self._driver = feed, build, driver
        self._approval = Way(
            "Approve and go on" if build.base else "Approve and build",
            "Enter lets the implementer write.",
            lambda _: driver.act(user_actions.approve),
            f"from step {build.jobs_done + 1}" if build.base and build.job else "",
            None,
        )
        known = ", ".join(available_implementers(driver.engine.settings)) or "none was found"
        other = Way("Change the implementer", f"Name an agent CLI: {known}.", self._implementer)
        ways = [
            self._approval,
            *([] if driver.session.start.scripted else [other]),
            Way(
                "Change the check",
                "A shell command that must pass. Leave it empty for none.",
                self._check,
                text=build.crew.check or "",
            ),
            Way(
                "Stop building" if build.base else "Keep the plan only",
                "Enter ends here. The plan is kept, and /implement takes it up again.",
                lambda _: driver.act(user_actions.keep_plan_only),
                "finished steps stay on the branch" if build.base else "write nothing",
                None,
            ),
        ]
        title = "? Go on building?" if build.base else "? Build this plan?"
        super().__init__(title, ways, driver, stray)

    async def _implementer(self, name: str) -> None:
        if not name.strip():
            raise InputError("Name the agent CLI that should build this.")
        await self._use(crew_for(self._driver.session, self._driver.engine.settings, name.strip()))

    async def _check(self, command: str) -> None:
        check = clean(command).strip() or None
        if check is None and self._driver.session.start.workflow == "loop":
            raise InputError("A loop needs a check, to know when to stop.")
        await self._use(Crew(implementer=self._build.crew.implementer, check=check))

    async def _use(self, crew: Crew) -> None:
        if crew == self._build.crew:
            raise InputError("That is how it is set already. Esc goes back.")
        await self._driver.act(lambda session: user_actions.implement(session, crew))

    def draw(self, width: int) -> list[Line]:
        session, topic, build = self._feed.session, self._feed.topic, self._build
        if not (session and topic and topic.decision):
            return []
        lines = render_paragraph(one_line(topic.decision.title, 200), width, "bold")
        if build.base or session.stop:
            lines += render_paragraph(describe_build_status(session, build), width, "warning")
        if topic.round and topic.round.preferred:
            lines += render_paragraph("This reply was preferred, not agreed.", width, "warning")
        if self.way is self._approval:
            for term in approval_terms(session):
                lines += render_paragraph(term, width, "", (("→ ", "primary"),))
            return lines
        crew = build.crew
        lines += render_labelled(
            "Implementer", [crew.implementer.model] if crew.implementer else [], width
        )
        lines += render_labelled("Repository", [session.start.project], width)
        lines += render_labelled("Check", [(crew.check or "none").replace("\n", " ⏎ ")], width)
        if build.base:
            lines += render_checklist(self._feed, build, width, None)
        return [*lines, render_heading("Plan", "", width), *render_plan(build, width)]


class Refusal(Call):
    HELP = (
        "The reviewers have not all accepted the work. Take it as it is, or send it back with "
        "your guidance. Esc puts this aside so that you can read /diff; /decide brings it back."
    )

    def __init__(
        self, feed: Feed, build: Build, driver: Driver, stray: Callable[[str], object]
    ) -> None:
        self._feed, self._build, self._escalation = feed, build, build.escalation
        ways = [
            Way("Send it back", "Say what the implementer should do.", driver.say, "with guidance"),
            Way(
                "Accept the work as it is",
                "Enter accepts it, and records that not every reviewer did.",
                lambda _: driver.act(user_actions.accept_build),
                placeholder=None,
            ),
        ]
        super().__init__("? Your call on the build", ways, driver, stray)

    def draw(self, width: int) -> list[Line]:
        if not (escalation := self._escalation):
            return []
        lines = [*render_paragraph(escalation.reason, width, "bold"), BLANK]
        for objection in escalation.objections:
            lines += render_paragraph(objection, width, "", (("✗ ", "warning"),))
        return lines + render_checklist(self._feed, self._build, width, None)
