"""Where a log is cut for a fork, and what goes with it."""

from collections.abc import Iterable, Sequence

from roundtable_tui.errors import InputError
from roundtable_tui.session.events import Event, Judged, StreamDelta
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.workflows.registry import session_from_log


def length_at_round(log: Sequence[Event], number: int) -> int:
    """The number of events up to that round's last verdict, in the latest topic that has one."""
    session = session_from_log(log[:1])
    lengths = {}
    for event in log[1:]:
        apply(session, event)
        # A ruling is the person's verdict and not the round's: a fork lets them rule again.
        if isinstance(event, Judged) and not event.verdict.ruled and session.topics[-1].rounds:
            lengths[len(session.topics[-1].rounds)] = len(session.log)
    if number not in lengths:
        judged = ", ".join(map(str, sorted(lengths)))
        advice = f"Choose from: {judged}." if judged else "Leave out --round to fork all of it."
        raise InputError(f"This session has no verdict for round {number}. {advice}")
    return lengths[number]


def streamed_by(session: Session, pieces: Iterable[StreamDelta]) -> list[StreamDelta]:
    """The pieces that had arrived when the session stood as it does."""
    turns = (turn for topic in session.topics for turn in topic.turns.values())
    running = {turn.attempt for turn in turns if turn.status == "running"}
    now = session.log[-1].at
    return [
        piece
        for piece in pieces
        if piece.attempt <= session.attempts and (piece.attempt not in running or piece.at <= now)
    ]
