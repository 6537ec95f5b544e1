"""A dialog with a few text fields to fill in."""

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


class _FieldInput(Input):
    BINDINGS = [
        Binding("enter", "submit", "go on"),
        Binding("down", "app.focus_next", "move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, field: Field) -> None:
        super().__init__(clean(field.value))
        self.field = field
        self.border_title = plain_content(field.label)
        self.border_subtitle = plain_content(field.hint)
        self.cursor_blink = False


class Form(Dialog[dict[str, str]]):
    """Its result is each field's text, by label. Any `error` is shown below the fields."""

    HELP = "Tab and the arrows move between the fields. Enter takes them all; Esc changes nothing."
    CLICK_CLOSES = False

    def __init__(self, title: str, fields: Sequence[Field], error: str = "") -> None:
        super().__init__(title)
        self._fields = fields
        self._error = error

    def body(self) -> ComposeResult:
        for field in self._fields:
            yield _FieldInput(field)
        if self._error:
            yield Label(plain_content(f"✗ {self._error}", "$error"))

    def on_input_submitted(self) -> None:
        boxes = self.query(_FieldInput)
        self.dismiss({box.field.label: clean(box.value).strip() for box in boxes})
