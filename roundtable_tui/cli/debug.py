"""The `--debug` option, which works before or after any command."""

import sys
from pathlib import Path

import click

from roundtable_tui.text import clean

DEBUG_FLAG = "--debug"
_LOG_PATH_KEY = f"{__name__}.log_path"


def add_debug_option(command: click.Command, *, hidden: bool = False) -> None:
    """Add the option to a command and its subcommands, so that none has to declare it."""
    if any(DEBUG_FLAG in param.opts for param in command.params):
        return
    option = click.Option(
        [DEBUG_FLAG],
        is_flag=True,
        expose_value=False,
        callback=_start_debug_log,
        hidden=hidden,
        help="Log each call's request and timing to a file.",
    )
    command.params.append(option)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            # These call no model, so the option would only clutter their help.
            add_debug_option(subcommand, hidden=True)


def _start_debug_log(ctx: click.Context, param: click.Parameter, is_requested: bool) -> None:
    is_already_logging = _LOG_PATH_KEY in ctx.meta
    is_shell_completion = ctx.resilient_parsing
    if not is_requested or is_already_logging or is_shell_completion:
        return
    from roundtable_tui.diagnostics import log_calls_to_file

    root = ctx.find_root()
    path = root.with_resource(log_calls_to_file())
    ctx.meta[_LOG_PATH_KEY] = path
    click.echo(clean(f"Logging calls to {path}"), err=True)
    root.call_on_close(lambda: _repeat_log_path(path))


def _repeat_log_path(path: Path) -> None:
    """Name the file again on a terminal, where the app or the result has covered the first line."""
    if sys.stderr and sys.stderr.isatty():
        click.echo(clean(f"The debug log is in {path}"), err=True)
