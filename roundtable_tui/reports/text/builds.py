"""A plan and its build, in words."""

from roundtable_tui.session.build import Build, changed_files
from roundtable_tui.session.parsed_replies import Plan
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import clean, one_line

_STATUS = {"pending": "[ ]", "done": "[x]", "no_change": "[no change]"}


def plan_parts(plan: Plan) -> dict[str, list[str]]:
    """The parts of a plan that have something in them, by label."""
    parts = {
        "Summary": [plan.summary],
        "Components": list(plan.components),
        "Steps": list(plan.steps),
        "Dependencies": list(plan.dependencies),
        "Testing": [plan.testing],
        "Rollback": [plan.rollback],
    }
    return {
        label: [one_line(line) for line in lines] for label, lines in parts.items() if any(lines)
    }


def plan_text(plan: Plan) -> str:
    """Plain text that is Markdown too."""
    paragraphs = []
    for label, lines in plan_parts(plan).items():
        if label == "Steps":
            paragraphs.append("\n".join(["Steps:", *(f"{n}. {s}" for n, s in enumerate(lines, 1))]))
        elif len(lines) == 1:
            paragraphs.append(f"{label}: {lines[0]}")
        else:
            paragraphs.append("\n".join([f"{label}:", *(f"- {line}" for line in lines)]))
    return "\n\n".join(paragraphs)


def branch_with_commits(session: Session) -> str | None:
    """The session's branch, once there is a commit of ours on it."""
    readings = (turn.reading for topic in session.topics for turn in topic.turns.values())
    has_work = any(r and r.kind == "change" and r.before != r.after for r in readings)
    return session.branch if has_work else None


def merge_command(session: Session) -> str | None:
    """We never merge: this is for the person to run."""
    return f"git merge {branch}" if (branch := branch_with_commits(session)) else None


def _diffs(session: Session) -> list[str]:
    seen = (topic.build.inspection for topic in session.topics if topic.build)
    return [each.diff for each in seen if each and each.diff]


def has_diff(session: Session) -> bool:
    return bool(_diffs(session))


def combined_diff(session: Session) -> str:
    """The diff of each build in turn, as they all go on one branch."""
    return "".join(diff.removesuffix("\n") + "\n" for diff in _diffs(session))


def approval_terms(session: Session) -> list[str]:
    """Who would write, where, and which command would run. None of it is ever cut short."""
    crew = session.crew
    if crew.implementer is None:
        return []
    return [
        f"{crew.implementer.model} writes on a branch of its own in {session.start.project}",
        f"this check runs in a shell: {one_line(crew.check.replace(chr(10), ' ⏎ '))}"
        if crew.check
        else "no check runs",
    ]


def earlier_built_decisions(session: Session, topic: Topic) -> list[str]:
    """What earlier topics put on the same branch."""
    return [
        earlier.decision.title
        for earlier in session.topics[: topic.number - 1]
        if earlier.decision and earlier.build and earlier.build.inspection
        if earlier.build.inspection.diff
    ]


def describe_build_status(session: Session, build: Build) -> str:
    """One sentence on where the build stands."""
    if build.ending:
        return build.ending.detail
    if build.escalation:
        return build.escalation.reason
    if session.stop and session.stop.detail:
        return session.stop.detail
    if build.plan and build.base is None:
        return "The plan waits for your approval. None of it has been written."
    if session.needs_approval:
        return "The build was broken off. It needs your approval again to go on."
    return "The build is not finished."


def build_parts(session: Session, build: Build) -> dict[str, list[str]]:
    """The plan until work begins; then the work. While it waits, what approving it would run."""
    waits = build is session.build and session.needs_approval
    terms = {"If you approve": approval_terms(session)} if waits else {}
    if build.base is None:
        return (plan_parts(build.plan) if build.plan else {}) | terms
    seen, merge = build.inspection, merge_command(session)
    is_done = build.ending is not None and build.ending.result == "done"
    parts = {
        "Steps": [f"{_STATUS[job.status]} {job.title}" for job in build.jobs],
        "Files": [clean(path) for path in changed_files(seen.diff)[:30]] if seen else [],
        "Check": seen.output.splitlines()[-12:] if seen and seen.passed is False else [],
        "Objections": list(build.escalation.objections) if build.escalation else [],
        "To take it": [merge] if merge and is_done else [],
        "Branch": [session.branch or ""] if merge and not is_done else [],
    }
    return {label: lines for label, lines in parts.items() if lines} | terms
