"""`roundtable resume`"""

import asyncio
from dataclasses import dataclass
from typing import Any

import click

from roundtable_tui.cli import headless
from roundtable_tui.cli import options as shared
from roundtable_tui.cli.output import has_terminal
from roundtable_tui.cli.progress import ProgressLines
from roundtable_tui.cli.terminal import open_app
from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.load import project_folder
from roundtable_tui.config.settings import load_settings
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.executor import Executor
from roundtable_tui.errors import InputError
from roundtable_tui.session.events import ApprovalSet, BudgetSet, Event, Resumed
from roundtable_tui.session.state import Session
from roundtable_tui.setup.run_options import Question, RunOptions
from roundtable_tui.setup.session_setup import crew_for
from roundtable_tui.workflows import user_actions
from roundtable_tui.workflows.registry import session_from_log


@dataclass(frozen=True)
class _Wishes:
    choose: str | None = None
    reason: str | None = None
    say: str | None = None
    files: tuple[str, ...] = ()
    go_on: bool = False
    algorithm: str | None = None
    budget: float | None = None
    budget_tokens: int | None = None
    implement: bool = False
    implementer: str | None = None
    check: str | None = None
    yes: bool = False
    as_json: bool = False


@click.command("resume", short_help="Take up a session again.")
@click.argument("id")
@click.option("--choose", metavar="OPTION|TEXT", help="Decide: an option, or your own answer.")
@click.option("--reason", metavar="TEXT", help="Why. Overriding a veto needs one.")
@click.option("--say", metavar="TEXT", help="Add input; after a decision, ask a new question.")
@shared.files
@click.option("--continue", "go_on", is_flag=True, help="Go on, or force another round.")
@shared.algorithm
@shared.budget
@click.option("--budget-tokens", type=click.IntRange(min=0), metavar="N", help="The token budget.")
@click.option("--implement", is_flag=True, help="Plan the decision, and build it.")
@shared.crew
@shared.as_json
def command(id: str, **given: Any) -> None:
    """Take up a session again: in the app, or with any option, without it.

    ID may be a unique prefix, or `last`.

    \b
    Examples:
      roundtable resume last
      roundtable resume k3f9a2 --choose B --reason "We accept the risk"
      roundtable resume k3f9a2 --say "It must also work offline" --json
      roundtable resume k3f9a2 --implement --implementer claude --check pytest
    """
    wishes = _Wishes(**given)
    if wishes.reason is not None and wishes.choose is None:
        raise click.UsageError("--reason goes with --choose.")
    if wishes.files and wishes.say is None:
        raise click.UsageError("--file goes with --say.")
    if (wishes.implementer or wishes.check) and not wishes.implement:
        raise click.UsageError("--implementer and --check go with --implement.")
    if sum((wishes.choose is not None, wishes.say is not None, wishes.go_on)) > 1:
        raise click.UsageError("Give only one of --choose, --say and --continue.")
    if wishes == _Wishes() and has_terminal():
        open_app(RunOptions(), Question(), resume=id)
    else:
        raise SystemExit(asyncio.run(_resume(id, wishes)))


async def _resume(id: str, wishes: _Wishes) -> int:
    lines = ProgressLines(muted=True)
    async with Engine(load_settings()) as engine, engine.reopen(id, lines) as executor:
        lines.muted, session = False, executor.session
        events = [*_new_terms(session, wishes), *await _action(engine, executor, wishes)]
        if wishes.implement:
            crew = crew_for(session, engine.settings, wishes.implementer, wishes.check)
            events += user_actions.implement(session_from_log([*session.log, *events]), crew)
        if wishes.yes:
            if await engine.store.is_imported(executor.id):
                _refuse_unseen_terms(session, wishes)
            events.append(ApprovalSet(scope="run"))
        status = await headless.run(executor, events)
        return headless.report(executor, status, as_json=wishes.as_json)


def _refuse_unseen_terms(session: Session, wishes: _Wishes) -> None:
    """An imported file must not choose which command runs, or in which repository."""
    if session.start.project != str(project_folder()):
        raise InputError(
            f"This session was imported, and would build in {session.start.project}. "
            "Run this there, or leave out --yes and approve the plan once you have seen it."
        )
    if session.crew.check and not wishes.check:
        raise InputError(
            f"This session was imported, and names its own check: {session.crew.check}\n"
            "Give --implement --check yourself, or leave out --yes and approve it once you see it."
        )


def _new_terms(session: Session, wishes: _Wishes) -> list[Event]:
    events: list[Event] = []
    if wishes.algorithm:
        algorithm = load_algorithm(wishes.algorithm)
        check_roster(algorithm, session.table.panels)
        events += user_actions.switch_algorithm(session, algorithm)
    if wishes.budget is not None or wishes.budget_tokens is not None:
        events.append(BudgetSet(usd=wishes.budget, tokens=wishes.budget_tokens))
    return events


async def _action(engine: Engine, executor: Executor, wishes: _Wishes) -> list[Event]:
    session = executor.session
    if wishes.choose is not None:
        return user_actions.choose(session, wishes.choose, wishes.reason or "")
    if wishes.say is not None:
        said = Question(shared.text_or_stdin(wishes.say), wishes.files)
        return await engine.message_events(executor, said)
    # A new algorithm applies from the next round, so an undecided topic gets one.
    if wishes.go_on or (wishes.algorithm and session.topic and not session.topic.decision):
        return user_actions.continue_topic(session)
    return [Resumed()] if session.stop else []
