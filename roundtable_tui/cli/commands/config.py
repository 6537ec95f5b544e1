"""`roundtable config`: change a setting, or show or change the algorithm in force."""

import time
from collections.abc import Iterable

import click

from roundtable_tui.cli.open_store import with_store
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.edit import save_algorithm
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.warnings import list_warnings
from roundtable_tui.session.fold import apply
from roundtable_tui.session.state import Session
from roundtable_tui.store.sessions import Store
from roundtable_tui.text import clean, one_line
from roundtable_tui.workflows.user_actions import switch_algorithm

_session_option = click.option(
    "--session",
    "session_id",
    metavar="ID",
    help="That session's algorithm, in place of the project's.",
)


@click.group("config")
def command() -> None:
    """Change a setting, or see and switch the algorithm.

    \b
    Examples:
      roundtable config set model ollama/qwen3
      roundtable config show-algorithm
      roundtable config set-algorithm security_first_veto
    """


@command.command("set")
@click.argument("key")
@click.argument("value")
@click.option(
    "--project", "in_project", is_flag=True, help="Write to the project's roundtable.yaml."
)
def set_setting(key: str, value: str, in_project: bool) -> None:
    """Set a key of your config.yaml, or of the project's roundtable.yaml.

    Dots lead into a section. A list is a,b or [a, b], a section is {key: value}, and null clears.
    The result is checked before it is written, and comments are kept.

    \b
    Examples:
      roundtable config set model ollama/qwen3
      roundtable config set limits.budget_usd 2
      roundtable config set quorum.seats claude,codex
      roundtable config set endpoints.lab.url http://127.0.0.1:8000/v1
      roundtable config set --project name "Orders service"
    """
    # It loads the checks of `doctor`, which `roundtable --help` must not wait for.
    from roundtable_tui.cli.config_set import set_key

    written_key, path = set_key(key, value, in_project=in_project)
    # The value is not repeated, as a header or a param may be a secret.
    click.echo(clean(f"Set {written_key} in {path}"))
    if written_key.path[0] == "panels":
        # A project's first panel takes the place of all five default ones.
        click.echo(clean(f"The panels are now: {', '.join(load_constitution().panels)}"))


@command.command("show-algorithm")
@_session_option
def show_algorithm(session_id: str | None) -> None:
    """Show the algorithm in force, and where it is set.

    \b
    Examples:
      roundtable config show-algorithm
      roundtable config show-algorithm --session last
    """
    if session_id is None:
        constitution = load_constitution()
        algorithm = constitution.algorithm()
        source = "the default"
        if constitution.charter.consensus_algorithm:
            source = f"set in {constitution.path}"
    else:
        session_id, session = _load_session(session_id)
        algorithm = session.algorithm
        source = f"in session {session_id}"
    click.echo(clean(f"Current: {algorithm.name} ({source})"))
    if algorithm.description:
        click.echo(one_line(algorithm.description))


@command.command("set-algorithm")
@click.argument("name", metavar="NAME|FILE")
@_session_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def set_algorithm(name: str, session_id: str | None, yes: bool) -> None:
    """Change the algorithm. Verdicts that are on record stay as they are.

    It is written to roundtable.yaml, whose comments are kept. With --session, that session is
    switched from its next round instead. On a terminal it asks first.

    \b
    Examples:
      roundtable config set-algorithm security_first_veto
      roundtable config set-algorithm rules/legal_gate.yaml --session last --yes
    """
    algorithm = load_algorithm(name)
    if session_id is None:
        _set_for_project(name, algorithm, yes=yes)
    else:
        _set_for_session(session_id, algorithm, yes=yes)


def _set_for_project(name: str, algorithm: Algorithm, *, yes: bool) -> None:
    constitution = load_constitution()
    check_roster(algorithm, constitution.panels)
    charter = constitution.charter
    _print_warnings(
        list_warnings(algorithm, constitution.panels, charter.policies, charter.constraints)
    )
    if not _confirm_change(f"Judge this project's new sessions by {algorithm.name}?", yes=yes):
        return
    save_algorithm(constitution, name)
    click.echo(clean(f"Changed to {algorithm.name}, in {constitution.path}."))
    _print_effect("It applies to new sessions; --session ID switches one that has begun.")


def _set_for_session(id_prefix: str, algorithm: Algorithm, *, yes: bool) -> None:
    session_id, session = _load_session(id_prefix)
    check_roster(algorithm, session.table.panels)
    table = session.table
    _print_warnings(list_warnings(algorithm, table.panels, table.policies, table.constraints))
    question = f"Switch session {session_id} from {session.algorithm.name} to {algorithm.name}?"
    if not _confirm_change(f"{question} It may change what is still undecided.", yes=yes):
        return
    topic = _store_switch(session_id, algorithm).topic
    click.echo(f"Changed to {algorithm.name}, in session {session_id}.")
    first_round = "the next round"
    if topic and not topic.decision:
        first_round = f"round {len(topic.rounds) + 1}"
    _print_effect(f"It applies from {first_round}.", session_id)


@with_store
async def _load_session(store: Store, id_prefix: str) -> tuple[str, Session]:
    session_id = await store.resolve(id_prefix)
    return session_id, await store.load(session_id)


@with_store
async def _store_switch(store: Store, session_id: str, algorithm: Algorithm) -> Session:
    """Append the change of algorithm to a session's log without running it."""
    with store.claim(session_id):
        session = await store.load(session_id)
        timestamp = {"at": time.time()}
        events = [
            event.model_copy(update=timestamp) for event in switch_algorithm(session, algorithm)
        ]
        for event in events:
            apply(session, event)
        await store.append(session_id, session, events)
    return session


def _print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {clean(warning)}", err=True)


def _confirm_change(question: str, *, yes: bool) -> bool:
    """Ask on a terminal, unless --yes was given. A script is never asked."""
    if yes or not has_terminal() or click.confirm(question, default=True, err=True):
        return True
    click.echo("Nothing was changed.", err=True)
    return False


def _print_effect(effect: str, session_id: str | None = None) -> None:
    click.echo(f"{effect}\nEarlier verdicts stay as they are.")
    spec_command = "roundtable spec show"
    if session_id:
        spec_command += f" --session {session_id}"
    spec_command += " --highlight-affected-by-algorithm-change"
    click.echo(f"See what it would have changed:\n  {spec_command}", err=True)
