"""The options that several commands share."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from roundtable_tui.workflows.person import MAX_MESSAGE

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a number.")
    return value


def text_or_stdin(text: str) -> str:
    """`-` stands for standard input."""
    if text != "-":
        return text
    return sys.stdin.buffer.read(MAX_MESSAGE * 4 + 1).decode("utf-8-sig", errors="replace")


as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
budget = click.option(
    "--budget",
    type=click.FloatRange(min=0),
    callback=finite,
    metavar="USD",
    help="Stop before the session costs more than this.",
)
files = click.option(
    "--file", "files", multiple=True, metavar="PATH", help="Attach a file or folder. Repeatable."
)
algorithm = click.option("--algorithm", metavar="NAME|FILE", help="The rules of decision.")
session = together(
    files,
    budget,
    click.option("--model", metavar="SEAT", help="The model for seats that name none."),
    click.option(
        "--constitution",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Use this in place of the project's roundtable.yaml.",
    ),
    click.option("--no-recall", is_flag=True, help="Do not show the seats earlier decisions."),
    as_json,
)
debate = together(
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="TEXT",
        help="An option to vote on: A, B, C… in order. Skips drafting.",
    ),
    algorithm,
    click.option("--require", metavar="OPTION", help="Exit 4 when another option wins."),
    session,
)
