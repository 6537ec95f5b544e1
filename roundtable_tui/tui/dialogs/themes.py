"""The theme picker. It previews the highlighted theme on the whole screen."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from roundtable_tui.config.themes import load_theme, theme_files
from roundtable_tui.errors import InputError
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content
from roundtable_tui.tui.theming import apply_theme

_MAX_SWATCHES = 6


class ThemePicker(Dialog[str]):
    """Returns the chosen theme's name."""

    HELP = "The arrows try each theme. Enter keeps it, and Esc goes back to the one that you had."

    def __init__(self) -> None:
        super().__init__("Theme", classes="-narrow")
        self._original_theme = self.app.theme

    def body(self) -> ComposeResult:
        names = list(theme_files())
        choices = Choices(*(_make_row(name) for name in names))
        # The current theme's file may have been deleted since it was loaded.
        is_listed = self._original_theme in names
        choices.highlighted = names.index(self._original_theme) if is_listed else None
        yield choices

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        apply_theme(self.app, event.option_id or self._original_theme)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)

    def action_close(self) -> None:
        self.app.theme = self._original_theme
        super().action_close()


def _make_row(name: str) -> Option:
    """Show a theme's colours and description, or the error if its file is broken."""
    try:
        theme = load_theme(name)
    except InputError as error:
        return Option(plain_content(f"{name}\n{error}"), name, disabled=True)
    title = plain_content(f"{name:<20} ", "bold")
    swatches = [("● ", color) for color in theme.options[:_MAX_SWATCHES]]
    description = plain_content(f"\n{theme.description}", "$text-muted")
    return Option(Content.assemble(title, *swatches, description), name)
