"""Runs a session without the app, to its result and exit status."""

import asyncio
import signal
from collections.abc import Sequence
from contextlib import suppress

import click

from roundtable_tui.cli.main import INTERRUPTED
from roundtable_tui.cli.output import print_result
from roundtable_tui.cli.progress import ProgressLines
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.seating import NoModel
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.executor import Executor
from roundtable_tui.engine.opening import Choices, Question, opening
from roundtable_tui.errors import InputError
from roundtable_tui.reports.result import UNDECIDED, exit_status
from roundtable_tui.session.events import Event
from roundtable_tui.session.state import Session


async def run_new(choices: Choices, question: Question, *, as_json: bool) -> tuple[int, Session]:
    """Start a session, and run it until it ends or needs the person."""
    engine = Engine(choices.applied_to(load_settings()))
    start = await _opening(engine, choices)
    async with engine, engine.start(start, ProgressLines()) as executor:
        status = await run(executor, await engine.message(executor, question))
        return report(executor, status, as_json=as_json), executor.session


async def check_model(choices: Choices) -> None:
    """Raise the list of models to choose from, if none is set."""
    await _opening(Engine(load_settings()), choices)


async def _opening(engine: Engine, choices: Choices) -> list[Event]:
    try:
        return opening(choices, engine.settings)
    except NoModel:
        raise InputError(await _how_to_choose(engine)) from None


async def run(executor: Executor, events: Sequence[Event]) -> int:
    """Submit the events and wait. Ctrl+C stops the run and keeps what was said."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers; there Ctrl+C cancels the run, which stops it as well.
        with suppress(NotImplementedError, RuntimeError):
            loop.add_signal_handler(number, interrupted.set)
    await executor.submit(events)
    ends = [asyncio.create_task(executor.rest()), asyncio.create_task(interrupted.wait())]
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
    if status in (UNDECIDED, INTERRUPTED) or executor.session.stop:
        click.echo(f"\n{_how_to_resume(executor.id, executor.session)}", err=True)
    return status


def _how_to_resume(id: str, session: Session) -> str:
    resume, topic = f"roundtable resume {id}", session.topic
    ways = {"Go on in the app": resume}
    if session.stop and session.stop.cause == "budget":
        ways["Raise the budget"] = f"{resume} --budget USD   (or --budget-tokens N)"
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
    offers = await engine.offers()
    width = max(len(offer.seat) for offer in offers)
    lines = [f"  --model {offer.seat:<{width}}  {offer.title}: {offer.detail}" for offer in offers]
    return "\n".join(
        [
            f"No model is set. Pass one of these, or set 'model' in {settings_file()}:",
            *lines,
            "Or watch scripted seats, with no key: roundtable demo",
        ]
    )
