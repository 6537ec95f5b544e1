"""A feed, shown: the same widget for a live session and for a replay."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from roundtable_tui.reports.text.builds import has_diff
from roundtable_tui.setup.run_options import Question
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing import banners, tally
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.drawing.welcome import welcome
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.widgets.canvas import Canvas, Sheet
from roundtable_tui.tui.widgets.panels import Panels
from roundtable_tui.tui.widgets.verdict_card import VerdictCard
from roundtable_tui.tui.widgets.workflow_pane import (
    Bench,
    deliberation,
    in_full,
    planned,
    stands_alone,
)

_SIDEBAR_FROM = 110
_ROOMY_FROM = 34
# Under a dialog every frame repaints the whole terminal, so only one in so many is drawn.
_BEHIND_A_DIALOG = 6


class Sidebar(Sheet, can_focus=True):
    HELP = (
        "The tally counts panels, and is provisional until every ballot is in. Signals are each "
        "seat's vote, round by round: a silent seat's last vote is carried, and a seat with none "
        "is absent but stays in the count. Concerns are ▲ high, ◆ medium or ○ low."
    )


class Tabletop(Vertical):
    """The bench takes what it needs of this, and the seats take the rest."""

    def on_resize(self, event: events.Resize) -> None:
        bench = self.query_one(Bench)
        bench.room = event.size.height
        bench.repaint()


class Stage(Vertical):
    """`advise` words how to go on from the card; `waiting` is what the first question will hold."""

    def __init__(
        self,
        feed: Feed,
        advise: Callable[[], str] = str,
        waiting: Callable[[], Question] = Question,
    ) -> None:
        super().__init__()
        self.feed = feed
        self._waiting = waiting
        self._bench = Bench(feed)
        self._panels = Panels(feed)
        self._card = VerdictCard(feed, advise)
        self._status = Sheet(partial(banners.render_status, feed), id="status")
        self._welcome = Sheet(self._draw_welcome, id="welcome")
        self._version = -1
        self._frames = 0

    def compose(self) -> ComposeResult:
        yield Sheet(partial(banners.render_title_bar, self.feed), id="title")
        yield self._welcome
        yield Sheet(self._draw_question, id="question")
        with Horizontal(id="floor"):
            with Vertical():
                yield Tabletop(self._bench, self._panels)
                yield Sheet(self._draw_strip, id="strip")
                yield self._card
            yield Sidebar(partial(tally.render_sidebar, self.feed))
        yield self._status

    def on_mount(self) -> None:
        self.feed.watchers.append(self._on_frame)
        self.paint()

    def on_unmount(self) -> None:
        self.feed.watchers.remove(self._on_frame)

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width >= _SIDEBAR_FROM, "-wide")
        self._version = -1
        self.call_after_refresh(self.paint)

    def _on_frame(self) -> None:
        self._frames += 1
        is_due = self._frames % _BEHIND_A_DIALOG == 0 or self._version != self.feed.version
        if self.screen.is_active or (self.screen.is_current and is_due):
            self.call_next(self.paint)

    def paint(self) -> None:
        """Draw what has changed."""
        if self._version == self.feed.version:
            self._panels.repaint()
            self._status.repaint()
            if planned(self.feed):
                self._bench.repaint()
            return
        self._version = self.feed.version
        self.set_class(self.feed.topic is not None, "-asked")
        self._card.display = not self.feed.is_running
        self._panels.display = not stands_alone(self.feed)
        self._bench.display = self._has_bench
        for canvas in self.query(Canvas):
            canvas.repaint()

    @property
    def _has_bench(self) -> bool:
        return bool(planned(self.feed) or deliberation(self.feed, _SIDEBAR_FROM, 3))

    def on_bench_opened(self) -> None:
        build = planned(self.feed)
        if build and build.ending and build.inspection and build.inspection.diff:
            self.open_diff()
        elif build:
            self.open_plan()
        else:
            self.open_options()

    def open_options(self) -> None:
        """The proposals, the candidates or a quorum's answer, in full."""
        if not deliberation(self.feed, _SIDEBAR_FROM):
            self.app.notify("There is nothing of the kind yet. /details shows a debate's options.")
            return
        title = (
            "Answer"
            if self.feed.session and self.feed.session.traits.groups_replies
            else "Proposals"
        )
        self.app.push_screen(Viewer(title, draw=partial(deliberation, self.feed)))

    def open_plan(self) -> None:
        if planned(self.feed):
            self.app.push_screen(Viewer("Plan", draw=partial(in_full, self.feed)))
        else:
            self.app.notify("There is no plan yet. /implement plans a decision.")

    def open_diff(self) -> None:
        from roundtable_tui.tui.dialogs.diff import Diff

        if self.feed.session and has_diff(self.feed.session):
            self.app.push_screen(Diff(self.feed.session))
        else:
            self.app.notify("There is no diff yet. It comes after a build's last step.")

    def _draw_question(self, width: int) -> list[Line]:
        return banners.render_question(
            self.feed, width, roomy=self.screen.size.height >= _ROOMY_FROM
        )

    def _draw_strip(self, width: int) -> list[Line]:
        if self._has_bench:
            return []
        return tally.render_compact_tally(self.feed, width, max(2, self.screen.size.height // 8))

    def _draw_welcome(self, width: int) -> list[Line]:
        return welcome(self.feed, self._waiting(), width, self._welcome.size.height)
