"""The list of choices that dialogs use."""

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import OptionList


class Choices(OptionList):
    """Give it `Content`, never a `str`, which Textual parses as markup. See `plain_content`."""

    BINDINGS = [
        Binding("down", "cursor_down", "move", key_display="↑↓"),
        Binding("down", "pick", "to pick", key_display="↓"),
        Binding("enter", "select", "choose"),
    ]

    class NothingPicked(Message):
        """The user typed or pressed Enter while no row was highlighted."""

    @property
    def _awaits_pick(self) -> bool:
        return self.highlighted is None and self.option_count > 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "pick":
            return self._awaits_pick
        if action in ("cursor_down", "select"):
            return not self._awaits_pick
        return True

    def action_pick(self) -> None:
        self.action_cursor_down()

    def action_page_up(self) -> None:
        if can_page(self):
            super().action_page_up()  # type: ignore[no-untyped-call]

    def action_page_down(self) -> None:
        if can_page(self):
            super().action_page_down()  # type: ignore[no-untyped-call]

    def watch_highlighted(self, highlighted: int | None) -> None:
        super().watch_highlighted(highlighted)
        if self.is_attached:
            self.refresh_bindings()

    def on_resize(self) -> None:
        self.call_after_refresh(self.scroll_to_highlight)

    def on_key(self, event: events.Key) -> None:
        if self._awaits_pick and (event.is_printable or event.key == "enter"):
            self.post_message(self.NothingPicked())


def can_page(options: OptionList) -> bool:
    """Textual fails to turn the page of a list with no room, as before its first layout."""
    return bool(options.scrollable_content_region)
