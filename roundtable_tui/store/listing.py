"""A session in one line, so that finding it never reads its log."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from roundtable_tui.session.state import Session, SessionOutcome
from roundtable_tui.text import clean, one_line

_WIDTH = 300


class Listing(NamedTuple):
    session: str
    outcome: SessionOutcome
    workflow: str
    # The first topic's question, and the latest topic's decision. Both are cut to one line.
    question: str
    answer: str | None
    algorithm: str
    project: str
    # Seconds since the epoch.
    created: float
    updated: float
    scripted: bool
    topics: int
    # The number of events.
    length: int


class SearchHit(NamedTuple):
    """A session that a search found, and the words around the match."""

    listing: Listing
    snippet: str


COLUMNS = ", ".join(("id", *Listing._fields[1:]))


def headline(text: str) -> str:
    """The start of a text of any length, on one line."""
    return one_line(text[: 4 * _WIDTH], _WIDTH)


def listing_of(id: str, session: Session) -> Listing:
    decision = session.topic.decision if session.topic else None
    return Listing(
        session=id,
        outcome=session.outcome,
        workflow=session.start.workflow,
        question=headline(session.topics[0].question) if session.topics else "",
        answer=headline(decision.title) if decision else None,
        algorithm=session.algorithm.name,
        project=clean(session.start.project),
        created=session.start.at,
        # A session from a machine whose clock is ahead must not stay `last`.
        updated=min(session.log[-1].at, time.time()),
        scripted=session.start.scripted,
        topics=len(session.topics),
        length=len(session.log),
    )


def read_listing(row: Iterable[Any]) -> Listing:
    listing = Listing(*row)
    return listing._replace(scripted=bool(listing.scripted))
