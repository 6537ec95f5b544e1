"""The form for one seat's name, panel, model and persona, with suggestions for each."""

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

_PLACEHOLDERS = {
    "name": "a free one",
    "panel": "one of these, or a new one",
    "model": "the default model",
    "persona": "the panel's usual one; or write your own words",
}
_SUGGESTION_WIDTH = 23


class _FieldInput(Input):
    """An input whose Enter key is listed in the footer."""

    BINDINGS = [Binding("enter", "submit", "keep")]


class SeatForm(Dialog[None]):
    """Edits `values`, which holds each field's initial text.

    `suggest` returns a field's suggested values, each with a note. `apply` receives the result,
    and may raise `InputError` to keep the form open.
    """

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
        Binding("down", "move_suggestion(1)", "suggestions", key_display="↑↓", priority=True),
        Binding("up", "move_suggestion(-1)", show=False),
    ]

    def __init__(
        self,
        title: str,
        values: Mapping[str, str],
        suggest: Callable[[str], Mapping[str, str]],
        apply: Callable[[dict[str, str]], None],
    ) -> None:
        super().__init__(title)
        self.frame.styles.max_width = 84
        self._inputs = {
            field: _FieldInput(value, _PLACEHOLDERS[field], id=field, compact=True)
            for field, value in values.items()
        }
        self._current_field = next(iter(values))
        self._suggest = suggest
        self._apply_values = apply
        self._suggestions = Choices()
        self._suggestions.can_focus = False
        self._suggestions.styles.height = 8
        self._suggestions.display = any(suggest(field) for field in values)
        self._problem = Label()

    def body(self) -> ComposeResult:
        for field, box in self._inputs.items():
            yield Horizontal(Static(field.capitalize()), box)
        yield self._suggestions
        yield self._problem

    def on_descendant_focus(self) -> None:
        if self.focused and self.focused.id in self._inputs:
            self._current_field = self.focused.id
            self.show_suggestions()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.has_focus:
            self._problem.update("")
            self.show_suggestions(event.value)

    def show_suggestions(self, typed: str = "") -> None:
        """List the current field's suggestions that contain the typed text."""
        self._suggestions.set_options(
            Option(name_with_note(value, note, _SUGGESTION_WIDTH), value)
            for value, note in self._suggest(self._current_field).items()
            if typed.casefold() in value.casefold()
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "next_field":
            return len(self._inputs) > 1
        if action == "move_suggestion":
            return self._suggestions.display
        return True

    def action_next_field(self) -> None:
        self.focus_next()

    def action_move_suggestion(self, offset: int) -> None:
        if offset > 0:
            self._suggestions.action_cursor_down()
        else:
            self._suggestions.action_cursor_up()
        if option := self._suggestions.highlighted_option:
            self._fill_field(option)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._fill_field(event.option)

    def _fill_field(self, option: Option) -> None:
        box = self._inputs[self._current_field]
        # A change would filter the suggestions down to this one.
        with box.prevent(Input.Changed):
            box.value = option.id or ""
        box.action_end()

    def on_input_submitted(self) -> None:
        # A second Enter may arrive after the first has closed the form.
        if not self.is_active:
            return
        values = {field: one_line(clean(box.value)) for field, box in self._inputs.items()}
        try:
            self._apply_values(values)
        except InputError as error:
            self._problem.update(plain_content(f"✗ {error}", "$error"))
        else:
            self.dismiss(None)
