"""The options that several commands share."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from roundtable_tui.errors import InputError
from roundtable_tui.providers.effort import EFFORTS
from roundtable_tui.setup.run_options import split_seat_list
from roundtable_tui.text import clean, one_line

_Command = TypeVar("_Command", bound=Callable[..., Any])
_MAX_UTF8_BYTES_PER_CHAR = 4


class QuestionCommand(click.Command):
    """A command whose argument is a sentence, which people forget to put in quotes."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        extra = super().parse_args(ctx, args)
        if extra and not ctx.resilient_parsing:
            words = one_line(clean(" ".join(extra)), 60)
            ctx.fail(f"Got unexpected extra arguments ({words}). Put the whole text in quotes.")
        return extra


def read_text_argument(argument: str) -> str:
    """Return the argument, or the text on standard input if it is `-`."""
    if argument != "-":
        return argument
    from roundtable_tui.workflows.user_actions import MAX_MESSAGE
    from roundtable_tui.workspace.reading.decoding import decode_text

    if sys.stdin is None:
        raise click.UsageError("Standard input is closed. Give the text as an argument.")
    # Standard input may be endless, so read just enough to know that the text is too long.
    max_bytes = MAX_MESSAGE * _MAX_UTF8_BYTES_PER_CHAR
    data = sys.stdin.buffer.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"Standard input is over {MAX_MESSAGE:,} characters. Attach it as a file.")
    decoded = decode_text(data)
    if decoded is None:
        raise InputError("Standard input is not text. Pipe in text, or attach it with --file.")
    return decoded.text


def read_task(task: str | None) -> str:
    """Return the text of --task, which defaults to standard input."""
    if task is not None:
        return read_text_argument(task)
    if sys.stdin and sys.stdin.isatty():
        raise click.UsageError("Give the task with --task, or on standard input.")
    return read_text_argument("-")


def _combine_options(*decorators: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Combine option decorators into one, keeping their order in the help."""

    def apply_all(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply_all


def _require_finite(
    ctx: click.Context, param: click.Parameter, value: float | None
) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a number.")
    return value


def _split_seat_lists(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> tuple[str, ...]:
    seats = split_seat_list(",".join(values))
    if values and not seats:
        # No error, as a script may pass a variable that is empty on purpose.
        click.echo("Warning: --seats names no model, so the default seats are used.", err=True)
    return seats


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
plain_option = click.option(
    "--plain", is_flag=True, help="Print only the reply. Failures go to standard error."
)
budget_option = click.option(
    "--budget",
    type=click.FloatRange(min=0),
    callback=_require_finite,
    metavar="USD",
    help="Stop before the session costs more than this.",
)
effort_option = click.option(
    "--effort",
    type=click.Choice(EFFORTS, case_sensitive=False),
    metavar="LEVEL",
    help=f"How hard the seats think: {', '.join(EFFORTS)}.",
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    callback=_require_finite,
    metavar="SECONDS",
    help="Pause once the seats have worked this long. Resume goes on.",
)
file_option = click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="PATH",
    help="Attach a file or folder. Repeatable.",
)
read_option = click.option(
    "--read/--no-read",
    default=None,
    help="Let the seats search and read the project. What they read goes to their models.",
)
algorithm_option = click.option("--algorithm", metavar="NAME|FILE", help="The rules of decision.")
topic_options = _combine_options(
    click.option(
        "--split/--no-split",
        default=None,
        help="Decide each of the question's parts alone. On by default only in the app.",
    ),
    click.option(
        "--write-up/--no-write-up",
        default=None,
        help="Have the moderator write the decision up. Without the app, --option turns it off.",
    ),
    click.option(
        "--supersedes",
        multiple=True,
        metavar="ID[/TOPIC]",
        help="An earlier decision that this one replaces. Repeatable.",
    ),
)
table_options = _combine_options(
    read_option,
    budget_option,
    timeout_option,
    click.option("--model", metavar="SEAT", help="The model for seats that name none."),
    effort_option,
    click.option(
        "--constitution",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Use this in place of the project's roundtable.yaml.",
    ),
    click.option("--no-recall", is_flag=True, help="Do not show the seats earlier decisions."),
    json_option,
)
session_options = _combine_options(file_option, table_options)
seats_option = click.option(
    "--seats",
    "--harnesses",
    "seats",
    multiple=True,
    callback=_split_seat_lists,
    metavar="A,B@persona,C",
    help="The models or agent CLIs that take the seats.",
)
debate_options = _combine_options(
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="TEXT",
        help="An option to vote on: A, B, C… in order. Skips drafting.",
    ),
    seats_option,
    topic_options,
    algorithm_option,
    click.option(
        "--require",
        metavar="OPTION",
        help="Exit 0 only if it wins and nothing is unseen. Turns recall off.",
    ),
    session_options,
)
build_options = _combine_options(
    click.option("--implementer", metavar="SEAT", help="The agent CLI that builds the decision."),
    click.option("--check", metavar="COMMAND", help="A shell command that the work must pass."),
    click.option("--yes", is_flag=True, help="Let the implementer write without asking."),
)
quorum_options = _combine_options(
    click.option("--task", metavar="TEXT", help="The task. Without it, or with -, standard input."),
    seats_option,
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
        callback=_require_finite,
        metavar="X",
        help="The score from which replies agree (0.8). "
        "With --judge none, it turns on grouping by likeness.",
    ),
    click.option("--cost-mode", is_flag=True, help="Ask one seat at a time, and stop early."),
    click.option("--prefer", metavar="SEAT", help="On a conflict, take this seat's reply."),
    click.option("--escalate", is_flag=True, help="On a conflict, ask you. Outranks --prefer."),
    click.option("--synthesize", is_flag=True, help="Merge the replies in place of counting them."),
    session_options,
)
