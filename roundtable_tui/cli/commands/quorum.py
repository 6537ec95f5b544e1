"""`roundtable quorum`"""

from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.headless import run_and_exit
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command("quorum", short_help="See whether several seats agree on a task.")
@shared.quorum
def command(task: str | None, files: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Give one task to several seats, and see whether enough of them agree.

    A conflict exits 3, with the groups and where they differ.

    \b
    Examples:
      roundtable quorum --task "Is it safe?" --file m.sql --seats claude,codex
      roundtable quorum --seats claude@skeptic,codex --quorum any < task.md
    """
    run_and_exit(
        RunOptions("quorum", **choices), Question(shared.task(task), files), as_json=as_json
    )
