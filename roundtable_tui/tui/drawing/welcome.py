"""The empty table, before the first question."""

from roundtable_tui.session.table import Table
from roundtable_tui.setup.run_options import Question
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    centre_line,
    fit_line,
    line_width,
    wrap_text,
)
from roundtable_tui.tui.drawing.marks import panel_title
from roundtable_tui.tui.feed import Feed

_EMBLEM: list[Line] = [
    (("●", "option-0"), ("     ", ""), ("●", "option-1")),
    (("╭─────────╮", "primary"),),
    (("●  ", "option-5"), ("│         │", "primary"), ("  ●", "option-2")),
    (("╰─────────╯", "primary"),),
    (("●", "option-4"), ("     ", ""), ("●", "option-3")),
]
_TIPS = {
    "Ask": "Should orders move from PostgreSQL to DynamoDB?",
    "@path": "attaches a file or a folder",
    "/": "lists the commands",
    "/sessions": "opens earlier decisions",
    "/demo": "shows a scripted debate, at no cost",
}
_MOST_PANELS = 6


def describe_call_count(table: Table, *, given_options: bool) -> str:
    seats = len(table.seats)
    if given_options:
        return (
            f"With your options, this question takes {pluralize(seats, 'call')} if the seats agree."
        )
    return f"A question takes {2 * seats + 1} calls if the seats agree, or {seats} with --option."


def render_welcome(feed: Feed, waiting: Question, width: int, height: int) -> list[Line]:
    if not (session := feed.session):
        return []
    table = session.table
    said = [describe_call_count(table, given_options=bool(waiting.options)), *feed.notes]
    if waiting.files:
        said.append(f"Attached to your question: {one_line(', '.join(waiting.files), 200)}")
    if waiting.options:
        said.append(f"Your options: {one_line(' · '.join(waiting.options), 200)}")
    tips: list[Line] = [((f"{key:>9}  ", "primary"), (tip, "")) for key, tip in _TIPS.items()]
    parts: list[list[Line]] = [
        [(("What should the table decide?", "bold"),)],
        _aligned(roster(table)),
        [((row, "muted"),) for text in said for row in wrap_text(text, min(width, 100))],
    ]
    for part, at in ((_aligned(tips), 3), (_EMBLEM, 0)):
        if sum(len(each) + 1 for each in (*parts, part)) <= height + 1:
            parts.insert(at, part)
    lines = [centre_line(line, width) for part in parts for line in (BLANK, *part)][1:]
    return [*[BLANK] * ((height - len(lines)) // 2), *lines]


def roster(table: Table) -> list[Line]:
    lines: list[Line] = []
    for index, (panel, seats) in enumerate(list(table.panels.items())[:_MOST_PANELS]):
        names = ", ".join(seat.name for seat in seats) if len(seats) < 4 else f"{len(seats)} seats"
        models = ", ".join(dict.fromkeys(seat.model for seat in seats))
        title = fit_line((("● ", f"option-{index}"), (panel_title(panel or "table"), "bold")), 16)
        lines.append(
            (*title, *fit_line(((f" {names}", ""),), 16), (f" {one_line(models, 40)}", "muted"))
        )
    if (more := len(table.panels) - _MOST_PANELS) > 0:
        lines.append(((f"  and {pluralize(more, 'more panel')}", "muted"),))
    return lines


def _aligned(lines: list[Line]) -> list[Line]:
    widest = max(map(line_width, lines))
    return [fit_line(line, widest) for line in lines]
