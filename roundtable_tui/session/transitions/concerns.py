"""Transitions for a topic's concerns, and for the answers and reviews that they get."""

import re

from roundtable_tui.consensus.facts import SEVERITIES, Concern, Exchange
from roundtable_tui.session.parsed_replies import Ballot, RaisedConcern
from roundtable_tui.session.state import Topic


def record_concerns(topic: Topic, seat: str, panel: str, ballot: Ballot) -> None:
    """Add a ballot's new concerns to the topic, and merge its repeats into the originals."""
    for raised in ballot.concerns:
        if earlier := _find_original(topic, seat, raised):
            # A repeat keeps its exchanges, and can only raise the severity.
            severity = max(earlier.severity, raised.severity, key=SEVERITIES.index)
            violates = earlier.violates or raised.violates
            update_concern(topic, earlier.id, severity=severity, violates=violates)
        else:
            id = f"c{len(topic.concerns) + 1}"
            fields = raised.model_dump(exclude={"repeats"})
            since = len(topic.rounds) - 1
            topic.concerns[id] = Concern(id=id, panel=panel, seat=seat, since=since, **fields)


def add_exchange(topic: Topic, concern: str, exchange: Exchange) -> None:
    update_concern(topic, concern, exchanges=(*topic.concerns[concern].exchanges, exchange))
    _mark_answered(topic, concern)


def record_review(topic: Topic, concern: str, **review: object) -> None:
    """Set the review fields of the concern's last exchange."""
    _update_last_exchange(topic, concern, **review)
    _mark_answered(topic, concern)


def retry_unanswered_reviews(topic: Topic) -> None:
    """Give each raiser that failed to review an answer another chance, in a new round."""
    for concern in list(topic.concerns.values()):
        if concern.exchanges and concern.exchanges[-1].review_unanswered:
            _update_last_exchange(topic, concern.id, review_unanswered=False)


def update_concern(topic: Topic, concern: str, **changes: object) -> None:
    topic.concerns[concern] = topic.concerns[concern].model_copy(update=changes)


def _update_last_exchange(topic: Topic, concern: str, **changes: object) -> None:
    *earlier, last = topic.concerns[concern].exchanges
    update_concern(topic, concern, exchanges=(*earlier, last.model_copy(update=changes)))


def _mark_answered(topic: Topic, concern: str) -> None:
    topic.answered.add(concern)
    topic.unjudged = True


def _find_original(topic: Topic, seat: str, raised: RaisedConcern) -> Concern | None:
    """Find the seat's earlier concern that this one repeats.

    Only a sure match counts, because a new risk merged into a settled one would never be answered.
    """
    for concern in topic.concerns.values():
        if concern.seat != seat or concern.option != raised.option:
            continue
        if len({concern.violates, raised.violates} - {None}) > 1:
            continue  # They cite different rules.
        if concern.id == raised.repeats or _split_words(concern.text) == _split_words(raised.text):
            return concern
    return None


def _split_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
