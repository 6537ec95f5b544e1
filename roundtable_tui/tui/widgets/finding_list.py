"""The list of a review's findings, and the pane that shows the one under its cursor."""

from collections.abc import Callable, Hashable

from textual import events
from textual.binding import Binding
from textual.message import Message

from roundtable_tui.session.review import ReviewState
from roundtable_tui.session.topic import Topic
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_HEIGHT,
    BOX_FRAME_WIDTH,
    Line,
    add_ink,
    fit_line,
    render_box,
    render_box_footer,
    render_paragraph,
)
from roundtable_tui.tui.drawing.review.finding_detail import render_finding
from roundtable_tui.tui.drawing.review.findings import (
    render_brief_row,
    render_fold,
    render_tall_row,
    render_vote_legend,
)
from roundtable_tui.tui.drawing.review.gate import render_without_findings
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.findings import ListedFinding, list_findings
from roundtable_tui.tui.keys import FINDING_BINDINGS, make_binding
from roundtable_tui.tui.widgets.canvas import Canvas, FocusableCanvas

_FOLD_KEY = "fold"
_POINTER_WIDTH = 2
_WHEEL_ROWS = 3
_MAX_TALL_ROWS = 20


class FindingList(FocusableCanvas):
    """Draws only the rows in view. `submit` runs a slash command; a replay has none."""

    HELP = (
        "The findings, gravest first. Each has a mark for each seat's vote: ✓ confirms it, "
        "✗ refutes it, ? is unsure, and · gave none. Move with the arrows, Page Up, Page Down, "
        "Home and End. Enter or a click opens a finding, or unfolds the refuted ones."
    )
    BINDINGS = [
        make_binding("read", "open", "open"),
        *FINDING_BINDINGS,
        # One is shortened and one left out, or the footer would not fit a small screen.
        make_binding("close", "back", "back"),
        make_binding("transcript", "screen.transcript", show=False),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "turn_page(1)", show=False),
        Binding("pageup", "turn_page(-1)", show=False),
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(-1)", show=False),
    ]

    class Opened(Message):
        """The user asked to see the finding under the cursor in full."""

    class Moved(Message):
        """The cursor is on another row."""

    def __init__(self, feed: Feed, submit: Callable[[str], None] | None) -> None:
        super().__init__()
        self._feed = feed
        self._submit = submit
        self._topic: Topic | None = None
        self._version: int | None = None
        self._findings: list[ListedFinding] = []
        # None stands for the row that folds the refuted findings away.
        self._rows: list[ListedFinding | None] = []
        self._is_unfolded = False
        # The row that the user has moved to. Until they do, the cursor stays at the top.
        self._cursor_key: Hashable = None
        self._cursor = 0
        self._top = 0

    @property
    def current(self) -> ListedFinding | None:
        self._follow_feed()
        return self._rows[self._cursor] if self._rows else None

    def select(self, key: Hashable) -> None:
        """Put the cursor on a finding, and unfold it if it is refuted."""
        self._follow_feed()
        self._cursor_key = key
        if any(each.key == key and each.label == "refuted" for each in self._findings):
            self._is_unfolded = True
        self._arrange_rows()
        self._move_to(self._cursor)

    def _follow_feed(self) -> None:
        if self._version == self._feed.version:
            return
        self._version = self._feed.version
        topic = self._feed.topic
        if topic is not self._topic:
            self._topic = topic
            self._cursor_key, self._cursor, self._is_unfolded = None, 0, False
        self._findings = list_findings(topic) if topic and topic.review else []
        self._arrange_rows()
        self.refresh_bindings()

    def _arrange_rows(self) -> None:
        standing = [each for each in self._findings if each.label != "refuted"]
        refuted = self._findings[len(standing) :]
        self._rows = [*standing]
        if refuted:
            self._rows += [None, *refuted] if self._is_unfolded else [None]
        keys = [_key_of(row) for row in self._rows]
        self._cursor = keys.index(self._cursor_key) if self._cursor_key in keys else 0

    @property
    def _body_rows(self) -> int:
        return max(1, self.size.height - BOX_FRAME_HEIGHT)

    @property
    def _row_height(self) -> int:
        """Findings get two rows each if they fit so or, once they are judged, if they are few."""
        standing = next((n for n, row in enumerate(self._rows) if row is None), len(self._rows))
        is_short = self._feed.shows_only_findings and standing <= _MAX_TALL_ROWS
        return (
            2 if is_short or 2 * standing + (standing < len(self._rows)) <= self._body_rows else 1
        )

    def draw(self, width: int) -> list[Line]:
        self._follow_feed()
        topic = self._topic
        if not (topic and topic.review):
            return []
        inner_width, rows = width - BOX_FRAME_WIDTH, self._body_rows
        if self._rows:
            body = [line for _, line in self._draw_rows(inner_width)]
        else:
            body = render_without_findings(topic, topic.review, inner_width, rows)
        body += [BLANK] * (rows - len(body))
        ink = "primary" if self.has_focus else "border"
        badge = ((self._describe_stage(topic, topic.review), "muted"),) if self._rows else BLANK
        lines = render_box((("Findings", "bold"),), badge, body, width, ink)
        shows_votes = self._row_height > 1 and any(each.round for each in self._findings)
        legend = render_vote_legend() if shows_votes else BLANK
        lines[-1] = render_box_footer(legend, self._render_overflow(), width, ink)
        return lines

    def _describe_stage(self, topic: Topic, review: ReviewState) -> str:
        count = len(self._findings)
        if review.pool is None:
            return f"{count:,} raised, not merged yet"
        raised = sum(len(each.wordings) for each in review.pool.findings)
        return f"{count:,}, merged from {raised:,}" if raised > count else f"{count:,}"

    def _list_in_view(self) -> range:
        """Scroll until the cursor is in view, and return the indexes of the rows that are."""
        height = self._row_height
        count = max(1, self._body_rows // height)
        if self._rows[-1:] == [None] and height * (len(self._rows) - 1) < self._body_rows:
            # The fold takes only one row.
            count = len(self._rows)
        self._top = min(max(self._top, self._cursor - count + 1), self._cursor)
        self._top = max(0, min(self._top, len(self._rows) - count))
        return range(self._top, min(self._top + count, len(self._rows)))

    def _draw_rows(self, width: int) -> list[tuple[int, Line]]:
        """Return each line in view, with the index of its row."""
        id_width = len(f"F{len(self._findings)} ") if self._findings[0].id else 0
        is_tall = self._row_height > 1
        text_width = width - _POINTER_WIDTH
        drawn = []
        for index in self._list_in_view():
            if (listed := self._rows[index]) is None:
                refuted = sum(each.label == "refuted" for each in self._findings)
                lines = [render_fold(refuted, is_open=self._is_unfolded)]
            elif is_tall:
                lines = render_tall_row(listed, text_width, id_width)
            else:
                lines = [render_brief_row(listed, text_width, id_width)]
            drawn += [(index, line) for line in self._mark_cursor(index, lines, width)]
        return drawn

    def _mark_cursor(self, index: int, lines: list[Line], width: int) -> list[Line]:
        marked = [(("  ", ""), *line) for line in lines]
        if index != self._cursor:
            return marked
        marked[0] = (("› ", "primary bold"), *lines[0])
        if not self.has_focus:
            return marked
        return [add_ink(fit_line(line, width), "on-selection") for line in marked]

    def _render_overflow(self) -> Line:
        in_view = self._list_in_view()
        above = sum(row is not None for row in self._rows[: in_view.start])
        below = sum(row is not None for row in self._rows[in_view.stop :])
        counts = [f"{mark} {count:,} more" for mark, count in (("↑", above), ("↓", below)) if count]
        return ((f" {'  '.join(counts)} ", "muted"),) if counts else BLANK

    def _move_to(self, index: int) -> None:
        if self._rows:
            self._cursor = max(0, min(index, len(self._rows) - 1))
            self._cursor_key = _key_of(self._rows[self._cursor])
            self.repaint()
            self.refresh_bindings()
            self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        self._move_to(self._cursor + by)

    def action_turn_page(self, pages: int) -> None:
        self.action_move(pages * len(self._list_in_view()))

    def action_jump(self, index: int) -> None:
        self._move_to(index % max(1, len(self._rows)))

    def action_open(self) -> None:
        if self.current:
            self.post_message(self.Opened())
        elif self._rows:
            self._is_unfolded = not self._is_unfolded
            self._cursor_key = _FOLD_KEY
            self._arrange_rows()
            self.action_move(1 if self._is_unfolded else 0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "command":
            return bool(self._submit and self.current and self.current.id)
        if action == "back":
            return self._submit is not None
        return action != "open" or bool(self._rows)

    async def action_back(self) -> None:
        await self.run_action("screen.back")

    def action_command(self, name: str) -> None:
        if self._submit and self.current:
            self._move_to(self._cursor)
            self._submit(f"/{name} {self.current.id}")

    def on_click(self, event: events.Click) -> None:
        drawn = self._draw_rows(self.size.width - BOX_FRAME_WIDTH) if self._rows else []
        if event.chain == 1 and 1 <= event.y <= len(drawn):
            self._move_to(drawn[event.y - 1][0])
            self.action_open()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-_WHEEL_ROWS)


def _key_of(row: ListedFinding | None) -> Hashable:
    return row.key if row else _FOLD_KEY


class FindingPreview(Canvas):
    """On a wide screen, shows as much as fits of the finding under the list's cursor."""

    def __init__(self, feed: Feed, findings: FindingList) -> None:
        super().__init__()
        self._feed = feed
        self._findings = findings

    def draw(self, width: int) -> list[Line]:
        topic, listed = self._feed.topic, self._findings.current
        inner_width, rows = width - BOX_FRAME_WIDTH, self.size.height - BOX_FRAME_HEIGHT
        if topic is None or rows < 1:
            return []
        if listed:
            body = render_finding(topic, listed, inner_width)
        else:
            text = "The seats refuted these, so they do not count. Each is kept, with the reasons."
            body = render_paragraph(text, inner_width, "muted")
        title = ((listed.id if listed else "Refuted", "bold"),)
        lines = render_box(title, BLANK, (body + [BLANK] * rows)[:rows], width, "border")
        if len(body) > rows:
            hint = ((" Enter shows all ", "muted"),)
            lines[-1] = render_box_footer(BLANK, hint, width, "border")
        return lines

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1:
            self._findings.action_open()
