"""`roundtable spec`: print the project's decisions as Markdown."""

import click

from roundtable_tui.cli.open_store import with_store
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.reports.export.spec import render_living_spec
from roundtable_tui.store.damage import describe_damage
from roundtable_tui.store.sessions import Store


@click.group("spec")
def command() -> None:
    """What has been decided, as a living Markdown document.

    \b
    Example:
      roundtable spec show > SPEC.md
    """


@command.command("show")
@click.option(
    "--session", "session_id", metavar="ID", help="One session, in place of the whole project."
)
@click.option(
    "--highlight-affected-by-algorithm-change",
    "highlight",
    is_flag=True,
    help="Set each result beside that of the algorithm now in force.",
)
@with_store
async def show_spec(store: Store, session_id: str | None, highlight: bool) -> None:
    """Print decisions, conditions, dissent, overrides and open questions.

    \b
    Examples:
      roundtable spec show --session last
      roundtable spec show --highlight-affected-by-algorithm-change
    """
    constitution = load_constitution()
    project = str(constitution.folder)
    if session_id is None:
        title = constitution.charter.name or constitution.folder.name
        sessions, damaged = await store.load_project_sessions(project)
        uses_project_algorithm = True
    else:
        listing = await store.find(session_id)
        title = f"session {listing.session}"
        sessions = {listing.session: await store.load(listing.session)}
        damaged = []
        is_algorithm_set = bool(constitution.charter.consensus_algorithm)
        uses_project_algorithm = listing.project == project and is_algorithm_set
    algorithm = None
    if highlight and uses_project_algorithm:
        algorithm = constitution.algorithm()
    document = render_living_spec(
        title, sessions, highlight=highlight, project_algorithm=algorithm, damaged=damaged
    )
    click.echo(document.encode(), nl=False)
    for id in damaged:
        click.echo(describe_damage(id), err=True)
