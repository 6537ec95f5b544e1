"""`roundtable demo`"""

import click

from roundtable_tui.cli.terminal import open_app
from roundtable_tui.engine.opening import Choices, Question


@click.command("demo")
def command() -> None:
    """Watch scripted seats debate, through the real engine. No key, no network.

    \b
    Example:
      roundtable demo
    """
    open_app(Choices(), Question(), demo=True)
