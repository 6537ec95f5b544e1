"""Where a topic stands, in words. Code writes this; no model does."""

from dataclasses import dataclass

from roundtable_tui.consensus.facts import SEVERITIES, Concern
from roundtable_tui.consensus.verdict import Standing, Verdict
from roundtable_tui.replies.prose import strip_thinking
from roundtable_tui.reports.text.builds import (
    build_parts,
    describe_build_status,
    earlier_built_decisions,
)
from roundtable_tui.session.build import Build
from roundtable_tui.session.events import Usage
from roundtable_tui.session.state import Session, SessionOutcome, Topic
from roundtable_tui.text import one_line, pluralize

STANDING_LABELS: dict[Standing, str] = {
    "recorded": "recorded",
    "documented": "documented",
    "settled": "settled",
    "mitigate": "awaits an answer",
    "review": "in review",
    "revote": "under discussion",
    "moderate": "with the moderator",
    "deferred": "deferred",
    "escalated": "unresolved",
    "halted": "veto",
}
_HEADLINES: dict[SessionOutcome, str] = {
    "decided": "Decided",
    "open": "Open",
    "escalated": "Your call",
    "halted": "Halted by a veto",
    "deferred": "Deferred",
    "failed": "Failed",
    "paused": "Paused",
    "synthesized": "Synthesized, not agreed",
}
_SINGLE_LINES = ("Summary", "Testing", "Rollback", "To take it", "Branch")
_QUORUM_HEADLINES = _HEADLINES | {"decided": "Quorum reached", "escalated": "No quorum"}


@dataclass(frozen=True, slots=True)
class Card:
    """A result as plain text: a headline, its reason, and lists under labels such as Dissent."""

    outcome: SessionOutcome
    headline: str
    reason: str
    parts: dict[str, list[str]]
    # The algorithm, the confidence and the number of rounds.
    basis: str = ""

    def body(self) -> str:
        lists = (_listed(label, lines) for label, lines in self.parts.items())
        return "\n\n".join([f"{self.reason}\n{self.basis}".strip(), *lists])

    def text(self) -> str:
        return f"{self.headline}\n{self.body()}"


def _listed(label: str, lines: list[str]) -> str:
    if label in _SINGLE_LINES:
        return f"{label}: {lines[0]}"
    marked = (
        f"{n}. {line}" if label == "Steps" else f"- {line}" for n, line in enumerate(lines, 1)
    )
    return "\n".join([f"{label}:", *marked])


def topic_card(session: Session, topic: Topic) -> Card:
    """The topic's standing at rest, which for the latest one may be failed or paused."""
    is_latest = topic is session.topic
    if topic.build and topic.verdict and topic.decision and not topic.unjudged:
        return _build_card(session, topic, topic.build, topic.verdict)
    if topic.synthesis is not None:
        merged = "The replies were merged by a model. That is not agreement."
        failed = {"Failed": _failures(topic)} if topic.failures() else {}
        return Card("synthesized", _HEADLINES["synthesized"], merged, failed)
    if topic.verdict and (not is_latest or session.outcome == topic.verdict.outcome):
        return verdict_card(session, topic, topic.verdict)
    outcome = session.outcome if is_latest else "open"
    reason = session.stop.detail if session.stop and is_latest else ""
    unfinished = "Stopped before a verdict." if outcome == "paused" else "There is no verdict yet."
    failed = {"Failed": _failures(topic)} if topic.failures() else {}
    return Card(outcome, _HEADLINES[outcome], reason or unfinished, failed)


def _build_card(session: Session, topic: Topic, build: Build, verdict: Verdict) -> Card:
    decided = verdict_card(session, topic, verdict)
    outcome = session.outcome if topic is session.topic else build.outcome(approved=True)
    result = build.ending.result if build.ending else "planned" if outcome == "decided" else ""
    word = {"done": "Built", "planned": "Planned", "unchanged": "No change"}.get(result)
    option = topic.options[verdict.option or ""]
    headline = f"{word or _HEADLINES[outcome]}: {option.id} · {option.title}"
    earlier = earlier_built_decisions(session, topic)
    parts = decided.parts | ({"Already on the branch": earlier} if earlier else {})
    reason = describe_build_status(session, build)
    if verdict.ruled:
        reason += f" You chose {option.id}."
    elif topic.round and topic.round.preferred:
        reason += f" The reply of {topic.round.preferred} was preferred, not agreed."
    return Card(outcome, headline, reason, parts | build_parts(session, build), decided.basis)


def full_answer(topic: Topic) -> str | None:
    """The whole reply that a quorum chose, or the merged one."""
    if topic.synthesis is not None:
        return strip_thinking(topic.synthesis).strip()
    return (topic.decision.description or topic.decision.title) if topic.decision else None


def quorum_answer(topic: Topic) -> str | None:
    """The whole answer, to show beneath the card; None where the headline holds all of it."""
    answer = full_answer(topic)
    return None if topic.decision and answer == topic.decision.title else answer


def verdict_card(session: Session, topic: Topic, verdict: Verdict) -> Card:
    """What was decided, by which rule, who dissented and what is still a risk."""
    is_counted = session.traits.groups_replies and not verdict.ruled
    headline = (_QUORUM_HEADLINES if is_counted else _HEADLINES)[verdict.outcome]
    option = topic.options.get(verdict.option or "")
    if option and topic.round and topic.round.preferred and not verdict.ruled:
        headline = f"Preferred, not agreed: {option.id} · {option.title}"
    elif option and verdict.outcome == "decided":
        headline += f"{' by you' if verdict.ruled else ''}: {option.id} · {option.title}"
    elif option:
        headline += f": {option.id} · {option.title} leads, but is not decided"
    how = [verdict.algorithm]
    if option and not verdict.ruled:
        how.append(_confidence(verdict))
    if topic.rounds:
        how.append(pluralize(len(topic.rounds), "round"))
    parts = {
        "Questions": [] if topic.options else list(topic.questions),
        **({} if verdict.outcome == "decided" else _sides(session, topic)),
        "Differences": list(topic.round.differences) if topic.round else [],
        "Conditions": [one_line(condition.text) for condition in verdict.conditions],
        "Dissent": _dissent(session, topic, verdict),
        "Risks": _risks(session, topic, verdict),
        "Failed": _failures(topic),
        "Not asked": _not_asked(session, topic, verdict),
    }
    listed = {label: lines for label, lines in parts.items() if lines}
    return Card(verdict.outcome, headline, verdict.reason, listed, " · ".join(how))


def _confidence(verdict: Verdict) -> str:
    single = verdict.confidence == "single"
    return "a single seat" if single else f"{verdict.confidence} confidence"


def option_backers(session: Session, topic: Topic, option: str) -> list[str]:
    votes = {seat: ballot.vote for seat, ballot in topic.signals().items()}
    return [seat.name for seat in session.table.seats if votes.get(seat.name) == option]


def positions(session: Session, topic: Topic) -> list[str]:
    """Each option, with the seats that back it."""
    return [
        f"{id} · {option.title}: {', '.join(option_backers(session, topic, id)) or 'no votes'}"
        for id, option in topic.options.items()
    ]


def _sides(session: Session, topic: Topic) -> dict[str, list[str]]:
    """What the person needs in order to choose."""
    if session.traits.groups_replies:
        groups = [
            f"{id} · {', '.join(seats)}: {one_line(option.description or option.title, 400)}"
            for id, option in topic.options.items()
            if (seats := option_backers(session, topic, id))
        ]
        return {"Groups": groups}
    if session.traits.has_panels:
        return {"Positions": positions(session, topic)}
    argued = ((id, best_argument(topic, id)) for id in topic.options)
    sides = [f"{best[0]}, for {id}: {one_line(best[1], 400)}" for id, best in argued if best]
    return {"Positions": positions(session, topic), "Disagreements": sides}


def _not_asked(session: Session, topic: Topic, verdict: Verdict) -> list[str]:
    is_cut_short = not session.traits.may_skip_seats or verdict.ruled
    seats = [] if is_cut_short else topic.unasked_seats(verdict.absent)
    return [f"{', '.join(seats)}: the result was already certain"] if seats else []


def seat_label(session: Session, name: str) -> str:
    """A seat's name with its panel. Only a debate has panels to tell apart."""
    panel = next((seat.panel for seat in session.table.seats if seat.name == name), "")
    return f"{name} ({panel})" if panel and session.traits.has_panels else name


def best_argument(topic: Topic, option: str) -> tuple[str, str] | None:
    """The seat that backs the option most surely and fully, and its argument."""
    backers = [(s, b) for s, b in topic.signals().items() if b.vote == option and b.reasoning]
    sureness = {None: 0, "low": 0, "medium": 1, "high": 2}
    backers.sort(key=lambda pair: (-sureness[pair[1].confidence], -len(pair[1].reasoning), pair[0]))
    return (backers[0][0], backers[0][1].reasoning) if backers else None


def concern_line(concern: Concern, raisers: str = "") -> str:
    violates = f", violates {concern.violates}" if concern.violates else ""
    source = f"{concern.severity}, from {raisers or concern.panel}{violates}"
    return f"{one_line(concern.text)} ({source})"


def _dissent(session: Session, topic: Topic, verdict: Verdict) -> list[str]:
    signals, lines = topic.signals(), []
    for seat in session.table.seats:
        if (option := verdict.dissent.get(seat.name)) and verdict.option:
            why = one_line(signals[seat.name].reasoning, 400) if seat.name in signals else ""
            line = f"{seat_label(session, seat.name)} holds {option}"
            lines.append(f"{line}: {why}" if why else line)
    return lines


def _risks(session: Session, topic: Topic, verdict: Verdict) -> list[str]:
    risks = [
        (topic.concerns[finding.concern], STANDING_LABELS[finding.standing])
        for finding in verdict.findings
        if finding.standing not in ("recorded", "settled")
    ]
    risks.sort(key=lambda risk: -SEVERITIES.index(risk[0].severity))
    if session.traits.has_panels:
        return [f"{concern_line(concern)}: {standing}" for concern, standing in risks]
    # At a table of one panel, seats hear each other and echo a risk: it is listed once.
    alike: dict[object, list[Concern]] = {}
    for concern, _ in risks:
        alike.setdefault((concern.text, concern.severity, concern.violates), []).append(concern)
    return [
        concern_line(same[0], ", ".join(each.seat or each.panel for each in same))
        for same in alike.values()
    ]


def _failures(topic: Topic) -> list[str]:
    by_error: dict[str, list[str]] = {}
    for seat, error in sorted(topic.failures().items()):
        by_error.setdefault(error, []).append(seat)
    return [f"{', '.join(seats)}: {error}" for error, seats in by_error.items()]


def format_usage(usage: Usage) -> str:
    """`11 calls · 41k tokens · $0.14`"""
    tokens = f"{usage.tokens / 1000:.0f}k" if usage.tokens >= 10_000 else f"{usage.tokens:,}"
    return f"{pluralize(usage.calls, 'call')} · {tokens} tokens · {cost(usage)}"


def cost(usage: Usage) -> str:
    if usage.cost_usd is None:
        return f"over ${usage.priced_usd:.2f}" if usage.priced_usd >= 0.01 else "cost unknown"
    return "under $0.01" if 0 < usage.cost_usd < 0.005 else f"${usage.cost_usd:.2f}"


def session_summary(session: Session) -> str:
    """Every topic with its result, and what the session cost."""
    topics = (
        f"{one_line(topic.question, 200)}\n{topic_card(session, topic).text()}"
        for topic in session.topics
    )
    return "\n\n".join([*topics, format_usage(session.usage)])
