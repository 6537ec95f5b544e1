"""A dialog with everything that was said, in order. Only the entries in view are ever drawn."""

from typing import NamedTuple, assert_never

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.lines import BLANK, Line, Span, render_paragraph, simplify_markdown
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import Canvas

_MAX_CACHED_ENTRIES = 200
_ROWS_PER_WHEEL_STEP = 3


def _render_entry(entry: Entry, width: int) -> list[Line]:
    match entry.kind:
        case "round":
            return [render_heading(entry.title, "", width), BLANK]
        case "topic":
            return _render_marked(entry, ("◉ ", "primary"), "primary bold", width)
        case "person":
            return _render_marked(entry, ("› ", "primary"), "primary bold", width)
        case "look":
            return _render_marked(entry, ("▸ ", "primary"), "muted", width)
        case "reply":
            return _render_marked(entry, ("● ", "option-0"), "bold", width)
        case "failure":
            return _render_marked(entry, ("✗ ", "error"), "error", width)
        case "retry":
            return _render_marked(entry, ("↻ ", "warning"), "warning", width)
        case "verdict":
            return _render_marked(entry, ("→ ", "success"), "success bold", width)
        case "note":
            return _render_marked(entry, ("▎", "primary"), "muted", width)
        case _:
            assert_never(entry.kind)


def _render_marked(entry: Entry, mark: Span, title_ink: str, width: int) -> list[Line]:
    lines = render_paragraph(entry.title, width, title_ink, (mark,))
    if entry.body:
        for line in render_paragraph(simplify_markdown(entry.body), width - 2):
            lines.append((("│ ", "border"), *line))
    return [*lines, BLANK]


class _Position(NamedTuple):
    entry_index: int
    row: int


class TranscriptView(Canvas, can_focus=True):
    """Scrolls by an entry and a row within it, so it never needs the transcript's total height."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown,space", "page(1)", show=False),
        Binding("home", "start", "start"),
        Binding("end", "follow", "follow"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed = feed
        # Whether it keeps to the end as entries arrive.
        self._is_following = True
        self._top = _Position(0, 0)
        self._entry_cache: dict[tuple[Entry, int], list[Line]] = {}
        # For each row in view, the index of the entry that it belongs to.
        self._row_entries: list[int] = []

    def _entry_lines(self, index: int) -> list[Line]:
        entry = self._feed.transcript_entry(index)
        key = (entry, self.size.width)
        if key not in self._entry_cache:
            if len(self._entry_cache) > _MAX_CACHED_ENTRIES:
                self._entry_cache.clear()
            self._entry_cache[key] = _render_entry(entry, self.size.width)
        return self._entry_cache[key]

    def _offset_position(self, start: _Position, rows: int) -> _Position:
        """Return the position this many rows below `start`, or above it if `rows` is negative."""
        index = start.entry_index
        row = start.row + rows
        while row < 0 and index > 0:
            index -= 1
            row += len(self._entry_lines(index))
        while index < len(self._feed.transcript) and row >= len(self._entry_lines(index)):
            row -= len(self._entry_lines(index))
            index += 1
        return _Position(index, max(row, 0))

    def _last_page_top(self) -> _Position:
        end = _Position(len(self._feed.transcript), 0)
        return self._offset_position(end, -self.size.height)

    def draw(self, width: int) -> list[Line]:
        height = self.size.height
        last_page_top = self._last_page_top()
        if self._is_following or self._top > last_page_top:
            self._top = last_page_top
        index, first_row = self._top
        lines: list[Line] = []
        self._row_entries = []
        while index < len(self._feed.transcript) and len(lines) < height:
            visible = self._entry_lines(index)[first_row : first_row + height - len(lines)]
            lines += visible
            self._row_entries += [index] * len(visible)
            index += 1
            first_row = 0
        if isinstance(self.screen, Dialog):
            self.screen.set_titles("Transcript", self._describe_position())
        return lines + [BLANK] * (height - len(lines))

    def _describe_position(self) -> str:
        if self._is_following:
            return "following"
        return f"{self._top.entry_index + 1:,} of {len(self._feed.transcript):,}"

    def action_move(self, rows: int) -> None:
        self._scroll_to_position(self._offset_position(self._top, rows))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 1))

    def action_start(self) -> None:
        self._scroll_to_position(_Position(0, 0))

    def action_follow(self) -> None:
        self._scroll_to_position(self._last_page_top())

    def _scroll_to_position(self, top: _Position) -> None:
        self._top = top
        self._is_following = top >= self._last_page_top()
        self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-_ROWS_PER_WHEEL_STEP)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(_ROWS_PER_WHEEL_STEP)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if event.chain == 1 and offset is not None and offset.y < len(self._row_entries):
            entry = self._feed.transcript_entry(self._row_entries[offset.y])
            self.app.push_screen(Viewer(entry.title, entry.details or entry.body or entry.title))


class Transcript(Dialog[None]):
    HELP = (
        "Everything in order. Scrolling up stops following, and End resumes it. A click opens an "
        "entry as Markdown. Copying takes the whole transcript."
    )
    BINDINGS = [
        make_binding("copy", "copy", "copy all"),
        make_binding("transcript", "close", show=False),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__("Transcript", classes="-tall")
        self._feed = feed
        self._entries_view = TranscriptView(feed)
        self._painted_version = feed.version

    def body(self) -> ComposeResult:
        yield self._entries_view

    def on_mount(self) -> None:
        self._feed.watchers.append(self._on_frame)

    def on_unmount(self) -> None:
        self._feed.watchers.remove(self._on_frame)

    def _on_frame(self) -> None:
        if self._painted_version != self._feed.version:
            self._painted_version = self._feed.version
            self.call_next(self._entries_view.repaint)

    def action_copy(self) -> None:
        entries = [
            self._feed.transcript_entry(index) for index in range(len(self._feed.transcript))
        ]
        texts = [f"{entry.title}\n{entry.body}".strip() for entry in entries]
        copy_text(self.app, "\n\n".join(texts))
