"""A plan to read, and its steps as a checklist once the work begins."""

from roundtable_tui.reports.text.builds import plan_parts
from roundtable_tui.session.build import Build, Job
from roundtable_tui.session.parsed_replies import Review
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    render_box,
    render_paragraph,
    share_rows,
)
from roundtable_tui.tui.drawing.marks import spinner_frame
from roundtable_tui.tui.feed import Feed

_LABELS = 14
_QUOTED: Line = (("  ▎", "error"),)
_SOURCES = {"check": "returned", "reviewers": "returned", "person": "from you"}


def render_labelled(label: str, texts: list[str], width: int) -> list[Line]:
    lines: list[Line] = []
    for text in texts:
        lead = BLANK if lines else ((label, "primary bold"),)
        lines += render_paragraph(text, width, "", fit_line(lead, _LABELS))
    return lines


def render_plan(build: Build, width: int, rows: int | None = None) -> list[Line]:
    """Its six parts. The steps include those that the person added."""
    parts = []
    for label, texts in plan_parts(build.plan).items() if build.plan else ():
        if label == "Steps":
            steps = (f"{n}. {one_line(job.text)}" for n, job in enumerate(build.jobs, 1))
            parts.append(render_labelled(label, list(steps), width))
        else:
            parts.append(render_labelled(label, [" · ".join(texts)], width))
    if rows is None or sum(map(len, parts)) + len(parts) <= rows + 1:
        gap = [] if rows is None else [BLANK]
        return [line for part in parts for line in (*gap, *part)][len(gap) :]
    return share_rows(parts[:rows], rows, width)


def render_checklist(feed: Feed, build: Build, width: int, rows: int | None) -> list[Line]:
    """Where there are too many steps, those around the present one."""
    assert feed.session and feed.topic
    inner = width - 4
    steps = [_step(feed, build, job, inner) for job in build.jobs]
    after = [*_check(feed, build, inner), *_reviews(feed.session, feed.topic, build)]
    output = _output(build, inner)
    if rows is not None:
        room = max(1, rows - 2 - len(after))
        kept = max(room - len(steps), room // 2)
        output = output[-kept:] if kept else []
        room -= len(output)
        start = max(0, min(build.jobs_done - room // 2, len(steps) - room))
        steps = steps[start : start + room]
    title = (("Steps", "bold"), (f" {build.jobs_done} of {len(build.jobs)}", "muted"))
    branch = ((feed.session.branch or "", "muted"),)
    return render_box(title, branch, [*steps, *after[:1], *output, *after[1:]], width, "border")


def _step(feed: Feed, build: Build, job: Job, width: int) -> Line:
    mark, ink, end = ("○ ", "muted"), "muted", ("", "")
    if job.change and job.status == "done":
        mark, ink, end = ("✓ ", "success"), "", (job.change.after[:7], "primary")
    elif job.change:
        mark, end = ("– ", "warning"), ("no change", "warning")
    elif job is build.job and feed.is_running:
        mark, ink = (f"{spinner_frame(feed.clock())} ", "primary"), "bold"
    elif job is build.job and not build.ending:
        mark, end = ("‖ ", "warning"), ("waits", "warning")
    source = (f"{_SOURCES[job.source]}  " if job.source in _SOURCES else "", "muted")
    return justify_line((mark, (job.title, ink)), (source, end), width)


def _check(feed: Feed, build: Build, width: int) -> list[Line]:
    if not build.crew.check:
        return []
    seen, state = build.inspection, ("○ ", "", "muted")
    if seen and seen.passed is not None:
        state = ("✓ ", "passes", "success") if seen.passed else ("✗ ", "fails", "error")
    elif build.job and build.job.source == "check":
        state = ("✗ ", "failed", "error")
    elif feed.is_running and not (seen or build.job):
        state = (f"{spinner_frame(feed.clock())} ", "running", "primary")
    mark, word, ink = state
    command = ((mark, ink), ("Check  ", "bold"), (one_line(build.crew.check), "muted"))
    return [justify_line(command, ((word, ink),), width)]


def _output(build: Build, width: int) -> list[Line]:
    """What a check printed, for as long as its failure stands."""
    seen, job = build.inspection, build.job
    text = seen.output if seen and seen.passed is False else ""
    text = text or (job.text if job and job.source == "check" else "")
    return render_paragraph(clean(text), width, "muted", _QUOTED) if text else []


def _reviews(session: Session, topic: Topic, build: Build) -> list[Line]:
    if session.start.workflow != "team":
        return []
    marks: Line = BLANK
    accepted = []
    for seat in session.table.seats[1:]:
        subject = f"{build.number}/{build.jobs_done}"
        turn = topic.turns.get(topic.turn_id("diff_review", seat.name, subject))
        mark = ("○ ", "muted")
        if turn and isinstance(turn.reading, Review):
            mark = ("✓ ", "success") if turn.reading.accepted else ("✗ ", "warning")
        elif turn:
            mark = ("✗ ", "error") if turn.status == "failed" else ("▸ ", "primary")
        accepted.append(mark[1] == "success")
        marks += (mark, (f"{one_line(seat.name, 14)}  ", "muted"))
    lead = ("✓ ", "success") if all(accepted) else ("○ ", "muted")
    return [(lead, ("Reviews  ", "bold"), *marks)]
