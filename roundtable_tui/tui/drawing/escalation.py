"""What the person needs in order to rule: the trigger, each side's case, and the open concerns."""

from roundtable_tui.consensus.facts import Concern
from roundtable_tui.reports.text.summary import best_argument, option_backers
from roundtable_tui.session.state import Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph, truncate_rows
from roundtable_tui.tui.drawing.marks import as_sentence, render_heading
from roundtable_tui.tui.drawing.tally import concern_lines, gravest_first, option_row
from roundtable_tui.tui.feed import Feed

_INDENT: Line = (("    ", ""),)


def render_evidence(feed: Feed, topic: Topic, width: int) -> list[Line]:
    lines = (
        render_paragraph(as_sentence(topic.verdict.reason), width, "bold") if topic.verdict else []
    )
    for seat, error in topic.failures().items():
        failed = render_paragraph(f"{seat} failed: {error}", width, "error", (("✗ ", "error"),))
        lines += truncate_rows(failed, 2, width)
    lines += [BLANK] if lines else []
    if not topic.options:
        for number, question in enumerate(topic.questions, 1):
            lines += render_paragraph(question, width, "", ((f"{number}. ", "primary bold"),))
        return lines
    is_quorum = feed.session is not None and feed.session.traits.groups_replies
    for option in topic.options.values():
        lines.append(option_row(feed, topic, option, width))
        best = best_argument(topic, option.id)
        if is_quorum and feed.session and (seats := option_backers(feed.session, topic, option.id)):
            who = ", ".join(seats)
            who = who if len(who) < width else pluralize(len(seats), "seat")
            best = (who, option.description or option.title)
        elif not best and option.description and option.details:
            best = (f"Proposed by {option.by}", option.description)
        if best:
            argument = render_paragraph(f"{best[0]}: {one_line(best[1])}", width, "muted", _INDENT)
            lines += truncate_rows(argument, 3, width)
    if differences := topic.round.differences if topic.round else ():
        lines += [BLANK, render_heading("Differences", "", width)]
        for difference in differences:
            lines += render_paragraph(one_line(difference), width, "", ((" ≠  ", "warning bold"),))
    leader = topic.verdict.option if topic.verdict else None
    concerns = sorted(_open(feed, topic), key=lambda concern: concern.option != leader)
    return lines + _listed(feed, "Open concerns", concerns, width)


def render_option_case(feed: Feed, topic: Topic, id: str, width: int) -> list[Line]:
    """One option, and all that stands against it."""
    option = topic.options[id]
    lines = [option_row(feed, topic, option, width)]
    if option.description:
        lines += render_paragraph(option.description, width, "muted", _INDENT)
    for label, text in option.details.items():
        lines += render_paragraph(f"{label}: {text}", width, "muted", _INDENT)
    against = [concern for concern in _open(feed, topic) if concern.option == id]
    clear: list[Line] = [BLANK, (("✓ ", "success"), ("No concern stands against it.", ""))]
    return lines + (_listed(feed, f"Concerns against {id}", against, width) or clear)


def _open(feed: Feed, topic: Topic) -> list[Concern]:
    findings = feed.recorded_verdict.findings if feed.recorded_verdict else ()
    settled = {finding.concern for finding in findings if finding.standing == "settled"}
    return [concern for concern in gravest_first(topic) if concern.id not in settled]


def _listed(feed: Feed, title: str, concerns: list[Concern], width: int) -> list[Line]:
    rows = [line for each in concerns for line in concern_lines(feed, each, width, whole=True)]
    return [BLANK, render_heading(title, "", width), *rows] if rows else []
