"""What the person needs in order to rule: the trigger, each side's case, and the open concerns."""

from roundtable_tui.consensus.facts import Concern
from roundtable_tui.reports.text.summary import backers, best_argument
from roundtable_tui.session.state import Topic
from roundtable_tui.text import one_line, plural
from roundtable_tui.tui.drawing.lines import BLANK, Line, first, paragraph
from roundtable_tui.tui.drawing.marks import heading, sentence
from roundtable_tui.tui.drawing.tally import concern_lines, gravest_first, option_row
from roundtable_tui.tui.feed import Feed

_INDENT: Line = (("    ", ""),)


def evidence(feed: Feed, topic: Topic, width: int) -> list[Line]:
    lines = paragraph(sentence(topic.verdict.reason), width, "bold") if topic.verdict else []
    for seat, error in topic.failures().items():
        failed = paragraph(f"{seat} failed: {error}", width, "error", (("✗ ", "error"),))
        lines += first(failed, 2, width)
    lines += [BLANK] if lines else []
    if not topic.options:
        for number, question in enumerate(topic.questions, 1):
            lines += paragraph(question, width, "", ((f"{number}. ", "primary bold"),))
        return lines
    is_quorum = feed.session is not None and feed.session.traits.groups_replies
    for option in topic.options.values():
        lines.append(option_row(feed, topic, option, width))
        best = best_argument(topic, option.id)
        if is_quorum and feed.session and (seats := backers(feed.session, topic, option.id)):
            who = ", ".join(seats)
            who = who if len(who) < width else plural(len(seats), "seat")
            best = (who, option.description or option.title)
        elif not best and option.description and option.details:
            best = (f"Proposed by {option.by}", option.description)
        if best:
            argument = paragraph(f"{best[0]}: {one_line(best[1])}", width, "muted", _INDENT)
            lines += first(argument, 3, width)
    if differences := topic.round.differences if topic.round else ():
        lines += [BLANK, heading("Differences", "", width)]
        for difference in differences:
            lines += paragraph(one_line(difference), width, "", ((" ≠  ", "warning bold"),))
    leader = topic.verdict.option if topic.verdict else None
    concerns = sorted(_open(feed, topic), key=lambda concern: concern.option != leader)
    return lines + _listed(feed, "Open concerns", concerns, width)


def case_of(feed: Feed, topic: Topic, id: str, width: int) -> list[Line]:
    """One option, and all that stands against it."""
    option = topic.options[id]
    lines = [option_row(feed, topic, option, width)]
    if option.description:
        lines += paragraph(option.description, width, "muted", _INDENT)
    for label, text in option.details.items():
        lines += paragraph(f"{label}: {text}", width, "muted", _INDENT)
    against = [concern for concern in _open(feed, topic) if concern.option == id]
    clear: list[Line] = [BLANK, (("✓ ", "success"), ("No concern stands against it.", ""))]
    return lines + (_listed(feed, f"Concerns against {id}", against, width) or clear)


def _open(feed: Feed, topic: Topic) -> list[Concern]:
    findings = feed.recorded.findings if feed.recorded else ()
    settled = {finding.concern for finding in findings if finding.standing == "settled"}
    return [concern for concern in gravest_first(topic) if concern.id not in settled]


def _listed(feed: Feed, title: str, concerns: list[Concern], width: int) -> list[Line]:
    rows = [line for each in concerns for line in concern_lines(feed, each, width, whole=True)]
    return [BLANK, heading(title, "", width), *rows] if rows else []
