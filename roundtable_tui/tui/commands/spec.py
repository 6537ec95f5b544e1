"""What has been decided, as one document."""

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.errors import InputError
from roundtable_tui.reports.export.spec import render_living_spec
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.spec import SpecViewer
from roundtable_tui.tui.slash import Command

_SCOPES = ("session", "project")


async def _spec(app: RoundtableApp, scope: str) -> None:
    if scope and scope not in _SCOPES:
        raise InputError("Write it as: /spec, /spec session or /spec project")
    id, session = app.driver.open_executor.id, app.driver.session
    constitution = load_constitution(app.choices.constitution)
    stored = await app.driver.engine.store.load_project_sessions(str(constitution.folder))
    in_force = constitution.algorithm()

    def write(project: bool, highlight: bool) -> str:
        if not project:
            return render_living_spec(f"session {id}", {id: session}, highlight=highlight)
        name = constitution.charter.name or constitution.folder.name
        return render_living_spec(name, stored, highlight=highlight, project_algorithm=in_force)

    switched = any(session.algorithm_of(topic) != session.algorithm for topic in session.topics)
    app.push_screen(
        SpecViewer(app, write, scope == "project" if scope else not session.topics, switched)
    )


COMMANDS = [
    Command("spec", "Decisions, dissent and open questions", _spec, "[project]", lambda _: _SCOPES)
]
