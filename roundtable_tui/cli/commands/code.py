"""`roundtable code`"""

from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.terminal import app_or_headless
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command("code", short_help="Agree on an approach, then plan and build it.")
@click.argument("problem")
@shared.seats
@shared.crew
@shared.session
def command(problem: str, files: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Agree unanimously on an approach to PROBLEM, then plan and build it.

    The first seat proposes three approaches. Without an implementer the plan is the result.

    \b
    Examples:
      roundtable code "Rate-limit the public API" --seats claude,codex,gemini
      roundtable code "Fix the importer" --implementer claude --check pytest
    """
    question = Question(shared.text_or_stdin(problem), files)
    app_or_headless(RunOptions("code", **choices), question, as_json=as_json)
