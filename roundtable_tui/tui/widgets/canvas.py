"""The one widget behind everything that is drawn by hand."""

from collections.abc import Callable, Sequence

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from roundtable_tui.text import clean
from roundtable_tui.tui.drawing.lines import BLANK, Line
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.theming import ink_style


class Canvas(ScrollView, can_focus=False):
    """Shows the rows that `draw` gives, and sends the terminal only those that changed."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Canvas { overflow: hidden hidden; height: auto; }"

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = []
        self._inks: dict[str, Style] = {}
        self._measured = 0

    def draw(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    def repaint(self) -> None:
        width = self.scrollable_content_region.width or self._measured
        # Words should not touch the scrollbar.
        width -= self.show_vertical_scrollbar
        if width <= 0 or not self.display:
            return
        before, self.lines = self.lines, self.draw(width)
        if len(before) != len(self.lines):
            self.virtual_size = Size(0, len(self.lines))
            self.refresh(layout=True)
            return
        top = self.scroll_offset.y
        rows = range(top, min(top + self.size.height, len(before)))
        if changed := [Region(0, y - top, width, 1) for y in rows if before[y] != self.lines[y]]:
            self.refresh(*changed)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._measured = width
        return len(self.draw(width))

    def on_resize(self) -> None:
        self.repaint()

    def watch_show_vertical_scrollbar(self) -> None:
        self.call_after_refresh(self.repaint)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._inks.clear()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else BLANK
        segments: list[Segment] = []
        for text, ink in line:
            text, style = text if text.isprintable() else _on_one_row(text), self._style(ink)
            # Every segment costs its own escape sequence, and its own pass through Textual.
            if segments and segments[-1].style is style:
                segments[-1] = Segment(segments[-1].text + text, style)
            elif text:
                segments.append(Segment(text, style))
        return Strip(segments).adjust_cell_length(self.size.width, self._style(""))

    def _style(self, ink: str) -> Style:
        if (style := self._inks.get(ink)) is None:
            theme, (words, _, tint) = self.app.current_theme, ink.partition("tint-")
            style = self.rich_style + ink_style(theme, words)
            # An ink may end with `tint-COLOUR`: a wash of it over whatever lies behind.
            if tint:
                wash = Color.parse(theme.variables[f"ink-{tint}"])
                style += Style(bgcolor=self.background_colors[1].blend(wash, 0.12).rich_color)
            self._inks[ink] = style
        return style


def _on_one_row(text: str) -> str:
    return clean(text).replace("\n", " ").replace("\t", " ")


class SummaryCanvas(Canvas, can_focus=True):
    """A short form, which Enter or a click opens in full. It shows the focus in its own drawing."""

    BINDINGS = [make_binding("read", "read")]

    def action_read(self) -> None:
        raise NotImplementedError

    def on_click(self) -> None:
        self.action_read()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.repaint()


class Sheet(Canvas):
    """A canvas that a function draws, and that scrolls where it has too little room."""

    DEFAULT_CSS = "Sheet { overflow: hidden auto; }"

    def __init__(self, draw: Callable[[int], Sequence[Line]], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw

    def draw(self, width: int) -> Sequence[Line]:
        return self._draw(width)
