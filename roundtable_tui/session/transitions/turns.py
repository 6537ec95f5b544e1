"""Transitions for a seat's turn, and for what its reply adds to the topic."""

from collections.abc import Collection
from typing import assert_never

from roundtable_tui.consensus.facts import Exchange
from roundtable_tui.session import events as e
from roundtable_tui.session.parsed_replies import (
    Answer,
    Ballot,
    Change,
    Likeness,
    Plan,
    Proposals,
    Questions,
    Review,
)
from roundtable_tui.session.state import VOTING_TASKS, Session, Topic, Turn
from roundtable_tui.session.table import Seat
from roundtable_tui.session.transitions import builds, concerns, topics


def start_turn(session: Session, event: e.TurnStarted) -> None:
    """Begin an attempt. A turn that is being repaired keeps its unreadable reply."""
    earlier = session.turn(event.turn)
    unreadable = earlier.unreadable if earlier else None
    session.topic_of(event).turns[event.turn] = Turn(
        event.turn, event.attempt, unreadable=unreadable
    )
    session.attempts = max(session.attempts, event.attempt)


def lose_attempt(session: Session, event: e.AttemptLost) -> None:
    turn = _end_attempt(session, event)
    if turn is None:
        return
    turn.status = "waiting" if event.cause == "interrupted" else "retrying"
    turn.error = event.error
    turn.retry_at = event.at + event.wait
    if event.cause == "unreadable":
        turn.unreadable = event


def fail_turn(session: Session, event: e.TurnFailed) -> None:
    turn = _end_attempt(session, event)
    if turn is None:
        return
    turn.status = "failed"
    turn.error = event.error
    topic = session.topic_of(event)
    _remember_latest(topic, turn.id)
    if not _is_round_open(topic, turn):
        return
    if turn.id.task == "review":
        concerns.record_review(topic, turn.id, review_unanswered=True)
    if event.concerns:
        concerns.record_concerns(topic, _find_seat(session, turn.id.seat), event.concerns)


def finish_turn(session: Session, event: e.TurnFinished) -> None:
    turn = _end_attempt(session, event)
    if turn is None:
        return
    turn.status = "finished"
    turn.reading = event.reading
    topic = session.topic_of(event)
    _remember_latest(topic, turn.id)
    if isinstance(turn.reading, Plan | Change):
        builds.record_work(session, topic, turn.id, turn.reading)
    elif _is_round_open(topic, turn):
        _count_reply(session, topic, turn, turn.reading)


def requeue_turns(topic: Topic, retry: Collection[e.TurnId]) -> None:
    """On resume, queue every unfinished turn again, and give those in `retry` a fresh start."""
    for turn in topic.turns.values():
        if turn.id in retry:
            turn.status = "waiting"
            turn.unreadable = None
        elif not turn.is_over:
            turn.status = "waiting"


def _count_reply(
    session: Session,
    topic: Topic,
    turn: Turn,
    reply: Ballot | Proposals | Questions | Answer | Review | Likeness | None,
) -> None:
    match reply:
        case Ballot():
            _cast_ballot(session, topic, turn.id.seat, reply)
        case Proposals():
            # The same option twice would split its vote.
            new = [proposal for proposal in reply.options if not topic.has_option(proposal)]
            topics.add_options(topic, new, turn.id.seat)
        case Questions():
            topic.questions = reply.questions
            topic.wants_round = False
            topic.unjudged = True
        case Answer():
            exchange = Exchange(response=reply.response, text=reply.text, seat=turn.id.seat)
            concerns.add_exchange(topic, turn.id.concern, exchange)
        case Review():
            # A review of a diff is read from its turn, and changes no concern.
            if turn.id.task == "review":
                concerns.record_review(topic, turn.id, accepted=reply.accepted, review=reply.text)
        case Likeness():
            pass  # The quorum reads the scores from the turn.
        case None:
            if turn.id.task == "synthesis":
                topic.rounds[-1].synthesis = turn.text
        case _:
            assert_never(reply)


def _cast_ballot(session: Session, topic: Topic, seat: str, ballot: Ballot) -> None:
    if ballot.proposal:
        topics.add_options(topic, [ballot.proposal], seat)
    topic.rounds[-1].ballots[seat] = ballot
    topic.unjudged = True
    concerns.record_concerns(topic, _find_seat(session, seat), ballot.concerns)


def _find_seat(session: Session, name: str) -> Seat:
    return next(seat for seat in session.table.seats if seat.name == name)


def _end_attempt(
    session: Session, event: e.AttemptLost | e.TurnFinished | e.TurnFailed
) -> Turn | None:
    """Add up the attempt's usage, and return its turn. A late reply is paid for, but gives None."""
    session.usage += event.usage
    turn = session.turn(event.turn)
    if turn is None or turn.attempt != event.attempt or turn.is_over:
        return None
    turn.text = event.text
    return turn


def _remember_latest(topic: Topic, turn: e.TurnId) -> None:
    topic.last_turns[turn.seat] = turn
    if turn.task in VOTING_TASKS:
        topic.last_votes[turn.seat] = turn


def _is_round_open(topic: Topic, turn: Turn) -> bool:
    """Tell whether the turn's round is still open. Round 0 is the work before the first vote."""
    if turn.id.round != len(topic.rounds):
        return False
    return topic.round is None or not topic.round.closed
