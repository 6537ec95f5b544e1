"""Works out what to show for one seat: a word for its state, and the turn whose text goes below."""

import math
from dataclasses import dataclass
from typing import assert_never

from roundtable_tui.session.records.table import Seat
from roundtable_tui.session.topic import Topic
from roundtable_tui.session.turn import Turn
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph, truncate_rows
from roundtable_tui.tui.drawing.looks import is_looking, render_looks
from roundtable_tui.tui.drawing.marks import spinner_frame
from roundtable_tui.tui.drawing.reply_text import render_reply, render_stream, stream_phase
from roundtable_tui.tui.drawing.seats.labels import finished_label, standing_vote
from roundtable_tui.tui.feed import Feed, Stream

_WAITING: Line = (("○ waiting", "muted"),)


@dataclass(frozen=True, slots=True)
class SeatStatus:
    seat: Seat
    # The seat's state in a word or two, such as "thinking" or its vote.
    label: Line
    turn: Turn | None = None
    # Set only while the seat's reply is streaming.
    stream: Stream | None = None
    # The turn is from before the round that the seat is now waiting for.
    is_stale: bool = False

    @property
    def has_error(self) -> bool:
        if self.turn is None or self.is_stale:
            return False
        return self.turn.status in ("failed", "retrying")

    def render_text(self, width: int, rows: int) -> list[Line]:
        """Draw the end of a reply that is streaming, the start of any other, or an error."""
        turn = self.turn
        if turn is None or rows <= 0:
            return []
        if is_looking(turn, self.stream):
            return render_looks(turn, width, rows)
        if self.stream:
            # What it has just read stays in view, as a model may say little before it looks again.
            lines = render_stream(self.stream, width, rows)
            return [*render_looks(turn, width, rows - len(lines)), *lines]
        match turn.status:
            case "failed":
                lines = render_paragraph(turn.error, width, "error")
            case "retrying":
                lines = render_paragraph(turn.error, width, "warning")
            case "running" | "waiting":
                lines = render_reply(turn, width, rows, "muted")
            case "finished":
                lines = render_reply(turn, width, rows, "muted" if self.is_stale else "")
            case _:
                assert_never(turn.status)
        return truncate_rows(lines, rows, width)


def seat_status(feed: Feed, topic: Topic, seat: Seat, now: float, *, is_voter: bool) -> SeatStatus:
    """Work out a seat's status. Only a voter is expected to take a turn in every round."""
    is_debating = feed.is_debating
    idle_label = _WAITING if is_debating else BLANK
    turn_id = feed.latest_turns.get(seat.name)
    if turn_id is None:
        if is_voter and feed.recorded_verdict and topic.unasked_seats([seat.name]):
            return SeatStatus(seat, (("– not asked", "muted"),))
        return SeatStatus(seat, idle_label)
    turn = topic.turns[turn_id]
    if _is_from_before_build(topic, turn):
        return SeatStatus(seat, idle_label)
    if seat.model and turn.model not in ("", seat.model):
        # What the seat said stands under the model that said it.
        seat = seat.model_copy(update={"model": turn.model})
    if is_voter and _is_from_before_open_round(topic, turn):
        return SeatStatus(seat, idle_label, turn, is_stale=True)
    if not is_debating and not turn.is_over:
        return SeatStatus(seat, (("‖ stopped", "muted"),), turn)
    return _turn_status(feed, topic, seat, turn, now)


def _is_from_before_build(topic: Topic, turn: Turn) -> bool:
    is_building = topic.build is not None and topic.build.base is not None
    return is_building and turn.id.task not in ("job", "diff_review")


def _is_from_before_open_round(topic: Topic, turn: Turn) -> bool:
    round = topic.round
    # A seat that raised every finding of a review has nothing to wait for.
    if round is None or round.verdict or round.closed or topic.review:
        return False
    return turn.id.round < len(topic.rounds)


def _turn_status(feed: Feed, topic: Topic, seat: Seat, turn: Turn, now: float) -> SeatStatus:
    if is_looking(turn, feed.streams.get(turn.attempt)):
        return SeatStatus(seat, ((f"{spinner_frame(now)} reading", "primary"),), turn)
    match turn.status:
        case "finished":
            return SeatStatus(seat, standing_vote(topic, turn) + finished_label(topic, turn), turn)
        case "failed":
            return SeatStatus(seat, (*standing_vote(topic, turn), ("✗ failed", "error bold")), turn)
        case "retrying":
            seconds = math.ceil(turn.retry_at - now)
            text = f"↻ retry {seconds}s" if seconds > 0 else "↻ retrying"
            return SeatStatus(seat, ((text, "warning"),), turn)
        case "waiting":
            return SeatStatus(seat, _WAITING, turn)
        case "running":
            stream = feed.streams.get(turn.attempt)
            if stream is None:
                return SeatStatus(seat, _WAITING, turn)
            text = f"{spinner_frame(now)} {stream_phase(stream)}"
            return SeatStatus(seat, ((text, "primary"),), turn, stream)
        case _:
            assert_never(turn.status)
