"""Describe concerns, the answers that they got, and the conditions that came of them."""

import re
from collections.abc import Iterable

from roundtable_tui.consensus.facts import Concern, Exchange, Grade, Quotation, Ruling
from roundtable_tui.consensus.judge import judge
from roundtable_tui.consensus.verdict import Condition, Verdict
from roundtable_tui.reports.text.quotations import cite
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import as_sentence, join_names, one_line

UNGRADED_MEANING = "its seat did not make clear how serious it is"
# How the judge's caveats begin. A panel's name follows.
_UNREVIEWED = "mitigated, not reviewed by "
_REFUSED = "mitigated, but refused by "


def describe_severity(severity: Grade) -> str:
    if severity == "ungraded":
        return f"ungraded, as {UNGRADED_MEANING}"
    return severity


def format_concern(concern: Concern, raisers: str = "") -> str:
    notes = f"{describe_severity(concern.severity)}, from {raisers or concern.panel}"
    if concern.violates:
        notes += f", violates {concern.violates}"
    return cite(f"{one_line(concern.text)} ({notes})", concern.evidence)


# Answers and appeals.


def list_answers(concern: Concern) -> list[tuple[str, str]]:
    """List each answer to a concern and its raiser's review, as a summary and a full text."""
    raiser = concern.seat or concern.panel
    answers = []
    for exchange in concern.exchanges:
        backer = exchange.seat or "No backer"
        text = cite(exchange.text, exchange.evidence)
        if exchange.response == "concede":
            answers.append((f"{backer} concedes", text))
        else:
            answers.append((f"{backer}: {exchange.response}", text))
        if exchange.accepted is not None:
            response = "accepts" if exchange.accepted else "refuses"
            answers.append((f"{raiser} {response}", exchange.review))
    if appeal := reviewed_appeal(concern):
        answers.append(("You answered", appeal.text))
        answers.append((f"{raiser} {describe_appeal(concern, appeal.accepted)}", appeal.review))
    return answers


def reviewed_appeal(concern: Concern) -> Exchange | None:
    """Return the user's answer to a concern, once its raiser has been asked about it."""
    appeal = concern.appeal
    if appeal is None or appeal.awaits_review:
        return None
    if appeal.review_unanswered:
        # `review` still holds the refusal of an earlier answer.
        return appeal.model_copy(update={"review": ""})
    return appeal


def describe_appeal(concern: Concern, accepted: bool | None) -> str:
    """Return what a raiser made of the user's answer, such as `lifts its veto on A`."""
    if accepted is None:
        return "gave no review"
    if concern.vetoed:
        return f"{'lifts' if accepted else 'upholds'} its veto on {concern.option}"
    return f"{'withdraws' if accepted else 'upholds'} its concern about {concern.option}"


def name_vetoing_panels(topic: Topic, verdict: Verdict) -> str:
    """Name the panels whose vetoes halt the topic, or return "" if none does."""
    vetoes = [each.concern for each in verdict.findings if each.standing == "halted"]
    return " and ".join(sorted({topic.concerns[id].panel for id in vetoes}))


# Conditions.


def list_conditions(conditions: Iterable[Condition], concerns: Iterable[Concern] = ()) -> list[str]:
    """List each text once, and first those with a caveat, as a small screen shows few.

    With the `concerns`, each cites what was quoted in the answer that offered it.
    """
    caveats_by_text: dict[str, list[str]] = {}
    for condition in conditions:
        caveats = caveats_by_text.setdefault(one_line(condition.text), [])
        if condition.caveat and condition.caveat not in caveats:
            caveats.append(condition.caveat)
    evidence_by_text: dict[str, list[Quotation]] = {}
    for concern in concerns:
        for exchange in concern.exchanges:
            evidence_by_text.setdefault(one_line(exchange.text), []).extend(exchange.evidence)
    lines = []
    for text, caveats in sorted(caveats_by_text.items(), key=lambda pair: not pair[1]):
        lines.append(_add_caveats(cite(text, evidence_by_text.get(text, ())), caveats))
    return lines


def describe_caveat(caveat: str) -> str:
    """Reword a condition's caveat for a reader. JSON and prompts keep the judge's words."""
    if caveat.startswith(_UNREVIEWED):
        return f"the rules do not require {caveat.removeprefix(_UNREVIEWED)}'s sign-off"
    return caveat.replace(_REFUSED, "refused by ")


def reword_caveat_in(condition: str) -> str:
    """Reword the caveat with which a stored decision's condition may start."""
    if match := re.fullmatch(r"\(((?:mitigated,|offered to) [^)]+)\) (.*)", condition, re.DOTALL):
        return _add_caveats(match[2], [match[1]])
    return condition


def _add_caveats(text: str, caveats: list[str]) -> str:
    """A refusal comes before the text. That no sign-off was required comes after it."""
    unreviewed = [each for each in caveats if each.startswith(_UNREVIEWED)]
    refused = [each.removeprefix(_REFUSED) for each in caveats if each.startswith(_REFUSED)]
    labels = [each for each in caveats if not each.startswith((_UNREVIEWED, _REFUSED))]
    if refused:
        labels.insert(0, f"refused by {join_names(refused)}")
    if labels:
        text = f"{as_sentence('; '.join(labels))}: {text}"
    if unreviewed:
        text += f" ({_explain_unreviewed([each.removeprefix(_UNREVIEWED) for each in unreviewed])})"
    return one_line(text)


def _explain_unreviewed(panels: list[str]) -> str:
    """The judge's "mitigated" sounds finished, but a condition is work still to do."""
    whose = "its" if len(panels) == 1 else "their"
    return f"Added for {join_names(panels)}. The rules do not require {whose} sign-off."


def split_sign_off_note(condition: str) -> tuple[str, str] | None:
    """Split a listed condition into its text and the note that ends it, if it has one."""
    text, opening, note = condition.rpartition(" (Added for ")
    if opening and note.endswith(" sign-off.)"):
        return text, opening.lstrip() + note
    return None


def find_offered_conditions(session: Session, topic: Topic, option: str) -> list[Condition]:
    """Return the conditions that choosing this option would keep, unless the user drops them."""

    def conditions_after(ruling: Ruling) -> tuple[Condition, ...]:
        facts = session.facts(topic).model_copy(update={"ruling": ruling})
        return judge(session.algorithm_of(topic), facts).conditions

    settled = conditions_after(Ruling(option=option, drop_conditions=True))
    return [each for each in conditions_after(Ruling(option=option)) if each not in settled]
