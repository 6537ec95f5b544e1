"""`roundtable ask`: debate a question without the app."""

import asyncio
from typing import Any

import click

from roundtable_tui.cli.headless import run_new_session
from roundtable_tui.cli.options import debate_options, read_text_argument
from roundtable_tui.errors import InputError
from roundtable_tui.session.state import Session, option_id
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.workflows.choices import find_option

EXIT_OTHER_OPTION_WON = 4


@click.command("ask")
@click.argument("question")
@debate_options
def command(
    question: str,
    options: tuple[str, ...],
    files: tuple[str, ...],
    require: str | None,
    as_json: bool,
    **option_values: Any,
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
    if require and options:
        _validate_required_option(require, options)
    run_options = RunOptions(**option_values)
    message = Question(read_text_argument(question), files, options)
    status, session = asyncio.run(run_new_session(run_options, message, as_json=as_json))
    if status == 0 and require is not None and _other_option_won(session, require):
        click.echo(f"Another option than {require} won.", err=True)
        status = EXIT_OTHER_OPTION_WON
    raise SystemExit(status)


def _validate_required_option(require: str, options: tuple[str, ...]) -> None:
    """Refuse a --require that could never be met, before any model is paid."""
    titles = {option_id(index): title.strip() for index, title in enumerate(options)}
    wanted = require.strip().casefold()
    matches = [id for id, title in titles.items() if wanted in (id.casefold(), title.casefold())]
    if len(matches) != 1:
        known = ", ".join(f"{id} ({title})" for id, title in titles.items())
        raise InputError(f"--require {require} must name exactly one of the options: {known}.")


def _other_option_won(session: Session, require: str) -> bool:
    topic = session.topic
    return topic is not None and topic.decision != find_option(topic, require)
