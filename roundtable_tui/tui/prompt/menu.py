"""The menu of completions that opens above the prompt."""

from collections.abc import Callable
from typing import NamedTuple

from textual import events

from roundtable_tui.tui.drawing.lines import Line, add_ink, fit_line
from roundtable_tui.tui.widgets.canvas import Canvas
from roundtable_tui.wrapping import cell_width

_MAX_ROWS = 8


class Completion(NamedTuple):
    label: str
    # This replaces the last `replaced_chars` characters before the cursor.
    text: str
    replaced_chars: int
    # Only a command's name has help.
    help: str = ""


class CompletionMenu(Canvas):
    """It never has the focus: the prompt passes it the arrow keys."""

    def __init__(self, accept: Callable[[], object]) -> None:
        super().__init__()
        self.completions: list[Completion] = []
        # Once the user has moved the highlight, Enter accepts a completion instead of sending.
        self.was_navigated = False
        self.display = False
        self._index = 0
        self._accept = accept

    @property
    def is_open(self) -> bool:
        return bool(self.completions)

    @property
    def highlighted(self) -> Completion:
        return self.completions[self._index]

    def show_completions(self, completions: list[Completion]) -> None:
        self.completions = completions
        self.was_navigated = False
        self._index = 0
        self.display = self.is_open
        self.repaint()

    def close(self) -> None:
        self.show_completions([])

    def move_highlight(self, offset: int) -> None:
        self._index = (self._index + offset) % len(self.completions)
        self.was_navigated = True
        self.repaint()

    @property
    def _first_visible(self) -> int:
        centred = self._index - _MAX_ROWS // 2
        return max(0, min(centred, len(self.completions) - _MAX_ROWS))

    def draw(self, width: int) -> list[Line]:
        start = self._first_visible
        end = min(start + _MAX_ROWS, len(self.completions))
        rows_below = len(self.completions) - end
        self.border_subtitle = f"{rows_below} more" if rows_below else ""
        label_width = max((cell_width(each.label) for each in self.completions), default=0) + 2
        return [self._draw_row(index, label_width, width) for index in range(start, end)]

    def _draw_row(self, index: int, label_width: int, width: int) -> Line:
        completion = self.completions[index]
        note = (completion.help, "muted")
        if index != self._index:
            label = fit_line(((completion.label, ""),), label_width)
            return fit_line((("  ", "primary"), *label, note), width)
        label = fit_line(((completion.label, "primary bold"),), label_width)
        return add_ink(fit_line((("› ", "primary"), *label, note), width), "on-selection")

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or event.chain > 1:
            return
        # An earlier click or key may have closed or shortened the menu since it was drawn.
        if self._first_visible + offset.y < len(self.completions):
            self._index = self._first_visible + offset.y
            self._accept()
