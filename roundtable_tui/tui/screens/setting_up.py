"""Two small dialogs that set something up: a list to pick from, and a few fields to fill in."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.text import clean
from roundtable_tui.tui.screens.choices import Choices
from roundtable_tui.tui.screens.dialog import Dialog, plain


class Picker(Dialog[str]):
    """`about` describes each name. It gives the name that was picked."""

    HELP = "Pick with the arrows and Enter. Esc changes nothing."

    def __init__(self, title: str, about: Mapping[str, str]) -> None:
        super().__init__(title)
        self._about = about

    def body(self) -> ComposeResult:
        wide = max(map(len, self._about)) + 2
        rows = (
            Content.assemble(plain(name.ljust(wide), "bold"), plain(about, "$text-muted"))
            for name, about in self._about.items()
        )
        yield Choices(*map(Option, rows))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._about)[event.option_index])


class Field(NamedTuple):
    label: str
    value: str
    hint: str


class _Entry(Input):
    BINDINGS = [
        Binding("enter", "submit", "go on"),
        Binding("down", "app.focus_next", "move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
    ]


class Form(Dialog[dict[str, str]]):
    """It gives each field's text by its label."""

    HELP = "Tab and the arrows move between the fields. Enter takes them all; Esc changes nothing."
    CLICK_CLOSES = False

    def __init__(self, title: str, fields: Sequence[Field], problem: str = "") -> None:
        super().__init__(title)
        self._fields, self._problem = fields, problem

    def body(self) -> ComposeResult:
        for field in self._fields:
            entry = _Entry(clean(field.value), name=field.label)
            entry.border_title, entry.border_subtitle = plain(field.label), plain(field.hint)
            entry.cursor_blink = False
            yield entry
        if self._problem:
            yield Label(plain(f"✗ {self._problem}", "$error"))

    def on_input_submitted(self) -> None:
        self.dismiss({each.name or "": clean(each.value).strip() for each in self.query(_Entry)})
