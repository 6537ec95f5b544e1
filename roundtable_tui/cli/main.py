"""The `roundtable` command: finds the subcommand, and turns errors into messages."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from difflib import get_close_matches
from types import SimpleNamespace
from typing import Any

import click

from roundtable_tui import __version__
from roundtable_tui.cli import commands
from roundtable_tui.errors import RoundtableError
from roundtable_tui.text import clean

INTERRUPTED = 130
_DEFAULT = "app"


class _Commands(click.Group):
    """Anything that is not a command is a question for the app."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names, first = self.list_commands(ctx), args[0] if args else ""
        if first in (*names, "--help", "-h", "--version") or ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        # A mistyped command must not become a question that costs money.
        if first.isalpha() and (nearest := get_close_matches(first, names, n=1, cutoff=0.7)):
            raise click.UsageError(f"No such command '{first}'. Did you mean '{nearest[0]}'?", ctx)
        return super().parse_args(ctx, [_DEFAULT, *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RoundtableError as error:
            click.echo(f"Error: {clean(str(error))}", err=True)
            ctx.exit(error.exit_status)
        except (KeyboardInterrupt, click.Abort):
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    subcommand_metavar="[QUESTION | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="roundtable %(version)s")
def roundtable() -> None:
    """Panels of AI models debate a design question. Code judges the ballots.

    With no command it opens the app, which takes the options of `ask`.

    \b
    Examples:
      roundtable demo
      roundtable "Where should auth tokens live?" --file docs/auth.md
      roundtable ask "Which queue?" --option SQS --option Kafka --json
    """


def _spare_needless_work() -> None:
    """Settings for the whole process, which is why the Python API does without them."""
    # Imports leave little garbage, and what is left at the end goes with the process.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    unused: dict[str, Any] = {
        # We never ask for HTTP/2, but httpx would load it wherever it is installed.
        "h2": None,
        # To find its plugins, pydantic would read the metadata of every installed package.
        "pydantic.plugin._loader": SimpleNamespace(get_plugins=tuple),
    }
    for name, stand_in in unused.items():
        sys.modules.setdefault(name, stand_in)


def main() -> None:
    _spare_needless_work()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A narrow locale must not cost the person a result that was paid for.
            stream.reconfigure(errors="backslashreplace")
    roundtable(prog_name="roundtable")
