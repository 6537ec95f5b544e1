"""Choose the entry for each event, and word those of topics, verdicts and the user."""

from collections.abc import Iterator
from typing import assert_never

from roundtable_tui.markdown import join_paragraphs
from roundtable_tui.reports.text.actions import name_parts
from roundtable_tui.reports.text.outcomes import describe_outcome
from roundtable_tui.reports.text.reply_text import (
    one_line_bullets,
)
from roundtable_tui.reports.text.summary import format_recollection, topic_card, verdict_card
from roundtable_tui.reports.text.superseding import format_decision
from roundtable_tui.reports.text.unseen import list_unseen
from roundtable_tui.reports.text.wording import plain_words
from roundtable_tui.reports.transcript.builds import (
    approval_entry,
    branch_entry,
    build_ended_entry,
    inspection_entry,
    job_started_entry,
    sent_back_entry,
)
from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.reports.transcript.turns import (
    failure_entry,
    look_entry,
    reply_entry,
    retry_entry,
)
from roundtable_tui.session import events as e
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.workflows.registry import session_from_log

MAX_QUESTION_CHARS = 200


def narrate_session(session: Session) -> Iterator[Entry]:
    """Replay the log and yield its entries, each written from the state at its own time."""
    replayed = session_from_log(session.log[:1])
    for event in session.log[1:]:
        apply(replayed, event)
        if entry := narrate_event(replayed, event):
            yield entry


def narrate_event(session: Session, event: e.Event) -> Entry | None:  # noqa: C901
    """Return the entry for an event that has just been applied, or None if it has none."""
    match event:
        case e.TopicOpened():
            return _topic_entry(session, event)
        case e.PersonSpoke():
            attached = one_line_bullets(_attachment_lines(event))
            title = f"You, on part {event.part}" if event.part else "You"
            return Entry("person", title, join_paragraphs(event.text, attached))
        case e.SeatAsked():
            attached = one_line_bullets(_attachment_lines(event))
            return Entry("person", f"You ask {event.seat}", join_paragraphs(event.text, attached))
        case e.SupersedesSet():
            names = "; ".join(map(format_decision, event.decisions)) or "nothing"
            return Entry("person", f"You set this to supersede {names}")
        case e.RoundRequested():
            return Entry("person", "You asked for another round")
        case e.TopicReopened():
            subject = f"part {event.part}" if event.part else "the decision"
            return Entry("person", f"You reopened {subject}")
        case e.PersonRuled() | e.Judged() if _is_fix(session, session.topic_of(event)):
            # Its one option is chosen as it opens.
            return None
        case e.PersonRuled():
            return _ruling_entry(session, event)
        case e.FindingRuled():
            title = session.topic_of(event).parts[event.finding - 1].question
            return Entry("person", f"You {event.status} F{event.finding}: {title}", event.reason)
        case e.OutcomeRecorded():
            return Entry("person", describe_outcome(session.part_of(event), event))
        case e.FindingsPooled():
            return Entry("round", _describe_pool(event))
        case e.AlgorithmSwitched():
            name = event.algorithm.name
            return Entry("person", f"You switched to {name}, from the next round on")
        case e.PanelSeated():
            seats = ", ".join(f"{seat.name} ({seat.panel})" for seat in event.seats)
            return Entry("person", f"You seated {seats}")
        case e.ModelsChanged():
            return _models_entry(event)
        case e.ReadingSet() if session.traits.reviews_material and not session.topics:
            # A review reads unasked, and its first note says so.
            return None
        case e.ReadingSet(allowed=True):
            return Entry("person", "You let the seats read the project")
        case e.ReadingSet():
            return Entry("note", "The seats see only the files that you attach")
        case e.SessionEnded():
            # Its summary only repeats the verdicts and the write-ups.
            return Entry("note", "The session ended")
        case e.TurnStarted():
            return job_started_entry(session, event)
        case e.AttemptLost():
            return retry_entry(event)
        case e.LookAnswered():
            return look_entry(event)
        case e.TurnFinished():
            return reply_entry(session, event)
        case e.TurnFailed():
            return failure_entry(event)
        case e.RoundOpened():
            return _round_entry(session, event)
        case e.ExchangeLapsed():
            panel = session.topic_of(event).concerns[event.concern].panel
            return Entry("note", f"No backer answered {panel}'s concern: that is an objection")
        case e.RepliesGrouped():
            return _groups_entry(event)
        case e.Judged():
            return _verdict_entry(session, event)
        case e.Noted():
            return Entry("note", one_line(event.text))
        case e.Stopped(cause="failed"):
            return Entry("failure", f"Stopped. {event.detail}".strip())
        case e.Stopped():
            return Entry("note", f"Stopped. {event.detail}".strip())
        case e.ApprovalSet():
            return approval_entry(session, event)
        case e.BranchOpened():
            return branch_entry(event)
        case e.Inspected():
            return inspection_entry(event)
        case e.SentBack():
            return sent_back_entry(event)
        case e.BuildEscalated():
            objections = one_line_bullets(event.objections)
            return Entry("verdict", f"Your call: {event.reason}", objections, is_plain=True)
        case e.BuildEnded():
            return build_ended_entry(session, event)
        case (
            e.SessionStarted()
            | e.OptionAdded()
            | e.WriteUpSet()
            | e.BudgetSet()
            | e.EffortSet()
            | e.ProjectMapped()
            | e.LookAsked()
            | e.Resumed()
            | e.BuildRequested()
        ):
            return None
        case _:
            assert_never(event)


def _models_entry(event: e.ModelsChanged) -> Entry:
    names: dict[str, list[str]] = {}
    for seat in event.seats:
        names.setdefault(seat.model, []).append(seat.name)
    changes = "; ".join(f"{', '.join(each)} to {model}" for model, each in names.items())
    return Entry("person", f"You switched {changes}")


def _topic_entry(session: Session, event: e.TopicOpened) -> Entry:
    topic = session.topic_of(event)
    title = one_line(event.question, MAX_QUESTION_CHARS)
    full_question = "" if event.question == title else event.question
    items = [f"{option.id} · {option.title}" for option in topic.options.values()]
    items += _attachment_lines(event)
    if event.kept:
        items.append(f"Kept from the last topic: {one_line(', '.join(event.kept), 600)}")
    use = "Looking for any conflict with" if event.review else "Recalled from"
    items += [
        f"{use} session {decision.session}: {format_recollection(decision)}"
        for decision in event.recalled
    ]
    cycles = session.start.cycles
    if cycles > 1 and topic.number <= cycles:
        unit = "Iteration" if session.traits.groups_replies else "Cycle"
        title = f"{unit} {topic.number} of {cycles}: {title}"
    return Entry("topic", title, join_paragraphs(full_question, one_line_bullets(items)))


def _attachment_lines(event: e.TopicOpened | e.PersonSpoke | e.SeatAsked) -> list[str]:
    lines = []
    if paths := ", ".join(attachment.path for attachment in event.attachments):
        lines.append(f"Attached: {one_line(paths, 600)}")
    return lines + [f"Unseen: {line}" for line in list_unseen(event.unseen)]


def _round_entry(session: Session, event: e.RoundOpened) -> Entry:
    topic = session.topic_of(event)
    title = f"Round {len(topic.rounds)}"
    if len(event.parts) < len(topic.parts):
        title += f", on {name_parts(list(event.parts))}"
    return Entry("round", title)


def _ruling_entry(session: Session, event: e.PersonRuled) -> Entry:
    option = session.part_of(event).options[event.ruling.option]
    title = f"You chose {option.id} · {option.title}"
    if event.part:
        title += f" for part {event.part}"
    if event.ruling.drop_conditions:
        title += ", without the offered conditions"
    return Entry("person", title, event.ruling.reason)


def _groups_entry(event: e.RepliesGrouped) -> Entry:
    groups = " | ".join(", ".join(group.seats) for group in event.groups)
    title = f"{pluralize(len(event.groups), 'group')} of replies: {groups}"
    return Entry("verdict", title, one_line_bullets(event.differences), is_plain=True)


def _is_fix(session: Session, topic: Topic) -> bool:
    return session.traits.reviews_material and topic.review is None and not topic.rounds


def _describe_pool(event: e.FindingsPooled) -> str:
    new = [finding for finding in event.findings if finding.wordings]
    text = "No seat found anything"
    if new:
        raised = sum(len(finding.wordings) for finding in new)
        text = f"{pluralize(len(new), 'finding')}, from {raised:,} raised"
    if earlier := sum(not each.wordings and not each.was_dismissed for each in event.findings):
        text += f". Checking {pluralize(earlier, 'finding')} of an earlier review again"
    return text


def _verdict_entry(session: Session, event: e.Judged) -> Entry:
    if session.topic_of(event).review:
        card = topic_card(session, session.topic_of(event))
        return Entry("verdict", card.headline, card.body(), is_plain=True)
    if event.verdict.outcome == "open":
        reasons = [
            f"Part {number}: {plain_words(each.reason)}" for number, each in event.parts.items()
        ]
        title = plain_words(event.verdict.reason)
        return Entry("verdict", title, one_line_bullets(reasons), is_plain=True)
    card = verdict_card(session, session.topic_of(event), event.verdict)
    traces = {f"part {number}": each.trace for number, each in event.parts.items()}
    trace = join_paragraphs(
        *(
            f"How {subject} was judged:\n{one_line_bullets(map(plain_words, lines))}"
            for subject, lines in (traces or {"it": event.verdict.trace}).items()
        )
    )
    body = join_paragraphs(one_line_bullets(part.line for part in card.parts), card.body(), trace)
    return Entry("verdict", one_line(card.headline), body, is_plain=True, trace=trace)
