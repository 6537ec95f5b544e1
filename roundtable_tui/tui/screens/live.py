"""The live screen: the stage, and the prompt that steers it."""

from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Footer

from roundtable_tui.reports.text.builds import has_diff
from roundtable_tui.tui.completion import completions
from roundtable_tui.tui.keys import describe_keys, make_binding
from roundtable_tui.tui.prompt.editor import Editor
from roundtable_tui.tui.prompt.prompt import Prompt
from roundtable_tui.tui.screens.session_screen import SessionScreen
from roundtable_tui.tui.widgets.stage import Stage

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_ADVICE = {
    "decided": "Type a follow-up, /implement to build it, /reopen to undo it, or /done.",
    "synthesized": "/answer shows all of it. Type a follow-up, or /done to finish.",
    "paused": "/continue goes on from here. Nothing that was said is lost.",
    "failed": "Fix the cause, and /continue tries again.",
    "budget": "Raise the limit to go on: /budget USD, or /budget N tokens.",
}
_BUILT = {
    "done": "/diff shows the changes, and copies the merge command.",
    "planned": "/export saves the plan, /plan shows all of it, and /implement builds it.",
    "unchanged": "/implement tries again, with another implementer if you name one.",
    "failed": "/plan shows the check's output, /diff the changes; /implement tries again.",
}
_OPENINGS = {
    "code": "Describe the problem to solve",
    "team": "Give the team its goal",
    "quorum": "Give the seats their task",
    "loop": "Say what should make the check pass",
}


class Live(SessionScreen):
    AUTO_FOCUS = "Prompt"
    BINDINGS = [
        make_binding("decide", "decide"),
        make_binding("diff", "diff", show=False),
        make_binding("stop", "stop"),
        make_binding("close", "back", "prompt"),
    ]

    def __init__(self, app: "RoundtableApp") -> None:
        super().__init__(Stage(app.feed, self._advice, lambda: app.driver.question))
        self.prompt = Prompt(partial(completions, app))
        self._app = app
        # What the person was last asked about, and whether the asking is still due.
        self._asked: object = None
        self._is_due = False
        self._state: object = None

    def compose(self) -> ComposeResult:
        yield self.stage
        with Vertical(id="desk"):
            yield self.prompt.menu
            yield self.prompt
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self.feed.watchers.append(self._on_frame)
        self._on_frame()

    def on_unmount(self) -> None:
        self.feed.watchers.remove(self._on_frame)

    def _on_frame(self) -> None:
        if self._state != (state := (self._invitation(), self._waits_for_person, self._has_diff)):
            self._state = state
            self.prompt.placeholder = Content(state[0])
            self.refresh_bindings()

    @property
    def _has_diff(self) -> bool:
        return self.feed.session is not None and has_diff(self.feed.session)

    @property
    def _waits_for_person(self) -> bool:
        return self._matter is not None

    @property
    def _matter(self) -> object:
        """What waits for the person. It is another object each time that it arises."""
        session, topic = self.feed.session, self.feed.topic
        if not (session and topic) or self.feed.is_running:
            return None
        if session.needs_approval:
            is_spent = session.stop is not None and session.stop.cause == "budget"
            return None if is_spent else session.log[-1]
        if session.build:
            return session.build.escalation
        return topic.verdict if topic.needs_user else None

    def _invitation(self) -> str:
        session = self.feed.session
        if not (topic := self.feed.topic):
            opening = _OPENINGS.get(session.start.workflow if session else "", "Ask a question")
            return f"{opening}, or type / for commands"
        if session and session.build:
            return "Add one more job for the implementer, or type / for commands"
        if self.feed.is_running:
            return "Add context for the next round, or type / for commands"
        if topic.decision:
            return "Ask a follow-up, or type / for commands"
        return "Say what the seats should know, or type / for commands"

    def _advice(self) -> str:
        if not (session := self.feed.session):
            return ""
        if self._waits_for_person and not self.feed.fault:
            key = describe_keys("decide", self._app.settings.bindings).upper()
            effect = "adds a job" if session.build else "starts another round"
            return f"{key} or /decide opens your choices. A message {effect}."
        build = session.topic.build if session.topic else None
        if build and build.ending and not self.feed.fault:
            return _BUILT[build.ending.result]
        state = "failed" if self.feed.fault else session.outcome
        is_spent = state == "paused" and session.stop and session.stop.cause == "budget"
        usual = "/decide makes the call; a message or /continue starts another round."
        return _ADVICE.get("budget" if is_spent else state, usual)

    def at_rest(self) -> None:
        """Ring, and ask as soon as no dialog is in the way, if the table needs the person."""
        if (matter := self._matter) is not None and matter is not self._asked:
            self._asked, self._is_due = matter, True
            self.app.bell()
            if not self.is_active:
                self.app.notify("The table needs your decision.", severity="warning")
        self._ask_if_due()

    def ask_again(self) -> None:
        """What was put aside comes back at the next rest."""
        self._asked = None

    def on_screen_resume(self) -> None:
        self._ask_if_due()

    def _ask_if_due(self) -> None:
        if self._is_due and self.is_active:
            self._is_due = False
            if self._waits_for_person and not self._app.driver.busy:
                self.escalate()

    def escalate(self) -> None:
        from roundtable_tui.tui.dialogs.approval import Approval, Refusal
        from roundtable_tui.tui.dialogs.escalation import Escalation

        feed, driver = self.feed, self._app.driver
        self.stage.paint()
        if feed.session and (build := feed.session.build):
            dialog = Refusal if build.escalation else Approval
            self.app.push_screen(dialog(feed, build, driver, self._keep_typing))
        elif feed.topic:
            self.app.push_screen(Escalation(feed, feed.topic, driver, self._keep_typing))

    def _keep_typing(self, character: str) -> None:
        if self.prompt.text:
            self.prompt.type(character)

    def on_editor_sent(self, event: Editor.Sent) -> None:
        if event.text.strip():
            self._app.perform(event.text)
        elif self._waits_for_person:
            self.action_decide()

    def on_key(self, event: events.Key) -> None:
        if event.character == "/" and not self.prompt.has_focus:
            self.set_focus(self.prompt)
            self.prompt.type("/")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_typing = self.focused is self.prompt
        return {
            "decide": self._waits_for_person,
            "stop": is_typing and (self.feed.is_running or bool(self.prompt.menu.offers)),
            "diff": self._has_diff,
            "back": not is_typing,
        }.get(action, True)

    def action_decide(self) -> None:
        self._app.perform("/decide")

    def action_diff(self) -> None:
        self.stage.open_diff()

    def action_stop(self) -> None:
        if self.prompt.menu.offers:
            self.prompt.menu.show([])
        else:
            self._app.perform("/stop")

    def action_back(self) -> None:
        self.prompt.focus()
