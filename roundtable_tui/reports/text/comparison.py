"""What another algorithm would have made of ballots that are on record. No model is called."""

from dataclasses import dataclass

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import judge, missing_panels
from roundtable_tui.consensus.verdict import NextStep, Verdict
from roundtable_tui.reports.export.markup import document, heading, line, table
from roundtable_tui.reports.text.summary import Card, topic_card, verdict_card
from roundtable_tui.session.state import Session, Topic

# Where the new algorithm would go on to ask for something that the record does not hold.
_NEEDS: dict[NextStep, str] = {
    "revote": "It would need another vote.",
    "moderate": "It would need a compromise from the moderator, and another vote.",
    "mitigate": "It would need an answer to a concern, which was never asked for.",
    "review": "It would need a review by the raiser of a concern, which was never asked for.",
}
_WOULD = {
    "escalated": "It would be left to you.",
    "halted": "It would be halted.",
    "deferred": "It would be deferred.",
}


@dataclass(frozen=True, slots=True)
class Comparison:
    question: str
    # The name of the algorithm that judged the topic, and how the topic stands.
    algorithm: str
    old: Card
    # The other algorithm's verdict, and that verdict in words.
    verdict: Verdict
    new: Card
    # Whether the outcome or the option differs.
    changed: bool
    # The difference in one sentence.
    upshot: str
    # The panels that the other algorithm needs, and that were not seated.
    missing: tuple[str, ...] = ()

    def rows(self) -> list[tuple[str, str, str]]:
        """A label, then the old and the new side, whose items are lines. The first is the head."""
        old, new = self.old, self.new
        # The ballots are the same on both sides, though only one may list them.
        labels = [label for label in old.parts | new.parts if label != "Positions"]
        return [
            ("", f"Recorded: {self.algorithm}", f"Under {self.verdict.algorithm}"),
            ("Result", old.headline, new.headline),
            ("Why", old.reason, new.reason),
            ("Basis", old.basis, new.basis),
            *((label, _listed(old, label), _listed(new, label)) for label in labels),
        ]

    def markdown(self, level: int = 2) -> str:
        head, *rows = ([cell.replace("\n", "; ") for cell in row] for row in self.rows())
        verdict = f"**{'Changed' if self.changed else 'Unchanged'}.** {self.upshot}"
        return document(heading(level, self.question), line(verdict), table(head, rows))


def compare_with_algorithm(
    session: Session, algorithm: Algorithm, topic: Topic | None = None
) -> Comparison:
    """Judge a topic again, by default the latest. The session is not changed."""
    topic = topic or session.topic or Topic(1, "")
    facts = session.facts(topic)
    # A ruling or a veto would stand under any algorithm, and hide what this one does.
    concerns = tuple(concern.model_copy(update={"vetoed": False}) for concern in facts.concerns)
    verdict = judge(algorithm, facts.model_copy(update={"ruling": None, "concerns": concerns}))
    old = topic_card(session, topic)
    recorded = (topic.verdict.outcome, topic.verdict.option) if topic.verdict else None
    changed = recorded != (verdict.outcome, verdict.option)
    if missing := missing_panels(algorithm, facts.panels):
        upshot = f"It needs a panel that was not seated: {', '.join(missing)}."
    elif not facts.signals():
        upshot = "There is no ballot to judge."
    else:
        upshot = _upshot(topic, verdict, changed)
    new = verdict_card(session, topic, verdict)
    name = session.algorithm_of(topic).name
    return Comparison(topic.question, name, old, verdict, new, changed, upshot, missing)


def _listed(side: Card, label: str) -> str:
    return "\n".join(side.parts.get(label, ["none"]))


def _upshot(topic: Topic, verdict: Verdict, changed: bool) -> str:
    if verdict.next:
        return _NEEDS[verdict.next]
    if topic.verdict and not changed:
        if verdict.conditions != topic.verdict.conditions:
            return "The same result, with other conditions."
        return "The same decision." if verdict.outcome == "decided" else "The same result."
    if verdict.outcome == "decided" and verdict.option:
        return f"It would decide {verdict.option} · {topic.options[verdict.option].title}."
    return _WOULD[verdict.outcome]
