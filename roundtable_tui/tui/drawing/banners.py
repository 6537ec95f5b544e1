"""The rows above and below the table: the title, the question, the notes and the status."""

from roundtable_tui.reports.text.summary import format_usage
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    justify_line,
    line_width,
    render_bar,
    render_paragraph,
    truncate_line,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import spinner_frame
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.workflows.code import ballot_count

_STEPS = {"draft": "Drafts", "framing": "Options", "proposal": "Proposals"}
_VOTING = {
    "code": "The others vote blind; the proposer votes last",
    "team": "The personas speak in turn",
}
_DOINGS = {
    "draft": "Every seat drafts alone",
    "framing": "The moderator frames the drafts as options",
    "ballot": "The seats argue and vote, blind to each other",
    "compromise": "The moderator looks for a compromise",
    "proposal": "The first seat lays out the approaches",
    "alternative": "The dissenters propose alternatives",
    "reply": "The seats answer, blind to each other",
    "likeness": "The judge compares the replies",
    "synthesis": "The synthesizer merges the replies",
    "plan": "The decision becomes a plan",
    "job": "The implementer works in a worktree of its own",
    "diff_review": "The reviewers read the diff in turn",
}


def render_title_bar(feed: Feed, width: int) -> list[Line]:
    session = feed.session
    brand: Line = (("◉ ", "primary"), ("Roundtable", "bold"))
    if session is None:
        return [brand]
    if session.start.scripted:
        brand += (("  ", ""), (" scripted ", "warning reverse bold"))
    elif session.table.name:
        brand += ((f"  {one_line(session.table.name, 30)}", "muted"),)
    algorithm = session.algorithm_of(session.topic) if session.topic else session.algorithm
    facts = [algorithm.name]
    if session.algorithm.name != algorithm.name:
        facts = [f"{algorithm.name} → {session.algorithm.name}"]
    if session.usage.calls:
        facts += format_usage(session.usage).split(" · ")
    # What was spent is the last to go.
    while len(facts) > 1 and len(" · ".join(facts)) > width - line_width(brand) - 2:
        del facts[1 if len(facts) > 2 else 0]
    return [
        justify_line(
            brand,
            truncate_line(((" · ".join(facts), "muted"),), width - line_width(brand) - 1),
            width,
        )
    ]


def topic_notes(feed: Feed) -> list[str]:
    """What the person should know about the present topic, the latest first."""
    topic = feed.topic
    told = list(reversed(feed.notes))
    for each in topic.recalled if topic else ():
        told.insert(0, f"Recalled: {one_line(each.question, 120)} → {one_line(each.answer)}")
    if topic and topic.attachments:
        paths = ", ".join(each.path for each in topic.attachments)
        told.append(f"Attached {pluralize(len(topic.attachments), 'file')}: {paths}")
    return told


def render_question(feed: Feed, width: int, *, roomy: bool) -> list[Line]:
    if not (topic := feed.topic):
        return []
    number = f"{topic.number}. " if topic.number > 1 else ""
    if feed.session and topic.number <= (cycles := feed.session.start.cycles) and cycles > 1:
        number = (
            "Iteration" if feed.session.traits.groups_replies else "Cycle"
        ) + f" {topic.number} of {cycles} · "
    asked = render_paragraph(number + one_line(topic.question, 1000), width, "bold")
    told = topic_notes(feed)
    # On a small screen the result needs the room more than a note that has been read.
    shown = told[: 3 if roomy else int(feed.is_running)]
    lines = truncate_rows(asked, 3 if roomy else 2, width)
    for index, note in enumerate(shown, 1):
        more = len(told) - index if index == len(shown) else 0
        rest = ((f"+{more} in /details", "muted"),) if more else BLANK
        lines.append(justify_line((("▎", "primary"), (one_line(note), "muted")), rest, width))
    return [BLANK, *lines, BLANK] if roomy else lines


def render_status(feed: Feed, width: int) -> list[Line]:
    """What is happening now, and what the person typed that the seats have yet to hear."""
    topic = feed.topic
    if topic is None:
        return []
    lines = [truncate_line(_happening(feed, topic, width), width)] if feed.is_running else []
    unheard = [remark.text for remark in topic.remarks if remark.round is None]
    if unheard and (topic.options or not topic.redrafts):
        label = " queued " if len(unheard) == 1 else f" {len(unheard)} queued "
        text = f" {' · '.join(one_line(each, 200) for each in unheard)}"
        left = ((label, "primary reverse"), (text, ""))
        lines.append(justify_line(left, (("for the next round", "muted"),), width))
    return lines


def _step(session: Session, topic: Topic) -> str:
    if build := session.build:
        if build.job:
            return f"Step {build.jobs_done + 1} of {len(build.jobs)}"
        return "Plan" if build.plan is None else "Review" if build.inspection else "Check"
    if session.start.workflow == "code":
        return ballot_count(session, topic).capitalize()
    return f"{'Pass' if session.start.workflow == 'team' else 'Round'} {len(topic.rounds)}"


def _happening(feed: Feed, topic: Topic, width: int) -> Line:
    spin = (f"{spinner_frame(feed.clock())} ", "primary")
    if progress := feed.progress:
        if not progress.total:
            return (spin, (progress.label, ""))
        share = progress.done / progress.total
        figure = f" {share:4.0%} of {progress.total / 1e6:,.0f} MB"
        done = (*render_bar(share, width // 3, "primary"), (figure, "muted"))
        return justify_line((spin, (progress.label, "")), done, width)
    turns = [topic.turns[id] for id in feed.latest.values()]
    task = next((turn.id.task for turn in turns if not turn.is_over), "")
    step = _STEPS.get(task, "Starting")
    doing = _DOINGS.get(task) or (feed.recorded_verdict.reason if feed.recorded_verdict else "")
    if (session := feed.session) and (session.build or topic.rounds):
        step = _step(session, topic)
        if task == "ballot":
            doing = _VOTING.get(session.start.workflow, doing)
        elif session.build and not task:
            doing = ""
    # A seat that has failed may be scrolled out of view.
    failed = sum(turn.status == "failed" for turn in turns)
    trouble = ((f"✗ {failed} failed", "error"),) if failed else BLANK
    return justify_line((spin, (step, "bold"), (f"  {one_line(doing)}", "muted")), trouble, width)
