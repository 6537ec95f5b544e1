"""The timeline on the screen, where the live screen has its prompt."""

from bisect import bisect_right
from collections.abc import Callable
from typing import get_args

from textual import events
from textual.message import Message

from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.tui.drawing.lines import Line, Span, justify_line, line_width, render_box
from roundtable_tui.tui.drawing.marks import option_ink, outcome_mark
from roundtable_tui.tui.replay.playhead import Playhead
from roundtable_tui.tui.replay.timeline import Kind, Mark, Place
from roundtable_tui.tui.widgets.canvas import Canvas

_WORDS: dict[Kind, str] = {"escalated": "escalation", "halted": "veto"}
_GLYPHS: dict[Kind, Span] = {"switch": ("⇄", "primary bold"), "ruling": ("★", "primary bold")}
# Where marks share a cell, the later kind is shown.
_KINDS: tuple[Kind, ...] = get_args(Kind)
_MARGIN = 2


def _glyph(mark: Mark) -> Span:
    if mark.vote == ABSTAIN:
        return ("–", "muted")
    if mark.vote:
        ink = option_ink(mark.vote) + " reverse bold" * (mark.kind == "changed")
        return (mark.vote if len(mark.vote) == 1 else "•", ink)
    glyph, ink = _GLYPHS.get(mark.kind) or outcome_mark(mark.kind)
    return (glyph.strip(), f"{ink} bold")


class Track(Canvas, can_focus=True, inherit_bindings=False):
    HELP = (
        "This is a replay: no model is called, and nothing is changed. A letter above the line is "
        "a ballot for that option, and a filled one is a seat that changed its vote. r1, r2… are "
        "the rounds. Click a mark or the line to go there; 0 to 9 go to that tenth of it. Tab goes "
        "to the seats, and Enter reads one."
    )
    DEFAULT_CSS = "Track { height: 4; padding: 0 1; }"

    class Sought(Message):
        def __init__(self, place: Place) -> None:
            super().__init__()
            self.place = place

    def __init__(self, playhead: Playhead, state: Callable[[], Line]) -> None:
        super().__init__()
        self._playhead = playhead
        self._timeline = playhead.timeline
        self._state = state
        self._cells = 0
        self._marks: dict[int, Mark] = {}
        self._labels: dict[int, str] = {}
        self._legend = {mark.kind: mark for mark in reversed(self._timeline.marks)}

    def _cell(self, place: Place) -> int:
        return round(self._timeline.share(place) * (self._cells - 1))

    def _lay_out(self, cells: int) -> None:
        timeline, self._cells = self._timeline, cells
        ranked = sorted(timeline.marks, key=lambda mark: _KINDS.index(mark.kind))
        self._marks = {self._cell(timeline.after(mark.length)): mark for mark in ranked}
        self._labels, free = {}, 0
        for length, number in timeline.rounds.items():
            cell, label = self._cell(timeline.after(length)), f" r{number} "
            if free <= cell < cells - len(label):
                self._labels |= dict(enumerate(label, cell))
                free = cell + len(label) + 4

    def draw(self, width: int) -> list[Line]:
        if self._cells != (cells := max(width - 2 * _MARGIN, 2)):
            self._lay_out(cells)
        place, turns = self._playhead.place, self._timeline.turns
        head = self._cell(place)
        marks = tuple(self._mark(cell, place) for cell in range(cells))
        line = tuple(self._line(cell, head) for cell in range(cells))
        count = ((f"turn {bisect_right(turns, place.length):,} of {len(turns):,}", "muted"),)
        ink = "border" if not self.has_focus else "primary"
        *rows, _ = render_box(self._state(), count, (marks, line), width, ink)
        legend = justify_line(self._key(cells), (), cells, ("─", ink))
        return [*rows, (("╰─", ink), *legend, ("─╯", ink))]

    def _mark(self, cell: int, place: Place) -> Span:
        if not (mark := self._marks.get(cell)):
            return (" ", "")
        glyph, ink = _glyph(mark)
        return (glyph, ink if mark.length <= place.length else f"{ink} muted")

    def _line(self, cell: int, head: int) -> Span:
        if cell == head:
            return ("●", "bold")
        if cell in self._labels:
            return (self._labels[cell], "primary" if cell < head else "muted")
        return ("━", "primary") if cell < head else ("┄", "border")

    def _key(self, width: int) -> Line:
        """What the marks of this session mean."""
        marks = [self._legend[kind] for kind in _KINDS if kind in self._legend]
        key: Line = ()
        for gap in ("  ", ""):
            parts = (
                ((" ", ""), _glyph(mark), (f" {_WORDS.get(mark.kind, mark.kind)}{gap}", "muted"))
                for mark in marks
            )
            if line_width(key := tuple(span for part in parts for span in part)) <= width:
                break
        return key

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y in (1, 2):
            mark, timeline = self._marks.get(cell := at.x - _MARGIN), self._timeline
            share = cell / (self._cells - 1)
            self.post_message(
                self.Sought(timeline.after(mark.length) if mark else timeline.place(share))
            )

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.repaint()
