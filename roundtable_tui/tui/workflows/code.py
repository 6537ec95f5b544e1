"""The code workflow's approaches, as cards side by side."""

from roundtable_tui.reports.text.summary import option_backers
from roundtable_tui.session.state import USER, Option, Session, Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    render_box,
    render_paragraph,
    share_rows,
    split_by_weight,
)
from roundtable_tui.tui.drawing.marks import option_ink, render_heading, vote_chip

_NARROWEST = 25
_MARKS = {"rationale": ("+ ", "success"), "risks": ("! ", "error")}


def ballot_count(session: Session, topic: Topic) -> str:
    """`ballot 2 of 5`. The count starts again when the person steps in."""
    rounds = topic.live_rounds
    since = max((index for index, round in enumerate(rounds) if round.requested), default=0)
    most = session.algorithm_of(topic).project_level.unresolved_rounds
    return f"ballot {len(rounds) - since} of {most}" if rounds else ""


def cards(session: Session, topic: Topic, width: int, rows: int | None) -> list[Line]:
    """As many as fit, the best backed and the newest first. With no `rows`, all, in full."""
    options = list(topic.options.values())
    if rows is None:
        bodies = (_body(session, topic, option, width - 4, None) for option in options)
        pairs = zip(options, bodies, strict=True)
        return [line for option, body in pairs for line in _card(topic, option, body, width)]
    if not options:
        return []
    ranked = sorted(options, key=lambda each: len(option_backers(session, topic, each.id)))[::-1]
    ranked.sort(key=lambda each: each is not topic.decision and each is not options[-1])
    shown = [each for each in options if each in ranked[: max(1, width // _NARROWEST)]]
    widths = split_by_weight(width, [1] * len(shown))
    filled = [
        _body(session, topic, option, wide - 4, rows - 3)
        for option, wide in zip(shown, widths, strict=True)
    ]
    tallest = max(map(len, filled))
    boxes = [
        _card(topic, option, [*body[:-1], *[BLANK] * (tallest - len(body)), body[-1]], wide)
        for option, body, wide in zip(shown, filled, widths, strict=True)
    ]
    hidden = len(options) - len(shown)
    aside = [ballot_count(session, topic), f"{hidden} more" * bool(hidden), "/proposals"]
    title = render_heading("Proposals", " · ".join(filter(None, aside)), width - 2)
    return [((" ", ""), *title), *(sum(parts, BLANK) for parts in zip(*boxes, strict=True))]


def _card(topic: Topic, option: Option, body: list[Line], width: int) -> list[Line]:
    badge: Line = (("✓ chosen", "success bold"),) if option is topic.decision else BLANK
    is_late = list(topic.options).index(option.id) >= 3
    origin = " yours" if option.by == USER else " alternative" * is_late
    ink = "success" if badge else option_ink(option.id)
    return render_box(
        (vote_chip(option.id), (origin * (not badge), "muted")), badge, body, width, ink
    )


def _body(
    session: Session, topic: Topic, option: Option, width: int, rows: int | None
) -> list[Line]:
    """It ends with the row of its votes."""
    parts = [render_paragraph(one_line(option.title), width, "bold")]
    parts += [render_paragraph(one_line(option.description), width)] if option.description else []
    for label, text in option.details.items():
        if label.casefold() == "complexity":
            parts.append(
                render_paragraph(f"{label}: {one_line(text)}", width, "muted", (("◔ ", "muted"),))
            )
            continue
        mark = _MARKS.get(label.casefold(), ("± ", "warning"))
        named = f"{label}: " * (rows is None)
        parts.append(render_paragraph(named + one_line(text), width, "muted", (mark,)))
    seats = option_backers(session, topic, option.id)
    who = ", ".join(seats) if len(", ".join(seats)) + len(seats) < width else ""
    votes: Line = (
        ("●" * len(seats), option_ink(option.id)),
        ("○" * (len(session.table.seats) - len(seats)), "border"),
        (f" {who or pluralize(len(seats), 'vote')}", "bold" if seats else "muted"),
    )
    if rows is None:
        return [*(line for part in parts for line in part), votes]
    title, rest = parts[0][:2], parts[1:]
    room = max(0, rows - 1 - len(title))
    return [*share_rows(parts[:1], 2, width), *share_rows(rest[:room], room, width), votes]
