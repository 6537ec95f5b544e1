"""Draws a question's parts: for each, its question, leading option, tally, panels and state."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, assert_never

from roundtable_tui.reports.text.wording import plain_words
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import as_sentence, one_line, pluralize
from roundtable_tui.tui.drawing.concerns import open_concerns
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_HEIGHT,
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    Span,
    fit_line,
    join_spans,
    justify_line,
    line_width,
    render_bar,
    render_box,
    render_paragraph,
    stack_blocks,
    truncate_line,
)
from roundtable_tui.tui.drawing.marks import (
    option_ink,
    outcome_mark,
    panel_title,
    render_heading,
    severity_mark,
    vote_chip,
    vote_letter,
)
from roundtable_tui.tui.drawing.tally import (
    count_votes,
    find_support,
    format_progress,
    render_options_tally,
    render_support,
)
from roundtable_tui.tui.feed import Feed
from roundtable_tui.wrapping import cell_width

_STATE_WIDTH = 12
_SUPPORT_WIDTH = 24
_MIN_LEADER_WIDTH = 12
_MIN_PANELS_WIDTH = 22
_SHORT_BAR_WIDTH = 4
_SHORT_SUPPORT_WIDTH = 10
_MIN_WIDTH_FOR_LONG_BAR = 100
_LEAD: Line = (("  ", ""),)
# What an open part waits for.
_OPEN_LABELS = {"mitigate": "answering", "review": "in review"}
# Of the panels that hold no option.
_POSITION_LABELS = {"split": "split", "absent": "absent", "abstains": "abstain"}


class _Columns(NamedTuple):
    """The widths of the text on a part's one row."""

    question: int
    leader: int
    panels: int


def render_parts(feed: Feed, topic: Topic, width: int, rows: int | None) -> list[Line]:
    """Give each part up to three of the `rows`. With None, draw every option in full."""
    if not topic.parts:
        return []
    if rows is None:
        blocks = [render_part_in_full(feed, part, width) for part in topic.parts]
        return stack_blocks([*blocks, *_render_agreed(topic, width)])
    rows_each = (rows - BOX_FRAME_HEIGHT) // len(topic.parts)
    if rows_each < 2:
        return _render_as_rows(feed, topic, width, rows)
    body: list[Line] = []
    for part in topic.parts:
        body += _render_block(feed, part, width - BOX_FRAME_WIDTH, rows_each)
    badge = ((_format_summary(feed, topic), "muted"),)
    return render_box((("Parts", "bold"),), badge, body, width, "border")


def render_part_in_full(feed: Feed, part: Topic, width: int) -> list[Line]:
    """Draw a part's question, why it stands as it does, its panels, and every option."""
    state = render_state(feed, part)
    title = ((f"PART {part.part} ", "primary bold"),)
    lines = [justify_line(title, (SPACE, state), width, ("─", "border"))]
    lines += render_paragraph(one_line(part.question), width, "bold")
    if part.verdict:
        lines += render_paragraph(as_sentence(plain_words(part.verdict.reason)), width)
    for position, names in _group_panels(feed, part).items():
        lead = (_render_position(position), (": ", "muted"))
        lines += render_paragraph(", ".join(names), width, "muted", lead)
    return [*lines, BLANK, *render_options_tally(feed, part, width, in_full=True)]


def render_options_by_part(topic: Topic, width: int) -> list[Line]:
    """Draw a row for every option of every part, with the number of seats behind it."""
    blocks = []
    for part in topic.parts:
        rows = []
        for id, option in part.options.items():
            ink = "bold" if option is part.decision else ""
            title = (vote_letter(id, part.part), (f" {one_line(option.title)}", ink))
            votes = count_votes(part, id)
            rows.append(justify_line(title, ((str(votes), "" if votes else "muted"),), width))
        blocks.append(rows)
    return stack_blocks(blocks)


def is_decided(part: Topic) -> bool:
    """Tell whether a part has its decision, or a ruling that only waits to be recorded as one."""
    return part.chosen_option is not None and not part.wants_round


def render_state(feed: Feed, part: Topic) -> Span:
    """Draw a mark and a word or two for where a part stands."""
    state = part.state
    match state:
        case "preparing":
            return ("○ next round", "muted")
        case "voting" | "counting" | "unresolved":
            return _render_open_state(feed, part)
        case "escalated":
            return _with_mark(state, "your call")
        case "halted":
            return _with_mark(state, "halted")
        case "deferred" | "reopened":
            return _with_mark(state, state)
        case "decided" | "building" | "synthesized" | "reviewed":
            return _with_mark("decided", "by you" if part.ruling else "decided")
        case _:
            assert_never(state)


def _render_open_state(feed: Feed, part: Topic) -> Span:
    if part.ruling:
        return _with_mark("decided", "by you")
    if not feed.is_debating:
        return _with_mark("paused", "stopped")
    if part.verdict is None:
        return ("● voting", "primary")
    return (f"● {_OPEN_LABELS.get(part.verdict.next or '', 'unresolved')}", "warning")


def _with_mark(outcome: str, label: str) -> Span:
    mark, ink = outcome_mark(outcome)
    return (mark + label, ink)


def _format_summary(feed: Feed, topic: Topic) -> str:
    decided = sum(map(is_decided, topic.parts))
    notes = [f"{decided} of {len(topic.parts)} decided"]
    if topic.all_concerns:
        notes.append(pluralize(len(topic.all_concerns), "concern"))
    if progress := format_progress(feed, topic):
        notes.append(progress)
    return " · ".join(notes)


def _render_as_rows(feed: Feed, topic: Topic, width: int, rows: int) -> list[Line]:
    """Give each part one row. If not all fit, the decided ones are left out first."""
    kept = sorted(topic.parts, key=is_decided)[: max(0, rows - 1)]
    numbers = {part.part for part in kept}
    summary = _format_summary(feed, topic)
    if hidden := len(topic.parts) - len(kept):
        summary += f" · {hidden} more in /details"
    columns = _measure_columns(topic, width - 2)
    lines = [render_heading("Parts", summary, width - 2)]
    lines += [_render_row(feed, part, columns) for part in topic.parts if part.part in numbers]
    return [(SPACE, *line) for line in lines]


def _measure_columns(topic: Topic, width: int) -> _Columns:
    """Give the questions what the options do not need, and the panels what is left, if enough."""
    text_width = width - _SHORT_SUPPORT_WIDTH - _STATE_WIDTH - 2
    # A letter and a mark take four cells, and a number and a gap three.
    titles = [
        cell_width(title) + 4 for part in topic.parts for title in part.option_titles.values()
    ]
    leader = min(text_width // 2, max([_MIN_LEADER_WIDTH, *titles]))
    question = max(cell_width(part.question) + 3 for part in topic.parts)
    panels = text_width - leader - question
    if panels < _MIN_PANELS_WIDTH:
        return _Columns(text_width - leader, leader, 0)
    return _Columns(question, leader, panels)


def _render_row(feed: Feed, part: Topic, columns: _Columns) -> Line:
    # On rows that touch, chips would run together.
    leader = _render_leader(feed, part, vote_letter)
    panels = (SPACE, *render_panels(feed, part, columns.panels - 1)) if columns.panels else BLANK
    return (
        *fit_line(_render_question(part, ""), columns.question - 1),
        SPACE,
        *justify_line(leader, _render_marks(feed, part, 1), columns.leader),
        *fit_line(panels, columns.panels),
        SPACE,
        *fit_line(_render_short_support(feed, part), _SHORT_SUPPORT_WIDTH),
        SPACE,
        *fit_line((render_state(feed, part),), _STATE_WIDTH),
    )


def _render_block(feed: Feed, part: Topic, width: int, rows: int) -> list[Line]:
    """Draw the question and state, then the leader and its support. Panels go where they fit."""
    leaders = _find_leaders(feed, part)
    support, right_width = _render_short_support(feed, part), _STATE_WIDTH
    if width >= _MIN_WIDTH_FOR_LONG_BAR:
        right_width = _SUPPORT_WIDTH
        support = render_support(feed, part, leaders[0], right_width) if leaders else BLANK
    state = fit_line((render_state(feed, part),), right_width)
    heading = justify_line(_render_question(part, "bold"), state, width)
    right = (*_render_marks(feed, part, 2), *fit_line(support, right_width))
    leader = (*_LEAD, *_render_leader(feed, part, vote_chip))
    if rows > 2:
        panels = render_panels(feed, part, width - line_width(_LEAD))
        return [heading, justify_line(leader, right, width), (*_LEAD, *panels)]
    leader_width = (width - right_width) // 2 + 2
    panels = render_panels(feed, part, width - leader_width - line_width(right) - 2)
    return [heading, justify_line((*fit_line(leader, leader_width), SPACE, *panels), right, width)]


def _render_question(part: Topic, ink: str) -> Line:
    return ((f"{part.part} ", "primary bold"), (one_line(part.question), ink))


def _find_leaders(feed: Feed, part: Topic) -> list[str]:
    """Return the winner of the count, or else the best-backed options, if any has a vote."""
    verdict = feed.current_verdict_of(part)
    if verdict is None:
        return []
    if verdict.option:
        return [verdict.option]
    ranks = {id: (verdict.tally.get(id, 0), count_votes(part, id)) for id in part.options}
    best = max(ranks.values(), default=None)
    return [id for id, rank in ranks.items() if rank == best and any(rank)]


def _render_leader(feed: Feed, part: Topic, draw_id: Callable[[str], Span]) -> Line:
    leaders = _find_leaders(feed, part)
    if not leaders:
        return (("no votes", "muted"),)
    if len(leaders) > 1:
        return (*join_spans(map(draw_id, leaders)), (" tied", "muted"))
    [id] = leaders
    return (draw_id(id), (f" {one_line(part.options[id].title)}", ""))


def _render_marks(feed: Feed, part: Topic, limit: int) -> Line:
    """Mark the worst open concerns against the leading options."""
    leaders = _find_leaders(feed, part)
    concerns = [concern for concern in open_concerns(feed, part) if concern.option in leaders]
    return tuple(severity_mark(concern.severity) for concern in concerns[:limit])


def _render_short_support(feed: Feed, part: Topic) -> Line:
    leaders = _find_leaders(feed, part)
    support = find_support(feed, part, leaders[0]) if leaders else None
    if support is None:
        return render_bar(0, _SHORT_BAR_WIDTH, "")
    bar = render_bar(support.fraction, _SHORT_BAR_WIDTH, option_ink(leaders[0]))
    return (*bar, (f" {support.amount:g}", "bold"), (f"/{support.total:g}", "muted"))


def _group_panels(feed: Feed, part: Topic) -> dict[str, list[str]]:
    """Name the panels behind each option, the winner first, and then those that hold none."""
    verdict = feed.current_verdict_of(part)
    if verdict is None or part.round is None:
        return {}
    is_judged = feed.recorded_verdict_of(part) is not None
    voters = part.signals()
    names = defaultdict(list)
    for panel, position in verdict.panels.items():
        # Until the round is judged, a panel that holds nothing may only be waiting for a ballot.
        has_voted = all(seat.name in voters for seat in part.round.table.panels[panel])
        if position.option or is_judged or has_voted:
            names[position.option or position.state].append(panel_title(panel or "table"))
    order = [*sorted(part.options, key=lambda id: id != verdict.option), *_POSITION_LABELS]
    return {position: names[position] for position in order if position in names}


def render_panels(feed: Feed, part: Topic, width: int) -> Line:
    """Name the panels that hold each position. To fit, count them instead, from the end."""
    groups = list(_group_panels(feed, part).items())
    for named in range(len(groups), -1, -1):
        line = BLANK
        for index, (position, names) in enumerate(groups):
            line += ((" · ", "muted"), *_render_group(position, names, is_named=index < named))
        if line_width(line[1:]) <= width:
            break
    return truncate_line(line[1:], width)


def _render_group(position: str, names: list[str], *, is_named: bool) -> Line:
    """Draw `A: UX, Data` or `2 for A`, and likewise `abstain: Security` or `1 abstains`."""
    label, ink = _render_position(position)
    if is_named:
        return ((label, ink), (f": {', '.join(names)}", "muted"))
    if position not in _POSITION_LABELS:
        return ((f"{len(names)} for ", "muted"), (label, ink))
    return ((f"1 {position}" if len(names) == 1 else f"{len(names)} {label}", ink),)


def _render_position(position: str) -> Span:
    if label := _POSITION_LABELS.get(position):
        return (label, {"split": "warning", "absent": "error"}.get(position, "muted"))
    return vote_letter(position)


def _render_agreed(topic: Topic, width: int) -> list[list[Line]]:
    if not topic.framing.agreed:
        return []
    lines = [render_heading("Not disputed", "", width)]
    for point in topic.framing.agreed:
        lines += render_paragraph(one_line(point), width, "", (("• ", "muted"),))
    return [lines]
