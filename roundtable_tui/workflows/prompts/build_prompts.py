"""What the planner, the implementer and the reviewers are told."""

from roundtable_tui.replies import formats
from roundtable_tui.session.build import Build
from roundtable_tui.session.parsed_replies import Plan
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.workflows.prompts import briefing
from roundtable_tui.workflows.prompts.prompt import Prompt, Section, clip

_PLAN = (
    "Write the plan that a coding agent will follow to build this decision. Give five to ten "
    "steps in order. Each becomes one commit: it names what to change and how to tell that it is "
    "done, and leaves the code working. Meet every condition in a step of its own or as part of "
    "one. Plan nothing beyond the decision. Keep the prose to a sentence."
)
_IMPLEMENTER = (
    "You implement a decided design in the working folder. Follow the code's own conventions. Do "
    "not commit, push or switch branches: your changes are committed for you. End with two "
    "sentences on what you changed, or on why you could not."
)
_JOBS = {
    "plan": "Carry out step {number} now, and only that step:\n{text}",
    "check": (
        "The check `{check}` fails with the output below. Fix the cause. Never weaken or skip the "
        "check.\n\n{text}"
    ),
    "reviewers": "Reviewers ask for these changes. Make them:\n{text}",
    "person": "The person asks for this. Do it:\n{text}",
}
_REVIEW = (
    "Review this diff from your own field, in under 120 words. Accept it if it does what was "
    "agreed and you would let it merge. Refuse only for something that must change, and then put "
    "the file and the change in `text`, which goes to the implementer."
)


def plan(session: Session, topic: Topic, build: Build, seat: Seat) -> Prompt:
    check = Section("The check that the work must pass", build.crew.check or "")
    sections = [*briefing.background(session, topic, seat), *_decision(topic), check]
    return Prompt("You plan software work.", sections, _PLAN, formats.plan())


def job(session: Session, topic: Topic, build: Build) -> Prompt:
    assert build.job and build.plan and build.crew.implementer
    sections = [
        *briefing.background(session, topic, build.crew.implementer),
        *_decision(topic),
        Section("The plan", _plan_so_far(build, build.plan)),
    ]
    task = _JOBS[build.job.source].format(
        number=build.jobs_done + 1, text=build.job.text, check=build.crew.check
    )
    return Prompt(_IMPLEMENTER, sections, task)


def review(session: Session, topic: Topic, build: Build, seat: Seat) -> Prompt:
    assert build.inspection
    asked = (clip(job.text, 1500) for job in build.jobs if job.source in ("reviewers", "person"))
    sections = [
        *briefing.background(session, topic, seat),
        *_decision(topic),
        Section("Changes that were asked for earlier", briefing.bullets(asked), elastic=True),
        Section("The diff", build.inspection.diff, elastic=True),
    ]
    return Prompt(briefing.system(seat), sections, _REVIEW, formats.review())


def _decision(topic: Topic) -> list[Section]:
    """The agreed option in its own words, with everything that goes wherever it goes."""
    assert topic.decision and topic.verdict
    findings = topic.verdict.findings
    risks = (
        topic.concerns[f.concern] for f in findings if f.standing not in ("recorded", "settled")
    )
    conditions = (condition.text for condition in topic.verdict.conditions)
    return [
        Section("The decision", briefing.describe(topic.decision, limit=20_000)),
        Section("Why the person chose it", topic.ruling.reason if topic.ruling else ""),
        Section("Conditions, all binding", briefing.bullets(conditions)),
        Section("Known risks", briefing.concerns(risks), elastic=True),
    ]


def _plan_so_far(build: Build, plan: Plan) -> str:
    steps = (
        f"{number}. {job.title}{' (done)' if job.change else ''}"
        for number, job in enumerate(build.jobs, 1)
        if job.source == "plan"
    )
    parts = {
        "Components": "; ".join(plan.components),
        "Dependencies": "; ".join(plan.dependencies),
        "Testing": plan.testing,
        "The check": build.crew.check,
    }
    return "\n".join([plan.summary, *steps, *(f"{k}: {v}" for k, v in parts.items() if v)]).strip()
