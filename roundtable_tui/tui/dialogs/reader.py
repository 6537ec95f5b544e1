"""One seat's replies in full, round by round."""

from textual.app import ComposeResult
from textual.containers import Vertical

from roundtable_tui.replies.prose import extract_preview
from roundtable_tui.reports.text.narration import Entry, narrate_event
from roundtable_tui.session.events import TurnFinished
from roundtable_tui.session.state import Turn
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.viewer import Page, make_text_page
from roundtable_tui.tui.drawing.lines import Line, render_paragraph
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding


def seat_turns(feed: Feed, seat: str) -> list[Turn]:
    topics = feed.session.topics if feed.session else []
    return [turn for topic in topics for turn in topic.turns.values() if turn.id.seat == seat]


def turn_entry(feed: Feed, turn: Turn) -> Entry:
    """A turn as it stands, finished or not."""
    seat = turn.id.seat
    if turn.status == "finished" and feed.session:
        ended = TurnFinished(turn=turn.id, attempt=0, text=turn.text, reading=turn.reading)
        if entry := narrate_event(feed.session, ended):
            return entry
    if stream := feed.streams.get(turn.attempt):
        return Entry("reply", f"{seat} is writing", stream.prose or stream.thinking)
    title = f"{seat} failed" if turn.status == "failed" else f"{seat} has not finished"
    return Entry(
        "failure", title, "\n\n".join(filter(None, (turn.error, extract_preview(turn.text))))
    )


class Reader(Dialog[None]):
    HELP = "Left and Right go through this seat's replies. A reply that is arriving is followed."
    BINDINGS = [
        make_binding("earlier", "turn(-1)", first=True),
        make_binding("later", "turn(1)", first=True),
        make_binding("copy", "copy"),
    ]

    def __init__(self, feed: Feed, seat: str) -> None:
        super().__init__(seat, classes="-tall")
        self._feed = feed
        self._seat = seat
        self._index = len(seat_turns(feed, seat)) - 1
        self._holder = Vertical(id="holder")
        self._arriving: Page | None = None
        self._shown: object = None

    @property
    def _turn(self) -> Turn:
        return seat_turns(self._feed, self._seat)[self._index]

    def body(self) -> ComposeResult:
        yield self._holder

    async def on_mount(self) -> None:
        self._feed.watchers.append(self._on_frame)
        await self._show()

    def on_unmount(self) -> None:
        self._feed.watchers.remove(self._on_frame)

    def _on_frame(self) -> None:
        self.call_next(self._show)

    async def _show(self) -> None:
        turns = seat_turns(self._feed, self._seat)
        if self._index >= len(turns):
            return
        turn = turns[self._index]
        if self._shown == (shown := (turn.id, turn.attempt, turn.status, len(turns))):
            self._follow()
            return
        entry, id = turn_entry(self._feed, turn), turn.id
        when = f"round {id.round} · {id.task}" if id.round else id.task
        self.set_titles(
            entry.title, f"topic {id.topic} · {when} · {self._index + 1} of {len(turns)}"
        )
        self._shown = shown
        self._arriving = Page(self._draw_arriving) if turn.status == "running" else None
        widget = self._arriving or make_text_page(entry.body, markdown=entry.kind == "reply")
        await self._holder.remove_children()
        await self._holder.mount(widget)
        widget.focus()
        self.refresh_bindings()

    def _draw_arriving(self, width: int) -> list[Line]:
        return render_paragraph(turn_entry(self._feed, self._turn).body, width)

    def _follow(self) -> None:
        if arriving := self._arriving:
            follows = arriving.scroll_y >= arriving.max_scroll_y
            arriving.repaint()
            if follows:
                arriving.scroll_end(animate=False, immediate=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "turn" and isinstance(by := parameters[0], int):
            return 0 <= self._index + by < len(seat_turns(self._feed, self._seat)) or None
        return True

    def action_turn(self, by: int) -> None:
        self._index += by
        self.call_next(self._show)

    def action_copy(self) -> None:
        copy_text(self.app, self.get_selected_text() or turn_entry(self._feed, self._turn).body)
