"""Runs a session without the app, to its result and exit status."""

import asyncio
import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from roundtable_tui.cli.main import INTERRUPTED
from roundtable_tui.cli.output import has_terminal, print_result
from roundtable_tui.cli.progress import ProgressLines
from roundtable_tui.cli.questions import ask_person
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


async def run_new(choices: RunOptions, question: Question, *, as_json: bool) -> tuple[int, Session]:
    """Start a session, and run it until it ends or needs the person."""
    engine = Engine(choices.apply_to(load_settings()))
    start = await _opening(engine, choices)
    async with engine, engine.start(start, ProgressLines()) as executor:
        events = await engine.message_events(executor, question)
        status = await run(executor, events, asks_on_conflict=choices.escalate)
        return report(executor, status, as_json=as_json), executor.session


async def check_model(choices: RunOptions) -> None:
    """Raise the list of models to choose from, if none is set."""
    await _opening(Engine(load_settings()), choices)


async def _opening(engine: Engine, choices: RunOptions) -> list[Event]:
    try:
        return start_events(choices, engine.settings)
    except NoModelError:
        raise InputError(await _how_to_choose(engine)) from None


def run_and_exit(choices: RunOptions, question: Question, *, as_json: bool) -> NoReturn:
    raise SystemExit(asyncio.run(run_new(choices, question, as_json=as_json))[0])


async def run(
    executor: Executor, events: Sequence[Event], *, asks_on_conflict: bool = False
) -> int:
    """Run until the session rests, and on a terminal for as long as the person answers it."""
    while (status := await _run_to_rest(executor, events)) != INTERRUPTED and has_terminal():
        if not (events := ask_person(executor.session, on_conflict=asks_on_conflict)):
            break
    return status


async def _run_to_rest(executor: Executor, events: Sequence[Event]) -> int:
    """Submit the events and wait. Ctrl+C stops the run and keeps what was said."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers; there Ctrl+C cancels the run, which stops it as well.
        with suppress(NotImplementedError, RuntimeError):
            loop.add_signal_handler(number, interrupted.set)
    await executor.submit(events)
    ends = [
        asyncio.create_task(executor.wait_until_idle()),
        asyncio.create_task(interrupted.wait()),
    ]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    ends[1].cancel()
    await executor.stop()
    await ends[0]
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError, RuntimeError):
            loop.remove_signal_handler(number)
    return INTERRUPTED if interrupted.is_set() else exit_status(executor.session)


def report(executor: Executor, status: int, *, as_json: bool) -> int:
    click.echo(err=True)
    print_result(executor.id, executor.session, as_json=as_json)
    session = executor.session
    if status in (EXIT_UNDECIDED, INTERRUPTED) or session.stop or session.needs_approval:
        click.echo(f"\n{_how_to_resume(executor.id, session)}", err=True)
    return status


def _how_to_resume(id: str, session: Session) -> str:
    resume, topic = f"roundtable resume {id}", session.topic
    ways = {"Go on in the app": resume}
    if session.stop and session.stop.cause == "budget":
        ways["Raise the budget"] = f"{resume} --budget USD   (or --budget-tokens N)"
    elif session.needs_approval:
        ways["Build it"] = f"{resume} --implement --yes"
    elif session.build and session.build.escalation:
        ways["Take it as it is"] = f"{resume} --choose accept"
        ways["Send it back"] = f'{resume} --say "…" --yes'
    elif session.outcome in ("paused", "failed"):
        ways["Go on without it"] = f"{resume} --continue"
    elif topic and topic.options:
        reason = ' --reason "…"' if session.outcome == "halted" else ""
        ways["Decide it"] = f"{resume} --choose OPTION{reason}"
        ways["Add guidance"] = f'{resume} --say "…"'
    else:
        ways["Answer"] = f'{resume} --say "…"'
    return "\n".join(f"{label + ':':<18}{command}" for label, command in ways.items())


async def _how_to_choose(engine: Engine) -> str:
    offers = await engine.discover_models()
    width = max(len(offer.seat) for offer in offers)
    lines = [f"  --model {offer.seat:<{width}}  {offer.title}: {offer.detail}" for offer in offers]
    return "\n".join(
        [
            f"No model is set. Pass one of these, or set 'model' in {settings_file()}:",
            *lines,
            "Or watch scripted seats, with no key: roundtable demo",
        ]
    )
