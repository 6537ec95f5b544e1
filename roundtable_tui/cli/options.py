"""The options that several commands share."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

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
    from roundtable_tui.workflows.user_actions import MAX_MESSAGE

    if sys.stdin is None:
        raise click.UsageError("Standard input is closed. Give the text as an argument.")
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
    "--file",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="PATH",
    help="Attach a file or folder. Repeatable.",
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


def _seat_list(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> Any:
    return tuple(seat.strip() for each in lists for seat in each.split(",") if seat.strip())


seats = click.option(
    "--seats",
    "--harnesses",
    "seats",
    multiple=True,
    callback=_seat_list,
    metavar="A,B@persona,C",
    help="The seats: models or agent CLIs.",
)
crew = together(
    click.option("--implementer", metavar="SEAT", help="The agent CLI that builds the decision."),
    click.option("--check", metavar="COMMAND", help="A shell command that the work must pass."),
    click.option("--yes", is_flag=True, help="Let the implementer write without asking."),
)
quorum = together(
    click.option("--task", metavar="TEXT", help="The task. Without it, or with -, standard input."),
    seats,
    click.option(
        "--quorum",
        "strategy",
        metavar="any|majority|unanimous|N",
        help="How many of the seats named must agree.",
    ),
    click.option("--judge", metavar="SEAT|none", help="Scores whether replies mean the same."),
    click.option(
        "--similarity",
        type=click.FloatRange(0, 1),
        callback=finite,
        metavar="X",
        help="The score from which replies agree (0.8).",
    ),
    click.option("--cost-mode", is_flag=True, help="Ask one seat at a time, and stop early."),
    click.option("--prefer", metavar="SEAT", help="On a conflict, take this seat's reply."),
    click.option("--escalate", is_flag=True, help="On a conflict, ask you. Outranks --prefer."),
    click.option("--synthesize", is_flag=True, help="Merge the replies in place of counting them."),
    session,
)


def task(text: str | None) -> str:
    if text is None and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("Give the task with --task, or on standard input.")
    return text_or_stdin("-" if text is None else text)
