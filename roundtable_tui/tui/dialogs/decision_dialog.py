"""A dialog that waits for the person's call: the evidence, and the ways out."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Label, OptionList

from roundtable_tui.errors import RoundtableError
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.keys import make_binding
from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.widgets.canvas import Sheet


@dataclass(frozen=True)
class Way:
    """A way out: its line in the list, what it then asks for, and what it does with the text."""

    label: str
    asks: str
    take: Callable[[str], Awaitable[None]]
    aside: str = ""
    # None where it takes no text.
    placeholder: str | None = ""
    option: str | None = None
    # What its box holds at first.
    text: str = ""


class Call(Dialog[None]):
    """Nothing is highlighted at first and every way has a second step, so no stray key answers.

    `stray` gets the letters that were meant for the prompt.
    """

    CLICK_CLOSES = False
    BINDINGS = [
        make_binding("close", "close", "put aside"),
        make_binding("close", "back", "back"),
        Binding("pagedown", "evidence(1)", "more", priority=True),
        Binding("pageup", "evidence(-1)", show=False, priority=True),
    ]

    def __init__(
        self, title: str, ways: list[Way], driver: Driver, stray: Callable[[str], object]
    ) -> None:
        super().__init__(title + " · scripted" * driver.session.start.scripted)
        self._ways, self._stray = ways, stray
        # The way whose second step is shown.
        self.way: Way | None = None
        self._evidence = Sheet(self.draw, id="evidence")
        self._choices = Choices(*(_row(way, self.app.size.width) for way in ways))
        self._choices.highlighted = None
        self._asks = Label(id="asks")
        self._editor = Editor()

    def draw(self, width: int) -> list[Line]:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield from (self._evidence, self._choices, self._asks, self._editor)

    def on_mount(self) -> None:
        self._turn_to(None)

    def on_resize(self, event: events.Resize) -> None:
        self._fit(event.size.height)
        self.call_after_refresh(self._fit_rows)

    def _fit_rows(self) -> None:
        for index, way in enumerate(self._ways):
            self._choices.replace_option_prompt_at_index(
                index, _row(way, self.frame.size.width - 3)
            )

    def _fit(self, height: int) -> None:
        """The ways out always show; the evidence takes what is left, and scrolls."""
        ways = min(len(self._ways), height // 3)
        self._choices.styles.max_height = ways + 1
        self._evidence.styles.max_height = max(3, height - 6 - (8 if self.way else ways))

    def _turn_to(self, way: Way | None) -> None:
        self.way = way
        self._choices.display = way is None
        self._asks.display = self._editor.display = way is not None
        if way:
            self._asks.update(plain_content(way.asks, "bold"))
            self._editor.placeholder = plain_content(way.placeholder or "")
            self._editor.text = ""
            self._editor.type(way.text)
            self._editor.set_class(way.placeholder is None, "-unused")
        self.set_focus(self._editor if way else self._choices)
        self._fit(self.app.size.height)
        self._evidence.scroll_home(animate=False)
        self._evidence.repaint()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._turn_to(self._ways[event.option_index])

    async def on_editor_sent(self, event: Editor.Sent) -> None:
        if not (way := self.way):
            return
        try:
            await way.take(event.text)
        except RoundtableError as error:
            self._asks.update(plain_content(f"✗ {error}", "$error"))
        else:
            self.way = None
            self.dismiss(None)

    def on_key(self, event: events.Key) -> None:
        if self.way is None and event.is_printable and event.character:
            self._stray(event.character)

    def action_evidence(self, by: int) -> None:
        self._evidence.scroll_relative(y=by * (self._evidence.size.height - 1), animate=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {"close": self.way is None, "back": self.way is not None}.get(action, True)

    def action_back(self) -> None:
        self._turn_to(None)


def _row(way: Way, width: int) -> Content:
    """The label gives way to the aside, which may warn of a veto."""
    aside = plain_content(f"  {way.aside}" * bool(way.aside), "$text-muted")
    room = max(width // 2, width - aside.cell_length)
    return Content.assemble(plain_content(way.label).truncate(room, ellipsis=True), aside)
