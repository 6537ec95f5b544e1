"""The card that says how a topic stands once the table is at rest."""

from collections.abc import Callable

from textual.message import Message

from roundtable_tui.reports.text.summary import Card, topic_card
from roundtable_tui.text import one_line
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    Line,
    fit_line,
    justify_line,
    render_box,
    render_paragraph,
    share_rows,
    truncate_rows,
)
from roundtable_tui.tui.drawing.marks import as_sentence, outcome_mark
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.canvas import SummaryCanvas

_LABEL_INKS = {"Conditions": "success", "Dissent": "warning", "Risks": "error", "Failed": "error"}
# What must be seen comes first, as a small card loses its end.
_ORDER = ("Failed", "To take it", "Questions", "Conditions", "Risks", "Dissent")
# The tally and the bench show these.
_ELSEWHERE = (
    *("Positions", "Groups", "Differences", "Steps", "Files", "Check", "If you approve"),
    *("Summary", "Components", "Dependencies", "Testing", "Rollback"),
)
_SHORTER = {"Already on the branch": "Earlier", "Disagreements": "Sides"}


def current_card(feed: Feed) -> Card | None:
    """None while the seats are at work."""
    if feed.fault:
        return Card("failed", "The run broke off", feed.fault, {})
    if feed.is_running or not (feed.session and feed.topic):
        return None
    return topic_card(feed.session, feed.topic)


class VerdictCard(SummaryCanvas):
    HELP = (
        "The card says what was decided, by which rule, who dissented and what is still a risk. "
        "Enter or a click opens all of it, with the rules that fired."
    )

    class Opened(Message):
        pass

    def __init__(self, feed: Feed, advise: Callable[[], str]) -> None:
        super().__init__()
        self._feed = feed
        self._advise = advise

    def draw(self, width: int) -> list[Line]:
        if not (result := current_card(self._feed)):
            return []
        mark, ink = outcome_mark(result.outcome)
        inner, rows = width - 4, max(3, self.screen.size.height // 3 - 4)
        body = _body(result, inner, rows)
        if advice := self._advise():
            body += truncate_rows(
                render_paragraph(advice, inner, "primary", (("→ ", "primary"),)), 2, inner
            )
        title = ((mark + one_line(result.headline), f"{ink} bold"),)
        fits = len(result.headline) + len(result.basis) + 14 < width
        basis = ((result.basis, "muted"),) if result.basis and fits else BLANK
        lines = render_box(title, basis, body, width, "primary" if self.has_focus else ink)
        if result.basis and not fits:
            rule = justify_line(
                BLANK, ((f" {result.basis} ", "muted"),), inner, ("─", lines[-1][0][1])
            )
            lines[-1] = (("╰─", lines[-1][0][1]), *rule, ("─╯", lines[-1][0][1]))
        return lines

    def action_read(self) -> None:
        self.post_message(self.Opened())


def _body(result: Card, width: int, rows: int) -> list[Line]:
    labels = [*_ORDER, *(label for label in result.parts if label not in (*_ORDER, *_ELSEWHERE))]
    parts = [render_paragraph(as_sentence(result.reason), width)]
    for label in labels:
        lead = fit_line(
            ((_SHORTER.get(label, label), f"{_LABEL_INKS.get(label, 'primary')} bold"),), 11
        )
        part: list[Line] = []
        for text in result.parts.get(label, ())[: rows + 1]:
            part += render_paragraph(
                one_line(text), width, "", fit_line(BLANK, 11) if part else lead
            )
        parts += [part] if part else []
    return share_rows(parts, rows, width)
