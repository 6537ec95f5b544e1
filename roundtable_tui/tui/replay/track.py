"""The widget that draws a replay's timeline, where the live screen has its prompt."""

from bisect import bisect_right
from collections.abc import Callable
from typing import assert_never, get_args

from textual import events
from textual.message import Message

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.tui.drawing.lines import (
    BLANK,
    BOX_FRAME_WIDTH,
    SPACE,
    Line,
    Span,
    line_width,
    render_box,
    render_box_footer,
)
from roundtable_tui.tui.drawing.marks import option_ink, outcome_mark
from roundtable_tui.tui.replay.markers import Marker, MarkerKind
from roundtable_tui.tui.replay.playhead import Playhead
from roundtable_tui.tui.replay.timeline import Moment
from roundtable_tui.tui.widgets.canvas import FocusableCanvas

_KINDS_BY_IMPORTANCE: tuple[MarkerKind, ...] = get_args(MarkerKind)
# The legend calls the other kinds by their own names.
_LEGEND_NAMES: dict[MarkerKind, str] = {
    "ballot": "votes",
    "escalated": "escalation",
    "halted": "veto",
}
_MIN_GAP_BETWEEN_LABELS = 4
# The rows of the markers and of the bar.
_CLICKABLE_ROWS = (1, 2)


class Track(FocusableCanvas, inherit_bindings=False):
    HELP = (
        "This is a replay: no model is called, and nothing is changed. A letter above the line is "
        "a ballot for that option, and a filled one is a seat that changed its vote. r1, r2… are "
        "the rounds. Click a mark or the line to go there; 0 to 9 go to that tenth of it. Tab goes "
        "to the seats, and Enter reads one."
    )
    DEFAULT_CSS = "Track { height: 4; padding: 0 1; }"

    class SeekRequested(Message):
        def __init__(self, moment: Moment) -> None:
            super().__init__()
            self.moment = moment

    def __init__(self, playhead: Playhead, render_title: Callable[[], Line]) -> None:
        super().__init__()
        self._playhead = playhead
        self._timeline = playhead.timeline
        self._render_title = render_title
        # The first marker of each kind stands for it in the legend.
        first_markers = {marker.kind: marker for marker in reversed(self._timeline.markers)}
        self._legend_markers = sorted(first_markers.values(), key=_importance)
        # What each cell holds, which is laid out again when the width changes.
        self._cell_count = 0
        self._cell_markers: dict[int, Marker] = {}
        self._cell_labels: dict[int, str] = {}

    def _cell_of(self, moment: Moment) -> int:
        return round(self._timeline.fraction_of(moment) * (self._cell_count - 1))

    def _lay_out(self, cell_count: int) -> None:
        timeline = self._timeline
        self._cell_count = cell_count
        self._cell_markers = {
            self._cell_of(timeline.moment_after(marker.event_count)): marker
            for marker in sorted(timeline.markers, key=_importance)
        }
        self._cell_labels = {}
        first_free_cell = 0
        for event_count, number in timeline.round_numbers.items():
            cell = self._cell_of(timeline.moment_after(event_count))
            label = f" r{number} "
            if first_free_cell <= cell < cell_count - len(label):
                self._cell_labels.update(enumerate(label, cell))
                first_free_cell = cell + len(label) + _MIN_GAP_BETWEEN_LABELS

    def draw(self, width: int) -> list[Line]:
        cell_count = max(width - BOX_FRAME_WIDTH, 2)
        if cell_count != self._cell_count:
            self._lay_out(cell_count)
        moment = self._playhead.moment
        head_cell = self._cell_of(moment)
        markers = tuple(self._draw_marker_cell(cell, moment) for cell in range(cell_count))
        bar = tuple(self._draw_bar_cell(cell, head_cell) for cell in range(cell_count))
        turn_ends = self._timeline.turn_ends
        turn_number = bisect_right(turn_ends, moment.event_count)
        counter = ((f"turn {turn_number:,} of {len(turn_ends):,}", "muted"),)
        ink = "primary" if self.has_focus else "border"
        lines = render_box(self._render_title(), counter, (markers, bar), width, ink)
        lines[-1] = render_box_footer(self._draw_legend(cell_count), BLANK, width, ink)
        return lines

    def _draw_marker_cell(self, cell: int, moment: Moment) -> Span:
        marker = self._cell_markers.get(cell)
        if marker is None:
            return SPACE
        glyph, ink = _marker_glyph(marker)
        if marker.event_count > moment.event_count:
            return (glyph, f"{ink} muted")
        return (glyph, ink)

    def _draw_bar_cell(self, cell: int, head_cell: int) -> Span:
        if cell == head_cell:
            return ("●", "bold")
        label = self._cell_labels.get(cell)
        if cell < head_cell:
            return (label or "━", "primary")
        if label:
            return (label, "muted")
        return ("┄", "border")

    def _draw_legend(self, width: int) -> Line:
        """Explain the kinds of marker that this session has, closing the gaps if space is short."""
        legend = _render_legend(self._legend_markers, gap="  ")
        if line_width(legend) <= width:
            return legend
        return _render_legend(self._legend_markers, gap="")

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y not in _CLICKABLE_ROWS:
            return
        cell = offset.x - BOX_FRAME_WIDTH // 2
        if marker := self._cell_markers.get(cell):
            moment = self._timeline.moment_after(marker.event_count)
        else:
            moment = self._timeline.moment_at(cell / (self._cell_count - 1))
        self.post_message(self.SeekRequested(moment))


def _importance(marker: Marker) -> int:
    return _KINDS_BY_IMPORTANCE.index(marker.kind)


def _render_legend(markers: list[Marker], gap: str) -> Line:
    legend = BLANK
    for marker in markers:
        name = _LEGEND_NAMES.get(marker.kind, marker.kind)
        sample: Line = (_marker_glyph(marker),)
        if marker.kind == "ballot":
            # One letter alone, beside "decided", would read as the winner.
            sample = (_vote_glyph("A", ""), ("/", "muted"), _vote_glyph("B", ""))
        legend += (SPACE, *sample, (f" {name}{gap}", "muted"))
    return legend


def _marker_glyph(marker: Marker) -> Span:
    """Draw a marker in one cell."""
    match marker.kind:
        case "ballot":
            return _vote_glyph(marker.vote, "")
        case "changed":
            return _vote_glyph(marker.vote, "reverse bold")
        case "switch":
            return ("⇄", "primary bold")
        case "ruling":
            return ("★", "primary bold")
        case "decided" | "escalated" | "halted":
            mark, ink = outcome_mark(marker.kind)
            return (mark.strip(), f"{ink} bold")
        case _:
            assert_never(marker.kind)


def _vote_glyph(vote: str, emphasis: str) -> Span:
    if vote == ABSTAIN:
        return ("–", "muted")
    letter = vote if len(vote) == 1 else "•"
    return (letter, f"{option_ink(vote)} {emphasis}")
