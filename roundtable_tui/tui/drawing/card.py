"""Draws a topic's card: the outcome, the write-up, and below it all that code has recorded."""

from collections.abc import Sequence

from roundtable_tui.reports.text.card import Card
from roundtable_tui.reports.text.concerns import split_sign_off_note
from roundtable_tui.reports.text.wording import CONFIDENCE_MEANING, plain_words
from roundtable_tui.text import as_sentence, one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    Span,
    fit_line,
    justify_line,
    line_width,
    render_box,
    render_box_footer,
    render_paragraph,
    share_rows,
    stack_blocks,
    truncate_line,
    truncate_rows,
    wrap_spans,
)
from roundtable_tui.tui.drawing.marks import outcome_mark, render_heading

_MIN_LABEL_WIDTH = 11
_LABEL_INKS = {
    "Conditions": "success",
    "Dissent": "warning",
    "Risks": "error",
    "Failed": "error",
    "Unseen": "error",
    "Unread": "error",
    "Warning": "warning",
    "Lifted": "success",
    "Write-up": "error",
}
_SHORT_LABELS = {"Already on the branch": "Earlier", "Disagreements": "Sides"}
# These lists come first, in this order, because a small card loses its end.
_FIRST_LABELS = (
    "Proved right",
    "Write-up",
    "Unread",
    "Unseen",
    "Warning",
    "Failed",
    "To take it",
    "Questions",
    "Conditions",
    "Risks",
    "Dissent",
)
# These are left out, because the tally, the workflow pane and the advice show them.
_HIDDEN_LABELS = (
    "To lift it",
    "Positions",
    "Groups",
    "Differences",
    "Steps",
    "Files",
    "Check",
    "If you approve",
    "Summary",
    "Components",
    "Dependencies",
    "Testing",
    "Rollback",
)
# The cells of the card's top edge that go to its corners, its mark and spaces.
_TOP_EDGE_PUNCTUATION_WIDTH = 14
# Beside a long write-up, a body with fewer rows than this only counts its lists.
_MIN_ROWS_FOR_LISTS = 20


def render_frame(card: Card, body: list[Line], width: int, *, has_focus: bool) -> list[Line]:
    """Draw the box. The card's basis goes beside the headline, or else in the bottom edge."""
    title = _render_headline(card)
    border_ink = "primary" if has_focus else outcome_mark(card.outcome)[1]
    if not card.basis:
        return render_box(title, BLANK, body, width, border_ink)
    if len(card.headline) + len(card.basis) + _TOP_EDGE_PUNCTUATION_WIDTH < width:
        return render_box(title, ((card.basis, "muted"),), body, width, border_ink)
    lines = render_box(title, BLANK, body, width, border_ink)
    lines[-1] = render_box_footer(BLANK, ((f" {card.basis} ", "muted"),), width, border_ink)
    return lines


def _render_headline(card: Card) -> Line:
    mark, ink = outcome_mark(card.outcome)
    return ((mark + one_line(card.headline), f"{ink} bold"),)


def render_record(
    card: Card, width: int, rows: int, max_rows: int, read_hint: str = ""
) -> list[Line]:
    """Draw the reason and the lists in `rows`, or in up to `max_rows` if each needs one.

    If that is still too few, the lists are counted instead.
    """
    lists = _lists_with_leads(card)
    if 1 + len(lists) > max_rows:
        return _render_counts(card, width, read_hint)
    blocks = [render_paragraph(as_sentence(card.reason), width)]
    lead_width = max([_MIN_LABEL_WIDTH, *(line_width(lead) + 1 for lead, _ in lists)])
    for lead, texts in lists:
        blocks.append(_render_list(fit_line(lead, lead_width), texts, width, rows))
    return share_rows(blocks, min(rows, max_rows), width)


def _lists_with_leads(card: Card) -> list[tuple[Line, list[str]]]:
    """Each gets a row. So does the first condition's note, which a long text would push out."""
    lists = []
    for label in _shown_labels(card):
        texts = card.lists[label]
        lead = _render_label(label, len(texts))
        if label == "Conditions" and (split := split_sign_off_note(texts[0])):
            text, note = split
            lists += [(lead, [text]), (BLANK, [note, *texts[1:]])]
        else:
            lists.append((lead, texts))
    return lists


def render_answer(
    card: Card, write_up: list[Line], width: int, rows: int, *, read_hint: str, fills: bool
) -> list[Line]:
    """Draw the parts and the write-up, a rule, and the record, in `rows`.

    The record gets its rows first, so no write-up can push it out. With `fills`, all are used.
    """
    record_rows = rows // 3 if rows >= _MIN_ROWS_FOR_LISTS else 0
    if card.write_up:
        # It is finished, so the rows that it leaves are free.
        record_rows = max(record_rows, rows - len(card.parts) - len(write_up) - 2)
    record = render_record(card, width, record_rows, record_rows)
    answer_rows = rows - len(record) - 1
    if answer_rows < 1:
        return _render_counts(card, width, read_hint)

    part_rows = answer_rows // 2
    if card.write_up:
        part_rows = max(part_rows, answer_rows - len(write_up))
    answer = _render_parts(card, width, part_rows) + write_up
    body = truncate_rows(answer, answer_rows, width)
    if fills or len(answer) > answer_rows:
        body += [BLANK] * (answer_rows - len(body))
    hint = ((f" {read_hint}", "primary"),) if read_hint else BLANK
    return [*body, justify_line(BLANK, hint, width, ("─", "border")), *record]


def render_card_in_full(
    card: Card, write_up: list[Line], trace: Sequence[str], width: int
) -> list[Line]:
    outcome = wrap_spans(_render_headline(card), width)
    for part in card.parts:
        outcome += render_paragraph(part.line, width, "", ((f"{part.number}. ", "muted"),))
    blocks = [outcome, write_up]
    for label, texts in card.lists.items():
        blocks.append([render_heading(label, "", width), *_render_bullets(texts, width)])
    judging = [render_heading("How it was judged", "", width)]
    steps = [plain_words(line) for line in trace]
    if not (steps and steps[-1].endswith(card.reason)):
        judging += render_paragraph(as_sentence(card.reason), width)
    if card.basis:
        judging += render_paragraph(card.basis, width, "muted")
    if " confidence" in card.basis:
        judging += render_paragraph(CONFIDENCE_MEANING, width, "muted")
    blocks.append(judging + _render_bullets(steps, width))
    return stack_blocks(block for block in blocks if block)


def _render_bullets(texts: Sequence[str], width: int) -> list[Line]:
    bullet = (("• ", "muted"),)
    return [line for text in texts for line in render_paragraph(text, width, "", bullet)]


def _render_parts(card: Card, width: int, rows: int) -> list[Line]:
    """Draw a row for each part that fits, and a blank one below them."""
    if not card.parts or rows < 3:
        return []
    shown = card.parts if len(card.parts) < rows else card.parts[: rows - 2]
    lines = []
    for part in shown:
        number = (f"{part.number}. ", "muted")
        answer = truncate_line(((f" → {part.answer}", "bold"),), width * 2 // 3)
        question_width = width - len(number[0]) - line_width(answer)
        lines.append((number, *truncate_line(((part.question, ""),), question_width), *answer))
    if hidden := len(card.parts) - len(shown):
        lines.append(((f"… and {pluralize(hidden, 'more part')}", "muted"),))
    return [*lines, BLANK]


def _shown_labels(card: Card) -> list[str]:
    first = [label for label in _FIRST_LABELS if label in card.lists]
    return first + [label for label in card.lists if label not in _FIRST_LABELS + _HIDDEN_LABELS]


def _render_counts(card: Card, width: int, read_hint: str) -> list[Line]:
    """Count every list, as in `3 conditions · 1 dissent`. With none, give the reason."""
    counts = card.caveat_counts
    spans: list[Span] = []
    for label in _shown_labels(card):
        count = counts.get(label, f"{len(card.lists[label])} {label.lower()}")
        if label == "Write-up":
            count = "no write-up"
        elif label == "Proved right":
            count = "outcome recorded"
        spans += [(count, _LABEL_INKS.get(label, "muted")), (" · ", "muted")]
    if not spans:
        return [truncate_line(((as_sentence(card.reason), ""),), width)]
    *lines, last = wrap_spans(tuple(spans[:-1]), width)
    if line_width(last) + len(read_hint) + 2 <= width:
        last = justify_line(last, ((read_hint, "primary"),), width)
    return [*lines, last]


def _render_label(label: str, count: int) -> Line:
    ink = _LABEL_INKS.get(label, "primary")
    name = (_SHORT_LABELS.get(label, label), f"{ink} bold")
    # There may be room for only the first item.
    return (name, (f" ×{count}", ink)) if count > 1 else (name,)


def _render_list(lead: Line, texts: Sequence[str], width: int, rows: int) -> list[Line]:
    lines: list[Line] = []
    # One more than can fit is enough to get an ellipsis.
    for text in texts[: rows + 1]:
        lines += render_paragraph(one_line(text), width, "", lead)
        lead = fit_line(BLANK, line_width(lead))
    return lines
