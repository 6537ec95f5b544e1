"""The person's call, where the table cannot make it."""

from collections.abc import Callable
from functools import partial

from roundtable_tui.errors import InputError
from roundtable_tui.session.state import Topic
from roundtable_tui.text import one_line
from roundtable_tui.tui.dialogs.decision_dialog import Call, Way
from roundtable_tui.tui.drawing.escalation import render_evidence, render_option_case
from roundtable_tui.tui.drawing.lines import Line
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.feed import Feed
from roundtable_tui.workflows import user_actions


class Escalation(Call):
    HELP = (
        "The table could not settle this, and waiting approves nothing. Pick a way with the "
        "arrows and Enter; you confirm it in a second step. Page Up and Page Down scroll the "
        "evidence. Esc puts this aside so that you can read the replies; /decide brings it back."
    )

    def __init__(
        self, feed: Feed, topic: Topic, driver: Driver, stray: Callable[[str], object]
    ) -> None:
        is_veto = bool(topic.verdict and topic.verdict.outcome == "halted")
        title = "■ Halted by a veto" if is_veto else "? Your call"
        self._feed, self._topic, self._driver = feed, topic, driver
        ways = self._rulings() if topic.options else self._answers()
        super().__init__(title, ways, driver, stray)
        self.set_class(is_veto, "-veto")

    def _rulings(self) -> list[Way]:
        ways = []
        leader = self._topic.verdict.option if self._topic.verdict else None
        for id, option in self._topic.options.items():
            vetoes = user_actions.vetoes_against(self._driver.session, id)
            asks, hint = f"Enter decides for {id}.", "Your reason, if you want it on record"
            aside = "leads" if id == leader else ""
            if vetoes:
                aside = f"overrides a veto by {vetoes[0].panel}"
                asks, hint = f"This {aside}. Write down why.", "Your reason (required)"
            take = partial(self._choose, id, needs_reason=bool(vetoes))
            label = f"Choose {id} · {one_line(option.title, 200)}"
            ways.append(Way(label, asks, take, aside, hint, id))
        return [
            *ways,
            Way("Write your own answer", "Your answer becomes the decision.", self._own),
            Way(
                "Ask for another round",
                "Guide the seats, or just press Enter.",
                self._another_round,
                "with your guidance",
            ),
            self._deferral(),
        ]

    def _answers(self) -> list[Way]:
        asks = "The seats draft again with your answers."
        return [Way("Answer the questions", asks, self._driver.say), self._deferral()]

    def _deferral(self) -> Way:
        asks = "Enter leaves this undecided, with every position on record."
        return Way(
            "Defer", asks, lambda _: self._driver.act(user_actions.defer), "decide later", None
        )

    async def _choose(self, id: str, reason: str, *, needs_reason: bool) -> None:
        if needs_reason and not reason.strip():
            raise InputError("A veto is overridden only with a written reason.")
        await self._driver.act(lambda session: user_actions.choose(session, id, reason))

    async def _own(self, answer: str) -> None:
        await self._driver.act(lambda session: user_actions.choose(session, answer))

    async def _another_round(self, guidance: str) -> None:
        await (self._driver.say(guidance) if guidance.strip() else self._driver.go_on())

    def draw(self, width: int) -> list[Line]:
        if self.way and self.way.option:
            return render_option_case(self._feed, self._topic, self.way.option, width)
        return render_evidence(self._feed, self._topic, width)
