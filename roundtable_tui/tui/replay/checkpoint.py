"""A feed's state put by, so that going back does not fold the log from its start."""

from copy import copy, deepcopy
from dataclasses import replace

from roundtable_tui.session.state import Session, Topic
from roundtable_tui.tui.feed import Feed


def copy_feed(source: Feed, target: Feed) -> Feed:
    """Only for a source in which no attempt is running, as nothing can reach its past then."""
    assert source.session
    target.reset()
    target.session = _session(source.session)
    target.notes, target.story = list(source.notes), list(source.story)
    target.latest = dict(source.latest)
    return target


def _session(session: Session) -> Session:
    """What no later event can change is shared: a deep copy would take longer than a fold."""
    topics = [*session.topics[:-1], *map(_topic, session.topics[-1:])]
    return replace(session, log=list(session.log), topics=topics)


def _topic(topic: Topic) -> Topic:
    last = (replace(round, ballots=dict(round.ballots)) for round in topic.rounds[-1:])
    return replace(
        topic,
        attachments=list(topic.attachments),
        remarks=list(map(copy, topic.remarks)),
        options=dict(topic.options),
        rounds=[*topic.rounds[:-1], *last],
        concerns=dict(topic.concerns),
        turns=topic.turns | {t.id: copy(t) for t in topic.turns.values() if t.status != "finished"},
        last_turns=dict(topic.last_turns),
        last_votes=dict(topic.last_votes),
        answered=set(topic.answered),
        build=deepcopy(topic.build),
    )
