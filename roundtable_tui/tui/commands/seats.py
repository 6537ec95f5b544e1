"""Changing who sits at the table."""

from dataclasses import replace

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.setup.run_options import Question
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.questions import AskWhich
from roundtable_tui.tui.dialogs.seats import SeatsEditor
from roundtable_tui.tui.slash import Command


async def _seats(app: RoundtableApp, _: str) -> None:
    constitution = load_constitution(app.choices.constitution)
    editor = SeatsEditor(constitution, app.choices.apply_to(app.settings), app.driver.engine)
    if not await app.push_screen_wait(editor):
        return
    saved = f"The seats are saved in {constitution.path.name}."
    if app.choices.workflow != "debate":
        app.notify(f"{saved} They sit in debates; this workflow takes its own from --seats.")
    elif not (app.driver.executor and app.driver.session.topics):
        await app.new_session(replace(app.driver.question, text=""))
        app.notify(saved)
    else:
        text = f"{saved} A session keeps the table that it began with."
        answers = {"new": "Start a new session with them; this one is kept", "stay": "Stay here"}
        if await app.push_screen_wait(AskWhich("Seats", text, answers)) == "new":
            await app.new_session(Question())


COMMANDS = [Command("seats", "See and change the panels, models and personas", _seats)]
