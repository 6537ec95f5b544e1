"""`roundtable config`"""

import time

import click

from roundtable_tui.cli.open_store import with_store
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.edit import save_algorithm
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.store.sessions import Store
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.user_actions import switch_algorithm

_session = click.option(
    "--session", "id", metavar="ID", help="That session's algorithm, in place of the project's."
)


@click.group("config")
def command() -> None:
    """Show or change the algorithm of the project, or of one session.

    \b
    Examples:
      roundtable config show-algorithm
      roundtable config set-algorithm security_first_veto
    """


@command.command("show-algorithm")
@_session
def show_algorithm(id: str | None) -> None:
    """Show the algorithm in force, and where it is set.

    \b
    Examples:
      roundtable config show-algorithm
      roundtable config show-algorithm --session last
    """
    if id is None:
        constitution = load_constitution()
        algorithm, is_set = constitution.algorithm(), constitution.charter.consensus_algorithm
        source = f"set in {constitution.path}" if is_set else "the default"
    else:
        id, session = with_store(_load)(id)
        algorithm, source = session.algorithm, f"in session {id}"
    click.echo(clean(f"Current: {algorithm.name} ({source})"))
    if algorithm.description:
        click.echo(one_line(algorithm.description))


@command.command("set-algorithm")
@click.argument("name", metavar="NAME|FILE")
@_session
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def set_algorithm(name: str, id: str | None, yes: bool) -> None:
    """Change the algorithm. Verdicts that are on record stay as they are.

    It is written to roundtable.yaml, whose comments are kept. With --session, that session is
    switched from its next round instead. On a terminal it asks first.

    \b
    Examples:
      roundtable config set-algorithm security_first_veto
      roundtable config set-algorithm rules/legal_gate.yaml --session last --yes
    """
    algorithm = load_algorithm(name)
    if id is None:
        _set_for_project(name, algorithm, yes)
    else:
        _set_for_session(id, algorithm, yes)


def _set_for_project(name: str, algorithm: Algorithm, yes: bool) -> None:
    constitution = load_constitution()
    check_roster(algorithm, constitution.panels)
    if not _agreed(f"Judge this project's new sessions by {algorithm.name}?", yes):
        return
    save_algorithm(constitution, name)
    click.echo(clean(f"Changed to {algorithm.name}, in {constitution.path}."))
    _report("It applies to new sessions; --session ID switches one that has begun.", "")


def _set_for_session(name: str, algorithm: Algorithm, yes: bool) -> None:
    id, session = with_store(_load)(name)
    check_roster(algorithm, session.table.panels)
    change = f"Switch session {id} from {session.algorithm.name} to {algorithm.name}?"
    if not _agreed(f"{change} It may change what is still undecided.", yes):
        return
    topic = with_store(_switch)(id, algorithm).topic
    click.echo(f"Changed to {algorithm.name}, in session {id}.")
    start = f"round {len(topic.rounds) + 1}" if topic and not topic.decision else "the next round"
    _report(f"It applies from {start}.", f" --session {id}")


async def _load(store: Store, name: str) -> tuple[str, Session]:
    id = await store.resolve(name)
    return id, await store.load(id)


async def _switch(store: Store, id: str, algorithm: Algorithm) -> Session:
    with store.claim(id):
        session = await store.load(id)
        stamp = {"at": time.time()}
        events = [event.model_copy(update=stamp) for event in switch_algorithm(session, algorithm)]
        for event in events:
            apply(session, event)
        await store.append(id, session, events)
    return session


def _agreed(question: str, yes: bool) -> bool:
    if yes or not has_terminal() or click.confirm(question, default=True, err=True):
        return True
    click.echo("Nothing was changed.", err=True)
    return False


def _report(reach: str, scope: str) -> None:
    click.echo(f"{reach} Earlier verdicts stay as they are.")
    see = f"roundtable spec show{scope} --highlight-affected-by-algorithm-change"
    click.echo(f"See what it would have changed: {see}", err=True)
