"""A stored session at a glance: its question, its card, its seats and its cost."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from roundtable_tui.reports.text.summary import format_usage
from roundtable_tui.session.events import Event, Stopped
from roundtable_tui.text import one_line, pluralize
from roundtable_tui.tui.drawing import banners
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph, truncate_line
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.drawing.welcome import roster
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.canvas import Canvas, Sheet
from roundtable_tui.tui.widgets.verdict_card import VerdictCard
from roundtable_tui.tui.workflows.view import session_view


class Preview(VerticalScroll, can_focus=False, can_focus_children=False):
    def __init__(self) -> None:
        super().__init__(id="preview")
        self._feed = Feed()
        self._problem = ""

    def compose(self) -> ComposeResult:
        yield Sheet(self._draw_question)
        yield VerdictCard(self._feed, str)
        yield Sheet(self._draw_facts)

    def show(self, log: list[Event], problem: str = "") -> None:
        self._feed.reset(log)
        if self._feed.is_running:
            # Only a session at rest has a card.
            self._feed.on_event(Stopped(cause="interrupted", detail="It has not finished."))
        self._problem = problem
        self.scroll_home(animate=False)
        for canvas in self.query(Canvas):
            canvas.repaint()

    @property
    def _is_roomy(self) -> bool:
        return self.screen.has_class("-wide")

    def _draw_question(self, width: int) -> list[Line]:
        if self._problem:
            return render_paragraph(self._problem, width, "error")
        return (
            banners.render_question(
                self._feed,
                width,
                cycle_label=session_view(self._feed.session).cycle_label,
                spacious=True,
            )[1:]
            if self._is_roomy
            else []
        )

    def _draw_facts(self, width: int) -> list[Line]:
        if not (session := self._feed.session):
            return []
        table, start = session.table, session.start
        label = ((" scripted ", "warning reverse bold"), (" ", "")) if start.scripted else BLANK
        spent = truncate_line((*label, (format_usage(session.usage), "")), width)
        if not self._is_roomy:
            models = ", ".join(dict.fromkeys(seat.model for seat in table.seats))
            seats = f"{pluralize(len(table.seats), 'seat')}: {one_line(models)}"
            return [spent, truncate_line(((seats, "muted"),), width)]
        kind = f"{start.workflow} · {pluralize(len(session.topics), 'topic')}"
        return [
            *(BLANK, render_heading("Seats", str(len(table.seats)), width)),
            *(truncate_line(line, width) for line in roster(table)),
            *(BLANK, render_heading("Session", kind, width), spent),
            *render_paragraph(one_line(start.project), width, "muted"),
        ]
