"""The base class of every dialog, and helpers for showing untrusted text in Textual's widgets."""

from typing import TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Footer

from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.modal import Modal
from roundtable_tui.tui.keys import make_binding

_Result = TypeVar("_Result")
_NOTHING_PICKED = " Nothing is picked yet. Press ↓, then Enter. "


def plain_content(text: str, style: str = "") -> Content:
    """Clean text and wrap it in `Content`. Textual's widgets would parse a `str` as markup."""
    if style:
        return Content.styled(clean(text), style)
    return Content(clean(text))


def name_with_note(name: str, note: str, name_width: int) -> Content:
    """Make a list row: a bold name padded to `name_width`, and then a muted note."""
    label = plain_content(name, "bold")
    gap = " " * (max(0, name_width - label.cell_length) + 2)
    return Content.assemble(label, gap, plain_content(note, "$text-muted"))


class Dialog(Modal[_Result | None]):
    """A framed dialog. A subclass implements `body`. Esc or a click outside returns None.

    It is as tall as its body. With the CSS class `-tall` it fills the screen, and with `-narrow`
    it leaves most of the screen visible.
    """

    BINDINGS = [make_binding("close", "close")]
    # False for a dialog where a stray click would lose the user's work.
    CLICK_CLOSES = True

    def __init__(self, title: str, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.frame = Vertical(id="frame")
        self.set_titles(title)

    def body(self) -> ComposeResult:
        """Yield the widgets that go inside the frame."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield Footer(show_command_palette=False)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        self.frame.border_title = plain_content(one_line(title))
        self._subtitle = plain_content(one_line(subtitle)) if subtitle else None
        self._show_subtitle()

    @on(Choices.OptionHighlighted)
    def _show_subtitle(self) -> None:
        self.frame.border_subtitle = self._subtitle

    def on_choices_nothing_picked(self) -> None:
        self.frame.border_subtitle = plain_content(_NOTHING_PICKED, "bold reverse $warning")

    def action_close(self) -> None:
        self.dismiss(None)

    def on_click(self, event: events.Click) -> None:
        is_outside_frame = event.widget is self
        # The first half of a double click may be what opened this.
        if self.CLICK_CLOSES and is_outside_frame and self.is_active and event.chain == 1:
            self.action_close()
