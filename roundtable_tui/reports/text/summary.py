"""Summarize a topic as a card, and a session as its cards and its cost."""

from collections.abc import Sequence
from dataclasses import replace

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.replies.scanning.prose import strip_thinking
from roundtable_tui.reports.text.builds import (
    build_parts,
    describe_build_status,
    earlier_built_decisions,
)
from roundtable_tui.reports.text.card import Card, PartCard
from roundtable_tui.reports.text.card_lists import join_lists, topic_lists, verdict_lists
from roundtable_tui.reports.text.concerns import reword_caveat_in
from roundtable_tui.reports.text.outcomes import outcome_lists
from roundtable_tui.reports.text.review_card import review_card
from roundtable_tui.reports.text.superseding import superseding_lists
from roundtable_tui.reports.text.usage import format_usage
from roundtable_tui.reports.text.wording import describe_confidence, plain_words
from roundtable_tui.session.build import Build
from roundtable_tui.session.records.decisions import Recollection
from roundtable_tui.session.state import Session, SessionOutcome
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import clean, one_line, pluralize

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
_QUORUM_HEADLINES = _HEADLINES | {"decided": "Quorum reached", "escalated": "No quorum"}
_NO_VERDICT = "There is no verdict yet."
_BUILD_HEADLINES = {"done": "Built", "planned": "Planned", "unchanged": "No change"}


# Cards.


def topic_card(session: Session, topic: Topic) -> Card:
    """Summarize where a topic stands while nothing runs. The latest may be failed or paused."""
    if topic.review:
        return review_card(session, topic, topic.review)
    card = _card_without_write_up(session, topic)
    card = replace(card, lists=outcome_lists(topic) | superseding_lists(topic) | card.lists)
    if topic.write_up and not topic.unjudged:
        return replace(card, write_up=clean(topic.write_up.text).strip())
    if problem := explain_missing_write_up(session, topic):
        return replace(card, lists=card.lists | {"Write-up": [problem]})
    return card


def explain_missing_write_up(session: Session, topic: Topic) -> str | None:
    """Say why a write-up that was wanted is missing, unless it is still being written."""
    if topic.write_up_state == "failed":
        assert topic.write_up_turn
        error = one_line(topic.turns[topic.write_up_turn].error)
        return f"It failed, and the decision stands without it: {error}"
    if topic.write_up_state == "due" and (session.stop or session.summary is not None):
        return "The session stopped before it was written. The decision stands without it."
    return None


def _card_without_write_up(session: Session, topic: Topic) -> Card:
    if topic.build and topic.verdict and topic.decision and not topic.unjudged:
        return _build_card(session, topic, topic.build, topic.verdict)
    if topic.synthesis is not None:
        reason = "The replies were merged by a model. That is not agreement."
        return _card_without_verdict(session, topic, "synthesized", reason)
    is_latest = topic is session.topic
    if topic.verdict and (not is_latest or session.outcome == topic.verdict.outcome):
        return verdict_card(session, topic, topic.verdict)
    outcome = session.outcome if is_latest else "open"
    if is_latest and session.stop and session.stop.detail:
        reason = session.stop.detail
    elif outcome == "paused":
        reason = "Stopped before a verdict."
    else:
        reason = _NO_VERDICT
    if topic.verdict and topic.decision and not topic.unjudged:
        # The run failed after the decision, whose write-up must not show without its lists.
        card = verdict_card(session, topic, topic.verdict)
        return replace(card, outcome=outcome, headline=_HEADLINES[outcome], reason=reason)
    return _card_without_verdict(session, topic, outcome, reason)


def _card_without_verdict(
    session: Session, topic: Topic, outcome: SessionOutcome, reason: str
) -> Card:
    # Parts that are decided stay so, whatever has become of the others.
    parts = tuple(_part_card(session, part, part.verdict, None) for part in topic.parts)
    lists = join_lists(topic_lists(topic), [part.card.lists for part in parts])
    return Card(outcome, _HEADLINES[outcome], reason, lists, parts=parts)


def verdict_card(
    session: Session,
    topic: Topic,
    verdict: Verdict,
    algorithm: Algorithm | None = None,
    part_verdicts: Sequence[Verdict] = (),
) -> Card:
    """Summarize a verdict: what was decided, by which rule, who dissented and what risks remain.

    Give `algorithm` and `part_verdicts` for a verdict that is not by the topic's own algorithm.
    """
    if not topic.parts:
        lists = verdict_lists(session, topic, verdict, algorithm or session.algorithm_of(topic))
        headline = _verdict_headline(session, topic, verdict)
        reason = plain_words(verdict.reason).removeprefix(f"{verdict.option} is decided: ")
        return Card(verdict.outcome, headline, reason, lists, _verdict_basis(topic, verdict))

    recorded = [part.verdict for part in topic.parts]
    parts = tuple(
        _part_card(session, part, each, algorithm)
        for part, each in zip(topic.parts, part_verdicts or recorded, strict=True)
    )
    lists = join_lists(topic_lists(topic), [part.card.lists for part in parts])
    decided = sum(part.card.outcome == "decided" for part in parts)
    headline = f"{_HEADLINES[verdict.outcome]}: {decided} of {len(parts)} parts decided"
    reason = plain_words(verdict.reason)
    if verdict.outcome == "decided":
        reason = "Each part was judged alone"
        headline = "Decided: both parts" if len(parts) == 2 else f"Decided: all {len(parts)} parts"
    basis = _verdict_basis(topic, verdict)
    return Card(verdict.outcome, headline, reason, lists, basis, parts=parts)


def _part_card(
    session: Session, part: Topic, verdict: Verdict | None, algorithm: Algorithm | None
) -> PartCard:
    assert part.part
    if verdict is None:
        card = Card("open", _HEADLINES["open"], _NO_VERDICT, {})
    else:
        card = verdict_card(session, part, verdict, algorithm)
    answer = card.headline
    if verdict and verdict.outcome == "decided" and verdict.option:
        answer = one_line(part.options[verdict.option].title)
        if verdict.ruled:
            answer += " (chosen by you)"
    return PartCard(part.part, one_line(part.question), answer, card)


def _verdict_headline(session: Session, topic: Topic, verdict: Verdict) -> str:
    status = _HEADLINES[verdict.outcome]
    if session.traits.groups_replies and not verdict.ruled:
        status = _QUORUM_HEADLINES[verdict.outcome]
    option = topic.options.get(verdict.option or "")
    if option is None:
        return status
    option_name = f"{option.id} · {option.title}"
    if topic.round and topic.round.preferred and not verdict.ruled:
        return f"Preferred, not agreed: {option_name}"
    if verdict.outcome != "decided":
        return f"{status}: {option_name} leads, but is not decided"
    if verdict.ruled:
        return f"{status} by you: {option_name}"
    return f"{status}: {option_name}"


def _verdict_basis(topic: Topic, verdict: Verdict) -> str:
    basis = [verdict.algorithm]
    if verdict.option in topic.options and not verdict.ruled:
        basis.append(describe_confidence(verdict.confidence))
    if topic.rounds:
        basis.append(pluralize(len(topic.rounds), "round"))
    return " · ".join(basis)


def _build_card(session: Session, topic: Topic, build: Build, verdict: Verdict) -> Card:
    outcome = session.outcome if topic is session.topic else build.outcome(approved=True)
    option = topic.decision
    assert option
    name = topic.title if topic.parts else f"{option.id} · {option.title}"
    is_fix = session.traits.reviews_material
    headline = f"{_build_status_word(build, outcome)}: {option.title if is_fix else name}"
    reason = describe_build_status(session, build)
    if is_fix and build.is_done and (unfixed := _list_unfixed(build)):
        headline = f"Partly built: {option.title}"
        reason = f"Nothing was changed for {', '.join(unfixed)}. {reason}"
    if verdict.ruled and not is_fix:
        reason += f" You chose {option.id}."
    elif topic.round and topic.round.preferred:
        reason += f" The reply of {topic.round.preferred} was preferred, not agreed."
    card = verdict_card(session, topic, verdict)
    lists = dict(card.lists)
    if earlier_decisions := earlier_built_decisions(session, topic):
        lists["Already on the branch"] = earlier_decisions
    for label, lines in build_parts(session, build).items():
        lists[label] = [*lists.get(label, []), *lines]
    return replace(card, outcome=outcome, headline=headline, reason=reason, lists=lists)


def _list_unfixed(build: Build) -> list[str]:
    """Return the ids of the findings whose step, `Fix F2: TITLE`, changed nothing."""
    steps = (job.text for job in build.jobs if (job.source, job.status) == ("plan", "no_change"))
    return [step.removeprefix("Fix ").partition(":")[0] for step in steps]


def _build_status_word(build: Build, outcome: SessionOutcome) -> str:
    if build.ending:
        return _BUILD_HEADLINES.get(build.ending.result, _HEADLINES[outcome])
    if outcome == "decided":
        return _BUILD_HEADLINES["planned"]
    return _HEADLINES[outcome]


# Answers and whole sessions.


def full_answer(topic: Topic) -> str | None:
    """Return the whole reply that a quorum chose, or the merged one."""
    if topic.synthesis is not None:
        return strip_thinking(topic.synthesis).strip()
    if topic.decision:
        return topic.decision.description or topic.decision.title
    return None


def quorum_answer(topic: Topic) -> str | None:
    """Return the answer to show beneath the card, or None if the headline holds all of it."""
    answer = full_answer(topic)
    if topic.decision and answer == topic.decision.title:
        return None
    return answer


def format_recollection(decision: Recollection) -> str:
    """Format an earlier decision on one line, with the conditions that it rests on."""
    text = f"{decision.title or decision.question} → {decision.answer}"
    if decision.conditions:
        text += f", on condition: {'; '.join(map(reword_caveat_in, decision.conditions))}"
    return one_line(text)


def session_summary(session: Session) -> str:
    """Return every topic's title and card, and what the session cost."""
    topics = (f"{topic.title}\n{topic_card(session, topic).text()}" for topic in session.topics)
    return "\n\n".join([*topics, format_usage(session.usage)])
