"""From a decision to a branch."""

from roundtable_tui.errors import InputError
from roundtable_tui.session.table import Crew
from roundtable_tui.setup.session_setup import available_implementers, crew_for
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.form import Field, Form
from roundtable_tui.tui.dialogs.questions import Picker
from roundtable_tui.tui.slash import Command
from roundtable_tui.workflows import user_actions

_PLAN_ONLY = "plan only"


async def _implement(app: RoundtableApp, name: str) -> None:
    if app.driver.busy:
        raise InputError("The seats are still at work. Wait for them, or /stop first.")
    session = app.driver.session
    # With no decision, say so before asking who should build it.
    user_actions.implement(session, session.crew)
    crew: Crew | None = crew_for(session, app.settings, name or None)
    if crew and not (crew.implementer or session.start.scripted):
        crew = await _pick_crew(app, crew)
    if crew is None:
        return
    build = session.topic.build if session.topic else None
    if build and build.crew == crew and build.ending and build.ending.result == "done":
        raise InputError("This decision is built already. /diff shows the changes.")
    app.live.ask_again()
    await app.driver.act(lambda now: user_actions.implement(now, crew))


async def _pick_crew(app: RoundtableApp, usual: Crew) -> Crew | None:
    about = dict.fromkeys(_implementers(app), "writes on a branch, once you approve the plan")
    none = "" if about else "; no agent CLI was found"
    about[_PLAN_ONLY] = f"nothing is written{none}"
    name = await app.push_screen_wait(Picker("Who should build it?", about))
    if name in (None, _PLAN_ONLY):
        return usual if name else None
    crew = crew_for(app.driver.session, app.settings, name)
    field = Field("Check", crew.check or "", "a shell command, such as pytest -q; or empty")
    filled = await app.push_screen_wait(Form("How is the work checked?", [field]))
    return Crew(implementer=crew.implementer, check=filled["Check"] or None) if filled else None


def _implementers(app: RoundtableApp) -> list[str]:
    return available_implementers(app.settings)


async def _plan(app: RoundtableApp, _: str) -> None:
    app.live.stage.open_plan()


async def _diff(app: RoundtableApp, _: str) -> None:
    app.live.stage.open_diff()


COMMANDS = [
    Command("implement", "Plan and build the decision", _implement, "[IMPLEMENTER]", _implementers),
    Command("plan", "The plan and its steps in full", _plan),
    Command("diff", "What was built, and how to merge it", _diff),
]
