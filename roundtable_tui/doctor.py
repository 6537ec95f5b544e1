"""Looks over everything that a session needs. One failure never hides the next."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Literal

from roundtable_tui.config import paths
from roundtable_tui.config.algorithms.load import check_roster
from roundtable_tui.config.constitution.load import Constitution, load_constitution, project_folder
from roundtable_tui.config.constitution.seating import split_persona
from roundtable_tui.config.settings import Settings, load_settings
from roundtable_tui.config.themes import load_theme
from roundtable_tui.consensus.threshold import parse_threshold
from roundtable_tui.engine.models import Models
from roundtable_tui.engine.turn.attempt import Attempt
from roundtable_tui.errors import InputError, RoundtableError
from roundtable_tui.providers.agent_cli.cli import load_agent_cli
from roundtable_tui.providers.base import Message, ProviderError, Request
from roundtable_tui.providers.probing import ModelNotListed, probe_seat
from roundtable_tui.providers.routes import AGENT_CLIS, Routes, is_agent_cli
from roundtable_tui.replies.prose import strip_thinking
from roundtable_tui.reports.text.summary import format_usage
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.store.integrity import check_integrity
from roundtable_tui.text import pluralize
from roundtable_tui.workspace.worktree import git, require_repository

Status = Literal["ok", "warning", "failed", "skipped"]


@dataclass(frozen=True, slots=True)
class Check:
    """One finding. Unless it is ok, `detail` says what to change."""

    check: str
    status: Status
    detail: str
    seat: str | None = None


async def check_up(choices: RunOptions, *, call: bool = False) -> AsyncIterator[Check]:
    """Each check as it is done. With `call`, each distinct model is asked for one word."""
    settings = constitution = None
    try:
        settings = choices.apply_to(load_settings())
    except RoundtableError as error:
        yield Check("settings", "failed", str(error))
    else:
        for check in _settings(settings):
            yield check
    try:
        constitution = load_constitution(choices.constitution)
    except RoundtableError as error:
        yield Check("constitution", "failed", str(error))
        yield Check("algorithm", "skipped", "Correct the constitution first.")
    else:
        yield _constitution(constitution)
        yield _algorithm(constitution)
    yield await _store()
    yield await _git(is_needed=bool(settings and settings.implementer))
    if settings is None:
        yield Check("seat", "skipped", "Correct the settings first: they say where seats are.")
        return
    if not choices.seats and (lacking := _without_model(settings, constitution)):
        yield lacking
    for check in await _seats(choices.seats or _in_use(settings, constitution), settings, call):
        yield check


def _settings(settings: Settings) -> list[Check]:
    file = paths.settings_file()
    faults = [Check("settings", "failed", f"{file}: {fault}") for fault in _faults(settings)]
    words = str(file) if file.exists() else f"There is no {file}, so the defaults hold."
    return faults or [Check("settings", "ok", words)]


def _faults(settings: Settings) -> Iterator[str]:
    """Values that load, and go wrong only when they are used."""
    try:
        load_theme(settings.theme)
    except InputError as error:
        yield f"theme: {error}"
    try:
        parse_threshold(settings.quorum.strategy)
    except ValueError:
        yield "quorum.strategy: use any, majority, unanimous, or a number of seats."
    if settings.tracker:
        program = settings.tracker[0]
        # It is run from the project's folder.
        if not shutil.which(project_folder() / program if os.sep in program else program):
            yield f"tracker: {program} is not a program. Install it, or give its full path."
    if settings.implementer:
        name = settings.implementer.partition("@")[0].partition(":")[0]
        if not is_agent_cli(name, settings.harnesses):
            clis = ", ".join([*AGENT_CLIS, *settings.harnesses])
            yield f"implementer: {name} is not an agent CLI. Choose from: {clis}."
        elif load_agent_cli(name, settings.harnesses.get(name)).write is None:
            yield f"implementer: {name} cannot write. Give it a write_command."


def _constitution(constitution: Constitution) -> Check:
    panels = constitution.panels
    size = (
        f"{pluralize(sum(map(len, panels.values())), 'seat')} in {pluralize(len(panels), 'panel')}"
    )
    if constitution.document:
        return Check("constitution", "ok", f"{constitution.path}: {size}.")
    return Check("constitution", "ok", f"The default, {size}. To write your own: roundtable init")


def _algorithm(constitution: Constitution) -> Check:
    try:
        algorithm = constitution.algorithm()
        check_roster(algorithm, constitution.panels)
    except RoundtableError as error:
        return Check("algorithm", "failed", str(error))
    return Check("algorithm", "ok", f"{algorithm.name} has the panels that it needs.")


async def _store() -> Check:
    file = paths.database_file()
    try:
        sessions = await check_integrity(file)
    except RoundtableError as error:
        return Check("store", "failed", str(error))
    return Check("store", "ok", f"{file}: {pluralize(sessions, 'session')}.")


async def _git(*, is_needed: bool) -> Check:
    """Only building needs git, so its lack is a failure only where an implementer is set."""
    lacking: Status = "failed" if is_needed else "warning"
    if not shutil.which("git"):
        return Check("git", lacking, "It is not on PATH. Install it to have decisions built.")
    project = project_folder()
    try:
        require_repository(project)
    except InputError:
        advice = "To have decisions built, run git init there, and commit."
        return Check("git", lacking, f"{project} is not in a repository. {advice}")
    try:
        head = await git(project, "rev-parse", "--short", "--verify", "HEAD")
    except RoundtableError as error:
        advice = "To have decisions built, the repository needs a commit that git can read."
        return Check("git", lacking, f"{str(error).rstrip('.')}. {advice}")
    return Check("git", "ok", f"A build would start from {head.strip()}.")


def _without_model(settings: Settings, constitution: Constitution | None) -> Check | None:
    panels = constitution.panels if constitution and not settings.model else {}
    if lacking := [name for name, agents in panels.items() if not all(a.model for a in agents)]:
        advice = f"Run roundtable to choose one, or set 'model' in {paths.settings_file()}."
        return Check("seat", "failed", f"No model is set for {', '.join(lacking)}. {advice}")
    return None


def _in_use(settings: Settings, constitution: Constitution | None) -> tuple[str, ...]:
    """Every seat that the constitution or the settings name."""
    panels, quorum = constitution.panels.values() if constitution else (), settings.quorum
    judge = None if (quorum.judge or "").lower() == "none" else quorum.judge
    seated = (agent.model for agents in panels for agent in agents)
    others = (settings.moderator, *quorum.seats, judge, quorum.synthesizer, settings.implementer)
    return tuple(filter(None, (settings.model, *seated, *others)))


async def _seats(written: tuple[str, ...], settings: Settings, call: bool) -> list[Check]:
    refused, seats = [], []
    for each in dict.fromkeys(written):
        try:
            seats.append(split_persona(each, settings)[0])
        except InputError as error:
            refused.append(Check("seat", "failed", str(error)))
    routes = Routes(settings.endpoints, settings.harnesses, paths.cache_folder(), project_folder())
    async with aclosing(routes):
        models = Models(routes.route) if call else None
        checks = (_seat(seat, routes, models, settings) for seat in dict.fromkeys(seats))
        return [*refused, *await asyncio.gather(*checks)]


async def _seat(seat: str, routes: Routes, models: Models | None, settings: Settings) -> Check:
    try:
        # Where a call is allowed, it has the last word on a model that is not listed.
        with suppress(*([ModelNotListed] if models else [])):
            found = await probe_seat(*routes.route(seat))
            if models is None or found.needs_download:
                return Check("seat", "ok" if found.is_sure else "warning", found.words, seat)
        assert models
        return Check("seat", "ok", await _call(seat, models, settings), seat)
    except ProviderError as error:
        return Check("seat", "failed", str(error), seat)


async def _call(seat: str, models: Models, settings: Settings) -> str:
    """One attempt: a retry would be paid for too, and would hide what went wrong."""
    model = await models.ready(seat, lambda _: None)
    attempt = Attempt(
        1,
        model,
        Request(
            model.name,
            (Message("system", "Be brief."), Message("user", "Reply with the one word: ready")),
        ),
    )
    async with model.queue:
        await attempt.run(settings.limits, lambda _: None)
    if not strip_thinking(attempt.text).strip():
        raise ProviderError("It gave no reply, or only its thinking. Choose a chat model.")
    return f"It answered: {format_usage(attempt.usage)}."
