"""The team's signal board: each candidate, and its signals on their way to consensus."""

import math

from roundtable_tui.reports.text.builds import earlier_built_decisions
from roundtable_tui.reports.text.summary import option_backers
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    render_box,
    render_paragraph,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import option_ink, vote_chip

_INDENT: Line = (("    ", ""),)


def board(session: Session, topic: Topic, width: int, rows: int | None) -> list[Line]:
    """With no `rows`, every description in full."""
    seats, inner = len(session.table.seats), width - 4
    needed = math.ceil(seats * 4 / 5)
    built = [
        render_paragraph(one_line(title), inner, "muted", (("✓ built  ", "success"),))[0]
        for title in earlier_built_decisions(session, topic)[-2:]
    ]
    held = {id: option_backers(session, topic, id) for id in topic.options}
    room = len(held) * 100 if rows is None else max(1, rows - 2 - len(built))
    leading = sorted(held, key=lambda id: -len(held[id]))[:room]
    body: list[Line] = []
    for option in (each for each in topic.options.values() if each.id in leading):
        names = held[option.id]
        meter = _meter(option.id, len(names), needed, seats)
        who = fit_line(((", ".join(names), "muted"),), inner // 3 - 1) if names else BLANK
        title = (vote_chip(option.id), (f" {one_line(option.title)}", "bold"))
        body.append(justify_line(title, (*who, (" ", ""), *meter), inner))
        if rows is None and title[1] not in body[-1]:
            body += render_paragraph(one_line(option.title), inner, "bold", _INDENT)
        if option.description:
            about = render_paragraph(one_line(option.description), inner, "muted", _INDENT)
            body += truncate_rows(about, room // len(leading) - 1, inner)
    body = body or [(("The lead opens with candidates.", "muted"),)]
    is_agreed = any(len(names) >= needed for names in held.values())
    goal = ("✓ consensus", "success bold") if is_agreed else (f"needs {needed} of {seats}", "muted")
    hidden = len(held) - len(leading)
    name = (("Signal board", "bold"), (f" {hidden} more" * bool(hidden), "muted"))
    return render_box(name, (goal,), [*built, *body], width, "success" if is_agreed else "border")


def _meter(option: str, held: int, needed: int, seats: int) -> Line:
    """A mark for each seat, with a bar where consensus begins."""
    marks = [("● ", option_ink(option)) if at < held else ("○ ", "muted") for at in range(seats)]
    marks.insert(needed, ("┃ ", "success" if held >= needed else "border"))
    figure = ((f"{held}", "bold"), (f" of {seats}", "muted"))
    return (*(marks if seats <= 10 else BLANK), *figure)
