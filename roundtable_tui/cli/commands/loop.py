"""`roundtable loop`"""

from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.headless import run_and_exit
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command("loop")
@shared.crew
@click.option(
    "--max-iterations",
    "cycles",
    type=click.IntRange(1, 100),
    default=5,
    metavar="N",
    help="Give up after this many (5).",
)
@shared.quorum
def command(task: str | None, files: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Repeat quorum, implement and check until the check passes.

    Nothing is written without a quorum.

    \b
    Example:
      roundtable loop --task "Make the tests pass" --seats claude,codex \\
          --implementer claude --check "pytest -q" --yes
    """
    if choices["synthesize"]:
        raise click.UsageError("A loop writes only on a quorum, and --synthesize gives none.")
    run_and_exit(RunOptions("loop", **choices), Question(shared.task(task), files), as_json=as_json)
