"""`roundtable resume`: continue a stored session."""

import asyncio
from dataclasses import dataclass
from typing import Any

import click

from roundtable_tui.cli import headless
from roundtable_tui.cli.options import (
    algorithm_option,
    budget_option,
    build_options,
    file_option,
    json_option,
    read_text_argument,
)
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.progress import ProgressPrinter
from roundtable_tui.cli.terminal import open_app
from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.executor import Executor
from roundtable_tui.engine.masking import mask_keys
from roundtable_tui.errors import InputError
from roundtable_tui.session.events import ApprovalSet, BudgetSet, Event, Resumed
from roundtable_tui.session.state import Session
from roundtable_tui.setup.crew import crew_for
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.registry import session_from_log


@dataclass(frozen=True)
class _ResumeOptions:
    """The command's options. With all at their defaults, the session opens in the app."""

    choose: str | None = None
    reason: str | None = None
    drop_conditions: bool = False
    say: str | None = None
    files: tuple[str, ...] = ()
    should_continue: bool = False
    algorithm: str | None = None
    budget: float | None = None
    budget_tokens: int | None = None
    implement: bool = False
    implementer: str | None = None
    check: str | None = None
    yes: bool = False
    as_json: bool = False


@click.command("resume", short_help="Take up a session again.")
@click.argument("session_id", metavar="ID")
@click.option("--choose", metavar="OPTION|TEXT", help="Decide: an option, or your own answer.")
@click.option("--reason", metavar="TEXT", help="Why. Overriding a veto needs one.")
@click.option(
    "--drop-conditions", is_flag=True, help="Do not keep the offered mitigations as conditions."
)
@click.option(
    "--say", metavar="TEXT", help="Add input, or answer a veto; after a decision, ask anew."
)
@file_option
@click.option("--continue", "should_continue", is_flag=True, help="Go on, or force another round.")
@algorithm_option
@budget_option
@click.option("--budget-tokens", type=click.IntRange(min=0), metavar="N", help="The token budget.")
@click.option("--implement", is_flag=True, help="Plan the decision, and build it.")
@build_options
@json_option
def command(session_id: str, **option_values: Any) -> None:
    """Take up a session again: in the app, or with any option, without it.

    ID may be a unique prefix, or `last`.

    \b
    Examples:
      roundtable resume last
      roundtable resume k3f9a2 --choose B --reason "We accept the risk"
      roundtable resume k3f9a2 --say "It must also work offline" --json
      roundtable resume k3f9a2 --implement --implementer claude --check pytest
    """
    options = _ResumeOptions(**option_values)
    _validate_combination(options)
    if options == _ResumeOptions() and has_terminal():
        open_app(RunOptions(), Question(), resume=session_id)
    else:
        raise SystemExit(asyncio.run(_resume_headless(session_id, options)))


def _validate_combination(options: _ResumeOptions) -> None:
    if options.reason is not None and options.choose is None:
        raise click.UsageError("--reason goes with --choose.")
    if options.drop_conditions and options.choose is None:
        raise click.UsageError("--drop-conditions goes with --choose.")
    if options.files and options.say is None:
        raise click.UsageError("--file goes with --say.")
    if (options.implementer or options.check) and not options.implement:
        raise click.UsageError("--implementer and --check go with --implement.")
    actions = [options.choose is not None, options.say is not None, options.should_continue]
    if actions.count(True) > 1:
        raise click.UsageError("Give only one of --choose, --say and --continue.")


async def _resume_headless(session_id: str, options: _ResumeOptions) -> int:
    """Apply the options to the session, run it, and return the exit status."""
    progress = ProgressPrinter(muted=True)
    async with Engine(load_settings()) as engine, engine.reopen(session_id, progress) as executor:
        progress.muted = False
        session = executor.session
        events = _algorithm_and_budget_events(session, options)
        events += await _action_events(engine, executor, options)
        if options.implement:
            crew = crew_for(session, engine.settings, options.implementer, options.check)
            # The decision to build may come from --choose, which is not yet in the session.
            events += user_actions.implement(session_from_log([*session.log, *events]), crew)
        if options.yes:
            if await engine.store.is_imported(executor.id):
                _refuse_unreviewed_import(session, options)
            events.append(ApprovalSet(scope="run"))
        status = await headless.run_session(executor, events)
        headless.print_outcome(executor, status, as_json=options.as_json)
        return status


def _refuse_unreviewed_import(session: Session, options: _ResumeOptions) -> None:
    """Refuse --yes where an imported file would choose the repository or the command to run."""
    if session.start.project != str(project_folder()):
        raise InputError(
            f"This session was imported, and would build in {session.start.project}. "
            "Run this there, or leave out --yes and approve the plan once you have seen it."
        )
    if session.crew.check and not options.check:
        raise InputError(
            f"This session was imported, and names its own check: {session.crew.check}\n"
            "Give --implement --check yourself, or leave out --yes and approve it once you see it."
        )


def _algorithm_and_budget_events(session: Session, options: _ResumeOptions) -> list[Event]:
    events: list[Event] = []
    if options.algorithm:
        algorithm = load_algorithm(options.algorithm)
        check_roster(algorithm, session.table.panels)
        events += user_actions.switch_algorithm(session, algorithm)
    if options.budget is not None or options.budget_tokens is not None:
        events.append(BudgetSet(usd=options.budget, tokens=options.budget_tokens))
    return events


async def _action_events(
    engine: Engine, executor: Executor, options: _ResumeOptions
) -> list[Event]:
    """Return the events for --choose, --say or --continue, or else for a plain resume."""
    session = executor.session
    if options.choose is not None:
        choice = mask_keys(options.choose, engine.settings)
        reason = mask_keys(options.reason or "", engine.settings)
        return user_actions.choose(session, choice, reason, drop_conditions=options.drop_conditions)
    if options.say is not None:
        message = Question(read_text_argument(options.say), options.files)
        return await engine.message_events(executor, message)
    is_undecided = session.topic is not None and not session.topic.decision
    # A new algorithm applies from the next round, so an undecided topic gets one.
    if options.should_continue or (options.algorithm and is_undecided):
        return user_actions.continue_topic(session)
    if session.stop:
        return [Resumed()]
    return []
