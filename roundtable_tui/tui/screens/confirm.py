"""Asking before something is lost."""

from textual.app import ComposeResult
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.tui.screens.choices import Choices
from roundtable_tui.tui.screens.dialog import Dialog, plain


class Confirm(Dialog[bool]):
    """The harmless answer comes first, so that a stray Enter loses nothing."""

    DEFAULT_CSS = "Confirm Choices { margin-top: 1; }"

    def __init__(self, title: str, text: str, deed: str) -> None:
        super().__init__(title, classes="-narrow")
        self._text = text
        self._deed = deed

    def body(self) -> ComposeResult:
        yield Label(plain(self._text))
        yield Choices(Option(plain("Keep it")), Option(plain(self._deed, "$error bold")))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index == 1)
