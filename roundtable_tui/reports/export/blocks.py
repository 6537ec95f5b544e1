"""Markdown blocks that the transcript, the ADR and the spec have in common."""

from collections.abc import Collection

from roundtable_tui.reports.export.markup import bullets, line, nested, quote, section, table
from roundtable_tui.reports.export.provenance import session_caveats
from roundtable_tui.reports.text.card import Card
from roundtable_tui.reports.text.summary import quorum_answer
from roundtable_tui.reports.text.tallies import SeatVote, Tally, tally_rounds
from roundtable_tui.reports.text.wording import document_card
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import split_words

# A card's labels are short, to fit a terminal. A document has room to say more.
_HEADINGS = {
    "Unseen": "What the seats did not see",
    "Risks": "Open risks",
    "Ruled out": "Against the other options",
    "Agreed": "What no draft disputed",
    "Not covered": "Drafts left out",
    "Failed": "Seats that failed",
    "No ballot": "Seats that gave no ballot",
    "Lifted": "Concerns that were lifted",
    "Write-up": "No write-up",
}
_EXPLANATIONS = {"Conditions": "Each is binding, and still to be met."}
# These say whether the decision still holds, so they go beside it and not after the write-up.
STATUS_LABELS = ("Proved right", "Superseded by", "Supersedes", "To supersede")
# How the headings and the outcome that code writes begin.
_RECORD_WORDS = ("decided", "conditions", "dissent", "failed", "unseen")


def status_lines(card: Card) -> list[str]:
    return [f"{label}: {item}" for label in STATUS_LABELS for item in card.lists.get(label, [])]


def list_heading(label: str) -> str:
    return _HEADINGS.get(label, label)


def caveat_blocks(session: Session) -> list[str]:
    return [line(f"**{caveat}**") for caveat in session_caveats(session)]


def outcome_blocks(card: Card) -> list[str]:
    """Return what was decided and on what vote, for above the write-up."""
    card = document_card(card)
    rows = []
    for part in card.parts:
        answer = part.card.headline.removeprefix("Decided: ")
        rows.append((str(part.number), part.question, answer, part.card.reason))
    return [
        line(f"**{card.headline}**"),
        *map(line, status_lines(card)),
        table(("Part", "Question", "Answer", "Why"), rows) if rows else "",
        line(f"{card.grounds} {card.notice}"),
    ]


def list_sections(card: Card, level: int, leave_out: Collection[str] = ()) -> list[str]:
    return [
        section(level, list_heading(label), _EXPLANATIONS.get(label, ""), bullets(items))
        for label, items in card.lists.items()
        if label not in leave_out and label not in STATUS_LABELS
    ]


def answer_blocks(session: Session, topic: Topic, card: Card, level: int) -> list[str]:
    """Return the write-up or, without one, the words of what was chosen.

    `level` is that of the sections that follow. The write-up's headings are all deeper, so none
    of them can pass for one of those.
    """
    if card.write_up:
        return [nested(card.write_up, level + 1, _credit_moderator)]
    return [quote(text) for text in chosen_texts(session, topic)]


def _credit_moderator(title: str) -> str:
    """Mark a write-up's heading that reads like one of those which code writes."""
    words = split_words(title)
    if words and words[0] in _RECORD_WORDS:
        return f"The moderator says: {title}"
    return title


def chosen_texts(session: Session, topic: Topic) -> list[str]:
    """Return a quorum's whole answer, or else the description of each option that is decided."""
    if session.traits.groups_replies:
        answer = quorum_answer(topic)
        return [answer] if answer else []
    texts = []
    for part in topic.parts_or_whole:
        if part.decision and part.decision.description:
            prefix = f"Part {part.part}: " if part.part else ""
            texts.append(prefix + part.decision.description)
    return texts


def result_blocks(session: Session, topic: Topic, card: Card, level: int) -> list[str]:
    """Return the outcome, the answer, and then a section at `level` for each list."""
    answer = answer_blocks(session, topic, card, level)
    return [*outcome_blocks(card), *answer, *list_sections(card, level)]


def labelled_list(label: str, items: list[str]) -> list[str]:
    """Return a label and its bullets, or no blocks if there are no items."""
    return [line(f"{label}:"), bullets(items)] if items else []


def votes_table(topic: Topic) -> str:
    """Return a table with a row for each seat, and a column for each round or each part."""
    # A review's votes stand with its findings.
    if topic.round is None or topic.review:
        return ""
    if topic.parts:
        columns = {f"Part {part.part}": tally_rounds(part) for part in topic.parts}
    else:
        columns = {f"Round {tally.round}": [tally] for tally in tally_rounds(topic)}
    rows = []
    for seat in topic.round.table.seats:
        cells = [_votes_cell(seat.name, tallies) for tallies in columns.values()]
        rows.append([seat.name, *cells])
    return table(["Seat", *columns], rows)


def _votes_cell(seat: str, tallies: list[Tally]) -> str:
    # A seat that joined later has no vote in the first rounds.
    return " → ".join(_format_vote(each.votes[seat]) for each in tallies if seat in each.votes)


def _format_vote(seat_vote: SeatVote) -> str:
    vote, remark = seat_vote
    if vote and remark:
        return f"{vote} ({remark})"
    return vote or remark
