"""A box for text of many lines, in which Enter sends."""

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widgets import TextArea

from roundtable_tui.text import clean
from roundtable_tui.tui.keys import make_binding


class Editor(TextArea):
    BINDINGS = [
        make_binding("send", "send", first=True),
        make_binding("newline", "newline", show=False, first=True),
    ]

    class Sent(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(highlight_cursor_line=False, placeholder=Content(placeholder))
        # A blinking cursor would keep an idle screen drawing.
        self.cursor_blink = False

    def action_send(self) -> None:
        # This key may have overtaken letters that were typed before it.
        self.call_later(self._send_or_break)

    def action_newline(self) -> None:
        self.call_later(self.type, "\n")

    def type(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)

    def _send_or_break(self) -> None:
        if self.cursor_at_end_of_text and self.text.endswith("\\"):
            self.action_delete_left()
            self.type("\n")
        else:
            self.send()

    def send(self) -> None:
        self.post_message(self.Sent(self.text))

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.type(clean(event.text.replace("\r\n", "\n").replace("\r", "\n")))
