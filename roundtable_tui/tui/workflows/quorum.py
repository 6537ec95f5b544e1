"""A quorum's result: its groups of replies, where they differ, and the whole answer."""

from roundtable_tui.reports.text.summary import full_answer, option_backers
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    Line,
    render_box,
    render_paragraph,
    share_rows,
    simplify_markdown,
)
from roundtable_tui.tui.drawing.marks import vote_chip


def groups(session: Session, topic: Topic, width: int, rows: int | None) -> list[Line]:
    """With no `rows`, nothing is shortened."""
    inner, answer = width - 4, full_answer(topic)
    parts = [render_paragraph(simplify_markdown(answer), inner)] if answer else []
    for option in topic.options.values():
        if seats := option_backers(session, topic, option.id):
            said = "this answer" if option is topic.decision else option.description or option.title
            who = ", ".join(seats)
            if rows is not None:
                # The names must leave room for what was said.
                who = who if len(who) < inner * 2 // 3 else pluralize(len(seats), "seat")
                said = one_line(said, 2000)
            lead = (vote_chip(option.id), (" ", ""))
            parts.append(render_paragraph(f"{who}: {said}", inner, "muted" if answer else "", lead))
    for difference in topic.round.differences if topic.round else ():
        parts.append(
            render_paragraph(one_line(difference), inner, "muted", ((" ≠  ", "warning bold"),))
        )
    if not parts:
        return []
    if rows is None:
        return [line for part in parts for line in (*part, ())]
    title = "Merged answer" if topic.synthesis is not None else "Answer" if answer else "Groups"
    room = max(1, rows - 2)
    body = share_rows(parts[:room], room, inner)
    return render_box(((title, "bold"),), (("/answer", "muted"),), body, width, "border")
