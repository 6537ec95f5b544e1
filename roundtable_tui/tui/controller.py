"""Connects the live screen to the driver, and switches from one session to the next."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from textual.app import App

from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.settings import Settings, save_default_models
from roundtable_tui.engine.engine import ScriptEndedError
from roundtable_tui.engine.models import Route
from roundtable_tui.errors import RoundtableError
from roundtable_tui.reports.exit_status import EXIT_STATUS, EXIT_UNDECIDED
from roundtable_tui.reports.text.summary import topic_card
from roundtable_tui.session.traits import DEFAULT_WORKFLOW
from roundtable_tui.setup.crew import available_implementers
from roundtable_tui.setup.demo import demo_start
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.tui.browser.screen import Browser
from roundtable_tui.tui.commands.new_session import options_for_workflow
from roundtable_tui.tui.completion import find_completions
from roundtable_tui.tui.dialogs.first_run import SESSIONS
from roundtable_tui.tui.dialogs.help import Help, help_for_focus
from roundtable_tui.tui.driver import Driver
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.keys import describe_keys, validate_keymap
from roundtable_tui.tui.launch import Launch
from roundtable_tui.tui.preflight.consent import ask_consent
from roundtable_tui.tui.preflight.cost import confirm_cost
from roundtable_tui.tui.preflight.missing_panels import start_events_offering_panels
from roundtable_tui.tui.preflight.table import make_after_demo, make_first_run
from roundtable_tui.tui.replay.screen import run_replay
from roundtable_tui.tui.screens.decisions import DecisionPrompter
from roundtable_tui.tui.screens.hints import next_step_advice, read_live_state
from roundtable_tui.tui.screens.live import Live
from roundtable_tui.tui.screens.readable_stage import ReadableStage
from roundtable_tui.tui.slash import UnknownCommandError, group_commands, is_command, run_command


class Controller:
    """Implements `SessionHost` for the screens, and `CommandContext` for the slash commands."""

    def __init__(
        self,
        app: App[Any],
        live: Live,
        settings: Settings,
        launch: Launch,
        demo_route: Route | None,
    ) -> None:
        self.app = app
        self.settings = settings
        # How the next new session is set up.
        self.run_options = launch.run_options
        self.feed = Feed()
        self.driver = Driver(
            self.run_options.apply_to(settings),
            self.feed,
            on_idle=partial(app.call_later, self._on_idle),
            ask_consent=partial(ask_consent, live),
            confirm_cost=partial(confirm_cost, live),
            writes_up=launch.question.write_up is not False,
        )
        self.stage = ReadableStage(
            self.feed, self._advice, lambda: self.driver.first_question, self.submit_text
        )
        self.decisions = DecisionPrompter(live, self.feed, self.driver)
        self._live = live
        self._launch = launch
        self._demo_route = demo_route
        # Text that is sent during start-up waits for this, so that it finds a session open.
        self._accepts_text = asyncio.Event()

    async def attach_to_screen(self) -> None:
        """Fill the live screen with the stage, and start handling its prompt."""
        self._live.resume_watchers.append(self.decisions.open_if_due)
        await self._live.attach(
            self.stage,
            read_state=partial(read_live_state, self.feed),
            submit=self.submit_text,
            complete=partial(find_completions, self),
        )

    async def open_first_session(self) -> bool:
        """Open what the command line asked for. Return False if the user left instead."""
        await self.driver.open()
        is_open = await self._follow_launch(self._launch)
        self._accepts_text.set()
        if is_open:
            await self._load_prompt_history()
        return is_open

    async def _follow_launch(self, launch: Launch) -> bool:
        if launch.replay:
            return await self.replay_session(launch.replay)
        if launch.resume:
            await self.open_session(launch.resume)
            return True
        if launch.demo:
            await self.start_demo(
                launch.run_options.workflow if launch.demo is True else launch.demo
            )
            return True
        return await self.new_session(launch.question)

    async def _load_prompt_history(self) -> None:
        if not self.feed.session:
            return
        listings = await self.driver.engine.store.listing(self.feed.session.start.project)
        questions = [listing.question for listing in reversed(listings) if not listing.scripted]
        # The listing shortens long questions, and half of one must not be sent again.
        self._live.prompt.prepend_history([text for text in questions if not text.endswith("…")])

    async def aclose(self) -> None:
        await self.driver.aclose()

    def format_exit_message(self) -> str:
        paragraphs = []
        executor = self.driver.executor
        if executor and executor.session.topics:
            if executor.session.summary:
                paragraphs.append(executor.session.summary)
            elif review := executor.session.review_topic:
                paragraphs.append(topic_card(executor.session, review).headline)
            id = executor.id
            paragraphs.append(f"Session {id} is saved. To go on: roundtable resume {id}")
        unsent = self._live.prompt.text
        if unsent.strip():
            paragraphs.append(f"Not sent: {unsent}")
        return "\n\n".join(paragraphs)

    @property
    def exit_status(self) -> int:
        """The gate's status if the command line asked for a review, even after a fix. Else 0."""
        if self._launch.question.review is None:
            return 0
        session = self.driver.started_review
        if session is None or session.review_topic is None:
            return EXIT_UNDECIDED
        return EXIT_STATUS.get(topic_card(session, session.review_topic).outcome, EXIT_UNDECIDED)

    async def new_session(self, question: Question, options: RunOptions | None = None) -> bool:
        """Switch to a new session. Return False if it needed a model and the user chose none."""
        options = options or self.run_options
        try:
            events = await start_events_offering_panels(self.app, options, self.settings)
        except NoModelError:
            return await self._choose_model(question, options)
        question = replace(question, write_up=self._launch.question.write_up)
        await self.driver.start_session(events, question)
        return True

    async def start_demo(self, name: str = DEFAULT_WORKFLOW) -> None:
        events, question = demo_start(name)
        await self.driver.start_session(events, question, self._demo_route)

    async def open_session(self, name: str) -> None:
        await self.driver.reopen_session(name)

    async def fork_session(self, id: str, length: int | None = None) -> None:
        fork_id = await self.driver.engine.store.fork(id, length)
        await self.open_session(fork_id)
        self.app.notify(f"You are now in {fork_id}, a fork of {id}.")

    async def replay_session(self, name: str) -> bool:
        # Text typed before the replay must not wait, and then be sent to a fork.
        self._accepts_text.set()
        return await run_replay(self, name)

    async def browse_sessions(self, query: str = "") -> bool:
        return bool(await self.app.push_screen_wait(Browser(self, query)))

    async def _choose_model(
        self, question: Question, options: RunOptions, problem: str = ""
    ) -> bool:
        """Ask for a model and start a session on it. Return False if the user cancels."""
        # Text typed before this dialog must not wait, and then be sent to whatever is chosen.
        self._accepts_text.set()
        dialog = make_first_run(self.driver.engine, question, options, self.settings, problem)
        choice = await self.app.push_screen_wait(dialog)
        if not choice:
            return False
        if choice == SESSIONS:
            return await self.browse_sessions() or await self._choose_model(question, options)
        if isinstance(choice, str):
            await self.start_demo()
        else:
            # What replaces a failed --model is no reason to change the default.
            saves = not (options.model and self.settings.model)
            await self._start_with_models(question, options, choice, saves=saves)
        return True

    async def leave_demo(self, text: str, models: tuple[str, ...] = ()) -> None:
        """Start a real debate on the text. If the user chooses no models, it is theirs again."""
        question = Question(text)
        options = options_for_workflow(self.run_options, DEFAULT_WORKFLOW)
        choice: tuple[str, ...] | str | None = models
        if not models:
            dialog = make_after_demo(self.driver.engine, question, options, self.settings)
            choice = await self.app.push_screen_wait(dialog)
        if isinstance(choice, tuple):
            saves = not (models or self.settings.model)
            await self._start_with_models(question, options, choice, saves=saves)
        elif choice:
            await self.new_session(question, options)
        elif text:
            self._live.prompt.prefill(text)

    async def _start_with_models(
        self, question: Question, options: RunOptions, models: tuple[str, ...], *, saves: bool
    ) -> None:
        self.run_options = self.run_options.with_models(models)
        if saves:
            self.run_in_worker(partial(self.save_models, models))
        await self.new_session(question, options.with_models(models))

    async def save_models(self, models: tuple[str, ...]) -> None:
        await asyncio.to_thread(save_default_models, models)
        self.settings = self.settings.model_copy(update={"model": models})
        # Otherwise --model or --seats would override them in the next session.
        self.run_options = replace(self.run_options.with_models(models), model=None)

    def _on_idle(self) -> None:
        question = self.driver.first_question
        if question.text:
            models = self.run_options.apply_to(self.settings).default_models
            if problem := self.driver.embedded_model_failure(models):
                self.run_in_worker(partial(self._choose_model, question, self.run_options, problem))
        self.decisions.announce_pending()

    def _advice(self) -> str:
        decide_key = describe_keys("decide", self.settings.bindings)
        is_in_findings = self._live.focused is self.stage.findings
        return next_step_advice(
            self.feed, decide_key, is_in_findings=is_in_findings, has_agent_cli=self._has_agent_cli
        )

    @cached_property
    def _has_agent_cli(self) -> bool:
        return bool(self.settings.implementer or available_implementers(self.settings))

    def submit_text(self, text: str) -> None:
        """Run a slash command, or send a message to the seats."""
        # What was said of the last input would cover the answer to this one.
        self.app.clear_notifications()
        # A command without an argument is quicker to type again than to clear away.
        is_bare_command = is_command(text) and len(text.split()) == 1
        text_to_restore = "" if is_bare_command else text
        self.run_in_worker(partial(self._handle_text, text), text_to_restore)

    async def _handle_text(self, text: str) -> None:
        await self._accepts_text.wait()
        try:
            if is_command(text):
                await run_command(self, text)
            else:
                # A doubled slash sends a message that starts with one slash.
                await self.driver.send_message(text.lstrip().removeprefix("/"))
        except ScriptEndedError as error:
            await self.leave_demo(error.question)
        except UnknownCommandError as error:
            self._live.refuse_command(text, str(error))

    def run_in_worker(
        self, action: Callable[[], Awaitable[object]], text_to_restore: str = ""
    ) -> None:
        """Run an action in a worker. If it fails, show why and put the text back in the prompt."""

        async def run_and_report() -> None:
            try:
                await action()
            except RoundtableError as error:
                self.app.notify(str(error), severity="error", timeout=10)
                if text_to_restore and not self._live.prompt.text:
                    self._live.prompt.prefill(text_to_restore)

        self.app.run_worker(run_and_report())

    def show_help(self) -> None:
        if isinstance(self.app.screen, Help):
            return
        commands = {
            task: {command.usage: command.help for command in group}
            for task, group in group_commands().items()
        }
        keymap = validate_keymap(self.settings.bindings)
        self.app.push_screen(Help(help_for_focus(self.app.screen), commands, keymap))
