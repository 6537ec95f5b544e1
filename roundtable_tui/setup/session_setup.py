"""From what the person asked for to the events that start a session."""

import secrets
import shutil
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.constitution.load import Constitution, load_constitution
from roundtable_tui.config.constitution.seating import (
    MAX_SEATS,
    Agent,
    NoModelError,
    assign_seats,
    make_seat,
)
from roundtable_tui.config.settings import Settings
from roundtable_tui.consensus.threshold import parse_threshold
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.providers.routes import AGENT_CLIS, is_agent_cli
from roundtable_tui.session.events import ApprovalSet, BudgetSet, Event, Noted, SessionStarted
from roundtable_tui.session.state import Session
from roundtable_tui.session.table import Crew, QuorumRules, Seat, Table
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.text import clean, pluralize
from roundtable_tui.workflows import code, team
from roundtable_tui.workflows.quorum import steps
from roundtable_tui.workspace.worktree import find_repository_problem, require_repository

_ONE_MODEL = "Every seat is the same model, so their agreement means less than a mixed table's."
_TINY = "local:tiny proves that the install works. It is too small to give advice."
_IMPLEMENTER = "Implementer"


def start_events(choices: RunOptions, settings: Settings) -> list[Event]:
    """Raises `NoModel` if a seat is left without one, and `InputError` for any other mistake."""
    constitution = load_constitution(choices.constitution)
    if len(choices.seats) > MAX_SEATS:
        raise InputError(f"A table takes at most {MAX_SEATS} seats. Name fewer.")
    set_table = {"debate": _debate, "code": _code, "team": _team}.get(choices.workflow, _quorum)
    start = set_table(choices, constitution, choices.apply_to(settings))
    stamped = {
        "workflow": choices.workflow,
        "project": str(constitution.folder),
        "seed": secrets.randbits(32),
        "cycles": choices.cycles,
    }
    events: list[Event] = [start.model_copy(update=stamped), *_cautions(start.table)]
    if choices.budget is not None:
        events.append(BudgetSet(usd=choices.budget))
    if choices.yes:
        events.append(ApprovalSet(scope="run"))
    return events


def crew_for(
    session: Session, settings: Settings, implementer: str | None = None, check: str | None = None
) -> Crew:
    """Who builds this session's decision: as given, else as before, else as in the settings."""
    usual = session.crew
    if usual.implementer and implementer in (None, usual.implementer.model):
        return Crew(implementer=usual.implementer, check=clean(check or "") or usual.check)
    if session.start.scripted:
        return Crew()
    return _crew(implementer, check or usual.check, settings, Path(session.start.project))


def available_implementers(settings: Settings) -> list[str]:
    """The agent CLIs that can write: those in the settings, and those that are installed."""
    installed = (name for name in AGENT_CLIS if shutil.which(name))
    names = dict.fromkeys([*settings.harnesses, *installed])
    return [name for name in names if _can_write(name, settings)]


def _debate(choices: RunOptions, constitution: Constitution, settings: Settings) -> SessionStarted:
    named = choices.algorithm
    algorithm = load_algorithm(named) if named else constitution.algorithm()
    check_roster(algorithm, constitution.panels)
    return SessionStarted(table=constitution.table(settings), algorithm=algorithm)


def _code(choices: RunOptions, constitution: Constitution, settings: Settings) -> SessionStarted:
    if choices.seats:
        seats = _named_as_written(choices.seats, settings, "code", "generalist")
    else:
        agents = [Agent(persona=name) for name in ("systems-architect", "skeptic", "operator")]
        seats = assign_seats([("code", agents)], settings)
    return SessionStarted(
        table=constitution.table_with_seats(seats, settings),
        algorithm=code.ALGORITHM,
        crew=_crew(choices.implementer, choices.check, settings, constitution.folder),
    )


def _team(choices: RunOptions, constitution: Constitution, settings: Settings) -> SessionStarted:
    """Five personas take the given seats in turn; seats beyond five join as they are."""
    if not (written := choices.seats or tuple(filter(None, [settings.model]))):
        raise NoModelError("No model is set.")
    size = max(len(written), len(team.PERSONAS))
    personas = (*team.PERSONAS, *["generalist"] * size)
    models = list(islice(cycle(written), size))
    unnamed = assign_seats([("team", [Agent(model=model) for model in models])], settings)
    seats = tuple(
        make_seat(model, each.name, settings, persona, "team")
        for each, model, persona in zip(unnamed, models, personas, strict=False)
    )
    lead = seats[0]
    # Nobody asked for this implementer, so where it could not build, the plan is the result.
    can_build = _can_write(lead.model, settings) and not find_repository_problem(
        constitution.folder
    )
    own = lead.model if can_build else None
    crew = _crew(
        choices.implementer or own, choices.check, settings, constitution.folder, lead.name
    )
    table = constitution.table_with_seats(seats, settings)
    return SessionStarted(table=table, algorithm=team.ALGORITHM, crew=crew)


def _quorum(choices: RunOptions, constitution: Constitution, settings: Settings) -> SessionStarted:
    if not (written := choices.seats or settings.quorum.seats[:MAX_SEATS]):
        raise InputError(
            "A quorum needs seats. Name them with --harnesses A,B,C, or under quorum.seats in "
            "the settings."
        )
    table = constitution.table_with_seats(_named_as_written(written, settings, "quorum"), settings)
    start = SessionStarted(
        table=table,
        algorithm=steps.strategy_algorithm(
            _strategy(choices.strategy or settings.quorum.strategy, table)
        ),
        quorum=_quorum_rules(choices, table, settings),
    )
    if choices.workflow != "loop":
        return start
    crew = _crew(choices.implementer, choices.check, settings, constitution.folder)
    if not (crew.implementer and crew.check):
        raise InputError("A loop needs --implementer, to build, and --check, to know when to stop.")
    return start.model_copy(update={"crew": crew})


def _strategy(written: str, table: Table) -> str:
    try:
        strategy = parse_threshold(written)
    except ValueError:
        raise InputError(
            f"'{written}' is not a quorum strategy. "
            "Use any, majority, unanimous, or a number of seats."
        ) from None
    if strategy.isdigit() and int(strategy) > len(table.seats):
        named = pluralize(len(table.seats), "seat")
        raise InputError(
            f"A quorum of {strategy} is out of reach of {named}. Add some, or lower it."
        )
    return strategy


def _quorum_rules(choices: RunOptions, table: Table, settings: Settings) -> QuorumRules:
    usual, moderator = settings.quorum, table.moderator.model
    judge = choices.judge or usual.judge or moderator
    synthesizer = make_seat(usual.synthesizer or moderator, "Synthesizer", settings)
    preferred = [each.name for each in table.seats if choices.prefer in (each.name, each.model)]
    if choices.prefer and not preferred:
        advice = suggest_name(choices.prefer, (each.name for each in table.seats))
        raise InputError(f"--prefer {choices.prefer} is not one of the seats. {advice}")
    return QuorumRules(
        judge=None if judge.lower() == "none" else make_seat(judge, "Judge", settings),
        similarity=usual.similarity if choices.similarity is None else choices.similarity,
        synthesizer=synthesizer if choices.synthesize else None,
        cost_mode=choices.cost_mode,
        prefer=preferred[0] if preferred and not choices.escalate else None,
    )


def _named_as_written(
    written: Sequence[str], settings: Settings, panel: str, persona: str = ""
) -> tuple[Seat, ...]:
    """Each seat goes by what the person typed, numbered where that is the same."""
    seats = []
    for index, each in enumerate(written):
        earlier = written[:index].count(each)
        name = clean(f"{each} #{earlier + 1}" if earlier else each)
        seats.append(make_seat(each, name, settings, persona, panel))
    return tuple(seats)


def _crew(
    written: str | None,
    check: str | None,
    settings: Settings,
    project: Path,
    name: str = _IMPLEMENTER,
) -> Crew:
    check = clean(check or settings.check or "") or None
    if not (written := written or settings.implementer):
        return Crew(check=check)
    implementer = make_seat(written, name, settings)
    if not is_agent_cli(implementer.model, settings.harnesses):
        advice = suggest_name(implementer.model, [*AGENT_CLIS, *settings.harnesses])
        raise InputError(f"The implementer must be an agent CLI, and {written} is not. {advice}")
    if not _can_write(implementer.model, settings):
        raise InputError(
            f"{written} cannot write, so it cannot implement. "
            "Give it a write_command under harnesses in the settings."
        )
    require_repository(project)
    return Crew(implementer=implementer, check=check)


def _can_write(model: str, settings: Settings) -> bool:
    own = settings.harnesses.get(name := model.partition(":")[0])
    return own.write_command is not None if own else name in AGENT_CLIS


def _cautions(table: Table) -> list[Event]:
    is_tiny = any(seat.model == "local:tiny" for seat in table.seats)
    # A small screen shows only the last note, so the graver one comes last.
    said = [_ONE_MODEL] * table.is_one_model + [_TINY] * is_tiny
    return [Noted(text=text) for text in said]
