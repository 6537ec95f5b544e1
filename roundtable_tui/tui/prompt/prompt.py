"""The prompt, with its history and its menu of completions."""

from collections.abc import Callable

from textual import events

from roundtable_tui.tui.completion import Completion
from roundtable_tui.tui.drawing.lines import Line, add_ink, fit_line, line_width
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.widgets.canvas import Canvas

_MENU_ROWS = 8


class Menu(Canvas):
    """The completions on offer."""

    def __init__(self, take: Callable[[], object]) -> None:
        super().__init__()
        self._take = take
        self.offers: list[Completion] = []
        self.index = 0
        # The person has moved in it, so Enter takes an offer and does not send.
        self.entered = False
        self.display = False

    def show(self, offers: list[Completion]) -> None:
        self.offers, self.index, self.entered = offers, 0, False
        self.display = bool(offers)
        self.repaint()

    def move(self, by: int) -> None:
        self.index, self.entered = (self.index + by) % len(self.offers), True
        self.repaint()

    @property
    def _top(self) -> int:
        return max(0, min(self.index - _MENU_ROWS // 2, len(self.offers) - _MENU_ROWS))

    def draw(self, width: int) -> list[Line]:
        labels = max((line_width(((each.label, ""),)) for each in self.offers), default=0)
        lines = []
        for index, offer in list(enumerate(self.offers))[self._top : self._top + _MENU_ROWS]:
            is_chosen = index == self.index
            label = fit_line(((offer.label, "primary bold" if is_chosen else ""),), labels + 2)
            mark = ("› " if is_chosen else "  ", "primary")
            line = fit_line((mark, *label, (offer.help, "muted")), width)
            lines.append(add_ink(line, "on-selection") if is_chosen else line)
        more = len(self.offers) - self._top - _MENU_ROWS
        self.border_subtitle = f"{more} more" if more > 0 else ""
        return lines

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            self.index = self._top + at.y
            self._take()


class Prompt(Editor):
    HELP = (
        "Type a question, or input for the next round. @path attaches a file or a folder, and / "
        "lists the commands; Tab completes both. Up and Down go through what you sent before. "
        "After a decision, your next message starts a new topic."
    )
    BINDINGS = [make_binding("next", "complete")]

    def __init__(self, complete: Callable[[str], list[Completion]]) -> None:
        super().__init__()
        self.menu = Menu(self._take)
        # What was sent, the oldest first.
        self.sent: list[str] = []
        self._complete = complete
        self._back = 0
        self._draft = ""
        self._offered_for = ""

    def offer(self, text: str) -> None:
        """Put text in the prompt for the person to finish. What was there goes to the history."""
        self._remember(self.text)
        self._show(text)
        self.focus()

    def send(self) -> None:
        self._update_menu()
        text, menu = self.text, self.menu
        if menu.offers:
            names = [offer.label.split()[0] for offer in menu.offers if offer.help]
            if menu.entered or (names and text.strip().lower() not in names):
                self._take()
                return
        self._remember(text)
        self._show("")
        self.post_message(self.Sent(text))

    def action_complete(self) -> None:
        self._update_menu()
        if self.menu.offers:
            self._take()
        else:
            self.screen.focus_next()

    def action_cursor_up(self, select: bool = False) -> None:
        if self.menu.offers and not select:
            self.menu.move(-1)
        elif not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._recall(1)
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if self.menu.offers and not select:
            self.menu.move(1)
        elif not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(-1)
        else:
            super().action_cursor_down(select)

    def on_text_area_selection_changed(self) -> None:
        self._update_menu()

    def on_blur(self) -> None:
        self.menu.show([])

    def _update_menu(self) -> None:
        before = self.get_text_range((0, 0), self.cursor_location)
        if before != self._offered_for:
            self._offered_for = before
            self.menu.show(self._complete(before))

    def _take(self) -> None:
        offer, (row, column) = self.menu.offers[self.menu.index], self.cursor_location
        start = (row, column - offer.replaces)
        self.replace(offer.text, start, (row, column), maintain_selection_offset=False)
        self.menu.show([])

    def _remember(self, text: str) -> None:
        self._back = 0
        if text.strip() and self.sent[-1:] != [text]:
            self.sent.append(text)

    def _recall(self, by: int) -> None:
        if 0 <= self._back + by <= len(self.sent):
            self._draft = self._draft if self._back else self.text
            self._back += by
            self._show(self.sent[-self._back] if self._back else self._draft)
            # No menu, or the arrows would stop going through the history.
            self._offered_for = self.text

    def _show(self, text: str) -> None:
        self.text = text
        self.move_cursor(self.document.end)
