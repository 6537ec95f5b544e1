"""The part of the fold that keeps a topic's concerns and their exchanges."""

import re

from roundtable_tui.consensus.facts import SEVERITIES, Concern, Exchange
from roundtable_tui.session.parsed_replies import Ballot, RaisedConcern
from roundtable_tui.session.state import Topic


def record(topic: Topic, seat: str, panel: str, ballot: Ballot) -> None:
    """Put the concerns of a ballot on record."""
    for raised in ballot.concerns:
        if earlier := _said_before(topic, seat, raised):
            # A repeat keeps its exchanges, and can only make the concern graver.
            severity = max(earlier.severity, raised.severity, key=SEVERITIES.index)
            violates = earlier.violates or raised.violates
            amend(topic, earlier.id, severity=severity, violates=violates)
            continue
        id = f"c{len(topic.concerns) + 1}"
        stated = raised.model_dump(exclude={"repeats"})
        since = len(topic.rounds) - 1
        topic.concerns[id] = Concern(id=id, panel=panel, seat=seat, since=since, **stated)


def add_exchange(topic: Topic, concern: str, exchange: Exchange) -> None:
    amend(topic, concern, exchanges=(*topic.concerns[concern].exchanges, exchange))
    topic.answered.add(concern)
    topic.unjudged = True


def review(topic: Topic, concern: str, **changes: object) -> None:
    amend_last_exchange(topic, concern, **changes)
    topic.answered.add(concern)
    topic.unjudged = True


def amend_last_exchange(topic: Topic, concern: str, **changes: object) -> None:
    *earlier, last = topic.concerns[concern].exchanges
    amend(topic, concern, exchanges=(*earlier, last.model_copy(update=changes)))


def amend(topic: Topic, concern: str, **changes: object) -> None:
    topic.concerns[concern] = topic.concerns[concern].model_copy(update=changes)


def _said_before(topic: Topic, seat: str, raised: RaisedConcern) -> Concern | None:
    # Only a sure match is a repeat: a new risk merged into a settled one would never be heard.
    for concern in topic.concerns.values():
        is_same = concern.id == raised.repeats or _words(concern.text) == _words(raised.text)
        breaks_another = len({concern.violates, raised.violates} - {None}) > 1
        if (
            (concern.seat, concern.option) == (seat, raised.option)
            and is_same
            and not breaks_another
        ):
            return concern
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
