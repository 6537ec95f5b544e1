"""Results go to standard output, and everything else to standard error."""

import json
import sys
from typing import TYPE_CHECKING

import click

from roundtable_tui.reports.result import session_result
from roundtable_tui.reports.text.summary import Card, format_usage, quorum_answer, topic_card
from roundtable_tui.session.state import Session

if TYPE_CHECKING:
    from rich.console import Console

_COLOURS = {"decided": "green", "synthesized": "cyan", "failed": "red", "halted": "red"}


def console(*, stderr: bool = False) -> "Console":
    """A console on which text is only ever text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def has_terminal() -> bool:
    """Whether there is a person to show the app to, or to ask."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def print_card(result: Card) -> None:
    if not sys.stdout.isatty():
        click.echo(result.text())
        return
    printer = console()
    printer.print(result.headline, style=f"bold {_COLOURS.get(result.outcome, 'yellow')}")
    printer.print(result.body())


def print_result(id: str, session: Session, *, as_json: bool) -> None:
    """The result for the session's latest topic."""
    if as_json:
        print_json(session_result(id, session))
        return
    if session.topic:
        print_card(topic_card(session, session.topic))
        if session.start.workflow == "quorum" and (answer := quorum_answer(session.topic)):
            click.echo(f"\n{answer}")
    scripted = " · scripted seats" if session.start.scripted else ""
    click.echo(f"\nSession {id} · {format_usage(session.usage)}{scripted}")
