"""The person's call, where the table cannot make it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.session.state import Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import bind
from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.screens.choices import Choices
from roundtable_tui.tui.screens.dialog import Dialog, plain
from roundtable_tui.tui.view.canvas import Sheet
from roundtable_tui.tui.view.evidence import case_of, evidence
from roundtable_tui.tui.view.lines import Line
from roundtable_tui.workflows import person


@dataclass(frozen=True)
class _Way:
    """A way out: its line in the list, what it then asks for, and what it does with the text."""

    label: str
    asks: str
    take: Callable[[str], Awaitable[None]]
    aside: str = ""
    # None where it takes no text.
    placeholder: str | None = ""
    option: str | None = None


class Escalation(Dialog[None]):
    """Nothing is highlighted at first and every way has a second step, so no stray key answers.

    `stray` gets the letters that were meant for the prompt.
    """

    HELP = (
        "The table could not settle this, and waiting approves nothing. Pick a way with the "
        "arrows and Enter; you confirm it in a second step. Page Up and Page Down scroll the "
        "evidence. Esc puts this aside so that you can read the replies; /decide brings it back."
    )
    CLICK_CLOSES = False
    BINDINGS = [
        bind("close", "close", "put aside"),
        bind("close", "back", "back"),
        Binding("pagedown", "evidence(1)", "more", priority=True),
        Binding("pageup", "evidence(-1)", show=False, priority=True),
    ]

    def __init__(
        self, feed: Feed, topic: Topic, driver: Driver, stray: Callable[[str], object]
    ) -> None:
        is_veto = bool(topic.verdict and topic.verdict.outcome == "halted")
        title = "■ Halted by a veto" if is_veto else "? Your call"
        label = " · scripted" if driver.session.start.scripted else ""
        super().__init__(title + label, classes="-veto" if is_veto else None)
        self._feed, self._topic, self._driver, self._stray = feed, topic, driver, stray
        self._ways = self._rulings() if topic.options else self._answers()
        self._way: _Way | None = None
        self._evidence = Sheet(self._draw, id="evidence")
        self._choices = Choices(*map(_option, self._ways))
        self._choices.highlighted = None
        self._asks = Label(id="asks")
        self._editor = Editor()

    def _rulings(self) -> list[_Way]:
        ways = []
        leader = self._topic.verdict.option if self._topic.verdict else None
        for id, option in self._topic.options.items():
            vetoes = person.vetoes_against(self._driver.session, id)
            asks, hint = f"Enter decides for {id}.", "Your reason, if you want it on record"
            aside = "leads" if id == leader else ""
            if vetoes:
                aside = f"overrides a veto by {vetoes[0].panel}"
                asks, hint = f"This {aside}. Write down why.", "Your reason (required)"
            take = partial(self._choose, id, needs_reason=bool(vetoes))
            label = f"Choose {id} · {one_line(option.title, 200)}"
            ways.append(_Way(label, asks, take, aside, hint, id))
        return [
            *ways,
            _Way("Write your own answer", "Your answer becomes the decision.", self._own),
            _Way(
                "Ask for another round",
                "Guide the seats, or just press Enter.",
                self._another_round,
                "with your guidance",
            ),
            self._deferral(),
        ]

    def _answers(self) -> list[_Way]:
        asks = "The seats draft again with your answers."
        return [_Way("Answer the questions", asks, self._driver.say), self._deferral()]

    def _deferral(self) -> _Way:
        asks = "Enter leaves this undecided, with every position on record."
        return _Way("Defer", asks, lambda _: self._driver.act(person.defer), "decide later", None)

    async def _choose(self, id: str, reason: str, *, needs_reason: bool) -> None:
        if needs_reason and not reason.strip():
            raise InputError("A veto is overridden only with a written reason.")
        await self._driver.act(lambda session: person.choose(session, id, reason))

    async def _own(self, answer: str) -> None:
        await self._driver.act(lambda session: person.choose(session, answer))

    async def _another_round(self, guidance: str) -> None:
        await (self._driver.say(guidance) if guidance.strip() else self._driver.go_on())

    def body(self) -> ComposeResult:
        yield from (self._evidence, self._choices, self._asks, self._editor)

    def on_mount(self) -> None:
        self._turn_to(None)

    def on_resize(self, event: events.Resize) -> None:
        self._fit(event.size.height)

    def _fit(self, height: int) -> None:
        """The ways out always show; the evidence takes what is left, and scrolls."""
        ways = min(len(self._ways), height // 3)
        self._choices.styles.max_height = ways + 1
        self._evidence.styles.max_height = max(3, height - 6 - (8 if self._way else ways))

    def _draw(self, width: int) -> list[Line]:
        if self._way and self._way.option:
            return case_of(self._feed, self._topic, self._way.option, width)
        return evidence(self._feed, self._topic, width)

    def _turn_to(self, way: _Way | None) -> None:
        self._way = way
        self._choices.display = way is None
        self._asks.display = self._editor.display = way is not None
        if way:
            self._asks.update(plain(way.asks, "bold"))
            self._editor.placeholder = plain(way.placeholder or "")
            self._editor.text = ""
            self._editor.set_class(way.placeholder is None, "-unused")
        self.set_focus(self._editor if way else self._choices)
        self._fit(self.app.size.height)
        self._evidence.scroll_home(animate=False)
        self._evidence.repaint()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._turn_to(self._ways[event.option_index])

    async def on_editor_sent(self, event: Editor.Sent) -> None:
        if not (way := self._way):
            return
        try:
            await way.take(event.text)
        except RoundtableError as error:
            self._asks.update(plain(f"✗ {error}", "$error"))
        else:
            self._way = None
            self.dismiss(None)

    def on_key(self, event: events.Key) -> None:
        if self._way is None and event.is_printable and event.character:
            self._stray(event.character)

    def action_evidence(self, by: int) -> None:
        self._evidence.scroll_relative(y=by * (self._evidence.size.height - 1), animate=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {"close": self._way is None, "back": self._way is not None}.get(action, True)

    def action_back(self) -> None:
        self._turn_to(None)


def _option(way: _Way) -> Option:
    return Option(Content.assemble(plain(way.label), plain(f"  {way.aside}", "$text-muted")))
