"""A session's story, worded once for the transcript, the progress lines and the exports."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import singledispatch
from typing import Literal

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.replies.prose import extract_preview, extract_prose, strip_thinking
from roundtable_tui.reports.text.builds import approval_terms, merge_command, plan_text
from roundtable_tui.reports.text.summary import seat_label, verdict_card
from roundtable_tui.session import events as e
from roundtable_tui.session.build import changed_files
from roundtable_tui.session.fold import apply
from roundtable_tui.session.parsed_replies import (
    Answer,
    Ballot,
    Change,
    Likeness,
    ParsedReply,
    Plan,
    Proposal,
    Proposals,
    Questions,
    Review,
)
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import clean, one_line, pluralize
from roundtable_tui.workflows.registry import session_from_log

Kind = Literal["topic", "person", "round", "reply", "failure", "retry", "verdict", "note"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing that happened. The title is one line of plain text; the body may be Markdown."""

    kind: Kind
    title: str
    body: str = ""
    turn: e.TurnId | None = None


def narrate_session(session: Session) -> Iterator[Entry]:
    """The whole story, each part told from the state at its own time."""
    then = session_from_log(session.log[:1])
    for event in session.log[1:]:
        apply(then, event)
        if entry := narrate_event(then, event):
            yield entry


def narrate_event(session: Session, event: e.Event) -> Entry | None:
    """The entry for an event that has just been applied, if it is worth telling."""
    return _entry(event, session)


@singledispatch
def _entry(event: e.Event, session: Session) -> Entry | None:
    return None


@_entry.register
def _topic_opened(event: e.TopicOpened, session: Session) -> Entry:
    title = one_line(event.question, 200)
    topic = session.topics[-1]
    recalled = (
        f"Recalled from session {each.session}: {each.question} → {each.answer}"
        for each in event.recalled
    )
    options = (f"{option.id} · {option.title}" for option in topic.options.values())
    listed = _bullets([*options, *_attached(event.attachments), *recalled])
    body = _paragraphs(event.question * (event.question != title), listed)
    if (cycles := session.start.cycles) > 1 and topic.number <= cycles:
        title = (
            "Iteration" if session.traits.groups_replies else "Cycle"
        ) + f" {topic.number} of {cycles}: {title}"
    return Entry("topic", title, body)


@_entry.register
def _person_spoke(event: e.PersonSpoke, session: Session) -> Entry:
    return Entry("person", "You", _paragraphs(event.text, _bullets(_attached(event.attachments))))


@_entry.register
def _round_requested(event: e.RoundRequested, session: Session) -> Entry:
    return Entry("person", "You asked for another round")


@_entry.register
def _topic_reopened(event: e.TopicReopened, session: Session) -> Entry:
    return Entry("person", "You reopened the decision")


@_entry.register
def _person_ruled(event: e.PersonRuled, session: Session) -> Entry:
    option = session.topics[-1].options[event.ruling.option]
    return Entry("person", f"You chose {option.id} · {option.title}", event.ruling.reason)


@_entry.register
def _algorithm_switched(event: e.AlgorithmSwitched, session: Session) -> Entry:
    return Entry("person", f"You switched to {event.algorithm.name}, from the next round on")


@_entry.register
def _panel_seated(event: e.PanelSeated, session: Session) -> Entry:
    seats = ", ".join(f"{seat.name} ({seat.panel})" for seat in event.seats)
    return Entry("person", f"You seated {seats}")


@_entry.register
def _session_ended(event: e.SessionEnded, session: Session) -> Entry:
    return Entry("note", "The session ended", event.summary)


@_entry.register
def _round_opened(event: e.RoundOpened, session: Session) -> Entry:
    return Entry("round", f"Round {len(session.topics[-1].rounds)}")


@_entry.register
def _exchange_lapsed(event: e.ExchangeLapsed, session: Session) -> Entry:
    concern = session.topics[-1].concerns[event.concern]
    return Entry("note", f"No backer answered {concern.panel}'s concern: that is an objection")


@_entry.register
def _judged(event: e.Judged, session: Session) -> Entry:
    if event.verdict.outcome == "open":
        return Entry("verdict", event.verdict.reason)
    card = verdict_card(session, session.topics[-1], event.verdict)
    trace = f"How it was judged:\n{_bullets(event.verdict.trace)}"
    return Entry("verdict", one_line(card.headline), _paragraphs(card.body(), trace))


@_entry.register
def _noted(event: e.Noted, session: Session) -> Entry:
    return Entry("note", one_line(event.text))


@_entry.register
def _stopped(event: e.Stopped, session: Session) -> Entry:
    kind: Kind = "failure" if event.cause == "failed" else "note"
    return Entry(kind, f"Stopped. {event.detail}".strip())


@_entry.register
def _replies_grouped(event: e.RepliesGrouped, session: Session) -> Entry:
    groups = " | ".join(", ".join(group.seats) for group in event.groups)
    title = f"{pluralize(len(event.groups), 'group')} of replies: {groups}"
    return Entry("verdict", title, _bullets(event.differences))


@_entry.register
def _approval_set(event: e.ApprovalSet, session: Session) -> Entry | None:
    which = "this plan" if event.scope == "plan" else "every plan of this run"
    if not (event.scope and (terms := approval_terms(session))):
        return None
    # In the title, so that a run without the app prints the check before it runs.
    return Entry("person", f"You approved {which}: {', and '.join(terms)}")


@_entry.register
def _branch_opened(event: e.BranchOpened, session: Session) -> Entry:
    dirty = " It starts from HEAD: your uncommitted work is not in it." if event.dirty else ""
    return Entry("note", f"Building on the branch {event.branch}, at {event.commit[:8]}.{dirty}")


@_entry.register
def _inspected(event: e.Inspected, session: Session) -> Entry:
    changed = f"{pluralize(len(changed_files(event.diff)), 'file')} changed"
    result = {True: ", and the check passes", False: ", and the check fails", None: ""}
    body = _paragraphs(_fenced(event.output), _fenced(clean(event.diff), "diff"))
    return Entry(
        "failure" if event.passed is False else "verdict", changed + result[event.passed], body
    )


@_entry.register
def _sent_back(event: e.SentBack, session: Session) -> Entry:
    if event.by == "person":
        return Entry("person", "You added a job for the implementer", event.text)
    what = "The failed check goes" if event.by == "check" else "The reviewers' requests go"
    return Entry("verdict", f"{what} back to the implementer")


@_entry.register
def _build_escalated(event: e.BuildEscalated, session: Session) -> Entry:
    return Entry("verdict", f"Your call: {event.reason}", _bullets(event.objections))


@_entry.register
def _build_ended(event: e.BuildEnded, session: Session) -> Entry:
    merge = merge_command(session) if event.result == "done" else None
    kind: Kind = "verdict" if event.result in ("done", "planned") else "failure"
    return Entry(kind, event.detail, f"To take it: {merge}" if merge else "")


@_entry.register
def _turn_started(event: e.TurnStarted, session: Session) -> Entry | None:
    """Only a job is announced, as it may run for minutes."""
    build = session.build
    if event.turn.task != "job" or build is None or build.job is None:
        return None
    place = f"Step {build.jobs_done + 1} of {len(build.jobs)}"
    return Entry("verdict", f"{place}: {one_line(build.job.title, 120)}")


@_entry.register
def _attempt_lost(event: e.AttemptLost, session: Session) -> Entry | None:
    seat = event.turn.seat
    titles = {
        "error": f"{seat} tries again in {event.wait:.0f} s: {event.error}",
        "unreadable": f"{seat} is asked again, as the reply could not be read: {event.error}",
        "interrupted": f"{seat} was interrupted",
    }
    if event.cause == "interrupted" and not event.text:
        return None
    return Entry("retry", titles[event.cause], extract_preview(event.text), event.turn)


@_entry.register
def _turn_failed(event: e.TurnFailed, session: Session) -> Entry:
    title = f"{event.turn.seat} failed: {event.error}"
    return Entry("failure", title, extract_preview(event.text), event.turn)


@_entry.register
def _turn_finished(event: e.TurnFinished, session: Session) -> Entry:
    topic = session.topics[event.turn.topic - 1]
    title = f"{seat_label(session, event.turn.seat)} {_deed(topic, event.turn, event.reading)}"
    return Entry("reply", one_line(title), format_reply_body(event.text, event.reading), event.turn)


def _deed(topic: Topic, turn: e.TurnId, reading: ParsedReply | None) -> str:
    concern = topic.concerns.get(turn.concern)
    match reading:
        case Ballot(vote=vote) if vote == ABSTAIN:
            return "abstains"
        case Ballot(vote=vote, confidence=confidence):
            title = one_line(topic.options[vote].title, 80) if vote in topic.options else ""
            return f"votes {vote} · {title}" + (f" ({confidence})" if confidence else "")
        case Questions():
            return "has questions for you"
        case Answer(response=response) if concern:
            verb = "objects to" if response == "objection" else f"offers a {response} for"
            return f"{verb} {concern.panel}'s concern about {concern.option}"
        case Review(accepted=accepted):
            return f"{'accepts' if accepted else 'refuses'} the {'answer' if concern else 'change'}"
        case Change(before=before, after=after):
            step = f"step {turn.subject.partition('/')[2]}"
            return (
                f"changes nothing in {step}" if before == after else f"commits {step} ({after[:8]})"
            )
    return _DEEDS.get(turn.task, "replies")


_DEEDS = {
    "draft": "drafts",
    "framing": "frames the options",
    "proposal": "proposes",
    "compromise": "adds a compromise",
    "alternative": "proposes an alternative",
    "likeness": "compares the replies",
    "synthesis": "merges the replies",
    "plan": "writes the plan",
}


def format_reply_body(text: str, reading: ParsedReply | None) -> str:
    """A reply for people: its prose, and its block written out."""
    if reading is None or isinstance(reading, Change):
        return strip_thinking(text).strip()
    spoken = extract_prose(text)
    match reading:
        case Ballot(reasoning=reasoning, concerns=concerns):
            raised = (f"{c.severity} concern about {c.option}: {c.text}" for c in concerns)
            added = [f"New option: {_proposal(reading.proposal)}"] if reading.proposal else []
            block = _paragraphs(reasoning * (reasoning not in spoken), _bullets([*added, *raised]))
        case Proposals(options=options):
            block = _bullets(map(_proposal, options))
        case Questions(questions=questions):
            block = _bullets(questions)
        case Likeness(scores=scores, differences=differences):
            block = _bullets([*(f"{a} and {b}: {score:g}" for a, b, score in scores), *differences])
        case Plan():
            block = plan_text(reading)
        case Answer(text=said) | Review(text=said):
            block = said * (said not in spoken)
    return _paragraphs(spoken, block)


def _proposal(proposal: Proposal) -> str:
    details = (f"{label}: {text}" for label, text in proposal.details.items())
    return " — ".join(filter(None, (proposal.title, proposal.description, *details)))


def _attached(attachments: Iterable[e.Attachment]) -> list[str]:
    paths = ", ".join(attachment.path for attachment in attachments)
    return [f"Attached: {one_line(paths, 600)}"] if paths else []


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}" if text else ""


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {one_line(line)}" for line in lines)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
