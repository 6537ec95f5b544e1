"""Build the events that start a session, from the user's options, settings and constitution."""

import secrets

from roundtable_tui.config.algorithms.load import check_roster, load_algorithm
from roundtable_tui.config.consent import find_consent
from roundtable_tui.config.constitution.load import Constitution, load_constitution
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import warn_of_code_page
from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.consensus.warnings import list_warnings
from roundtable_tui.errors import InputError
from roundtable_tui.session.events import (
    ApprovalSet,
    BudgetSet,
    EffortSet,
    Event,
    Noted,
    ReadingSet,
    SessionStarted,
)
from roundtable_tui.session.records.table import QuorumRules, Table
from roundtable_tui.setup.crew import starting_crew
from roundtable_tui.setup.run_options import RunOptions, refuse_model_beside_seats
from roundtable_tui.setup.tables import (
    one_panel_table,
    seats_for_missing_panels,
    with_dealt_models,
    with_review_panels,
)
from roundtable_tui.workflows.registry import get_workflow

_ONE_MODEL = "Every seat is the same model, so their agreement means less than a mixed table's."
_REVIEW_READS = (
    "The seats may read this project, and what they read goes to their models. "
    "To stop that: /look off in the app, or --no-read in the shell."
)
_TINY = "local:tiny proves that the install works. It is too small to give advice."
MODEL_WARNINGS = (_ONE_MODEL, _TINY)


class MissingPanelsError(InputError):
    """The algorithm does not fit the constitution's panels. `seat_missing_panels` may mend it."""

    def __init__(self, message: str, panels: tuple[str, ...]) -> None:
        super().__init__(message)
        self.panels = panels


def start_events(
    options: RunOptions, settings: Settings, *, seat_missing_panels: bool = False
) -> list[Event]:
    """Return a new session's first events.

    With `seat_missing_panels`, a seat is added for each panel that the algorithm needs and the
    constitution lacks. Raises `NoModelError` if a seat is left without a model, and `InputError`
    for any other mistake.
    """
    workflow = get_workflow(options.workflow)
    constitution = load_constitution(options.constitution)
    settings = options.apply_to(settings)

    rules = QuorumRules()
    if workflow.traits.has_panels:
        algorithm = _chosen_algorithm(options, constitution)
        constitution, settings = _with_named_seats(constitution, algorithm, options, settings)
        table = _constitution_table(constitution, algorithm, settings, seat_missing_panels)
    else:
        # Imported late, so that a debate starts without loading the quorum.
        from roundtable_tui.setup.quorum import quorum_algorithm, quorum_rules

        table = one_panel_table(options, constitution, settings)
        algorithm = workflow.algorithm or quorum_algorithm(options, table, settings)
        if workflow.traits.groups_replies:
            rules = quorum_rules(options, table, settings)

    start = SessionStarted(
        workflow=options.workflow,
        project=str(constitution.folder),
        table=table,
        algorithm=algorithm,
        seed=secrets.randbits(32),
        quorum=rules,
        crew=starting_crew(options, table, settings, constitution.folder),
        cycles=options.cycles,
    )
    consent = find_consent(constitution.folder, settings)
    events: list[Event] = [start]
    if workflow.traits.reviews_material and consent is None:
        consent = True
        events.append(Noted(text=_REVIEW_READS))
    events += _warn_of_setup(start, constitution)
    return events + _option_events(options, may_read=bool(consent))


def _warn_of_setup(start: SessionStarted, constitution: Constitution) -> list[Noted]:
    table = start.table
    code_pages = map(warn_of_code_page, (settings_file(), constitution.path))
    warnings = [warning for warning in code_pages if warning]
    if get_workflow(start.workflow).traits.has_panels:
        warnings += list_warnings(start.algorithm, table.panels, table.policies, table.constraints)
    return [*warn_of_models(table), *(Noted(text=warning) for warning in warnings)]


def _option_events(options: RunOptions, *, may_read: bool) -> list[Event]:
    events: list[Event] = []
    if options.budget is not None:
        events.append(BudgetSet(usd=options.budget))
    if options.effort:
        events.append(EffortSet(effort=options.effort))
    if may_read:
        events.append(ReadingSet(allowed=True))
    if options.yes:
        events.append(ApprovalSet(scope="run"))
    return events


def _chosen_algorithm(options: RunOptions, constitution: Constitution) -> Algorithm:
    if options.algorithm:
        return load_algorithm(options.algorithm)
    return constitution.algorithm()


def _with_named_seats(
    constitution: Constitution, algorithm: Algorithm, options: RunOptions, settings: Settings
) -> tuple[Constitution, Settings]:
    if get_workflow(options.workflow).traits.reviews_material:
        return with_review_panels(constitution, algorithm, options, settings), settings
    if not options.seats:
        return constitution, settings
    refuse_model_beside_seats(options.model, options.seats)
    dealt = with_dealt_models(constitution, options.seats, settings)
    # The moderator is one of them too, so nothing goes to the user's default model.
    return dealt, settings.model_copy(update={"model": options.model or options.seats})


def _constitution_table(
    constitution: Constitution, algorithm: Algorithm, settings: Settings, seat_missing_panels: bool
) -> Table:
    if seat_missing_panels:
        table = constitution.table(settings)
        return table.with_seats(seats_for_missing_panels(algorithm, table, settings))
    try:
        check_roster(algorithm, constitution.panels)
    except InputError as error:
        if missing := missing_panels(algorithm, constitution.panels):
            raise MissingPanelsError(str(error), missing) from None
        raise
    return constitution.table(settings)


def warn_of_models(table: Table) -> list[Noted]:
    # A small screen shows only the last note, so the more serious one comes last.
    notes = []
    if table.is_one_model:
        notes.append(Noted(text=_ONE_MODEL))
    if any("local:tiny" in (seat.model, seat.stands_for) for seat in table.seats):
        notes.append(Noted(text=_TINY))
    return notes
