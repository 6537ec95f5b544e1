"""Small questions: which of these, whether to, and what text."""

from collections.abc import Mapping

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, name_with_note, plain_content
from roundtable_tui.tui.prompt.editor import Editor


class AskWhich(Dialog[str]):
    """Gives the key of the answer that was chosen."""

    HELP = "Pick with the arrows and Enter. Esc changes nothing."

    def __init__(self, title: str, text: str, answers: Mapping[str, str]) -> None:
        super().__init__(title)
        self._text = text
        self._answers = answers

    def body(self) -> ComposeResult:
        if self._text:
            yield Label(plain_content(self._text))
        yield Choices(*(Option(self._row(key), key) for key in self._answers))

    def _row(self, key: str) -> Content:
        return plain_content(self._answers[key])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


class Picker(AskWhich):
    """Shows each name, with what `about` says of it."""

    def __init__(self, title: str, about: Mapping[str, str], text: str = "") -> None:
        super().__init__(title, text, about)

    def _row(self, key: str) -> Content:
        return name_with_note(key, self._answers[key], max(map(cell_len, self._answers)))


class Confirm(AskWhich):
    """Gives a true value for the deed. It comes last, so that a stray Enter loses nothing."""

    def __init__(self, title: str, text: str, deed: str) -> None:
        super().__init__(title, text, {"": "Keep it", "yes": deed})


class AskText(Dialog[str]):
    """Gives what was typed, which is never empty."""

    def __init__(self, title: str, text: str, offered: str = "") -> None:
        super().__init__(title)
        self._text = text
        self._offered = offered

    def body(self) -> ComposeResult:
        yield Label(plain_content(self._text))
        yield Editor()

    def on_mount(self) -> None:
        self.query_one(Editor).type(self._offered)

    def on_editor_sent(self, event: Editor.Sent) -> None:
        if text := event.text.strip():
            self.dismiss(text)
