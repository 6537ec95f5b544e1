"""Small questions: which of these, whether to, and what text."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.screens.choices import Choices
from roundtable_tui.tui.screens.dialog import Dialog, plain

_WIDTH = 72


class AskWhich(Dialog[str]):
    """Gives the key of the answer that was chosen."""

    DEFAULT_CSS = "AskWhich Label { margin-bottom: 1; }"

    def __init__(self, title: str, text: str, answers: Mapping[str, str]) -> None:
        super().__init__(title)
        self.frame.styles.max_width = _WIDTH
        self._text = text
        self._answers = answers

    def body(self) -> ComposeResult:
        yield Label(plain(self._text))
        yield Choices(*(Option(plain(words), key) for key, words in self._answers.items()))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


class Confirm(AskWhich):
    """Gives a true value for the deed. It comes last, so that a stray Enter loses nothing."""

    def __init__(self, title: str, text: str, deed: str) -> None:
        super().__init__(title, text, {"": "Keep it", "yes": deed})


class AskText(Dialog[str]):
    """Gives what was typed, which is never empty."""

    def __init__(self, title: str, text: str, offered: str = "") -> None:
        super().__init__(title)
        self.frame.styles.max_width = _WIDTH
        self._text = text
        self._offered = offered

    def body(self) -> ComposeResult:
        yield Label(plain(self._text))
        yield Editor()

    def on_mount(self) -> None:
        self.query_one(Editor).type(self._offered)

    def on_editor_sent(self, event: Editor.Sent) -> None:
        if text := event.text.strip():
            self.dismiss(text)
