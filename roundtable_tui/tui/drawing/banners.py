"""The rows above and below the seats: the title bar, the question, its notes and the status."""

from collections.abc import Callable
from typing import assert_never

from roundtable_tui.engine.listener import Progress
from roundtable_tui.reports.text.card_lists import list_unseated_vetoes
from roundtable_tui.reports.text.summary import format_recollection
from roundtable_tui.reports.text.usage import format_usage
from roundtable_tui.reports.text.wording import plain_words
from roundtable_tui.session.build import Build
from roundtable_tui.session.records.turns import Task, TurnId
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    Span,
    justify_line,
    line_width,
    render_bar,
    render_paragraph,
    truncate_line,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import SCRIPTED_BADGE, spinner_frame
from roundtable_tui.tui.feed import Feed

RoundFormatter = Callable[[Session, Topic], str]

_BRAND: Line = (("◉ ", "primary"), ("Roundtable", "bold"))
_SEPARATOR = " · "


def render_title_bar(feed: Feed, width: int) -> list[Line]:
    """Draw the app's name and the table's on the left, and the algorithm and usage on the right."""
    session = feed.session
    if session is None:
        return [_BRAND]
    left = _BRAND
    if session.start.scripted:
        left += (("  ", ""), SCRIPTED_BADGE)
    elif session.table.name:
        left += ((f"  {one_line(session.table.name, 30)}", "muted"),)
    spare_width = width - line_width(left)
    facts = _format_title_facts(session, feed.next_review_algorithm, spare_width - 2)
    return [justify_line(left, truncate_line(((facts, "muted"),), spare_width - 1), width)]


def _format_title_facts(session: Session, next_algorithm: str, max_chars: int) -> str:
    """Join the algorithm and the usage. To fit, drop counts first, then the algorithm."""
    facts = [_format_algorithm(session, next_algorithm)]
    if session.usage.calls:
        facts += format_usage(session.usage).split(_SEPARATOR)
    while len(facts) > 1 and len(_SEPARATOR.join(facts)) > max_chars:
        del facts[1 if len(facts) > 2 else 0]
    return _SEPARATOR.join(facts)


def _format_algorithm(session: Session, next_algorithm: str) -> str:
    """Name the current round's algorithm, and the next one if the user has switched."""
    upcoming = next_algorithm or session.algorithm.name
    if session.topic is None:
        return upcoming
    current = session.algorithm_of(session.topic).name
    if current == upcoming:
        return current
    return f"{current} → {upcoming}"


def topic_notes(feed: Feed) -> list[str]:
    """List what the user should know about the current topic: warnings, then the latest first."""
    session, topic = feed.session, feed.topic
    if not (session and topic):
        return list(reversed(feed.notes))
    warnings = list_unseated_vetoes(session, topic, session.algorithm_of(topic))
    notes = warnings + _describe_recalled(topic)
    notes += [note for note in reversed(feed.notes) if note not in warnings]
    if topic.attachments:
        paths = ", ".join(attachment.path for attachment in topic.attachments)
        notes.append(f"Attached {pluralize(len(topic.attachments), 'file')}: {paths}")
    return notes


def _describe_recalled(topic: Topic) -> list[str]:
    if topic.review and topic.recalled:
        titles = "; ".join(one_line(each.title or each.question) for each in topic.recalled)
        count = pluralize(len(topic.recalled), "earlier decision")
        return [f"The seats also look for any conflict with {count}: {titles}"]
    return [f"Recalled: {format_recollection(each)}" for each in reversed(topic.recalled)]


def render_question(feed: Feed, width: int, *, cycle_label: str, spacious: bool) -> list[Line]:
    """Draw the question and its first notes. With `spacious`, it takes more rows."""
    session, topic = feed.session, feed.topic
    if not (session and topic):
        return []
    text = _format_topic_number(session, topic, cycle_label) + one_line(topic.question, 1000)
    question = render_paragraph(text, width, "bold")
    if spacious:
        return [BLANK, *truncate_rows(question, 3, width), *_render_notes(feed, 3, width), BLANK]
    lines = truncate_rows(question, 2, width)
    # On a small screen, the result needs the row more than a note that has been read.
    if feed.is_debating:
        lines += _render_notes(feed, 1, width)
    return lines


def _format_topic_number(session: Session, topic: Topic, cycle_label: str) -> str:
    cycles = session.start.cycles
    if cycles > 1 and topic.number <= cycles:
        return f"{cycle_label} {topic.number} of {cycles} · "
    if topic.number > 1:
        return f"{topic.number}. "
    return ""


def _render_notes(feed: Feed, rows: int, width: int) -> list[Line]:
    notes = topic_notes(feed)
    lines = []
    for number, note in enumerate(notes[:rows], 1):
        overflow = BLANK
        if number == rows and len(notes) > rows:
            overflow = (("more: /details", "muted"),)
        lines.append(justify_line((("▎", "primary"), (one_line(note), "muted")), overflow, width))
    return lines


def render_status(
    feed: Feed, width: int, *, format_round: RoundFormatter, voting_status: str
) -> list[Line]:
    """Draw what is happening now, and the user's messages that the seats have yet to receive."""
    session, topic = feed.session, feed.topic
    if not (session and topic):
        return []
    lines = []
    if feed.is_running:
        spinner = (f"{spinner_frame(feed.clock())} ", "primary")
        if feed.progress:
            line = _render_progress(feed.progress, spinner, width)
        elif not feed.is_debating:
            step, activity = _describe_explaining(feed)
            line = (spinner, (step, "bold"), (f"  {one_line(activity)}", "muted"))
        else:
            turn = _active_turn(feed, topic)
            step = _format_step(session, topic, turn.task if turn else None, format_round)
            activity = one_line(_describe_activity(feed, session, turn, voting_status))
            left = (spinner, (step, "bold"), (f"  {activity}", "muted"))
            line = justify_line(left, _render_failure_count(feed, topic), width)
        lines.append(truncate_line(line, width))
    return lines + _render_queued_messages(topic, width)


def _describe_explaining(feed: Feed) -> tuple[str, str]:
    """Name the step and the activity while only a write-up or an answer is under way."""
    seats = list(dict.fromkeys(question.asked.seat for question in feed.awaited_questions))
    if not seats:
        return "Write-up", "The moderator writes up the decision"
    verb = "answers" if len(seats) == 1 else "answer"
    return "Question", f"{', '.join(seats)} {verb} you"


def _render_progress(progress: Progress, spinner: Span, width: int) -> Line:
    label = (spinner, (progress.label, ""))
    if not progress.total:
        return label
    fraction = progress.done / progress.total
    figure = (f" {fraction:4.0%} of {progress.total / 1e6:,.0f} MB", "muted")
    return justify_line(label, (*render_bar(fraction, width // 3, "primary"), figure), width)


def _active_turn(feed: Feed, topic: Topic) -> TurnId | None:
    for turn_id in feed.latest_turns.values():
        if not topic.turns[turn_id].is_over:
            return turn_id
    return None


def _format_step(
    session: Session, topic: Topic, task: Task | None, format_round: RoundFormatter
) -> str:
    if session.build:
        return _format_build_step(session.build)
    if topic.rounds or topic.review:
        return format_round(session, topic)
    # Only these tasks come before a topic's first round.
    if task == "draft":
        return "Drafts"
    if task == "framing":
        return "Options"
    if task == "proposal":
        return "Proposals"
    return "Starting"


def _format_build_step(build: Build) -> str:
    if build.job:
        return f"Step {build.jobs_done + 1} of {len(build.jobs)}"
    if build.plan is None:
        return "Plan"
    if build.inspection:
        return "Review"
    return "Check"


def _describe_activity(
    feed: Feed, session: Session, turn: TurnId | None, voting_status: str
) -> str:
    if turn and turn.is_appeal:
        return f"{turn.seat} reviews your answer to its concern"
    reason = _find_reason(feed)
    if turn:
        return _describe_task(turn.task, voting_status) or reason
    if session.build:
        return ""
    return reason


def _find_reason(feed: Feed) -> str:
    """Return the reason of the first part that waits for an answer or review, or the verdict's."""
    for part in feed.topic.parts if feed.topic else []:
        if part.verdict and part.verdict.next in ("mitigate", "review"):
            return f"Part {part.part}: {plain_words(part.verdict.reason)}"
    verdict = feed.recorded_verdict
    return plain_words(verdict.reason) if verdict else ""


def _describe_task(task: Task, voting_status: str) -> str | None:  # noqa: C901
    """Say what the seats are doing, or return None where the verdict's reason says it better."""
    match task:
        case "draft":
            return "Every seat drafts alone"
        case "framing":
            return "The moderator turns the drafts into options"
        case "ballot":
            return voting_status
        case "exchange" | "review" | "write_up" | "conversation":
            return None
        case "compromise":
            return "The moderator looks for a compromise"
        case "proposal":
            return "The first seat lays out the approaches"
        case "alternative":
            return "The dissenters propose alternatives"
        case "reply":
            return "The seats answer, blind to each other"
        case "find":
            return "Every seat reviews alone"
        case "merge":
            return "The moderator looks for duplicates"
        case "examine":
            return "The seats try to refute each other's findings"
        case "likeness":
            return "The judge compares the replies"
        case "synthesis":
            return "The synthesizer merges the replies"
        case "plan":
            return "The decision becomes a plan"
        case "job":
            return "The implementer works in a worktree of its own"
        case "diff_review":
            return "The reviewers read the diff in turn"
        case _:
            assert_never(task)


def _render_failure_count(feed: Feed, topic: Topic) -> Line:
    """Count the failed seats, as they may be scrolled out of view."""
    failed = sum(topic.turns[turn_id].status == "failed" for turn_id in feed.latest_turns.values())
    if not failed:
        return BLANK
    return ((f"✗ {failed} failed", "error"),)


def _render_queued_messages(topic: Topic, width: int) -> list[Line]:
    queued = [message.text for message in topic.user_messages if message.round is None]
    # Before there are options, a message restarts the drafts at once instead of waiting.
    is_redrafting = topic.redrafts > 0 and not topic.is_framed
    if not queued or is_redrafting:
        return []
    label = " queued " if len(queued) == 1 else f" {len(queued)} queued "
    messages = _SEPARATOR.join(one_line(text, 200) for text in queued)
    left = ((label, "primary reverse"), (f" {messages}", ""))
    return [justify_line(left, (("for the next round", "muted"),), width)]
