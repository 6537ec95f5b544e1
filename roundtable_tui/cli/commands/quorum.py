"""`roundtable quorum`"""

from typing import Any

import click

from roundtable_tui.cli import options as shared
from roundtable_tui.cli.headless import run_and_exit
from roundtable_tui.engine.choices import Choices, Question


@click.command("quorum")
@shared.quorum
def command(task: str | None, files: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Give one task to several seats, and see whether enough of them agree.

    A conflict exits 3, with the groups and where they differ.

    \b
    Examples:
      roundtable quorum --task "Is this migration safe?" --file m.sql --harnesses claude,codex
      git diff | roundtable quorum --harnesses claude@skeptic,codex,gemini --quorum unanimous
    """
    run_and_exit(Choices("quorum", **choices), Question(shared.task(task), files), as_json=as_json)
