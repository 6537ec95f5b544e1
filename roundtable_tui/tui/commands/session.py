"""Starting and leaving."""

from dataclasses import replace

from roundtable_tui.config.settings import Settings
from roundtable_tui.errors import InputError, RoundtableError, suggest_name
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import available_implementers
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.form import Field, Form
from roundtable_tui.tui.dialogs.questions import Picker
from roundtable_tui.tui.slash import Command

_WORKFLOWS: dict[str, str] = {
    "debate": "Panels argue a design question to a verdict",
    "code": "Three seats agree on an approach, then build it",
    "team": "Five personas choose, build and review features",
    "quorum": "Several seats answer, and must agree",
    "loop": "A quorum and an implementer work until a check passes",
}


def _workflow(name: str | None) -> str | None:
    return next((each for each in _WORKFLOWS if each == (name or "").lower()), None)


async def _new(app: RoundtableApp, text: str) -> None:
    # Approval given on the command line was for that run's session alone.
    usual = replace(app.choices, yes=False)
    if text and not _workflow(text):
        await app.new_session(Question(text), usual)
        return
    about = {str(name): words for name, words in _WORKFLOWS.items()}
    workflow = _workflow(text or await app.push_screen_wait(Picker("A new session", about)))
    if workflow and workflow != usual.workflow:
        usual = RunOptions(
            workflow, usual.model, None, usual.constitution, usual.budget, usual.no_recall
        )
    if workflow == "debate":
        await app.new_session(Question(), usual)
    elif workflow:
        await _set_up(app, usual)


async def _set_up(app: RoundtableApp, usual: RunOptions) -> None:
    """A mistake brings the form back as it was filled in."""
    fields, problem = _fields(usual, usual.apply_to(app.settings)), ""
    while filled := await app.push_screen_wait(Form(f"New · {usual.workflow}", fields, problem)):
        try:
            await app.new_session(Question(), _chosen(usual, filled))
        except RoundtableError as error:
            fields = [field._replace(value=filled[field.label]) for field in fields]
            problem = str(error)
        else:
            return


def _fields(usual: RunOptions, settings: Settings) -> list[Field]:
    workflow, found = usual.workflow, available_implementers(settings)
    seats, hint = usual.seats, "with commas; empty for personas on your model"
    if workflow in ("quorum", "loop"):
        own = [settings.model] * 3 if settings.model else []
        seats, hint = seats or tuple(settings.quorum.seats or own or found), "with commas"
    fields = [Field("Seats", ", ".join(seats), hint)]
    if workflow == "quorum":
        strategy = usual.strategy or settings.quorum.strategy
        return [*fields, Field("Quorum", strategy, "any, majority, unanimous or a number")]
    is_loop = workflow == "loop"
    implementer = usual.implementer or settings.implementer or "".join(found[: int(is_loop)])
    hint = ", ".join(found) or "no agent CLI was found"
    fields += [
        Field("Implementer", implementer, hint if is_loop else f"{hint}; optional"),
        Field("Check", usual.check or settings.check or "", "a shell command, such as pytest -q"),
    ]
    if workflow != "code":
        hint = "the most iterations" if is_loop else "how many features to build"
        fields.append(Field("Cycles", "5" if is_loop else str(usual.cycles), hint))
    return fields


def _chosen(usual: RunOptions, filled: dict[str, str]) -> RunOptions:
    cycles = filled.get("Cycles", "1")
    if not (cycles.isdecimal() and len(cycles) < 4 and int(cycles)):
        raise InputError("Cycles is a number from 1 to 999.")
    seats = tuple(filter(None, map(str.strip, filled["Seats"].split(","))))
    if usual.workflow == "loop" and not (filled["Implementer"] and filled["Check"]):
        raise InputError(
            "A loop needs an implementer, to build, and a check, to know when to stop."
        )
    return replace(
        usual,
        seats=seats,
        strategy=filled.get("Quorum") or usual.strategy,
        implementer=filled.get("Implementer") or None,
        check=filled.get("Check") or None,
        cycles=int(cycles),
    )


async def _demo(app: RoundtableApp, name: str) -> None:
    if not (workflow := _workflow(name or "debate")):
        raise InputError(f"There is no demo called '{name}'. {suggest_name(name, _WORKFLOWS)}")
    await app.start_demo(workflow)


async def _done(app: RoundtableApp, _: str) -> None:
    await app.driver.end()
    app.exit()


async def _quit(app: RoundtableApp, _: str) -> None:
    app.exit()


COMMANDS = [
    Command("new", "Start a session; this one is kept", _new, "[WORKFLOW]", lambda _: _WORKFLOWS),
    Command("demo", "Watch scripted seats, at no cost", _demo, "[WORKFLOW]", lambda _: _WORKFLOWS),
    Command("done", "End the session and print its summary", _done),
    Command("quit", "Leave; the session can be resumed", _quit),
]
