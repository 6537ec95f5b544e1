"""Judge a topic's recorded ballots under another algorithm, and compare. No model is called."""

from dataclasses import dataclass, replace
from functools import partial

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge, missing_panels
from roundtable_tui.consensus.parts import sum_up_parts
from roundtable_tui.consensus.verdict import NextStep, Verdict
from roundtable_tui.reports.export import markup
from roundtable_tui.reports.review.what_if import (
    card_of_changes,
    describe_changes,
    list_changed,
    trace_findings,
)
from roundtable_tui.reports.text.card import Card, PartCard
from roundtable_tui.reports.text.summary import topic_card, verdict_card
from roundtable_tui.reports.text.wording import document_card, document_words
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.workflows.review.what_if import rejudge_review

# For when the other algorithm would go on to ask for something that was never recorded.
_NEXT_STEP_SENTENCES: dict[NextStep, str] = {
    "revote": "It would need another vote.",
    "moderate": "It would need a compromise from the moderator, and another vote.",
    "mitigate": "It would not be decided yet: a seat would first have to answer a concern.",
    "review": "It would not be decided yet: a seat would have to sign off on a condition.",
}
_OUTCOME_SENTENCES = {
    "escalated": "It would be left to you.",
    "halted": "It would be halted.",
    "deferred": "It would be deferred.",
}
# The ballots are the same on both sides, though only one may list them. Advice is no result.
_UNCOMPARED_PARTS = ("Proved right", "Positions", "To lift it", "Agreed", "Not covered", "Write-up")


@dataclass(frozen=True, slots=True)
class Comparison:
    # The topic's title.
    question: str
    # The name of the algorithm that judged the topic, and the recorded result.
    algorithm: str
    old: Card
    # The other algorithm's verdict, and its result.
    verdict: Verdict
    new: Card
    # Whether the outcome or the option differs, both from the record and from before any ruling.
    changed: bool
    # The difference, in one sentence.
    upshot: str
    # The panels that the other algorithm needs, and that were not seated.
    missing: tuple[str, ...] = ()
    # The other algorithm's verdict on each part. `verdict` sums them up.
    part_verdicts: tuple[Verdict, ...] = ()
    # For a review, a copy of the session as the other algorithm would have left it.
    rejudged: Session | None = None

    def rows(self) -> list[tuple[str, str, str]]:
        """Return a table of (label, old, new), header first. A cell may have several lines."""
        rows = [
            ("", f"Recorded: {self.algorithm}", f"Under {self.verdict.algorithm}"),
            ("Result", self.old.headline, self.new.headline),
            *(
                (f"Part {old.number}", _part_result(old), _part_result(new))
                for old, new in zip(self.old.parts, self.new.parts, strict=True)
            ),
            ("Why", self.old.reason, self.new.reason),
            ("Basis", self.old.basis, self.new.basis),
        ]
        for label in self.old.lists | self.new.lists:
            if label not in _UNCOMPARED_PARTS:
                rows.append((label, _list_cell(self.old, label), _list_cell(self.new, label)))
        return rows

    def to_markdown(self, heading_level: int) -> str:
        table = replace(self, old=document_card(self.old), new=document_card(self.new)).rows()
        header, *rows = ([cell.replace("\n", "; ") for cell in row] for row in table)
        status = "Changed" if self.changed else "Unchanged"
        return markup.section(
            heading_level,
            self.question,
            markup.line(f"**{status}.** {document_words(self.upshot)}"),
            markup.table(header, rows),
        )


def compare_with_algorithm(
    session: Session, algorithm: Algorithm, topic: Topic | None = None
) -> Comparison:
    """Judge a topic again, by default the latest, without changing the session."""
    topic = topic or session.topic or Topic(1, "")
    if topic.review:
        return _compare_review(session, algorithm, topic)
    facts = [session.facts(part).without_ruling_or_vetoes() for part in topic.parts_or_whole]
    verdicts = tuple(judge(algorithm, each) for each in facts)
    part_verdicts = verdicts if topic.parts else ()
    verdict = sum_up_parts(algorithm.name, verdicts) if topic.parts else verdicts[0]
    changed = any(map(partial(_has_changed, session), topic.parts_or_whole, verdicts))
    missing = missing_panels(algorithm, session.facts(topic).panels)
    if missing:
        upshot = _describe_missing(missing)
    elif not any(each.signals() for each in facts):
        upshot = "There is no ballot to judge."
    elif topic.parts:
        upshot = _describe_parts(session, topic, verdicts)
    else:
        upshot = _describe_difference(session, topic, verdict)
    return Comparison(
        question=topic.title,
        algorithm=session.algorithm_of(topic).name,
        old=topic_card(session, topic),
        verdict=verdict,
        new=verdict_card(session, topic, verdict, algorithm, part_verdicts),
        changed=changed,
        upshot=upshot,
        missing=missing,
        part_verdicts=part_verdicts,
    )


def _compare_review(session: Session, algorithm: Algorithm, topic: Topic) -> Comparison:
    rejudged = rejudge_review(session, topic, algorithm)
    other = rejudged.topics[-1]
    old, new = card_of_changes(session, topic, other), card_of_changes(rejudged, other, topic)
    missing = missing_panels(algorithm, session.facts(topic).panels)
    upshot = _describe_missing(missing) if missing else describe_changes(topic, other)
    verdict = other.verdict or Verdict(algorithm=algorithm.name, outcome="open", reason=upshot)
    return Comparison(
        question=topic.title,
        algorithm=session.algorithm_of(topic).name,
        old=old,
        verdict=verdict.model_copy(update={"trace": trace_findings(other)}),
        new=new,
        changed=old.outcome != new.outcome or bool(list_changed(topic, other)),
        upshot=upshot,
        missing=missing,
        rejudged=rejudged,
    )


def _describe_missing(panels: tuple[str, ...]) -> str:
    return f"It needs a panel that was not seated: {', '.join(panels)}."


def _has_changed(session: Session, topic: Topic, new: Verdict) -> bool:
    return not (_is_same(topic.verdict, new) or _is_as_before_ruling(session, topic, new))


def _is_same(old: Verdict | None, new: Verdict) -> bool:
    return old is not None and (old.outcome, old.option) == (new.outcome, new.option)


def _is_as_before_ruling(session: Session, topic: Topic, new: Verdict) -> bool:
    """No algorithm makes the user's ruling, so compare with what the topic's own makes of it."""
    if not (topic.verdict and topic.verdict.ruled):
        return False
    facts = session.facts(topic).without_ruling_or_vetoes()
    return _is_same(judge(session.algorithm_of(topic), facts), new)


def _describe_parts(session: Session, topic: Topic, verdicts: tuple[Verdict, ...]) -> str:
    sentences = []
    for part, verdict in zip(topic.parts, verdicts, strict=True):
        if not _is_same(part.verdict, verdict) or _has_other_conditions(part, verdict):
            sentences.append(f"Part {part.part}: {_describe_difference(session, part, verdict)}")
    return " ".join(sentences) or "The same result for every part."


def _describe_difference(session: Session, topic: Topic, verdict: Verdict) -> str:
    if not _is_same(topic.verdict, verdict) and _is_as_before_ruling(session, topic, verdict):
        return "The same result as before your ruling."
    if verdict.next:
        return _NEXT_STEP_SENTENCES[verdict.next]
    if _is_same(topic.verdict, verdict):
        if _has_other_conditions(topic, verdict):
            return "The same result, with other conditions."
        if verdict.outcome == "decided":
            return "The same decision."
        return "The same result."
    if verdict.outcome == "decided" and verdict.option:
        return f"It would decide {verdict.option} · {topic.options[verdict.option].title}."
    return _OUTCOME_SENTENCES[verdict.outcome]


def _has_other_conditions(topic: Topic, verdict: Verdict) -> bool:
    recorded = topic.verdict.conditions if topic.verdict else ()
    # Caveats are left out, as a verdict from an older release has none.
    return [each.text for each in recorded] != [each.text for each in verdict.conditions]


def _part_result(part: PartCard) -> str:
    return f"{part.question}\n{part.card.headline}"


def _list_cell(card: Card, label: str) -> str:
    return "\n".join(card.lists.get(label, ["none"]))
