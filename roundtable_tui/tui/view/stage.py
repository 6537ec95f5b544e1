"""A feed, shown: the same widget for a live session and for a replay."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from roundtable_tui.engine.opening import Question
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.view import banners, count
from roundtable_tui.tui.view.canvas import Canvas, Sheet
from roundtable_tui.tui.view.lines import Line
from roundtable_tui.tui.view.panels import Panels
from roundtable_tui.tui.view.verdict import VerdictCard
from roundtable_tui.tui.view.welcome import welcome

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
        self._panels = Panels(feed)
        self._card = VerdictCard(feed, advise)
        self._status = Sheet(partial(banners.status, feed), id="status")
        self._welcome = Sheet(self._draw_welcome, id="welcome")
        self._version = -1
        self._frames = 0

    def compose(self) -> ComposeResult:
        yield Sheet(partial(banners.title_bar, self.feed), id="title")
        yield self._welcome
        yield Sheet(self._draw_question, id="question")
        with Horizontal(id="floor"):
            with Vertical():
                yield self._panels
                yield Sheet(self._draw_strip, id="strip")
                yield self._card
            yield Sidebar(partial(count.sidebar, self.feed))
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
            return
        self._version = self.feed.version
        self.set_class(self.feed.topic is not None, "-asked")
        self._card.display = not self.feed.under_way
        for canvas in self.query(Canvas):
            canvas.repaint()

    def _draw_question(self, width: int) -> list[Line]:
        return banners.question(self.feed, width, roomy=self.screen.size.height >= _ROOMY_FROM)

    def _draw_strip(self, width: int) -> list[Line]:
        return count.strip(self.feed, width, max(2, self.screen.size.height // 8))

    def _draw_welcome(self, width: int) -> list[Line]:
        return welcome(self.feed, self._waiting(), width, self._welcome.size.height)
