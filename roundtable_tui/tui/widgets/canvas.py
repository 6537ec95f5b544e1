"""Base widgets that show lines of styled text through Textual's Line API."""

from collections.abc import Callable, Sequence

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.color import Color
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from roundtable_tui.text import clean
from roundtable_tui.tui.drawing.lines import BLANK, Line
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.theming import ink_style

_TINT_STRENGTH = 0.12


class Canvas(ScrollView, can_focus=False):
    """Shows the lines that `draw` returns, and sends the terminal only those that changed."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Canvas { overflow: hidden hidden; height: auto; }"

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Line] = []
        self._ink_styles: dict[str, Style] = {}
        # The width that layout last offered, for use while the widget has no size of its own.
        self._offered_width = 0
        self._measured_height: int | None = None

    def draw(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    @property
    def drawing_width(self) -> int:
        width = self.scrollable_content_region.width or self._offered_width
        # Keep the text from touching the scrollbar.
        return width - 1 if self.show_vertical_scrollbar else width

    def offer_width(self, width: int) -> None:
        """Let it draw before its first layout, so that it does not start with a blank frame."""
        self._offered_width = width

    def repaint(self) -> None:
        """Call `draw` again, and refresh the rows in view that differ from last time."""
        width = self.drawing_width
        if width <= 0 or not self.display:
            return
        previous = self.lines
        self.lines = self.draw(width)
        if len(previous) != len(self.lines):
            self.virtual_size = Size(0, len(self.lines))
            self.refresh(layout=True)
            self.call_after_refresh(self._check_measured_height)
            return
        top = self.scroll_offset.y
        visible = range(top, min(top + self.size.height, len(previous)))
        # Whole rows, as the last drawing was wider if the scrollbar has appeared since.
        rows = (y - top for y in visible if previous[y] != self.lines[y])
        changed = [Region(0, y, self.size.width, 1) for y in rows]
        if changed:
            self.refresh(*changed)

    def _check_measured_height(self) -> None:
        # Of two quick changes, as in a resize, Textual may measure only the first.
        if self._measured_height not in (None, len(self.lines)):
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._offered_width = width
        self._measured_height = len(self.draw(width))
        return self._measured_height

    def on_resize(self) -> None:
        self.repaint()

    def watch_show_vertical_scrollbar(self) -> None:
        self.call_after_refresh(self.repaint)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._ink_styles.clear()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self.lines[y] if y < len(self.lines) else BLANK
        segments: list[Segment] = []
        for text, ink in line:
            if not text.isprintable():
                text = clean(text).replace("\n", " ").replace("\t", " ")
            style = self._style_for(ink)
            # Merge neighbours: each segment costs an escape sequence and a pass through Textual.
            if segments and segments[-1].style is style:
                segments[-1] = Segment(segments[-1].text + text, style)
            elif text:
                segments.append(Segment(text, style))
        return Strip(segments).adjust_cell_length(self.size.width, self._style_for(""))

    def _style_for(self, ink: str) -> Style:
        style = self._ink_styles.get(ink)
        if style is None:
            style = self._ink_styles[ink] = self._resolve_ink(ink)
        return style

    def _resolve_ink(self, ink: str) -> Style:
        """Turn an ink into a style. A final `tint-COLOUR` blends a colour into the background."""
        theme = self.app.current_theme
        base_ink, _, tint = ink.partition("tint-")
        style = self.rich_style + ink_style(theme, base_ink)
        if tint:
            _, background = self.background_colors
            colour = Color.parse(theme.variables[f"ink-{tint}"])
            style += Style(bgcolor=background.blend(colour, _TINT_STRENGTH).rich_color)
        return style


class FocusableCanvas(Canvas, can_focus=True):
    """A canvas whose drawing shows whether it has the focus."""

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self.repaint()


class SummaryCanvas(FocusableCanvas):
    """A short form of something, which Enter or a click opens in full."""

    BINDINGS = [make_binding("read", "read")]

    def action_read(self) -> None:
        raise NotImplementedError

    def on_click(self, event: events.Click) -> None:
        # The rest of a double click would open it again.
        if event.chain == 1:
            self.action_read()


class Sheet(Canvas):
    """A canvas that takes its `draw` as a function, and scrolls if its lines do not fit."""

    DEFAULT_CSS = "Sheet { overflow: hidden auto; }"

    def __init__(self, draw: Callable[[int], Sequence[Line]], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw

    def draw(self, width: int) -> Sequence[Line]:
        return self._draw(width)
