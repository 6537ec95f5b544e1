"""Hands the terminal to the app."""

import asyncio

import click

from roundtable_tui.cli.output import has_terminal
from roundtable_tui.errors import InputError
from roundtable_tui.setup.run_options import Question, RunOptions


def app_or_headless(choices: RunOptions, question: Question, *, as_json: bool) -> None:
    if as_json or not has_terminal():
        from roundtable_tui.cli import headless

        headless.run_and_exit(choices, question, as_json=as_json)
    open_app(choices, question)


def open_app(
    choices: RunOptions,
    question: Question,
    *,
    demo: bool = False,
    resume: str | None = None,
    replay: str | None = None,
) -> None:
    """Run the app until the person leaves, and then print its parting words."""
    if not has_terminal():
        if not (demo or replay):
            from roundtable_tui.cli import headless

            asyncio.run(headless.check_model(choices))
        raise InputError('The app needs a terminal. Without one, use: roundtable ask "QUESTION"')
    from roundtable_tui.tui.app import Launch, run_app

    if parting := run_app(Launch(choices, question, demo=demo, resume=resume, replay=replay)):
        click.echo(parting)
