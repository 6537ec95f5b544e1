"""`roundtable spec`"""

import click

from roundtable_tui.cli.open_store import with_store
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.reports.export.spec import render_living_spec
from roundtable_tui.store.sessions import Store


@click.group("spec")
def command() -> None:
    """What has been decided, as a living Markdown document.

    \b
    Example:
      roundtable spec show > SPEC.md
    """


@command.command()
@click.option("--session", "id", metavar="ID", help="One session, in place of the whole project.")
@click.option(
    "--highlight-affected-by-algorithm-change",
    "highlight",
    is_flag=True,
    help="Set each result beside that of the algorithm now in force.",
)
@with_store
async def show(store: Store, id: str | None, highlight: bool) -> None:
    """Print decisions, conditions, dissent, overrides and open questions.

    \b
    Examples:
      roundtable spec show --session last
      roundtable spec show --highlight-affected-by-algorithm-change
    """
    constitution = load_constitution()
    project = str(constitution.folder)
    if id is None:
        name = constitution.charter.name or constitution.folder.name
        sessions, is_governed = await store.load_project_sessions(project), True
    else:
        row = await store.find(id)
        name, sessions = f"session {row.session}", {row.session: await store.load(row.session)}
        is_governed = row.project == project and bool(constitution.charter.consensus_algorithm)
    in_force = constitution.algorithm() if highlight and is_governed else None
    document = render_living_spec(name, sessions, highlight=highlight, project_algorithm=in_force)
    click.echo(document.encode(), nl=False)
