"""Transitions for a topic: its options, rounds, verdict and the user's input."""

from collections.abc import Iterable

from roundtable_tui.consensus.facts import Exchange
from roundtable_tui.session import events as e
from roundtable_tui.session.option_ids import next_free_id
from roundtable_tui.session.parsed_replies import Ballot, Proposal
from roundtable_tui.session.state import USER, Option, Round, Session, Topic, UserMessage
from roundtable_tui.session.transitions import concerns


def open_topic(session: Session, event: e.TopicOpened) -> None:
    topic = Topic(len(session.topics) + 1, event.question, list(event.attachments), event.recalled)
    add_options(topic, event.options, USER)
    record_unseen(topic, event.unseen)
    session.topics.append(topic)


def add_options(topic: Topic, proposals: Iterable[Proposal], by: str) -> None:
    """Add options, which the next round is the first to offer."""
    for proposal in proposals:
        _add_option(topic, proposal, by, since=len(topic.rounds))


def _add_option(topic: Topic, proposal: Proposal, by: str, *, since: int) -> str:
    id = proposal.id or next_free_id(topic)
    topic.options[id] = Option(
        id, proposal.title, proposal.description, proposal.details, by, since
    )
    return id


def record_unseen(topic: Topic, unseen: Iterable[e.Unseen]) -> None:
    topic.unseen = tuple(dict.fromkeys([*topic.unseen, *unseen]))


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
    # A file that is attached again replaces the earlier version, and what was missed of it.
    replaced = {attachment.path for attachment in event.attachments}
    topic.unseen = tuple(item for item in topic.unseen if item.path not in replaced)
    record_unseen(topic, event.unseen)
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
    if new_messages:
        concerns.open_appeals(topic, "\n".join(message.text for message in new_messages))


def record_groups(topic: Topic, event: e.RepliesGrouped) -> None:
    """Make each group of a quorum an option, and have its seats vote for it."""
    round = topic.rounds[-1]
    for group in event.groups:
        # A reply that was given in an earlier round keeps its id.
        ids_by_reply = {option.description: id for id, option in topic.options.items()}
        id = ids_by_reply.get(group.proposal.description)
        if id is None:
            id = _add_option(topic, group.proposal, group.seats[0], since=round.number - 1)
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
