"""The theme picker. The whole screen is the preview."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from roundtable_tui.config.themes import load_theme, theme_files
from roundtable_tui.errors import InputError
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content


class ThemePicker(Dialog[str]):
    HELP = "The arrows try each theme. Enter keeps it, and Esc goes back to the one that you had."

    def __init__(self, use: Callable[[str], None]) -> None:
        super().__init__("Theme", classes="-narrow")
        self._use = use
        self._before = self.app.theme

    def body(self) -> ComposeResult:
        names = list(theme_files())
        choices = Choices(*map(_option, names))
        choices.highlighted = names.index(self._before) if self._before in names else None
        yield choices

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self._use(event.option_id or self._before)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)

    def action_close(self) -> None:
        self.app.theme = self._before
        super().action_close()


def _option(name: str) -> Option:
    try:
        theme = load_theme(name)
    except InputError as error:
        return Option(plain_content(f"{name}\n{error}"), name, disabled=True)
    swatches = (("● ", color) for color in theme.options[:6])
    about = plain_content(f"\n{theme.description}", "$text-muted")
    return Option(Content.assemble(plain_content(f"{name:<20} ", "bold"), *swatches, about), name)
