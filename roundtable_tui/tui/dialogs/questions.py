"""Small dialogs that ask the user to choose, to confirm, or to type some text."""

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
    """Lists the values of `answers`. Its result is the key of the one that the user chose."""

    HELP = "Pick with the arrows and Enter. Esc changes nothing."

    def __init__(self, title: str, text: str, answers: Mapping[str, str]) -> None:
        super().__init__(title)
        self._text = text
        self._answers = answers

    def body(self) -> ComposeResult:
        if self._text:
            yield Label(plain_content(self._text))
        yield Choices(*(Option(self._draw_answer(key), key) for key in self._answers))

    def _draw_answer(self, key: str) -> Content:
        return plain_content(self._answers[key])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


class Picker(AskWhich):
    """Lists names, each with its description. Its result is the name that the user chose."""

    def __init__(self, title: str, descriptions: Mapping[str, str], text: str = "") -> None:
        super().__init__(title, text, descriptions)

    def _draw_answer(self, key: str) -> Content:
        name_width = max(cell_len(name) for name in self._answers)
        return name_with_note(key, self._answers[key], name_width)


class Confirm(AskWhich):
    """Asks before something is lost. Its result is truthy only if the user confirms."""

    def __init__(self, title: str, text: str, confirm_label: str) -> None:
        # The safe answer comes first, so that a stray Enter loses nothing.
        super().__init__(title, text, {"": "Keep it", "yes": confirm_label})


class AskText(Dialog[str]):
    """Its result is the text that the user typed, which is never empty."""

    def __init__(self, title: str, text: str, initial: str = "") -> None:
        super().__init__(title)
        self._text = text
        self._initial = initial

    def body(self) -> ComposeResult:
        yield Label(plain_content(self._text))
        yield Editor()

    def on_mount(self) -> None:
        self.query_one(Editor).type(self._initial)

    def on_editor_sent(self, event: Editor.Sent) -> None:
        if text := event.text.strip():
            self.dismiss(text)
