"""What every dialog shares: its frame, its title, its keys and its way out."""

from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer

from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.keys import make_binding

_Result = TypeVar("_Result")


def plain_content(text: str, style: str = "") -> Content:
    """Outside text for any of Textual's widgets, which would parse a `str` as markup."""
    return Content.styled(clean(text), style) if style else Content(clean(text))


def name_with_note(name: str, note: str, column: int) -> Content:
    """A row of a list: a name in a column so wide, and a note on it."""
    shown = plain_content(name, "bold")
    gap = " " * (max(0, column - shown.cell_length) + 2)
    return Content.assemble(shown, gap, plain_content(note, "$text-muted"))


class Dialog(ModalScreen[_Result | None]):
    """Give it a `body`. Esc or a click outside dismisses it with None.

    It is as tall as its body; with the class `-tall` it fills the screen, and with `-narrow` it
    leaves most of the screen in view.
    """

    BINDINGS = [make_binding("close", "close")]
    CLICK_CLOSES = True

    def __init__(self, title: str, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.frame = Vertical(id="frame")
        self.set_titles(title)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield Footer(show_command_palette=False)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        self.frame.border_title = plain_content(one_line(title))
        self.frame.border_subtitle = plain_content(one_line(subtitle)) if subtitle else None

    def action_close(self) -> None:
        self.dismiss(None)

    def on_click(self, event: events.Click) -> None:
        if self.CLICK_CLOSES and event.widget is self and self.is_active:
            self.action_close()
