"""`roundtable team`: have five personas choose, build and review work."""

from typing import Any

import click

from roundtable_tui.cli.options import (
    QuestionCommand,
    build_options,
    read_text_argument,
    seats_option,
    session_options,
)
from roundtable_tui.cli.terminal import run_in_app_or_headless
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command(
    "team", cls=QuestionCommand, short_help="Have five personas choose, build and review work."
)
@click.argument("goal")
@seats_option
@click.option(
    "--cycles",
    type=click.IntRange(1, 100),
    default=1,
    metavar="N",
    help="How many things to agree on and build, one after another (1).",
)
@build_options
@session_options
def command(goal: str, files: tuple[str, ...], as_json: bool, **option_values: Any) -> None:
    """Five personas agree on what to build next towards GOAL, build it, and review it.

    The personas take the seats in turn. The lead implements, if its seat is an agent CLI.

    \b
    Examples:
      roundtable team "Make the CLI pleasant" --seats claude,codex --cycles 3
      roundtable team "Add tests" --implementer opencode --check pytest --yes
    """
    question = Question(read_text_argument(goal), files)
    run_in_app_or_headless(RunOptions("team", **option_values), question, as_json=as_json)
