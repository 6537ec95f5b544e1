"""Choosing a model. Nothing is spent or downloaded until the person has chosen."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.config.algorithms.load import DEFAULT_ALGORITHM
from roundtable_tui.config.constitution.seating import split_persona
from roundtable_tui.config.settings import Settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.errors import InputError
from roundtable_tui.session.events import SessionStarted
from roundtable_tui.setup import run_options, session_setup
from roundtable_tui.tui.dialogs.choices import Choices
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content
from roundtable_tui.tui.drawing.lines import wrap_text
from roundtable_tui.tui.drawing.welcome import describe_call_count
from roundtable_tui.tui.prompt.editor import Editor

# No seat has a space in its name.
DEMO = "the demo"
SESSIONS = "the sessions"
_OTHER = "another seat"
_KINDS = {"key": "API key", "cli": "Agent CLI", "server": "Server", "embedded": "Embedded"}
_WIDTH = 84
# The frame, the padding and the scrollbar.
_MARGINS = 9


def calls_for(
    choices: run_options.RunOptions, question: run_options.Question, settings: Settings
) -> str:
    """How many calls a question would take, whichever model is chosen."""
    table_alone = replace(choices, model="any", algorithm=DEFAULT_ALGORITHM)
    start = session_setup.start_events(table_alone, settings)[0]
    assert isinstance(start, SessionStarted)
    return describe_call_count(start.table, given_options=bool(question.options))


class FirstRun(Dialog[str]):
    """Gives a seat, DEMO or SESSIONS. `problem` says why the last choice did not work."""

    HELP = (
        "This is what was found on this machine. The choice is saved as 'model' in config.yaml, "
        "and takes every seat that roundtable.yaml does not give a model of its own."
    )
    CLICK_CLOSES = False

    def __init__(self, engine: Engine, calls: str, problem: str = "", *, may_browse: bool) -> None:
        super().__init__("Choose another model" if problem else "Welcome to Roundtable")
        self.frame.styles.max_width = _WIDTH
        self.set_class(bool(problem), "-again")
        self._engine = engine
        self._calls = calls
        self._problem = problem
        self._may_browse = may_browse
        self._choices = Choices(Option(plain_content("Looking at this machine…"), disabled=True))
        self._editor = Editor("ollama/qwen3, anthropic/MODEL, claude, local:FILE.gguf…")
        self._editor.display = False

    def body(self) -> ComposeResult:
        if self._problem:
            yield Label(plain_content(f"✗ {self._problem}", "$error"), id="problem")
        else:
            yield Label(
                plain_content("Panels of models debate your question. Who takes the seats?", "bold")
            )
        promise = "Nothing is spent or downloaded until you choose. The choice is saved."
        yield Label(plain_content(f"{self._calls}\n{promise}", "$text-muted"))
        yield self._choices
        yield self._editor

    def on_mount(self) -> None:
        self.run_worker(self._look())

    async def _look(self) -> None:
        row = partial(_option, min(self.app.size.width, _WIDTH) - _MARGINS)
        options = {
            offer.seat: row(
                offer.seat,
                _KINDS.get(offer.kind, ""),
                offer.title,
                f"{offer.seat} · {offer.detail}",
            )
            for offer in await self._engine.discover_models()
        }
        other = row(_OTHER, "Other", "Type a seat…", "any endpoint, provider or agent CLI")
        demo = row(DEMO, "Demo", "Watch a scripted debate", "no key and no network; a minute")
        rows = [*options.values(), other, demo]
        if self._may_browse and await self._engine.store.listing(limit=1):
            rows.append(row(SESSIONS, "Sessions", "Browse earlier sessions", "needs no model"))
        # Nothing is highlighted, so that a stray Enter cannot spend or download.
        self._choices.set_options(rows).focus()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_id == _OTHER:
            self._editor.display = True
            self._editor.focus()
        else:
            self.dismiss(event.option_id)

    def on_editor_sent(self, event: Editor.Sent) -> None:
        try:
            split_persona(event.text, self._engine.settings)
        except InputError as error:
            self.app.notify(str(error), severity="error")
        else:
            self.dismiss(event.text.strip())

    def action_close(self) -> None:
        if self._editor.display:
            self._editor.display = False
            self._choices.focus()
        else:
            super().action_close()


def _option(width: int, id: str, kind: str, title: str, detail: str) -> Option:
    head = (plain_content(f"{kind:<11}", "$primary"), plain_content(title, "bold"))
    about = "".join(f"\n{'':<11}{row}" for row in wrap_text(detail, width - 11))
    return Option(Content.assemble(*head, plain_content(about, "$text-muted")), id)
