"""What every document says about where it came from."""

from datetime import UTC, datetime

from roundtable_tui.reports.text.summary import format_usage
from roundtable_tui.session.events import Judged, TopicOpened
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line

SCRIPTED_CAVEAT = "Scripted session: its replies were written in advance, and no model was asked."


def _day(at: float) -> str:
    """In UTC, so that a document is the same wherever it is made."""
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def day_of(session: Session, topic: Topic) -> str:
    """The day of the topic's last verdict, or else the day on which it was opened."""
    opened, at = 0, session.start.at
    for event in session.log:
        opened += isinstance(event, TopicOpened)
        if opened == topic.number and isinstance(event, TopicOpened | Judged):
            at = event.at
    return _day(at)


def session_title(id: str, session: Session) -> str:
    return one_line(session.topics[0].question, 120) if session.topics else f"Session {id}"


def byline(id: str, session: Session) -> str:
    start = session.start
    parts = (f"Session {id}", start.table.name, start.workflow, _day(start.at))
    return " · ".join([*filter(None, parts), format_usage(session.usage)])


def caveats(session: Session) -> list[str]:
    """What a reader must know before trusting the result."""
    if session.start.scripted:
        return [SCRIPTED_CAVEAT]
    one_model = "Every seat was the same model, so their agreement means less."
    return [one_model] if session.table.is_one_model else []
