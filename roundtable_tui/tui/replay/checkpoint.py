"""Copies a feed's state, so that seeking backwards need not fold the log from its start."""

from collections.abc import Container
from copy import copy, deepcopy
from dataclasses import replace

from roundtable_tui.session.state import Session, Topic
from roundtable_tui.tui.feed import Feed


def copy_feed(source: Feed, target: Feed, named_topics: Container[int]) -> None:
    """Give `target` the state of `source`, in which no attempt may be running.

    A deep copy would take longer than folding the log, so whatever no later event can change is
    shared. That covers finished turns and earlier rounds. It covers earlier topics too, except for
    `named_topics`: those that some event in the log names by number.
    """
    assert source.session
    target.reset()
    target.session = _copy_session(source.session, named_topics)
    target.notes = list(source.notes)
    target.transcript = list(source.transcript)
    target.latest_turns = dict(source.latest_turns)


def _copy_session(session: Session, named_topics: Container[int]) -> Session:
    topics = list(session.topics)
    for index, topic in enumerate(topics):
        if topic is session.topic or topic.number in named_topics:
            topics[index] = _copy_topic(topic)
    return replace(session, log=list(session.log), topics=topics)


def _copy_topic(topic: Topic) -> Topic:
    rounds = list(topic.rounds)
    if rounds:
        rounds[-1] = replace(rounds[-1], ballots=dict(rounds[-1].ballots))
    unfinished = {id: copy(turn) for id, turn in topic.turns.items() if turn.status != "finished"}
    return replace(
        topic,
        attachments=list(topic.attachments),
        user_messages=[copy(message) for message in topic.user_messages],
        options=dict(topic.options),
        rounds=rounds,
        concerns=dict(topic.concerns),
        turns=topic.turns | unfinished,
        last_turns=dict(topic.last_turns),
        last_votes=dict(topic.last_votes),
        answered=set(topic.answered),
        build=deepcopy(topic.build),
    )
