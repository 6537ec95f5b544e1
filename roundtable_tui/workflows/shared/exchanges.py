"""Have the leading option's backers answer its concerns, and the raisers review the answers."""

from collections.abc import Sequence
from functools import partial

from roundtable_tui.consensus.facts import Concern, Exchange, Response
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.markdown import bullet_list
from roundtable_tui.replies import formats
from roundtable_tui.session.events import APPEAL, Stopped
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.workflows.prompts import discussion
from roundtable_tui.workflows.prompts.background import background_sections, system_prompt
from roundtable_tui.workflows.prompts.prompt import Prompt, Section
from roundtable_tui.workflows.steps import (
    Ask,
    Step,
    give_up,
    until_one_answers,
)

_ANSWER = (
    "You back this option, and the concern blocks it. In under 100 words, offer a {offer}: one "
    "specific, checkable commitment that removes the risk and leaves the option what it is. Its "
    "`text` becomes a binding condition of the decision, so it must stand alone. If the concern "
    "is mistaken, object and say why. If it is right and nothing would honestly meet it, concede."
)
_SCOPE = " Your panel owns this call: cut scope, or take on the debt and say when it is repaid."
_REVIEW = (
    "You raised this concern. In under 80 words, judge the last answer as it is written. Accept "
    "it only if, carried out, it would make the risk tolerable. Only the answer becomes binding, "
    "so if you need anything more, refuse and say what is missing."
)
_REVIEW_APPEAL = (
    "You raised this concern, and it still blocks the option. The person has since answered. In "
    "under 100 words, judge their words as they are written. Accept only if they commit to, or "
    "show, what would make the risk tolerable; wanting to go ahead is not enough. If you accept, "
    "write out all the agreed terms in `text`, which becomes a binding condition and must stand "
    "alone. If not, say what is missing."
)


def next_steps(session: Session, topic: Topic, verdict: Verdict) -> Sequence[Step]:
    """Return every answer and review that the verdict waits for, to run at the same time."""
    if verdict.next not in ("mitigate", "review"):
        return []
    asks: list[Ask] = []
    failed: list[Ask] = []
    for status in verdict.findings:
        concern = topic.concerns[status.concern]
        if concern.id in topic.answered:
            continue
        if status.standing == "mitigate":
            candidates = _answer_asks(session, topic, concern, status.answered_by)
            if next_candidate := until_one_answers(topic, candidates):
                asks += next_candidate
            else:
                failed += candidates
        elif status.standing == "review":
            asks.append(_review_ask(session, topic, concern))
    if topic.wants_round:
        # The user has said more. Finish the calls that are paid for, and start no others.
        return [ask for ask in asks if ask.id in topic.turns]
    if failed and not asks:
        return [_stop_for_failed_backers(failed)]
    return asks


def _stop_for_failed_backers(failed: list[Ask]) -> Stopped:
    """Stop the run. A backer that fails has not objected, so it is asked again on resume."""
    seats = ", ".join(dict.fromkeys(ask.seat.name for ask in failed))
    return give_up(failed, f"No backer could answer a concern: {seats} failed.")


def _answer_asks(
    session: Session, topic: Topic, concern: Concern, owner_panel: str | None
) -> list[Ask]:
    subject = f"{concern.id}/{len(concern.exchanges) + 1}"
    return [
        Ask(
            topic.turn_id("exchange", seat.name, subject),
            seat,
            partial(_answer_prompt, session, topic, concern, seat, owner_panel),
        )
        for seat in _answering_seats(session, topic, concern, owner_panel)
    ]


def _review_ask(session: Session, topic: Topic, concern: Concern) -> Ask:
    raiser = next(seat for seat in session.table.seats if seat.name == concern.seat)
    has_unreviewed_offer = bool(concern.exchanges) and concern.exchanges[-1].awaits_review
    if concern.appeal and (concern.vetoed or not has_unreviewed_offer):
        turn = topic.turn_id("review", raiser.name, f"{concern.id}/{APPEAL}")
        prompt = partial(_appeal_prompt, session, topic, concern, concern.appeal, raiser)
        return Ask(turn, raiser, prompt)
    turn = topic.turn_id("review", raiser.name, f"{concern.id}/{len(concern.exchanges)}")
    return Ask(turn, raiser, partial(_review_prompt, session, topic, concern, raiser))


def _answering_seats(
    session: Session, topic: Topic, concern: Concern, owner_panel: str | None
) -> list[Seat]:
    """List the seats that may answer a concern, in the order to try them.

    They are the option's backers, unless the algorithm names an `owner_panel` that is seated.
    The raiser comes last, and the rest of its panel just before.
    """
    votes = {name: ballot.vote for name, ballot in topic.signals().items()}
    seats = discussion.shuffle_for(session, topic, session.table.moderator, session.table.seats)
    backers = [seat for seat in seats if votes.get(seat.name) == concern.option]
    if owner_panel:
        owners = [seat for seat in seats if seat.panel.lower() == owner_panel.lower()]
        candidates = sorted(owners, key=lambda seat: seat not in backers) or backers
    else:
        # Start from a different backer for each concern, so that no one seat answers them all.
        first = list(topic.concerns).index(concern.id) % max(len(backers), 1)
        candidates = backers[first:] + backers[:first]
    return sorted(
        candidates, key=lambda seat: (seat.name == concern.seat, seat.panel == concern.panel)
    )


def _answer_prompt(
    session: Session, topic: Topic, concern: Concern, seat: Seat, owner_panel: str | None
) -> Prompt:
    offer: Response = "compromise" if concern.exchanges else "mitigation"
    task = _ANSWER.format(offer=offer)
    if owner_panel:
        task += _SCOPE
    sections = _concern_sections(session, topic, concern, seat)
    return Prompt(system_prompt(seat), sections, task, formats.answer(offer))


def _review_prompt(session: Session, topic: Topic, concern: Concern, seat: Seat) -> Prompt:
    sections = _concern_sections(session, topic, concern, seat)
    return Prompt(system_prompt(seat), sections, _REVIEW, formats.review())


def _appeal_prompt(
    session: Session, topic: Topic, concern: Concern, appeal: Exchange, seat: Seat
) -> Prompt:
    sections = [
        *_concern_sections(session, topic, concern, seat),
        Section("Your last refusal", appeal.review),
        Section("The person's answer", appeal.text),
    ]
    return Prompt(system_prompt(seat), sections, _REVIEW_APPEAL, formats.review())


def _concern_sections(
    session: Session, topic: Topic, concern: Concern, seat: Seat
) -> list[Section]:
    text = concern.text
    if concern.violates:
        text += f" It violates {concern.violates}."
    answers = []
    for exchange in concern.exchanges:
        answer = f"{exchange.response.capitalize()}: {exchange.text}"
        if exchange.accepted is False:
            answer += f" Refused: {exchange.review}"
        answers.append(answer)
    return [
        *background_sections(session, topic, seat),
        Section("The option", discussion.format_option(topic.options[concern.option])),
        Section(f"The concern ({concern.panel}, {concern.severity})", text),
        Section("Answers so far", bullet_list(answers)),
    ]
