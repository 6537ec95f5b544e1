"""Draws what the user needs in order to decide: the reason, each side's case and the concerns."""

from collections.abc import Sequence

from roundtable_tui.consensus.blockers import BLOCKING_STANDINGS
from roundtable_tui.consensus.facts import Concern, Evidence
from roundtable_tui.consensus.verdict import Condition
from roundtable_tui.reports.text.card_lists import best_argument, option_backers
from roundtable_tui.reports.text.concerns import list_conditions
from roundtable_tui.reports.text.unseen import list_unseen
from roundtable_tui.reports.text.wording import plain_words
from roundtable_tui.session.state import Session
from roundtable_tui.session.topic import Option, Topic
from roundtable_tui.text import as_sentence, one_line, pluralize
from roundtable_tui.tui.drawing.concerns import (
    concern_standing,
    open_concerns,
    render_concern,
)
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    INDENT,
    Line,
    Span,
    justify_line,
    render_paragraph,
    stack_blocks,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import DIFFERENCE_MARK, render_heading
from roundtable_tui.tui.drawing.parts import is_decided, render_panels, render_state
from roundtable_tui.tui.drawing.quotations import render_quotations
from roundtable_tui.tui.drawing.tally import (
    render_option_details,
    render_option_reasons,
    render_option_row,
)
from roundtable_tui.tui.feed import Feed


def render_part_heading(feed: Feed, topic: Topic, shown: Topic, width: int) -> list[Line]:
    """Draw a tab for each part, with the mark of its state, and the question of the one shown."""
    tabs: list[Span] = []
    for part in topic.parts:
        label, ink = render_state(feed, part)
        if part is shown:
            ink += " reverse bold"
        tabs.append((f" {part.part} {label[0]} ", ink))
    decided = sum(map(is_decided, topic.parts))
    progress = ((f"{decided} of {len(topic.parts)} decided", "muted"),)
    question = render_paragraph(one_line(shown.question), width, "primary bold")
    return [justify_line((("Part ", "muted"), *tabs), progress, width), *question]


def render_evidence(feed: Feed, topic: Topic, width: int) -> list[Line]:
    """Draw why the topic needs the user, then the options or the moderator's questions."""
    assert feed.session
    concerns = open_concerns(feed, topic)
    blocking = [
        concern
        for standing in BLOCKING_STANDINGS
        for concern in concerns
        if concern_standing(feed, concern) == standing
    ]
    lines = _render_cause(feed, topic, blocking, width)
    if not topic.options:
        for number, question in enumerate(topic.questions, 1):
            lines += render_paragraph(question, width, "", ((f"{number}. ", "primary bold"),))
        return lines
    for option in topic.options.values():
        lines.append(render_option_row(feed, topic, option, width))
        if argument := _format_argument(feed.session, topic, option, width):
            lines += truncate_rows(render_paragraph(argument, width, "muted", INDENT), 3, width)
        lines += render_quotations(_backing_quotations(topic, option), width, INDENT, in_full=False)
    if topic.part and (panels := render_panels(feed, topic, width)):
        lines.append(panels)
    lines += _render_differences(topic, width)
    leading_option = topic.verdict.option if topic.verdict else None
    others = [concern for concern in concerns if concern not in blocking]
    others.sort(key=lambda concern: concern.option != leading_option)
    title = "Other concerns" if blocking else "Open concerns"
    return lines + _render_concern_section(feed, title, others, width)


def render_option_case(
    feed: Feed,
    topic: Topic,
    option_id: str,
    width: int,
    *,
    offered: Sequence[Condition] = (),
    are_dropped: bool = False,
) -> list[Line]:
    """Draw one option in full, with every open concern against it.

    `offered` is what choosing it would keep as conditions or, with `are_dropped`, would not.
    """
    assert feed.session
    option = topic.options[option_id]
    lines = [render_option_row(feed, topic, option, width), *render_option_details(option, width)]
    lines += render_unseen(feed.session.whole_of(topic), width)
    lines += _render_offered_conditions(topic, offered, width, are_dropped=are_dropped)
    concerns = [concern for concern in open_concerns(feed, topic) if concern.option == option_id]
    lines += _render_concern_section(feed, f"Concerns against {option_id}", concerns, width)
    if not concerns:
        lines += [BLANK, (("✓ ", "success"), ("No concern stands against it.", ""))]
    # Last, so that they never push a concern out of a small dialog.
    if reasons := render_option_reasons(option, width):
        lines += [BLANK, render_heading("From the drafts", "", width), *reasons]
    return lines


def render_unseen(topic: Topic, width: int) -> list[Line]:
    lines: list[Line] = []
    for text in list_unseen(topic.unseen):
        lines += render_paragraph(text, width, "", (("Unseen ", "error bold"),))
    return lines


def _render_offered_conditions(
    topic: Topic, offered: Sequence[Condition], width: int, *, are_dropped: bool
) -> list[Line]:
    if not offered:
        return []
    title, mark = "Kept as conditions", ("+ ", "success")
    if are_dropped:
        title, mark = "Dropped", ("✗ ", "error")
    lines = [BLANK, render_heading(title, "", width)]
    for text in list_conditions(offered, topic.concerns.values()):
        lines += render_paragraph(text, width, "", (mark,))
    return lines


def _render_cause(feed: Feed, topic: Topic, blocking: list[Concern], width: int) -> list[Line]:
    """What blocks the decision comes first, as a small dialog shows only its first rows."""
    assert feed.session
    whole = feed.session.whole_of(topic)
    reason: list[Line] = []
    if topic.verdict:
        reason += render_paragraph(as_sentence(plain_words(topic.verdict.reason)), width, "bold")
    gaps = render_unseen(whole, width)
    for seat, error in topic.failures().items():
        failure = render_paragraph(f"{seat} failed: {error}", width, "error", (("✗ ", "error"),))
        gaps += truncate_rows(failure, 2, width)
    if not blocking:
        return [*reason, *gaps, BLANK] if reason or gaps else []

    if gaps:
        counts = {
            "failed seat": len(topic.failures()),
            "unseen item": len(list_unseen(whole.unseen)),
        }
        below = " and ".join(pluralize(count, noun) for noun, count in counts.items() if count)
        reason.append(((f"✗ Below: {below}", "error"),))
    concerns = [render_concern(feed, concern, width, in_full=True) for concern in blocking]
    return [*stack_blocks(block for block in (reason, *concerns, gaps) if block), BLANK]


def _format_argument(session: Session, topic: Topic, option: Option, width: int) -> str:
    """Format the case for an option as `who: text`, or return "" if nobody has made one."""
    backers = option_backers(session, topic, option.id)
    if session.traits.groups_replies and backers:
        names = ", ".join(backers)
        if len(names) >= width:
            names = pluralize(len(backers), "seat")
        return f"{names}: {one_line(option.description or option.title)}"
    if argument := best_argument(topic, option.id):
        seat, reasoning = argument
        return f"{seat}: {one_line(reasoning)}"
    if reasons := option.details.get("For"):
        return f"For: {one_line(reasons)}"
    if option.description and option.details:
        return f"Proposed by {option.by}: {one_line(option.description)}"
    return ""


def _backing_quotations(topic: Topic, option: Option) -> Evidence:
    """Return what the ballot with the best argument for an option quotes."""
    argument = best_argument(topic, option.id)
    return topic.signals()[argument[0]].evidence if argument else ()


def _render_differences(topic: Topic, width: int) -> list[Line]:
    if not (topic.round and topic.round.differences):
        return []
    lines = [BLANK, render_heading("Differences", "", width)]
    for difference in topic.round.differences:
        lines += render_paragraph(one_line(difference), width, "", DIFFERENCE_MARK)
    return lines


def _render_concern_section(
    feed: Feed, title: str, concerns: list[Concern], width: int
) -> list[Line]:
    if not concerns:
        return []
    lines = [BLANK, render_heading(title, "", width)]
    for concern in concerns:
        lines += render_concern(feed, concern, width, in_full=True)
    return lines
