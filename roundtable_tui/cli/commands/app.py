"""`roundtable [QUESTION]`: open the app. Every import here delays its first frame."""

from typing import Any

import click

from roundtable_tui.cli.options import QuestionCommand, debate_options, read_text_argument
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.terminal import open_app
from roundtable_tui.setup.run_options import Question, RunOptions, refuse_split_with_options


@click.command("app", cls=QuestionCommand)
@click.argument("question", required=False)
@debate_options
@click.pass_context
def command(
    ctx: click.Context,
    /,
    question: str | None,
    options: tuple[str, ...],
    files: tuple[str, ...],
    split: bool | None,
    write_up: bool | None,
    supersedes: tuple[str, ...],
    require: str | None,
    as_json: bool,
    **option_values: Any,
) -> None:
    """Open the app. This is what plain `roundtable` does.

    With --json or --require, or in a pipe, a QUESTION is debated as by `ask`.

    \b
    Examples:
      roundtable
      roundtable "Monolith or services?" --algorithm security_first_veto
    """
    if require is not None and not question:
        raise click.UsageError("--require needs a QUESTION, or - to read it from standard input.")
    if question and (as_json or require is not None or not has_terminal()):
        from roundtable_tui.cli.commands import ask

        ctx.forward(ask.command)
    else:
        message = Question(
            read_text_argument(question or ""), files, options, split, write_up, supersedes
        )
        refuse_split_with_options(message)
        open_app(RunOptions(**option_values), message)
