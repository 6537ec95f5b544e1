"""Concerns against the winner are answered by its backers, and reviewed by their raisers."""

from functools import partial

from roundtable_tui.consensus.facts import Concern, Response
from roundtable_tui.consensus.verdict import ConcernStanding, Verdict
from roundtable_tui.replies import formats
from roundtable_tui.session.events import ExchangeLapsed, Task
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.workflows.prompts import briefing
from roundtable_tui.workflows.prompts.prompt import Prompt, Section
from roundtable_tui.workflows.steps import Ask, Step, until_one_answers

_ANSWER = (
    "You back this option, and the concern blocks it. In under 100 words, offer a {offer}: one "
    "specific, checkable commitment that removes the risk and leaves the option what it is. Its "
    "`text` becomes a binding condition of the decision, so it must stand alone. If the concern "
    "is mistaken, or nothing would honestly meet it, object and say why."
)
_SCOPE = " Your panel owns this call: cut scope, or take on the debt and say when it is repaid."
_REVIEW = (
    "You raised this concern. In under 80 words, judge the last answer as it is written. Accept "
    "it only if, carried out, it would make the risk tolerable. If not, say what is missing."
)


def next_steps(session: Session, topic: Topic, verdict: Verdict) -> list[Step]:
    """Everything that this verdict waits for, all at once."""
    if verdict.next not in ("mitigate", "review"):
        return []
    steps: list[Step] = []
    for finding in verdict.findings:
        concern = topic.concerns[finding.concern]
        if finding.concern in topic.answered:
            continue
        if finding.standing == "mitigate":
            asks = [
                _ask(session, topic, concern, "exchange", seat, finding)
                for seat in _answerers(session, topic, concern, finding)
            ]
            steps += until_one_answers(topic, asks) or [ExchangeLapsed(concern=concern.id)]
        elif finding.standing == "review":
            raiser = next(seat for seat in session.table.seats if seat.name == concern.seat)
            steps.append(_ask(session, topic, concern, "review", raiser, finding))
    if topic.wants_round:
        # The person has more to say: finish what is paid for, and start nothing else.
        return [step for step in steps if isinstance(step, Ask) and step.id in topic.turns]
    return steps


def _answerers(
    session: Session, topic: Topic, concern: Concern, finding: ConcernStanding
) -> list[Seat]:
    """Who may answer, in turn. The raiser comes last, and its own panel just before."""
    signals = topic.signals()
    seats = briefing.shuffled(session, topic, session.table.moderator, session.table.seats)
    backers = [s for s in seats if s.name in signals and signals[s.name].vote == concern.option]
    if finding.answered_by:
        owners = [seat for seat in seats if seat.panel.lower() == finding.answered_by.lower()]
        backers = sorted(owners, key=lambda seat: seat not in backers) or backers
    # Concerns are dealt round the backers, so that no one seat answers them all.
    first = list(topic.concerns).index(concern.id) % max(len(backers), 1)
    dealt = backers if finding.answered_by else backers[first:] + backers[:first]
    return sorted(dealt, key=lambda seat: (seat.name == concern.seat, seat.panel == concern.panel))


def _ask(
    session: Session,
    topic: Topic,
    concern: Concern,
    task: Task,
    seat: Seat,
    finding: ConcernStanding,
) -> Ask:
    number = len(concern.exchanges) + (task == "exchange")
    id = topic.turn_id(task, seat.name, f"{concern.id}/{number}")
    return Ask(id, seat, partial(_prompt, session, topic, concern, task, seat, finding))


def _prompt(
    session: Session,
    topic: Topic,
    concern: Concern,
    task: Task,
    seat: Seat,
    finding: ConcernStanding,
) -> Prompt:
    violates = f" It violates {concern.violates}." if concern.violates else ""
    history = [
        f"{each.response.capitalize()}: {each.text}"
        + (f" Refused: {each.review}" if each.accepted is False else "")
        for each in concern.exchanges
    ]
    sections = [
        *briefing.background(session, topic, seat),
        Section("The option", briefing.describe(topic.options[concern.option])),
        Section(f"The concern ({concern.panel}, {concern.severity})", concern.text + violates),
        Section("Answers so far", briefing.bullets(history)),
    ]
    if task == "review":
        return Prompt(briefing.system(seat), sections, _REVIEW, formats.review())
    offer: Response = "compromise" if concern.exchanges else "mitigation"
    instruction = _ANSWER.format(offer=offer) + (_SCOPE if finding.answered_by else "")
    return Prompt(briefing.system(seat), sections, instruction, formats.answer(offer))
