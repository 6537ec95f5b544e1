"""Say how a review's findings and its gate would change under another algorithm."""

from dataclasses import replace

from roundtable_tui.reports.review.trace import word_trace
from roundtable_tui.reports.text.card import Card
from roundtable_tui.reports.text.review_card import name_group, review_card
from roundtable_tui.session.review import FindingState
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import join_names

_MAX_NAMED_FINDINGS = 5
_GATE_PHRASES = {
    "passed": "pass",
    "blocked": "be blocked",
    "incomplete": "be incomplete",
    "escalated": "be left to you",
}


def list_changed(old: Topic, new: Topic) -> list[tuple[FindingState, FindingState]]:
    pairs = zip(old.findings, new.findings, strict=True)
    return [(before, after) for before, after in pairs if before.status != after.status]


def card_of_changes(session: Session, topic: Topic, other: Topic) -> Card:
    """Return the review's card, with only the findings whose status differs in the other."""
    assert topic.review
    card = review_card(session, topic, topic.review)
    lists = {}
    for state, _ in list_changed(topic, other):
        finding = state.finding
        lists[finding.id] = [f"[{finding.severity}] {finding.title}", word_trace(state)[-1]]
    if "Unread" in card.lists:
        lists["Unread"] = card.lists["Unread"]
    return replace(card, lists=lists)


def trace_findings(topic: Topic) -> tuple[str, ...]:
    return tuple(f"{each.finding.id}: {word_trace(each)[-1]}" for each in topic.findings)


def describe_changes(old: Topic, new: Topic) -> str:
    if not (old.review and new.review and old.verdict):
        return "The review is not finished, so it has no result to compare."
    gate = new.review.gate(new.findings)
    would = "would still" if gate == old.review.gate(old.findings) else "would"
    sentences = [f"The review {would} {_GATE_PHRASES[gate]}."]
    ids_by_status: dict[str, list[str]] = {}
    for _, state in list_changed(old, new):
        status = name_group(state.status, state.since_earlier).lower()
        ids_by_status.setdefault(status, []).append(state.finding.id)
    for status, ids in ids_by_status.items():
        names = join_names(ids) if len(ids) <= _MAX_NAMED_FINDINGS else f"{len(ids):,} findings"
        sentences.append(f"{names} would be {status}.")
    if old.findings and not ids_by_status:
        sentences.append("Every finding keeps its status.")
    return " ".join(sentences)
