"""`roundtable ask`: debate a question without the app."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

import click

from roundtable_tui.cli.headless.run import run_and_exit, run_new_session
from roundtable_tui.cli.options import QuestionCommand, debate_options, read_text_argument
from roundtable_tui.errors import InputError
from roundtable_tui.markdown import bullet_list
from roundtable_tui.reports.exit_status import EXIT_UNDECIDED
from roundtable_tui.reports.text.unseen import list_unseen
from roundtable_tui.session.topic import Topic
from roundtable_tui.setup.run_options import Question, RunOptions, refuse_split_with_options
from roundtable_tui.text import clean
from roundtable_tui.workflows.choices import find_option, find_part, names_part

EXIT_OTHER_OPTION_WON = 4


@click.command("ask", cls=QuestionCommand)
@click.argument("question")
@debate_options
def command(
    question: str,
    options: tuple[str, ...],
    files: tuple[str, ...],
    split: bool | None,
    write_up: bool | None,
    supersedes: tuple[str, ...],
    require: str | None,
    as_json: bool,
    **option_values: Any,
) -> None:
    """Debate QUESTION without the app. `-` reads it from standard input.

    \b
    Exit status: 0 decided, 1 failed, 2 bad input, 3 no decision yet,
    4 another option than --require won, 130 interrupted. Under --require,
    anything that a seat does not see whole gives 2 or 3.

    \b
    Examples:
      roundtable ask "How should we queue background jobs?" --file docs/
      roundtable ask "Review this RFC" --file rfc.md --split
      roundtable ask "Which queue?" --seats claude,codex,ollama/qwen3
      roundtable ask "Safe to ship?" --option Yes --option No --require Yes
    """
    run_options = RunOptions(**option_values)
    message = Question(read_text_argument(question), files, options, split, write_up, supersedes)
    refuse_split_with_options(message)
    if require is None:
        run_and_exit(run_options, message, as_json=as_json)

    # A gate is judged on what it is given, so it recalls nothing, and reads only with --read.
    run_options = replace(run_options, no_recall=True, read=bool(run_options.read))
    check_topic = partial(_refuse_hopeless_gate, require)
    run = run_new_session(run_options, message, as_json=as_json, check_topic=check_topic)
    status, session = asyncio.run(run)
    raise SystemExit(status or _judge_gate(require, session.topics[-1]))


def _refuse_hopeless_gate(require: str, topic: Topic) -> None:
    """Refuse a --require that could never be met, before any model is paid."""
    if topic.options and find_option(topic, require) is None:
        known = ", ".join(f"{id} ({title})" for id, title in topic.option_titles.items())
        raise InputError(f"--require {require} must name exactly one of the options: {known}.")
    if topic.unseen:
        raise InputError(
            f"{_describe_unseen(topic)}\n"
            "No model was called. Attach only what can be read whole, or leave out --require."
        )


def _judge_gate(require: str, topic: Topic) -> int:
    """Return the exit status for a decided topic, and say why if it is not 0."""
    if topic.unseen:
        click.echo(_describe_unseen(topic), err=True)
        return EXIT_UNDECIDED
    if not _has_won(require, topic):
        click.echo(f"Another option than {clean(require)} won.", err=True)
        return EXIT_OTHER_OPTION_WON
    return 0


def _has_won(require: str, topic: Topic) -> bool:
    """Tell whether the option won in the part that it names, or else wherever it was offered."""
    parts = topic.parts_or_whole
    if names_part(topic, require):
        try:
            part, require = find_part(topic, require)
        except InputError:
            # The moderator numbers the parts, so a number that it did not use is no bad input.
            return False
        parts = [part]
    offered = [(part, option) for part in parts if (option := find_option(part, require))]
    return bool(offered) and all(part.decision == option for part, option in offered)


def _describe_unseen(topic: Topic) -> str:
    unseen = bullet_list(list_unseen(topic.unseen))
    return f"--require cannot pass while anything is unseen by a seat:\n{unseen}"
