"""`roundtable ask`"""

import asyncio
from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.headless import run_new
from roundtable_tui.errors import InputError
from roundtable_tui.session.state import Session, option_id
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.workflows.user_actions import find_option

OTHER_OPTION_WON = 4


@click.command("ask")
@click.argument("question")
@shared.debate
def command(
    question: str,
    options: tuple[str, ...],
    files: tuple[str, ...],
    require: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Debate QUESTION without the app. `-` reads it from standard input.

    \b
    Exit status: 0 decided, 1 failed, 2 bad input, 3 no decision yet,
    4 another option than --require won, 130 interrupted.

    \b
    Examples:
      roundtable ask "How should we queue background jobs?" --file docs/
      roundtable ask "Safe to ship?" --option Yes --option No --require Yes
    """
    check_required(require, options)
    asked = Question(shared.text_or_stdin(question), files, options)
    status, session = asyncio.run(run_new(RunOptions(**choices), asked, as_json=as_json))
    raise SystemExit(status or required_status(require, session))


def check_required(require: str | None, options: tuple[str, ...]) -> None:
    """Refuse, before anything is spent, a requirement that could never be met."""
    if not (require and options):
        return
    listed = {option_id(index): text.strip() for index, text in enumerate(options)}
    wanted = require.strip().casefold()
    meant = [id for id, text in listed.items() if wanted in (id.casefold(), text.casefold())]
    if len(meant) != 1:
        known = ", ".join(f"{id} ({text})" for id, text in listed.items())
        raise InputError(f"--require {require} must name exactly one of the options: {known}.")


def required_status(require: str | None, session: Session) -> int:
    topic = session.topic
    if require is None or topic is None or topic.decision == find_option(topic, require):
        return 0
    click.echo(f"Another option than {require} won.", err=True)
    return OTHER_OPTION_WON
