"""The card above a review's findings. It never scrolls, so what was unread stays in view."""

from collections.abc import Callable

from textual import events

from roundtable_tui.reports.text.card import Card
from roundtable_tui.session.review import ReviewState
from roundtable_tui.session.topic import Topic
from roundtable_tui.text import as_sentence
from roundtable_tui.tui.drawing.card import render_frame
from roundtable_tui.tui.drawing.lines import (
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    render_paragraph,
    truncate_rows,
)
from roundtable_tui.tui.drawing.review.gate import render_coverage
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.canvas import Canvas
from roundtable_tui.tui.widgets.verdict_card import VerdictCard, current_card


class GateCard(Canvas):
    """Shows the outcome once the review is at rest, and until then only what it leaves out."""

    def __init__(self, feed: Feed, get_advice: Callable[[], str]) -> None:
        super().__init__()
        self._feed = feed
        self._get_advice = get_advice
        # Layout asks for the lines several times, and a long review is slow to sum up.
        self._drawn: list[Line] = []
        self._drawn_for: tuple[object, ...] | None = None

    def draw(self, width: int) -> list[Line]:
        feed, topic = self._feed, self._feed.topic
        if not (topic and topic.review):
            return []
        rows = max(2, self.screen.size.height // 12)
        # The advice depends on what has the focus.
        wanted = (feed.version, width, rows, self.screen.focused)
        if self._drawn_for != wanted:
            self._drawn_for = wanted
            if card := current_card(feed):
                self._drawn = self._draw_card(card, topic, topic.review, width, rows)
            else:
                coverage = render_coverage(topic, topic.review, width - 2, rows)
                self._drawn = [(SPACE, *line) for line in coverage]
        return self._drawn

    def _draw_card(
        self, card: Card, topic: Topic, review: ReviewState, width: int, rows: int
    ) -> list[Line]:
        inner_width = width - BOX_FRAME_WIDTH
        # The title is on the row above the card.
        reason = as_sentence(card.reason.removeprefix(f"{review.brief.material.title}: "))
        body = truncate_rows(render_paragraph(reason, inner_width), rows, inner_width)
        body += render_coverage(topic, review, inner_width, rows)
        if advice := self._get_advice():
            lines = render_paragraph(advice, inner_width, "primary", (("→ ", "primary"),))
            body += truncate_rows(lines, 2, inner_width)
        return render_frame(card, body, width, has_focus=False)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1:
            self.post_message(VerdictCard.Opened())
