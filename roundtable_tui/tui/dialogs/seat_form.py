"""One seat's name, panel, model and persona."""

from collections.abc import Callable, Mapping

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from roundtable_tui.errors import InputError
from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, name_with_note, plain_content

_BLANKS = {
    "name": "a free one",
    "panel": "one of these, or a new one",
    "model": "the default model",
    "persona": "the panel's usual one; or write your own words",
}


class _Field(Input):
    BINDINGS = [Binding("enter", "submit", "keep")]


class SeatForm(Dialog[None]):
    """`keep` takes the fields, or raises. `suggest` gives a field's values, each with a note."""

    HELP = "Tab goes to the next field. Type, or take a suggestion with the arrows. Enter keeps it."
    CLICK_CLOSES = False
    DEFAULT_CSS = """
    SeatForm Horizontal { height: 1; }
    SeatForm Horizontal > Static { width: 9; color: $text-muted; }
    SeatForm Horizontal:focus-within > Static { color: $primary; text-style: bold; }
    SeatForm Input { width: 1fr; }
    SeatForm Choices { text-wrap: nowrap; text-overflow: ellipsis; margin-top: 1; }
    """
    BINDINGS = [
        Binding("tab", "next_field", "next field"),
        Binding("down", "suggestion(1)", "suggestions", key_display="↑↓", priority=True),
        Binding("up", "suggestion(-1)", show=False),
    ]

    def __init__(
        self,
        title: str,
        fields: Mapping[str, str],
        suggest: Callable[[str], Mapping[str, str]],
        keep: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(title)
        self.frame.styles.max_width = 84
        self._inputs = {
            field: _Field(value, _BLANKS[field], id=field, compact=True)
            for field, value in fields.items()
        }
        self._field = next(iter(fields))
        self._suggest = suggest
        self._keep = keep
        self._choices = Choices()
        self._choices.can_focus = False
        self._choices.styles.height = 8
        self._choices.display = any(map(suggest, fields))
        self._problem = Label()

    def body(self) -> ComposeResult:
        for field, box in self._inputs.items():
            yield Horizontal(Static(field.capitalize()), box)
        yield from (self._choices, self._problem)

    def on_descendant_focus(self) -> None:
        if self.focused and self.focused.id in self._inputs:
            self._field = self.focused.id
            self.offer()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.has_focus:
            self._problem.update("")
            self.offer(event.value)

    def offer(self, typed: str = "") -> None:
        self._choices.set_options(
            Option(name_with_note(value, note, 23), value)
            for value, note in self._suggest(self._field).items()
            if typed.casefold() in value.casefold()
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        own = {"next_field": len(self._inputs) > 1, "suggestion": self._choices.display}
        return own.get(action, True)

    def action_next_field(self) -> None:
        self.focus_next()

    def action_suggestion(self, by: int) -> None:
        (self._choices.action_cursor_down if by > 0 else self._choices.action_cursor_up)()
        if option := self._choices.highlighted_option:
            self._fill(option)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._fill(event.option)

    def _fill(self, option: Option) -> None:
        box = self._inputs[self._field]
        with box.prevent(Input.Changed):
            box.value = option.id or ""
        box.action_end()

    def on_input_submitted(self) -> None:
        if not self.is_active:
            return
        try:
            self._keep({field: one_line(clean(box.value)) for field, box in self._inputs.items()})
        except InputError as error:
            self._problem.update(plain_content(f"✗ {error}", "$error"))
        else:
            self.dismiss(None)
