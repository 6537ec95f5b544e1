"""The list that dialogs choose from."""

from textual.binding import Binding
from textual.widgets import OptionList


class Choices(OptionList):
    """Give it `Content`, never a `str`: see `dialog.plain`."""

    BINDINGS = [
        Binding("down", "cursor_down", "move", key_display="↑↓"),
        Binding("enter", "select", "choose"),
    ]
