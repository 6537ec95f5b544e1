"""The count as it builds up: the tally, the signals and the concerns."""

from roundtable_tui.consensus.facts import ABSTAIN, SEVERITIES, Concern
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.reports.text.builds import earlier_built_decisions
from roundtable_tui.reports.text.summary import STANDING_LABELS
from roundtable_tui.session.state import Option, Round, Topic
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    line_width,
    render_bar,
    render_paragraph,
    shorten_name,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import option_ink, render_heading, severity_mark, vote_chip
from roundtable_tui.tui.feed import Feed

_INDENT: Line = (("    ", ""),)
_SIGNALS_FIRST_UP_TO = 12
_GROUPED = "Replies that agree are counted here. Merged ones are not."
_AWAITED = {
    "debate": "The options appear here once they are framed.",
    "code": "The votes appear here once there are proposals.",
    "team": "The signals appear here once there are candidates.",
}
_STANDING_INKS = {"settled": "success", "halted": "error bold", "escalated": "error"}


def render_sidebar(
    feed: Feed, width: int, *, empty_text: str = "", whole: bool = False
) -> list[Line]:
    """With `whole`, nothing is shortened."""
    session, topic = feed.session, feed.topic
    if not (session and topic):
        return []
    lines = [render_heading("Tally", _progress(feed, topic), width)]
    for option in topic.options.values():
        votes = _votes(topic, option.id)
        room = width - line_width(votes)
        title = render_paragraph(
            one_line(option.title), room, "bold", (vote_chip(option.id), (" ", ""))
        )
        top, *rest = title if whole else truncate_rows(title, 2, room)
        lines += [(*fit_line(top, room), *votes), *rest]
        if whole:
            details = (f"{label}: {text}" for label, text in option.details.items())
            for text in filter(None, (option.description, *details)):
                lines += render_paragraph(text, width, "muted", _INDENT)
        lines.append((*_INDENT, *support(feed, topic, option.id, min(width - 4, 48))))
    if not topic.options:
        lines += render_paragraph(empty_text, width, "muted")
    parts = [_signals(feed, topic, width), _concerns(feed, topic, width, whole=whole)]
    if len(session.table.seats) > _SIGNALS_FIRST_UP_TO:
        parts.reverse()
    if built := earlier_built_decisions(session, topic):
        rows = (render_paragraph(one_line(each), width, "", (("✓ ", "success"),)) for each in built)
        parts.append(
            [render_heading("On the branch", "", width), *(row for each in rows for row in each)]
        )
    for part in filter(None, parts):
        lines += [BLANK, *part]
    return lines


def render_compact_tally(feed: Feed, width: int, rows: int) -> list[Line]:
    """The tally for a narrow screen: a row for each option, with the marks of its concerns."""
    topic = feed.topic
    if not (topic and topic.options):
        return []
    tally = feed.count.tally if feed.count else {}
    leading = sorted(topic.options, key=lambda id: -tally.get(id, 0))[:rows]
    hidden = len(topic.options) - len(leading)
    aside = [_progress(feed, topic), f"{hidden} more" * bool(hidden)]
    if topic.concerns:
        aside.append(pluralize(len(topic.concerns), "concern"))
    shown = [option for option in topic.options.values() if option.id in leading]
    return [
        render_heading("Tally", " · ".join(filter(None, aside)), width),
        *(option_row(feed, topic, option, width) for option in shown),
    ]


def option_row(feed: Feed, topic: Topic, option: Option, width: int) -> Line:
    against = [each for each in gravest_first(topic) if each.option == option.id]
    marks = fit_line(tuple(severity_mark(each.severity) for each in against[:2]), 4)
    title = (vote_chip(option.id), (f" {one_line(option.title)}", "bold"))
    figures = (*support(feed, topic, option.id, 26), *_votes(topic, option.id))
    return justify_line(title, (*marks, *figures), width)


def _votes(topic: Topic, option: str) -> Line:
    """The seats behind an option, where that is another figure than the bar's."""
    table = topic.round.table if topic.round else None
    if table is None or len(table.panels) in (1, len(table.seats)):
        return BLANK
    return ((f"{pluralize(_backers(topic, option), 'vote'):>9}", "muted"),)


def _backers(topic: Topic, option: str) -> int:
    return sum(ballot.vote == option for ballot in topic.signals().values())


def support(feed: Feed, topic: Topic, option: str, width: int) -> Line:
    """A bar, and its figure: in panels, or in seats where there is only one panel."""
    count = feed.count
    if count is None or topic.round is None:
        return (*render_bar(0, width - 14, ""), (" " * 14, ""))
    held, total, unit = count.tally.get(option, 0), count.weight, _unit(count)
    if len(topic.round.table.panels) == 1:
        held = _backers(topic, option)
        total, unit = len(topic.round.table.seats), "seats"
    figure = ((f" {held:g}", "bold"), (f" of {total:g} {unit}", "muted"))
    room = max(14, line_width(figure))
    return (
        *render_bar(held / (total or 1), width - room, option_ink(option)),
        *fit_line(figure, room),
    )


def _unit(count: Verdict) -> str:
    counted = sum(position.state != "abstains" for position in count.panels.values())
    return "panels" if count.weight == counted else "weight"


def _progress(feed: Feed, topic: Topic) -> str:
    if not (round := topic.round):
        return ""
    if feed.recorded_verdict:
        return f"round {round.number}"
    return f"provisional, {len(round.ballots)} of {len(round.table.seats)} in"


def _signals(feed: Feed, topic: Topic, width: int) -> list[Line]:
    if not topic.round:
        return []
    seats = topic.round.table.seats
    names = min(max(14, width - 26), max(line_width(((seat.name, ""),)) for seat in seats)) + 1
    rounds = topic.rounds[-max(1, (width - names - 8) // 4) :]
    numbers = "".join(f"{f'r{round.number}':^4}" for round in rounds)
    lines = [render_heading("Signals", "", width), ((" " * names + numbers, "muted"),)]
    live, is_final = topic.live_rounds, feed.recorded_verdict is not None
    spared = topic.unasked_seats(feed.recorded_verdict.absent) if feed.recorded_verdict else []
    for seat in seats:
        votes = [fit_line(_vote(round, seat.name), 4) for round in rounds]
        name = fit_line(((shorten_name(seat.name, names - 1), ""),), names)
        change = _change(live, seat.name, is_final=is_final)
        if seat.name in spared:
            change = ("not asked", "muted")
        lines.append((*name, *sum(votes, BLANK), change))
    return lines


def _vote(round: Round, seat: str) -> Line:
    if not (ballot := round.ballots.get(seat)):
        return ((" · ", "muted"),)
    if ballot.vote == ABSTAIN:
        return (vote_chip(ABSTAIN),)
    return ((f" {ballot.vote} ", f"{option_ink(ballot.vote)} bold"),)


def _change(rounds: list[Round], seat: str, *, is_final: bool) -> tuple[str, str]:
    votes = [round.ballots[seat].vote for round in rounds if seat in round.ballots]
    if seat in rounds[-1].ballots:
        return ("changed" if len(set(votes[-2:])) > 1 else "", "primary")
    if not is_final:
        return ("", "")
    return ("carried", "muted") if votes else ("absent", "error")


def gravest_first(topic: Topic) -> list[Concern]:
    concerns = sorted(topic.concerns.values(), key=lambda each: (each.option, each.seat or ""))
    return sorted(concerns, key=lambda each: -SEVERITIES.index(each.severity))


def _concerns(feed: Feed, topic: Topic, width: int, *, whole: bool) -> list[Line]:
    lines = [render_heading("Concerns", str(len(topic.concerns)), width)] if topic.concerns else []
    for concern in gravest_first(topic):
        lines += concern_lines(feed, concern, width, whole=whole)
    return lines


def concern_lines(feed: Feed, concern: Concern, width: int, *, whole: bool) -> list[Line]:
    """A concern and where it stands; with `whole`, every answer to it as well."""
    findings = feed.recorded_verdict.findings if feed.recorded_verdict else ()
    standing = next((each.standing for each in findings if each.concern == concern.id), None)
    mark = severity_mark(concern.severity)
    is_one_panel = feed.session is not None and feed.session.start.workflow != "debate"
    state: Line = BLANK
    if standing and standing != "recorded":
        words = STANDING_LABELS.get(standing, standing)
        state = ((words, _STANDING_INKS.get(standing, "warning")),)
    who = (is_one_panel and concern.seat) or concern.panel or concern.seat or ""
    room = width - line_width(state) - len(concern.severity + concern.option) - 7
    source = (
        (mark[0] + concern.severity, mark[1]),
        (f" {shorten_name(who, max(room, 4))} → ", ""),
        (concern.option, f"{option_ink(concern.option)} bold"),
    )
    indent = (("  ", ""),)
    violates = f" Violates {concern.violates}." if concern.violates else ""
    text = render_paragraph(
        one_line(concern.text) + violates, width, "" if whole else "muted", indent
    )
    lines = [
        justify_line(source, state, width),
        *(text if whole else truncate_rows(text, 3, width)),
    ]
    for exchange in concern.exchanges:
        said = [(f"{exchange.seat or 'No backer'}: {exchange.response}", exchange.text)]
        if exchange.accepted is not None:
            word = "accepts" if exchange.accepted else "refuses"
            said.append((f"{concern.seat or concern.panel} {word}", exchange.review))
        for who, words in said:
            told = one_line(f"{who}. {words}") if whole else who
            lines += render_paragraph(told, width, "muted", (("  ↳ ", "muted"),))
    return lines
