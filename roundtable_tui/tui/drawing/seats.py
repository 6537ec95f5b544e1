"""One seat at a glance: its state in a word, and as much of its reply as there is room for."""

import math
from dataclasses import dataclass
from functools import lru_cache

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.replies.prose import extract_preview
from roundtable_tui.reports.text.narration import format_reply_body
from roundtable_tui.session.parsed_replies import (
    Answer,
    Ballot,
    Change,
    Plan,
    Proposals,
    Questions,
    Review,
)
from roundtable_tui.session.state import Topic, Turn
from roundtable_tui.session.table import Seat
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    render_paragraph,
    simplify_markdown,
    truncate_rows,
    wrap_text,
)
from roundtable_tui.tui.drawing.marks import option_ink, severity_mark, spinner_frame, vote_chip
from roundtable_tui.tui.feed import Feed, Stream
from roundtable_tui.wrapping import wrap_last_rows

_WAITING: Line = (("○ waiting", "muted"),)


@dataclass(frozen=True, slots=True)
class SeatStatus:
    seat: Seat
    state: Line
    turn: Turn | None = None
    # Only while the seat is being heard.
    stream: Stream | None = None
    # The turn is from before the round that the seat now waits for.
    stale: bool = False

    @property
    def in_trouble(self) -> bool:
        return bool(self.turn and self.turn.status in ("failed", "retrying") and not self.stale)

    def text(self, width: int, rows: int) -> list[Line]:
        """The end of a reply that is arriving, or the start of a whole one."""
        if self.turn is None or rows <= 0:
            return []
        if self.stream:
            return _arriving(self.stream, width, rows)
        if self.turn.status in ("failed", "retrying"):
            ink = "error" if self.turn.status == "failed" else "warning"
            return truncate_rows(render_paragraph(self.turn.error, width, ink), rows, width)
        faded = self.stale or not self.turn.is_over
        return truncate_rows(_said(self.turn, width, rows, "muted" if faded else ""), rows, width)


def glance(feed: Feed, topic: Topic, seat: Seat, now: float, *, votes: bool = True) -> SeatStatus:
    id = feed.latest.get(seat.name)
    turn, under_way = topic.turns[id] if id else None, feed.is_running
    round = topic.round
    is_due = bool(votes and round and not round.verdict and not round.closed)
    is_building = bool(topic.build and topic.build.base)
    is_past = bool(turn and is_building and turn.id.task not in ("job", "diff_review"))
    if turn is None and votes and feed.recorded_verdict and topic.unasked_seats([seat.name]):
        return SeatStatus(seat, (("– not asked", "muted"),))
    if is_past:
        return SeatStatus(seat, _WAITING if under_way else BLANK)
    if turn is None or (is_due and turn.id.round < len(topic.rounds)):
        return SeatStatus(seat, _WAITING if under_way else BLANK, turn, stale=True)
    if turn.is_over:
        return SeatStatus(seat, _outcome(topic, turn), turn)
    if not under_way:
        return SeatStatus(seat, (("‖ stopped", "muted"),), turn)
    if turn.status == "retrying":
        wait = math.ceil(turn.retry_at - now)
        return SeatStatus(
            seat, ((f"↻ retry {wait}s" if wait > 0 else "↻ retrying", "warning"),), turn
        )
    if turn.status == "waiting" or not (stream := feed.streams.get(turn.attempt)):
        return SeatStatus(seat, _WAITING, turn)
    return SeatStatus(seat, ((f"{spinner_frame(now)} {_doing(stream)}", "primary"),), turn, stream)


def stable_tail(text: str) -> str:
    return text[max(0, len(text) // 4000 - 1) * 4000 :]


def _doing(stream: Stream) -> str:
    if stream.doing == "activity":
        return "working"
    in_thought = stream.doing == "thinking" or (stream.text[:1] == "<" and not stream.prose)
    return "thinking" if in_thought else "writing"


def _outcome(topic: Topic, turn: Turn) -> Line:
    word, ink = "✓ drafted" if turn.id.task == "draft" else "✓ done", "success"
    match turn.reading:
        case _ if turn.status == "failed":
            word, ink = "✗ failed", "error bold"
        case Ballot(vote=vote) if vote == ABSTAIN:
            return (("– abstains", "muted"),)
        case Ballot(vote=vote, confidence=confidence):
            return (
                ("✓ ", "success"),
                vote_chip(vote),
                (f" {confidence}" * bool(confidence), "muted"),
            )
        case Proposals(options=options):
            word = f"✓ {pluralize(len(options), 'option')}"
        case Plan():
            word = "✓ planned"
        case Change(before=before, after=after):
            return (("– no change", "warning") if before == after else ("✓ committed", "success"),)
        case Questions():
            word, ink = "? asks you", "warning"
        case Answer(response=response):
            word, ink = response, "warning" if response == "objection" else "success"
        case Review(accepted=accepted):
            word, ink = ("✓ accepts", "success") if accepted else ("✗ refuses", "warning")
    if turn.id.task == "diff_review":
        return ((word, ink),)
    signal = topic.round.ballots.get(turn.id.seat) if topic.round else None
    return ((word, ink), (" ", ""), vote_chip(signal.vote)) if signal else ((word, ink),)


def _arriving(stream: Stream, width: int, rows: int) -> list[Line]:
    doing = _doing(stream)
    if doing == "thinking":
        thought = stream.thinking or stable_tail(stream.text).rpartition("<think>")[2]
        return [
            ((row, "muted italic"),)
            for row in wrap_last_rows(simplify_markdown(thought), width, rows)
        ]
    words = simplify_markdown(stable_tail(stream.prose))
    if doing == "working":
        said: list[Line] = [((row, ""),) for row in wrap_last_rows(words, width, rows - 1)]
        return [*said, ((f"▸ {one_line(stream.activity, 200)}", "primary"),)]
    if rows == 1:
        # One row runs like a ticker: wrapped, it would be nearly empty half the time.
        backwards = wrap_text(one_line(words[-width:])[::-1], width - 1)[0]
        return [((backwards[::-1], ""), ("▍", "primary"))]
    lines: list[Line] = [((row, ""),) for row in wrap_last_rows(words, width - 1, rows)]
    return [*lines[:-1], (*(lines[-1] if lines else BLANK), ("▍", "primary"))]


def _said(turn: Turn, width: int, rows: int, ink: str) -> list[Line]:
    ballot = turn.reading if isinstance(turn.reading, Ballot) else None
    is_list = isinstance(turn.reading, Proposals | Questions)
    text = ("" if is_list else _brief(turn.text)) or simplify_markdown(
        format_reply_body(turn.text, turn.reading)
    )
    text = text[: width * (rows + 1)]
    lines = [line for line in render_paragraph(text, width, ink) if rows > 8 or line[-1][0]]
    for concern in ballot.concerns if ballot and len(lines) < rows else ():
        against = (f"{concern.option} ", f"{option_ink(concern.option)} bold")
        lead = (severity_mark(concern.severity), against)
        lines += render_paragraph(one_line(concern.text, 400), width, "muted", lead)
    return lines


@lru_cache(maxsize=128)
def _brief(reply: str) -> str:
    return simplify_markdown(extract_preview(reply))
