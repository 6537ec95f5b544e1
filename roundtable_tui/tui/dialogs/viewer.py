"""A dialog for reading one text: Markdown, plain text, or rows that a function draws."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget

from roundtable_tui.text import clean
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.dialog import Dialog
from roundtable_tui.tui.drawing.lines import Line, render_paragraph
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.widgets.canvas import Sheet

# Markdown takes a widget for each block, so more than this is shown as plain text.
_MOST_MARKDOWN_LINES = 600
_MOST_MARKDOWN = 60_000


class Page(Sheet, can_focus=True):
    pass


def make_text_page(text: str, *, markdown: bool) -> Widget:
    """A widget that scrolls through the text."""
    text = clean(text)
    if not markdown or len(text) > _MOST_MARKDOWN or text.count("\n") > _MOST_MARKDOWN_LINES:
        return Page(lambda width: render_paragraph(text, width))
    from markdown_it import MarkdownIt
    from textual.widgets import Markdown

    # With HTML on, `List<int>` would vanish.
    parser = MarkdownIt("gfm-like", {"html": False, "linkify": False})
    return VerticalScroll(Markdown(text, open_links=False, parser_factory=lambda: parser))


class Viewer(Dialog[None]):
    """`draw`, where it is given, is shown in place of the text."""

    HELP = "Scroll with the arrows, Page Up, Page Down, Home, End or the wheel. Links do not open."
    BINDINGS = [make_binding("copy", "copy")]

    def __init__(
        self,
        title: str,
        text: str = "",
        *,
        markdown: bool = True,
        draw: Callable[[int], list[Line]] | None = None,
    ) -> None:
        super().__init__(title, classes="-tall")
        self.text = text
        self._markdown = markdown
        self._draw = draw

    def body(self) -> ComposeResult:
        yield Page(self._draw) if self._draw else make_text_page(self.text, markdown=self._markdown)

    def action_copy(self) -> None:
        rows = ("".join(text for text, _ in line) for line in self._draw(100)) if self._draw else ()
        copy_text(
            self.app, self.get_selected_text() or self.text or "\n".join(map(str.rstrip, rows))
        )
