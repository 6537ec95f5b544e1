"""Transitions for a topic: its options, rounds, verdict and the user's input."""

from collections.abc import Iterable

from roundtable_tui.consensus.facts import Exchange
from roundtable_tui.session import events as e
from roundtable_tui.session.parsed_replies import Ballot, Proposal
from roundtable_tui.session.state import USER, Option, Round, Session, Topic, UserMessage, option_id
from roundtable_tui.session.transitions import concerns


def open_topic(session: Session, event: e.TopicOpened) -> None:
    topic = Topic(len(session.topics) + 1, event.question, list(event.attachments), event.recalled)
    add_options(topic, event.options, USER)
    session.topics.append(topic)


def add_options(topic: Topic, proposals: Iterable[Proposal], by: str) -> None:
    for proposal in proposals:
        id = option_id(len(topic.options))
        topic.options[id] = Option(id, proposal.title, proposal.description, proposal.details, by)


def add_user_option(topic: Topic, event: e.OptionAdded) -> None:
    add_options(topic, [event.proposal], USER)


def add_user_message(session: Session, event: e.PersonSpoke) -> None:
    topic = session.topic_of(event)
    is_idle = session.stop is not None or topic.verdict is not None
    if is_idle and not topic.options:
        topic.redrafts += 1
    if session.stop:
        # Finishing a stopped round without the new input would pay for votes that are then cleared.
        _close_round(topic)
    topic.user_messages.append(UserMessage(event.text))
    topic.attachments.extend(event.attachments)
    request_round(topic)


def request_round(topic: Topic) -> None:
    topic.wants_round = True
    if not topic.rounds:
        _clear_result(topic)


def open_round(session: Session, topic: Topic) -> None:
    number = len(topic.rounds) + 1
    new_messages = [message for message in topic.user_messages if message.round is None]
    for message in new_messages:
        message.round = number
    # A quorum cannot carry an old reply forward, as it was never compared with the new ones.
    is_new_quorum = session.traits.groups_replies and number > 1
    topic.rounds.append(
        Round(
            number,
            session.algorithm,
            session.table,
            clears_signals=bool(new_messages) or is_new_quorum,
            requested=topic.wants_round,
        )
    )
    _clear_result(topic)
    topic.wants_round = False
    topic.unjudged = False
    concerns.retry_unanswered_reviews(topic)


def record_groups(topic: Topic, event: e.RepliesGrouped) -> None:
    """Make each group of a quorum an option, and have its seats vote for it."""
    round = topic.rounds[-1]
    for group in event.groups:
        # A reply that was given in an earlier round keeps its id.
        ids_by_reply = {option.description: id for id, option in topic.options.items()}
        id = ids_by_reply.get(group.proposal.description)
        if id is None:
            id = option_id(len(topic.options))
            add_options(topic, [group.proposal], group.seats[0])
        for seat in group.seats:
            round.ballots[seat] = Ballot(vote=id, reasoning=group.proposal.title)
    round.differences = event.differences
    topic.unjudged = True


def lapse_exchange(topic: Topic, event: e.ExchangeLapsed) -> None:
    objection = Exchange(response="objection", text="No backer of the option answered.")
    concerns.add_exchange(topic, event.concern, objection)


def record_verdict(topic: Topic, event: e.Judged) -> None:
    verdict = event.verdict
    topic.verdict = verdict
    topic.unjudged = False
    topic.answered.clear()
    if verdict.ruled:
        # The user decided or deferred. The round keeps the verdict that the algorithm gave it.
        _close_round(topic)
        topic.wants_round = False
    elif topic.round:
        topic.round.verdict = verdict
        topic.round.preferred = event.preferred
    for status in verdict.findings:
        if status.standing == "halted":
            concerns.update_concern(topic, status.concern, vetoed=True)


def record_ruling(topic: Topic, event: e.PersonRuled) -> None:
    _close_round(topic)
    topic.ruling = event.ruling
    topic.build = None
    topic.wants_round = False
    topic.unjudged = True


def reopen_topic(topic: Topic) -> None:
    _close_round(topic)
    _clear_result(topic)


def _close_round(topic: Topic) -> None:
    if topic.round:
        topic.round.closed = True
    topic.unjudged = False


def _clear_result(topic: Topic) -> None:
    topic.verdict = None
    topic.ruling = None
    topic.build = None
