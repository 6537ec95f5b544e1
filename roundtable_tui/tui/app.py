"""The app: one feed, one driver, and the ways from one session to the next."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial

from textual.app import App
from textual.binding import Binding
from textual.notifications import SeverityLevel

from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.settings import load_settings, save_setting
from roundtable_tui.engine.models import Route
from roundtable_tui.errors import RoundtableError
from roundtable_tui.session.traits import DEFAULT_WORKFLOW
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.text import clean, one_line
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import make_binding, validate_keymap
from roundtable_tui.tui.process import parting_words, run_to_the_end
from roundtable_tui.tui.screens.live import Live
from roundtable_tui.tui.slash import is_command, run_command
from roundtable_tui.tui.theming import load_textual_theme


@dataclass(frozen=True)
class Launch:
    """What the app opens on."""

    choices: RunOptions = field(default_factory=RunOptions)
    question: Question = field(default_factory=Question)
    demo: bool = False
    resume: str | None = None
    replay: str | None = None


def run_app(launch: Launch) -> str:
    """Run until the person leaves, and give the words to print then."""
    app = RoundtableApp(launch)
    asyncio.run(run_to_the_end(app))
    if app.failure:
        raise app.failure
    if app.return_code:
        raise RoundtableError(f"The app broke off. {app.parting}".strip())
    return app.parting


def _palette() -> type:
    from roundtable_tui.tui.palette import SlashCommands

    return SlashCommands


class RoundtableApp(App[None], inherit_bindings=False):
    """`script` replaces the demo's seats, as a quicker pace does."""

    TITLE = "Roundtable"
    CSS_PATH = "styles.tcss"
    COMMANDS = {_palette}
    # In effect none: a Markdown table hands its cells to the tooltip, which parses them as markup.
    TOOLTIP_DELAY = 1e9
    BINDINGS = [
        make_binding("palette", "command_palette", first=True),
        make_binding("sessions", "sessions"),
        make_binding("help", "help", first=True),
        make_binding("quit", "quit", first=True),
        Binding("ctrl+c", "interrupt", show=False, priority=True),
    ]

    def __init__(self, launch: Launch, script: Route | None = None) -> None:
        super().__init__()
        self.settings = load_settings()
        self.choices = launch.choices
        self.feed = Feed()
        settings = self.choices.apply_to(self.settings)
        self.driver = Driver(settings, self.feed, partial(self.call_later, self._at_rest))
        # What ended the app, to be raised once the terminal is back.
        self.failure: RoundtableError | None = None
        self._launch = launch
        self._script = script
        self._remapped = validate_keymap(self.settings.bindings)
        self.use_theme(self.settings.theme)

    def get_default_screen(self) -> Live:
        self.live = Live(self)
        return self.live

    def on_mount(self) -> None:
        self.set_keymap(self._remapped)
        # The first frame does not wait for the store or the constitution.
        self.call_after_refresh(lambda: self.run_worker(self._begin(self._launch)))

    async def _begin(self, launch: Launch) -> None:
        try:
            await self.driver.open()
            if launch.replay:
                if not await self.replay_session(launch.replay):
                    self.exit()
                    return
            elif launch.resume:
                await self.open_session(launch.resume)
            elif launch.demo:
                await self.start_demo(launch.choices.workflow)
            elif not await self.new_session(launch.question):
                self.exit()
                return
            await self._recall_questions()
        except RoundtableError as error:
            self.failure = error
            self.exit()

    async def _recall_questions(self) -> None:
        if session := self.feed.session:
            earlier = await self.driver.engine.store.listing(session.start.project)
            asked = (each.question for each in reversed(earlier) if not each.scripted)
            # The listing shortens long questions, and half of one must not be sent again.
            self.live.prompt.sent[:0] = [text for text in asked if not text.endswith("…")]

    async def new_session(self, question: Question, choices: RunOptions | None = None) -> bool:
        """Switch to a new session. False if it needed a model and the person chose none."""
        from roundtable_tui.tui.missing_panels import opening_with_offer

        choices = choices or self.choices
        try:
            events = await opening_with_offer(self, choices)
        except NoModelError:
            return await self._choose_model(question, choices)
        await self.driver.start(events, question)
        return True

    async def open_session(self, name: str) -> None:
        """Switch to a stored session."""
        await self.driver.reopen(name)

    async def fork_session(self, id: str, length: int | None = None) -> None:
        """Switch to a copy of a stored session, or of its first `length` events."""
        fork = await self.driver.engine.store.fork(id, length)
        await self.open_session(fork)
        self.notify(f"You are now in {fork}, a fork of {id}.")

    async def replay_session(self, name: str) -> bool:
        """Play a stored session until the person leaves. True if they switched to a fork."""
        from roundtable_tui.tui.replay.screen import run_replay

        return await run_replay(self, name)

    async def browse_sessions(self, words: str = "") -> bool:
        """True if the person switched to one of them."""
        from roundtable_tui.tui.browser.screen import Browser

        return bool(await self.push_screen_wait(Browser(self, words)))

    async def start_demo(self, workflow: str = DEFAULT_WORKFLOW) -> None:
        from roundtable_tui.setup.demo import demo_start

        await self.driver.start(*demo_start(workflow), self._script)

    async def _choose_model(
        self, question: Question, choices: RunOptions, problem: str = ""
    ) -> bool:
        from roundtable_tui.tui.dialogs.first_run import DEMO, SESSIONS, FirstRun, calls_for

        calls = calls_for(choices, question, self.settings)
        # A question that waits for a model would be lost on the way to another session.
        first_run = FirstRun(self.driver.engine, calls, problem, may_browse=not question.text)
        seat = await self.push_screen_wait(first_run)
        if seat == SESSIONS:
            return await self.browse_sessions() or await self._choose_model(question, choices)
        if seat == DEMO:
            await self.start_demo()
        elif seat:
            # A model that was named for this run alone does not displace the saved one.
            if not (choices.model and self.settings.model):
                self.settings = self.settings.model_copy(update={"model": seat})
                self.run_in_worker(partial(asyncio.to_thread, save_setting, "model", seat))
            self.choices = replace(self.choices, model=choices.model and seat)
            await self.new_session(question, replace(choices, model=seat))
        return bool(seat)

    def _at_rest(self) -> None:
        question, model = self.driver.question, self.choices.model or self.settings.model
        if question.text and (problem := self.driver.never_started(model)):
            self.run_in_worker(partial(self._choose_model, question, self.choices, problem))
        self.live.at_rest()

    def run_in_worker(self, action: Callable[[], Awaitable[object]], typed: str = "") -> None:
        """Run an action in a worker. If it fails, say why and give back what was typed."""

        async def guarded() -> None:
            try:
                await action()
            except RoundtableError as error:
                self.notify(str(error), severity="error", timeout=10)
                if typed and not self.live.prompt.text:
                    self.live.prompt.offer(typed)

        self.run_worker(guarded())

    def perform(self, text: str) -> None:
        """Do what the person typed: a command, or a message for the seats."""
        if is_command(text):
            # A bare command is quicker to type again than to clear away.
            self.run_in_worker(
                partial(run_command, self, text), text if len(text.split()) > 1 else ""
            )
        else:
            self.run_in_worker(partial(self.driver.say, text.lstrip().removeprefix("/")), text)

    def use_theme(self, name: str) -> None:
        self.register_theme(load_textual_theme(name))
        self.theme = name

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """As Textual's, but the message is text unless it is said to be markup."""
        message = one_line(clean(message), 600)
        super().notify(message, title=title, severity=severity, timeout=timeout, markup=markup)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "sessions":
            return self.screen is self.live and self.feed.topic is None
        # A command could change the session under a dialog that is about it.
        return action != "command_palette" or self.screen is self.live

    def action_sessions(self) -> None:
        self.run_in_worker(self.browse_sessions)

    def action_help(self) -> None:
        from roundtable_tui.tui.dialogs.help import Help

        if not isinstance(self.screen, Help):
            parts = (self.focused or self.screen).ancestors_with_self
            about = next((part.HELP for part in parts if part.HELP), "")
            self.push_screen(Help(about, self._remapped))

    def action_interrupt(self) -> None:
        """Ctrl+C copies what is selected, and otherwise leaves."""
        if text := self.screen.get_selected_text() or getattr(self.focused, "selected_text", ""):
            copy_text(self, text)
        else:
            self.exit()

    async def on_unmount(self) -> None:
        await self.close_session()

    async def close_session(self) -> None:
        try:
            await self.driver.aclose()
        except RoundtableError as error:
            self.failure = self.failure or error

    @property
    def parting(self) -> str:
        return parting_words(self.driver.executor, self.live.prompt.text)
