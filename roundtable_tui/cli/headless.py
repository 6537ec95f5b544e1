"""Run a session without the app, and print its result."""

import asyncio
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from roundtable_tui.cli.main import EXIT_INTERRUPTED
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.progress import ProgressPrinter
from roundtable_tui.cli.questions import ask_user
from roundtable_tui.cli.results import print_result
from roundtable_tui.config.constitution.seating import NoModelError
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.executor import Executor
from roundtable_tui.errors import InputError
from roundtable_tui.reports.result import EXIT_UNDECIDED, exit_status
from roundtable_tui.session.events import Event
from roundtable_tui.session.state import Session
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import start_events

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_and_exit(run_options: RunOptions, question: Question, *, as_json: bool) -> NoReturn:
    """Run a new session, and exit with its status."""
    status, _ = asyncio.run(run_new_session(run_options, question, as_json=as_json))
    raise SystemExit(status)


async def run_new_session(
    run_options: RunOptions, question: Question, *, as_json: bool
) -> tuple[int, Session]:
    """Run a new session and print its result. Return the exit status and the final state."""
    engine = Engine(run_options.apply_to(load_settings()))
    first_events = await _prepare_start(engine, run_options)
    async with engine, engine.start(first_events, ProgressPrinter()) as executor:
        events = await engine.message_events(executor, question)
        status = await run_session(executor, events, ask_on_conflict=run_options.escalate)
        print_outcome(executor, status, as_json=as_json)
        return status, executor.session


async def require_model(run_options: RunOptions) -> None:
    """Raise an error that lists the available models, if none is set."""
    await _prepare_start(Engine(load_settings()), run_options)


async def run_session(
    executor: Executor, events: Sequence[Event], *, ask_on_conflict: bool = False
) -> int:
    """Submit the events, run until the session is idle, and return the exit status.

    On a terminal, the run continues for as long as the user answers its questions.
    """
    while True:
        status = await _run_until_idle(executor, events)
        if status == EXIT_INTERRUPTED or not has_terminal():
            return status
        events = ask_user(executor.session, ask_on_conflict=ask_on_conflict)
        if not events:
            return status


def print_outcome(executor: Executor, status: int, *, as_json: bool) -> None:
    """Print the result and, for an unfinished session, the commands that resume it."""
    session = executor.session
    click.echo(err=True)
    print_result(executor.id, session, as_json=as_json)
    if status in (EXIT_UNDECIDED, EXIT_INTERRUPTED) or session.stop or session.needs_approval:
        click.echo(f"\n{_format_resume_hints(executor.id, session)}", err=True)


async def _prepare_start(engine: Engine, run_options: RunOptions) -> list[Event]:
    try:
        return start_events(run_options, engine.settings)
    except NoModelError:
        raise InputError(await _describe_model_choices(engine)) from None


async def _run_until_idle(executor: Executor, events: Sequence[Event]) -> int:
    """Submit the events and wait. Ctrl+C stops the run and keeps the replies so far."""
    loop = asyncio.get_running_loop()
    interrupted = asyncio.Event()
    for stop_signal in _STOP_SIGNALS:
        # Windows has no such handlers; there Ctrl+C cancels the run, which stops it as well.
        with suppress(NotImplementedError, RuntimeError):
            loop.add_signal_handler(stop_signal, interrupted.set)
    await executor.submit(events)
    idle_task = asyncio.create_task(executor.wait_until_idle())
    interrupt_task = asyncio.create_task(interrupted.wait())
    await asyncio.wait([idle_task, interrupt_task], return_when=asyncio.FIRST_COMPLETED)
    interrupt_task.cancel()
    await executor.stop()
    await idle_task
    for stop_signal in _STOP_SIGNALS:
        with suppress(NotImplementedError, RuntimeError):
            loop.remove_signal_handler(stop_signal)
    if interrupted.is_set():
        return EXIT_INTERRUPTED
    return exit_status(executor.session)


def _format_resume_hints(session_id: str, session: Session) -> str:
    resume = f"roundtable resume {session_id}"
    hints = {"Go on in the app": resume}
    if session.stop and session.stop.cause == "budget":
        hints["Raise the budget"] = f"{resume} --budget USD   (or --budget-tokens N)"
    elif session.needs_approval:
        hints["Build it"] = f"{resume} --implement --yes"
    elif session.build and session.build.escalation:
        hints["Take it as it is"] = f"{resume} --choose accept"
        hints["Send it back"] = f'{resume} --say "…" --yes'
    elif session.outcome in ("paused", "failed"):
        hints["Go on without it"] = f"{resume} --continue"
    elif session.topic and session.topic.options:
        hints["Decide it"] = f"{resume} --choose OPTION"
        if session.outcome == "halted":
            hints["Decide it"] += ' --reason "…"'
        hints["Add guidance"] = f'{resume} --say "…"'
    else:
        hints["Answer"] = f'{resume} --say "…"'
    return "\n".join(f"{label + ':':<18}{command}" for label, command in hints.items())


async def _describe_model_choices(engine: Engine) -> str:
    offers = await engine.discover_models()
    width = max(len(offer.seat) for offer in offers)
    lines = [f"No model is set. Pass one of these, or set 'model' in {settings_file()}:"]
    for offer in offers:
        lines.append(f"  --model {offer.seat:<{width}}  {offer.title}: {offer.detail}")
    lines.append("Or watch scripted seats, with no key: roundtable demo")
    return "\n".join(lines)
