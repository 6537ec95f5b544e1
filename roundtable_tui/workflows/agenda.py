"""The one way in: a session's state gives its next steps."""

from collections.abc import Sequence

from roundtable_tui.session.state import Session
from roundtable_tui.workflows import debate
from roundtable_tui.workflows.steps import Step


def next_steps(session: Session) -> Sequence[Step]:
    """All that should be under way now. With no steps, the session waits for the person."""
    topic = session.topic
    if topic is None or session.stop or session.summary is not None:
        return []
    return debate.next_steps(session, topic)
