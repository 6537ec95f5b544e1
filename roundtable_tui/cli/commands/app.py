"""`roundtable [QUESTION]`"""

from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.terminal import open_app
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command("app")
@click.argument("question", required=False)
@shared.debate
@click.pass_context
def command(ctx: click.Context, /, **given: Any) -> None:
    """Open the app. This is what plain `roundtable` does.

    With --json or --require, or in a pipe, a QUESTION is debated as by `ask`.

    \b
    Examples:
      roundtable
      roundtable "Monolith or services?" --algorithm security_first_veto
    """
    if given["question"] and (given["as_json"] or given["require"] or not has_terminal()):
        from roundtable_tui.cli.commands import ask

        ctx.forward(ask.command)
    text = shared.text_or_stdin(given.pop("question") or "")
    question = Question(text, given.pop("files"), given.pop("options"))
    del given["as_json"], given["require"]
    open_app(RunOptions(**given), question)
