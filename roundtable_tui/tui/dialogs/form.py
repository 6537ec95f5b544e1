"""A few fields to fill in."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Label

from roundtable_tui.text import clean
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content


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
            entry.border_title, entry.border_subtitle = (
                plain_content(field.label),
                plain_content(field.hint),
            )
            entry.cursor_blink = False
            yield entry
        if self._problem:
            yield Label(plain_content(f"✗ {self._problem}", "$error"))

    def on_input_submitted(self) -> None:
        self.dismiss({each.name or "": clean(each.value).strip() for each in self.query(_Entry)})
