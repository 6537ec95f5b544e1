"""Draws the user's questions to single seats, and the answers."""

from roundtable_tui.reports.text.card_lists import seat_label
from roundtable_tui.reports.text.unseen import list_unseen
from roundtable_tui.session.state import Session
from roundtable_tui.session.turn import SeatQuestion
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.documents import render_arriving, render_document
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_HEIGHT,
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    render_box,
    render_box_footer,
    render_paragraph,
    stack_blocks,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.feed import Feed

_QUESTION_MARK: Line = (("› ", "primary"),)
_MAX_QUESTION_ROWS = 2


def list_questions(feed: Feed) -> list[SeatQuestion]:
    """List the questions of every topic, oldest first."""
    topics = feed.session.topics if feed.session else []
    return [question for topic in topics for question in topic.conversation]


def answer_text(session: Session, question: SeatQuestion) -> str:
    """Return the answer's Markdown, or "" unless it is complete."""
    reply = session.topics[question.turn.topic - 1].reply_to(question)
    return reply.text if reply else ""


def render_latest_answer(
    feed: Feed, width: int, rows: int, *, read_hint: str, border_ink: str
) -> list[Line]:
    """Draw the last question and its answer in a box of at most `rows`."""
    session, questions = feed.session, list_questions(feed)
    if not (session and questions):
        return []
    *earlier, latest = questions
    inner_width = width - BOX_FRAME_WIDTH
    body_rows = max(2, rows - BOX_FRAME_HEIGHT)
    asked = render_paragraph(one_line(latest.asked.text, 1000), inner_width, "bold", _QUESTION_MARK)
    body = truncate_rows(asked, min(_MAX_QUESTION_ROWS, body_rows - 1), inner_width)
    body += truncate_rows(_render_unseen(latest, inner_width), 1, inner_width)
    body += _render_answer(feed, session, latest, inner_width, body_rows)

    notes = _count_earlier(session, earlier)
    if read_hint and (notes or len(body) > body_rows):
        notes += ((f" {read_hint}", "primary"),)
    title = ((one_line(_format_title(session, latest)), "primary bold"),)
    lines = render_box(title, BLANK, truncate_rows(body, body_rows, inner_width), width, border_ink)
    if notes:
        lines[-1] = render_box_footer(BLANK, (*notes, SPACE), width, border_ink)
    return lines


def render_questions(feed: Feed, questions: list[SeatQuestion], width: int) -> list[Line]:
    """Draw questions and their answers in full."""
    session = feed.session
    if session is None:
        return []
    blocks = []
    for question in questions:
        topic_note = f"topic {question.turn.topic}" if len(session.topics) > 1 else ""
        blocks.append(
            [
                render_heading(one_line(_format_title(session, question)), topic_note, width),
                *render_paragraph(question.asked.text, width, "bold", _QUESTION_MARK),
                *_render_unseen(question, width),
                BLANK,
                *_render_answer(feed, session, question, width, None),
            ]
        )
    return stack_blocks(blocks)


def format_conversation(feed: Feed) -> str:
    """Write out every question and answer, for copying."""
    session = feed.session
    if session is None:
        return ""
    return "\n\n".join(
        f"You: {question.asked.text}\n\n"
        f"{question.asked.seat}: {answer_text(session, question) or '(no answer)'}"
        for question in list_questions(feed)
    )


def _format_title(session: Session, question: SeatQuestion) -> str:
    return f"You ask {seat_label(session, question.asked.seat)}"


def _render_unseen(question: SeatQuestion, width: int) -> list[Line]:
    unseen = list_unseen(question.unseen)
    if not unseen:
        return []
    label = "Unseen " if len(unseen) == 1 else f"Unseen ×{len(unseen)} "
    return render_paragraph("; ".join(unseen), width, "", ((label, "error bold"),))


def _render_answer(
    feed: Feed, session: Session, question: SeatQuestion, width: int, rows: int | None
) -> list[Line]:
    turn = session.turn(question.turn)
    seat = question.asked.seat
    if turn and turn.status == "finished":
        text = answer_text(session, question)
        return render_document(text, width, rows) or [((f"{seat} wrote nothing.", "muted"),)]
    if turn and turn.status == "failed":
        return render_paragraph(f"✗ {seat} could not answer: {turn.error}", width, "error")
    if question.is_paused or feed.fault:
        return render_paragraph(_explain_stop(session, question), width, "warning")
    return render_arriving(feed, turn, width, rows)


def _explain_stop(session: Session, question: SeatQuestion) -> str:
    stopped = f"‖ Stopped before {question.asked.seat} had answered."
    if question.turn.topic < len(session.topics):
        return stopped
    if session.stop and session.stop.cause in ("budget", "timeout"):
        return f"{stopped} {session.stop.detail}"
    return f"{stopped} /continue asks again."


def _count_earlier(session: Session, earlier: list[SeatQuestion]) -> Line:
    """Count the questions that are out of view, and those among them that failed."""
    if not earlier:
        return BLANK
    line: Line = ((f" {len(earlier)} earlier", "muted"),)
    turns = [session.turn(question.turn) for question in earlier]
    if failed := sum(turn is not None and turn.status == "failed" for turn in turns):
        line += ((f", {failed} failed", "error"),)
    return (*line, (" ·", "muted"))
