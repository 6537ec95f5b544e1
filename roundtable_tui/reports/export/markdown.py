"""A session as a Markdown transcript: its results first, then all that was said."""

from roundtable_tui.reports.export.markup import (
    bullets,
    document,
    heading,
    line,
    quote,
    section,
    table,
)
from roundtable_tui.reports.export.provenance import byline, caveats, session_title
from roundtable_tui.reports.text.narration import Entry, narrate_session
from roundtable_tui.reports.text.summary import Card, quorum_answer, topic_card
from roundtable_tui.reports.text.tallies import Mark, tallies
from roundtable_tui.session.state import Session, Topic

_LEVELS = {"topic": 3, "round": 4}


def render_transcript(id: str, session: Session) -> str:
    seats = [(seat.name, seat.panel, seat.model, seat.persona) for seat in session.table.seats]
    return document(
        heading(1, session_title(id, session)),
        line(byline(id, session)),
        *caveat_blocks(session),
        section(2, "Results", *(_result(session, topic) for topic in session.topics)),
        section(2, "Seats", table(("Seat", "Panel", "Model", "Persona"), seats)),
        section(
            2,
            "Transcript",
            *(block for entry in narrate_session(session) for block in _told(entry)),
        ),
    )


def caveat_blocks(session: Session) -> list[str]:
    return [line(f"**{caveat}**") for caveat in caveats(session)]


def card_blocks(result: Card) -> list[str]:
    parts = (block for label, lines in result.parts.items() for block in labelled(label, lines))
    return [line(f"**{result.headline}**"), line(result.reason), line(result.basis), *parts]


def labelled(label: str, lines: list[str]) -> list[str]:
    return [line(f"{label}:"), bullets(lines)] if lines else []


def votes_table(topic: Topic) -> str:
    """Each seat's vote in each round."""
    if not (rounds := tallies(topic)):
        return ""
    rows = (
        (seat, *(_mark(tally.marks.get(seat, Mark(None))) for tally in rounds))
        for seat in rounds[-1].marks
    )
    return table(("Seat", *(f"Round {tally.round}" for tally in rounds)), rows)


def _mark(mark: Mark) -> str:
    return f"{mark.vote} ({mark.remark})" if all(mark) else mark.vote or mark.remark


def _result(session: Session, topic: Topic) -> str:
    result = card_blocks(topic_card(session, topic))
    return section(3, topic.question, *result, answer_block(session, topic), votes_table(topic))


def answer_block(session: Session, topic: Topic) -> str:
    """A quorum's whole reply, where its headline holds only the beginning."""
    return quote(quorum_answer(topic) or "") if session.traits.groups_replies else ""


def _told(entry: Entry) -> tuple[str, str]:
    level = _LEVELS.get(entry.kind)
    return heading(level, entry.title) if level else line(f"**{entry.title}**"), quote(entry.body)
