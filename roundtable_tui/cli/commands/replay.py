"""`roundtable replay`: watch a stored session."""

import click

from roundtable_tui.cli.terminal import open_app
from roundtable_tui.setup.run_options import Question, RunOptions


@click.command("replay")
@click.argument("session_id", metavar="ID")
def command(session_id: str) -> None:
    """Watch a stored session again. It needs no key and makes no call.

    ID may be a unique prefix, or `last`.

    \b
    Example:
      roundtable replay last
    """
    open_app(RunOptions(), Question(), replay=session_id)
