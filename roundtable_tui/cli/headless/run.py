"""Run a session without the app, and print its result."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NoReturn

import click

from roundtable_tui.cli.headless.progress import ProgressPrinter
from roundtable_tui.cli.headless.questions import ask_user
from roundtable_tui.cli.headless.resume_hints import format_resume_hints, needs_hints
from roundtable_tui.cli.main import EXIT_INTERRUPTED
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.printing.results import print_plain_answer, print_reply, print_result
from roundtable_tui.cli.signals import (
    catch_stop_signals,
    interrupt_on_stop_signals,
    wait_for_signal_or,
)
from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.executor import Executor
from roundtable_tui.errors import InputError
from roundtable_tui.reports.exit_status import EXIT_UNDECIDED, exit_status, reply_exit_status
from roundtable_tui.reports.text.superseding import format_suggestion
from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.session.events import Event
from roundtable_tui.session.state import Session
from roundtable_tui.session.superseding import find_suggestion
from roundtable_tui.session.topic import Topic
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events
from roundtable_tui.text import one_line
from roundtable_tui.workflows.registry import session_from_log

# Takes the id and the state of a session.
ShowResult = Callable[[str, Session], None]


def run_and_exit(
    run_options: RunOptions, question: Question, *, as_json: bool, plain: bool = False
) -> NoReturn:
    """Run a new session, and exit with its status."""
    status, _ = asyncio.run(run_new_session(run_options, question, as_json=as_json, plain=plain))
    raise SystemExit(status)


async def run_new_session(
    run_options: RunOptions,
    question: Question,
    *,
    as_json: bool,
    plain: bool = False,
    check_topic: Callable[[Topic], None] | None = None,
    show: ShowResult | None = None,
) -> tuple[int, Session]:
    """Run a new session and print its result. Return the exit status and the final state.

    `check_topic` may refuse the first topic, before anything is stored or any model is called.
    `show` prints the result in another way than the usual two. `plain` prints only a quorum's
    answer, and whatever went wrong.
    """
    engine = Engine(run_options.apply_to(load_settings()))
    first_events = await _prepare_start(engine, run_options)
    progress = ProgressPrinter(only_problems=plain)
    async with engine, engine.start(first_events, progress) as executor:
        events = await engine.message_events(executor, question)
        if check_topic:
            check_topic(session_from_log([*executor.session.log, *events]).topics[-1])
        status = await run_session(executor, events, progress, ask_on_conflict=run_options.escalate)
        if plain:
            print_plain_answer(executor.session, has_succeeded=status == 0)
            _print_resume_hints(executor, status)
        else:
            print_outcome(executor, status, as_json=as_json, show=show)
        return status, executor.session


async def require_model(run_options: RunOptions) -> None:
    """Raise an error that lists the available models, if none is set."""
    await _prepare_start(Engine(load_settings()), run_options)


async def run_session(
    executor: Executor,
    events: Sequence[Event],
    progress: ProgressPrinter,
    *,
    ask_on_conflict: bool = False,
) -> int:
    """Submit the events, run until the session is idle, and return the exit status.

    On a terminal, the run continues for as long as the user answers its questions.
    """
    while True:
        status = await _run_until_idle(executor, events, progress)
        if status == EXIT_INTERRUPTED or not has_terminal():
            return status
        with interrupt_on_stop_signals():
            events = ask_user(executor.session, ask_on_conflict=ask_on_conflict)
        if not events:
            return status


async def run_seat_question(
    executor: Executor, events: Sequence[Event], progress: ProgressPrinter, *, as_json: bool
) -> int:
    """Submit a question to one seat, print its reply, and return the exit status."""
    # `last` may not be the session that the user had in mind.
    title = one_line(executor.session.topics[-1].title)
    progress.on_entry(Entry("topic", f"Session {executor.id}: {title}"))
    status = await _run_until_idle(executor, events, progress)
    click.echo(err=True)
    print_reply(executor.id, executor.session, as_json=as_json)
    if status == EXIT_INTERRUPTED:
        return status
    return reply_exit_status(executor.session)


def print_outcome(
    executor: Executor, status: int, *, as_json: bool, show: ShowResult | None = None
) -> None:
    """Print the result and, for an unfinished session, the commands that resume it."""
    session = executor.session
    click.echo(err=True)
    if show:
        show(executor.id, session)
    else:
        print_result(executor.id, session, as_json=as_json)
    _print_resume_hints(executor, status)
    if session.topic and (earlier := find_suggestion(session, session.topic)):
        confirm = f"If it does: roundtable resume {executor.id} --supersedes {earlier.id}"
        click.echo(f"\n{format_suggestion(earlier)}\n{confirm}", err=True)


def _print_resume_hints(executor: Executor, status: int) -> None:
    if status in (EXIT_UNDECIDED, EXIT_INTERRUPTED) or needs_hints(executor.session):
        click.echo(f"\n{format_resume_hints(executor.id, executor.session)}", err=True)


async def _prepare_start(engine: Engine, run_options: RunOptions) -> list[Event]:
    try:
        return start_events(run_options, engine.settings)
    except NoModelError:
        raise InputError(await _describe_model_choices(engine)) from None


async def _run_until_idle(
    executor: Executor, events: Sequence[Event], progress: ProgressPrinter
) -> int:
    """Submit the events and wait. A signal stops the run and keeps the replies so far."""
    with catch_stop_signals() as interrupted, progress.showing_seats(executor):
        await executor.submit(events)
        idle_task = asyncio.create_task(executor.wait_until_idle())
        await wait_for_signal_or(idle_task, interrupted)
        await executor.stop()
        await idle_task
    if interrupted.is_set():
        return EXIT_INTERRUPTED
    return exit_status(executor.session)


async def _describe_model_choices(engine: Engine) -> str:
    offers = await engine.discover_models()
    width = max(len(offer.seat) for offer in offers)
    lines = [f"No model is set. Pass one of these, or set 'model' in {settings_file()}:"]
    for offer in offers:
        lines.append(f"  --model {offer.seat:<{width}}  {offer.title}: {offer.detail}")
    lines.append("Or watch scripted seats, with no key: roundtable demo")
    return "\n".join(lines)
