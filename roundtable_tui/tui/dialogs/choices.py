"""The list of choices that dialogs use."""

from textual.binding import Binding
from textual.widgets import OptionList


class Choices(OptionList):
    """Give it `Content`, never a `str`, which Textual parses as markup. See `plain_content`."""

    BINDINGS = [
        Binding("down", "cursor_down", "move", key_display="↑↓"),
        Binding("enter", "select", "choose"),
    ]
