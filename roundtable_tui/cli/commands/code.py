"""`roundtable code`: agree on an approach, then plan and build it."""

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
    "code", cls=QuestionCommand, short_help="Agree on an approach, then plan and build it."
)
@click.argument("problem")
@seats_option
@build_options
@session_options
def command(problem: str, files: tuple[str, ...], as_json: bool, **option_values: Any) -> None:
    """Agree unanimously on an approach to PROBLEM, then plan and build it.

    The first seat proposes three approaches. Without an implementer the plan is the result.

    \b
    Examples:
      roundtable code "Rate-limit the public API" --seats claude,codex,gemini
      roundtable code "Fix the importer" --implementer claude --check pytest
    """
    question = Question(read_text_argument(problem), files)
    run_in_app_or_headless(RunOptions("code", **option_values), question, as_json=as_json)
