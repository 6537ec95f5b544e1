"""`roundtable sessions`"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.open_store import with_store
from roundtable_tui.cli.output import console, has_terminal, print_card, print_json, print_result
from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.reports.export.formats import (
    FORMATS,
    format_for_path,
    render_export,
    write_export,
)
from roundtable_tui.reports.export.provenance import SCRIPTED_CAVEAT, session_title
from roundtable_tui.reports.result import session_result
from roundtable_tui.reports.text.comparison import Comparison, compare_with_algorithm
from roundtable_tui.reports.text.summary import topic_card
from roundtable_tui.session.state import Session
from roundtable_tui.store.forks import length_at_round
from roundtable_tui.store.listing import Listing
from roundtable_tui.store.sessions import Store
from roundtable_tui.text import one_line

_Row = TypeVar("_Row")
_id = click.argument("id")
_limit = click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    default=50,
    show_default=True,
    metavar="N",
    help="Show at most this many; 0 shows all.",
)


@click.group("sessions")
def command() -> None:
    """Find, read, fork and export past sessions. None of these calls a model.

    An ID may be a unique prefix, or `last`.

    \b
    Examples:
      roundtable sessions search auth tokens
      roundtable sessions export last --format html --output decision.html
    """


@command.command("list")
@click.option("--project", "only_here", is_flag=True, help="Only this project's sessions.")
@_limit
@shared.as_json
@with_store
async def list_(store: Store, only_here: bool, limit: int, as_json: bool) -> None:
    """List sessions, newest first.

    \b
    Examples:
      roundtable sessions list --project
      roundtable sessions list --limit 0 --json
    """
    project = str(project_folder()) if only_here else None
    rows = _page(await store.listing(project, limit + 1 if limit else None), limit)
    if as_json:
        print_json([_as_json(row) for row in rows])
    elif rows:
        _print_rows([(row, f"→ {row.answer}" if row.answer else "") for row in rows])
    else:
        click.echo('No sessions yet. Start one with: roundtable "QUESTION"', err=True)


@command.command()
@click.argument("words", nargs=-1, required=True)
@_limit
@shared.as_json
@with_store
async def search(store: Store, words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find sessions by the words that were said in them.

    \b
    Examples:
      roundtable sessions search postgres replicas
      roundtable sessions search "rate limit" --json
    """
    hits = _page(await store.search(" ".join(words), limit + 1 if limit else None), limit)
    if as_json:
        print_json([_as_json(hit.listing) | {"snippet": hit.snippet} for hit in hits])
    elif hits:
        _print_rows(hits)
    else:
        click.echo("No session has those words.", err=True)


@command.command()
@_id
@shared.as_json
@with_store
async def show(store: Store, id: str, as_json: bool) -> None:
    """Show the result of each topic; with --json, of the latest.

    \b
    Examples:
      roundtable sessions show last
      roundtable sessions show k3f --json
    """
    id = await store.resolve(id)
    session = await store.load(id)
    for topic in () if as_json else session.topics:
        click.secho(f"{topic.number}. {one_line(topic.question, 400)}", bold=True)
        if topic is not session.topic:
            print_card(topic_card(session, topic))
            click.echo()
    print_result(id, session, as_json=as_json)


@command.command("compare")
@_id
@click.option("--algorithm", "name", required=True, metavar="NAME|FILE", help="The other rules.")
@shared.as_json
@with_store
async def compare_(store: Store, id: str, name: str, as_json: bool) -> None:
    """Judge the latest topic's ballots under another algorithm.

    \b
    Example:
      roundtable sessions compare last --algorithm security_first_veto
    """
    id = await store.resolve(id)
    session, algorithm = await store.load(id), load_algorithm(name)
    check_roster(algorithm, session.table.panels)
    comparison = compare_with_algorithm(session, algorithm)
    if as_json:
        recorded = session_result(id, session)
        before = {key: recorded[key] for key in ("outcome", "option", "answer", "algorithm")}
        result = session_result(id, session, comparison.verdict)
        print_json(result | {"changed": comparison.changed, "recorded": before})
    else:
        _print_comparison(session, comparison)


@command.command()
@_id
@click.option(
    "--round", "number", type=click.IntRange(min=1), metavar="N", help="Keep rounds 1 to N only."
)
@with_store
async def fork(store: Store, id: str, number: int | None) -> None:
    """Copy a session to take it another way, and print the new id.

    \b
    Examples:
      roundtable sessions fork last
      roundtable sessions fork k3f9a2 --round 1
    """
    id = await store.resolve(id)
    length = length_at_round(await store.events(id), number) if number else None
    new = await store.fork(id, length)
    click.echo(new)
    click.echo(f"Forked from {id}. Go on with: roundtable resume {new}", err=True)


@command.command()
@_id
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def delete(id: str, yes: bool) -> None:
    """Delete a session for good. On a terminal it asks first.

    \b
    Example:
      roundtable sessions delete k3f9a2 --yes
    """
    row = with_store(Store.find)(id)
    if has_terminal() and not yes:
        question = f"Delete {row.session}, '{one_line(row.question, 80)}', for good?"
        if not click.confirm(question, err=True):
            click.echo("Nothing was deleted.", err=True)
            return
    with_store(Store.delete)(row.session)
    click.echo(f"Deleted {row.session}.", err=True)


@command.command("export")
@_id
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="By default, as the name of --output ends, or else markdown.",
)
@click.option("--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Write here.")
@click.option("--topic", type=int, metavar="N", help="For an ADR. By default, the last decided.")
@with_store
async def export_(
    store: Store, id: str, format: str | None, output: Path | None, topic: int | None
) -> None:
    """Write a session as Markdown, an ADR, HTML or JSON.

    \b
    Examples:
      roundtable sessions export last --format adr --output 0007-tokens.md
      roundtable sessions export k3f9a2 --format json > tokens.json
    """
    format = format or (format_for_path(output) if output else None) or "markdown"
    if topic is not None and format != "adr":
        raise click.UsageError("--topic goes with --format adr.")
    id = await store.resolve(id)
    # Pieces first: a session that is running must not have any whose turn is not in its log.
    pieces = await store.pieces(id) if format == "json" else []
    document = render_export(id, await store.load(id), format, pieces, topic)
    if output is None or output == Path("-"):
        # As bytes: the page says that it is UTF-8, whatever the locale.
        click.echo(document.encode(), nl=False)
    else:
        click.echo(f"Wrote {write_export(document, id, format, output)}", err=True)


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@with_store
async def import_(store: Store, file: Path) -> None:
    """Add a session that was exported as JSON, and print its id.

    \b
    Example:
      roundtable sessions import tokens.json
    """
    from roundtable_tui.reports.export.archive import read_archive

    archived = read_archive(file)
    id, is_new = await store.import_session(*archived)
    click.echo(id)
    taken = f", as {archived.id} is another session here" if id != archived.id else ""
    said = f"Imported as {id}{taken}" if is_new else f"Already here as {id}"
    click.echo(f"{said}: {session_title(id, archived.session)}", err=True)


def _page(rows: list[_Row], limit: int) -> list[_Row]:
    if limit and len(rows) > limit:
        click.echo(f"These are the newest {limit}. --limit 0 shows all.", err=True)
    return rows[: limit or None]


def _as_json(row: Listing) -> dict[str, Any]:
    fields = {key: value for key, value in row._asdict().items() if key != "length"}
    return fields | {
        key: datetime.fromtimestamp(fields[key], UTC).isoformat(timespec="seconds")
        for key in ("created", "updated")
    }


def _print_rows(rows: Sequence[tuple[Listing, str]]) -> None:
    """Each session on a line, and under it what more there is to say."""
    printer = console()
    # A terminal cuts a long line at its edge; a pipe gets all of it.
    say = partial(printer.print, no_wrap=True, overflow="ellipsis")
    say = say if printer.is_terminal else partial(printer.print, soft_wrap=True)
    width = max(len(row.outcome) for row, _ in rows)
    for row, more in rows:
        when = datetime.fromtimestamp(row.updated).strftime("%Y-%m-%d %H:%M")
        marks = f"({row.workflow}) " * (row.workflow != "debate") + "(scripted) " * row.scripted
        say(f"{row.session}  {when}  {row.outcome:<{width}}  {marks}{row.question}")
        if more and more != row.question:
            say(f"{' ' * len(row.session)}  {more}", style="dim")


def _print_comparison(session: Session, comparison: Comparison) -> None:
    from rich import box
    from rich.table import Column, Table

    (label, old, new), *rows = comparison.rows()
    sides = (Column(side, ratio=1, overflow="fold") for side in (old, new))
    table = Table(
        Column(label, style="bold"), *sides, box=box.ROUNDED, show_lines=True, expand=True
    )
    for row in rows:
        table.add_row(*row)
    printer = console()
    printer.print(one_line(comparison.question, 400), style="bold", soft_wrap=True)
    printer.print(table)
    printer.print(comparison.upshot, style="bold", soft_wrap=True)
    if session.start.scripted:
        printer.print(SCRIPTED_CAVEAT, soft_wrap=True)
