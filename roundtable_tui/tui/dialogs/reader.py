"""A dialog for reading one seat's replies in full, turn by turn."""

from textual.app import ComposeResult

from roundtable_tui.markdown import code_block
from roundtable_tui.replies.scanning.prose import extract_preview
from roundtable_tui.reports.text.looks import describe_round
from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.reports.transcript.narration import narrate_event
from roundtable_tui.session.events import TurnFinished
from roundtable_tui.session.turn import Turn
from roundtable_tui.tui.citations import Citation, list_turn_citations
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.quotations import QuotingDialog
from roundtable_tui.tui.dialogs.viewer import Page, PageHolder, make_text_page
from roundtable_tui.tui.drawing.lines import Line, render_paragraph
from roundtable_tui.tui.drawing.looks import is_looking
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding


def seat_turns(feed: Feed, seat: str) -> list[Turn]:
    """List a seat's turns in every topic, oldest first."""
    if feed.session is None:
        return []
    topics = feed.session.topics
    return [turn for topic in topics for turn in topic.turns.values() if turn.id.seat == seat]


def turn_entry(feed: Feed, turn: Turn) -> Entry:
    """Describe a turn as it stands now, whether it has finished or not."""
    seat = turn.id.seat
    if turn.status == "finished" and feed.session:
        event = TurnFinished(turn=turn.id, attempt=0, text=turn.text, reading=turn.reading)
        if entry := narrate_event(feed.session, event):
            return entry
    stream = feed.streams.get(turn.attempt)
    if feed.is_running and is_looking(turn, stream):
        looks = [text for round in turn.looks for text in describe_round(round)]
        return Entry("look", f"{seat} is reading", code_block("\n".join(looks)))
    if stream:
        return Entry("reply", f"{seat} is writing", stream.prose or stream.thinking)
    title = f"{seat} failed" if turn.status == "failed" else f"{seat} has not finished"
    paragraphs = [text for text in (turn.error, extract_preview(turn.text)) if text]
    return Entry("failure", title, "\n\n".join(paragraphs))


class Reader(QuotingDialog):
    HELP = "Left and Right go through this seat's replies. A reply that is arriving is followed."
    BINDINGS = [
        make_binding("earlier", "move(-1)", first=True),
        make_binding("later", "move(1)", first=True),
        make_binding("copy", "copy"),
    ]

    def __init__(self, feed: Feed, seat: str) -> None:
        super().__init__(seat, classes="-tall")
        self._feed = feed
        self._seat = seat
        self._index = len(self._turns) - 1
        self._page_holder = PageHolder()
        # Set while the turn in view is still streaming.
        self._streaming_page: Page | None = None
        # Identifies what the page was built from. The page is replaced when this changes.
        self._page_key: object = None

    @property
    def _turns(self) -> list[Turn]:
        return seat_turns(self._feed, self._seat)

    @property
    def _current_turn(self) -> Turn | None:
        """None if the feed has lost the turn, as when a replay goes back or a new session opens."""
        turns = self._turns
        return turns[self._index] if 0 <= self._index < len(turns) else None

    def _current_text(self) -> str:
        turn = self._current_turn
        return turn_entry(self._feed, turn).body if turn else ""

    def list_citations(self) -> list[Citation]:
        turn = self._current_turn
        return list_turn_citations(turn) if turn else []

    def body(self) -> ComposeResult:
        yield self._page_holder

    async def on_mount(self) -> None:
        self._feed.watchers.append(self._on_frame)
        await self._update_page()

    def on_unmount(self) -> None:
        self._feed.watchers.remove(self._on_frame)

    def _on_frame(self) -> None:
        self.call_next(self._update_page)

    async def _update_page(self) -> None:
        turn, turn_count = self._current_turn, len(self._turns)
        if turn is None:
            return
        key = (turn.id, turn.attempt, turn.status, turn_count)
        if key == self._page_key:
            self._follow_stream()
        else:
            self._page_key = key
            await self._replace_page(turn, turn_count)

    async def _replace_page(self, turn: Turn, turn_count: int) -> None:
        entry = turn_entry(self._feed, turn)
        facts = [f"topic {turn.id.topic}"]
        if turn.id.round:
            facts.append(f"round {turn.id.round}")
        facts += [turn.id.task, f"{self._index + 1} of {turn_count}"]
        self.set_titles(entry.title, " · ".join(facts))
        self._streaming_page = Page(self._draw_stream) if turn.status == "running" else None
        page = self._streaming_page or make_text_page(entry.body, markdown=entry.kind == "reply")
        await self._page_holder.show_page(page)
        self.refresh_bindings()

    def _draw_stream(self, width: int) -> list[Line]:
        return render_paragraph(self._current_text(), width)

    def _follow_stream(self) -> None:
        """Show new text, and keep to the end unless the user has scrolled up."""
        page = self._streaming_page
        if page is None:
            return
        was_at_end = page.scroll_y >= page.max_scroll_y
        page.repaint()
        if was_at_end:
            page.scroll_end(animate=False, immediate=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "move" and isinstance(parameters[0], int):
            target = self._index + parameters[0]
            if not 0 <= target < len(self._turns):
                # None disables the key but keeps it in the footer.
                return None
        return super().check_action(action, parameters)

    def action_move(self, by: int) -> None:
        self._index += by
        self.call_next(self._update_page)

    def action_copy(self) -> None:
        if text := self.get_selected_text() or self._current_text():
            copy_text(self.app, text)
