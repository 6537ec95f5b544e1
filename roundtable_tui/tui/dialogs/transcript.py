"""Everything that was said, in order. Only the entries in view are ever put into rows."""

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from roundtable_tui.reports.text.narration import Entry
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph, simplify_markdown
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import Canvas

# The mark, its ink, and the title's ink.
_LOOKS = {
    "topic": ("◉ ", "primary", "primary bold"),
    "person": ("› ", "primary", "primary bold"),
    "reply": ("● ", "option-0", "bold"),
    "failure": ("✗ ", "error", "error"),
    "retry": ("↻ ", "warning", "warning"),
    "verdict": ("→ ", "success", "success bold"),
}
_MOST_KEPT = 200


def _rows(entry: Entry, width: int) -> list[Line]:
    if entry.kind == "round":
        return [render_heading(entry.title, "", width), BLANK]
    mark, mark_ink, ink = _LOOKS.get(entry.kind, ("▎", "primary", "muted"))
    lines = render_paragraph(entry.title, width, ink, ((mark, mark_ink),))
    body = render_paragraph(simplify_markdown(entry.body), width - 2) if entry.body else []
    return [*lines, *((("│ ", "border"), *line) for line in body), BLANK]


class Story(Canvas, can_focus=True):
    """Its place is an entry and a row within it, so no length ever needs to be known."""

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
        self.follows = True
        self._feed = feed
        self._top = (0, 0)
        self._kept: dict[tuple[Entry, int], list[Line]] = {}
        # The entry that each row in view belongs to.
        self._owners: list[int] = []

    def _entry_rows(self, index: int) -> list[Line]:
        key = self._feed.entry(index), self.size.width
        if key not in self._kept:
            if len(self._kept) > _MOST_KEPT:
                self._kept.clear()
            self._kept[key] = _rows(*key)
        return self._kept[key]

    def _moved(self, place: tuple[int, int], by: int) -> tuple[int, int]:
        index, row = place[0], place[1] + by
        while row < 0 and index > 0:
            index -= 1
            row += len(self._entry_rows(index))
        while index < len(self._feed.story) and row >= len(self._entry_rows(index)):
            row -= len(self._entry_rows(index))
            index += 1
        return index, max(row, 0)

    def _last_page(self) -> tuple[int, int]:
        return self._moved((len(self._feed.story), 0), -self.size.height)

    def draw(self, width: int) -> list[Line]:
        height, last = self.size.height, self._last_page()
        self._top = last if self.follows else min(self._top, last)
        (index, row), count = self._top, len(self._feed.story)
        lines: list[Line] = []
        self._owners = []
        while index < count and len(lines) < height:
            rows = self._entry_rows(index)[row : row + height - len(lines)]
            lines += rows
            self._owners += [index] * len(rows)
            index, row = index + 1, 0
        if isinstance(dialog := self.screen, Dialog):
            place = "following" if self.follows else f"{self._top[0] + 1:,} of {count:,}"
            dialog.set_titles("Transcript", place)
        return lines + [BLANK] * (height - len(lines))

    def action_move(self, by: int) -> None:
        self._top = self._moved(self._top, by)
        self.follows = self._top >= self._last_page()
        self.repaint()

    def action_page(self, by: int) -> None:
        self.action_move(by * (self.size.height - 1))

    def action_start(self) -> None:
        self._top = (0, 0)
        self.action_move(0)

    def action_follow(self) -> None:
        self.follows = True
        self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y < len(self._owners):
            entry = self._feed.entry(self._owners[at.y])
            self.app.push_screen(Viewer(entry.title, entry.body or entry.title))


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
        self._story = Story(feed)
        self._version = feed.version

    def body(self) -> ComposeResult:
        yield self._story

    def on_mount(self) -> None:
        self._feed.watchers.append(self._on_frame)

    def on_unmount(self) -> None:
        self._feed.watchers.remove(self._on_frame)

    def _on_frame(self) -> None:
        if self._version != self._feed.version:
            self._version = self._feed.version
            self.call_next(self._story.repaint)

    def action_copy(self) -> None:
        entries = map(self._feed.entry, range(len(self._feed.story)))
        copy_text(self.app, "\n\n".join(f"{each.title}\n{each.body}".strip() for each in entries))
