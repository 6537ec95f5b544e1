"""Seating the panels that an algorithm needs and a table lacks."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

from roundtable_tui.config.algorithms.load import DEFAULT_ALGORITHM, check_roster, load_algorithm
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.constitution.seating import Agent, assign_seats
from roundtable_tui.config.settings import Settings
from roundtable_tui.consensus.algorithm import Algorithm, normalize_name
from roundtable_tui.consensus.judge import missing_panels
from roundtable_tui.session.events import Event, SessionStarted
from roundtable_tui.session.table import Seat, Table
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.setup.session_setup import start_events
from roundtable_tui.text import pluralize

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp


def joining(algorithm: Algorithm, table: Table, settings: Settings) -> tuple[Seat, ...]:
    """One seat for each panel that is lacking."""
    agents = [Agent(model=settings.model or table.moderator.model)]
    panels = [(name, agents) for name in _lacking(algorithm, table.panels)]
    return assign_seats(panels, settings, taken=(seat.name for seat in table.seats))


def offer(seats: tuple[Seat, ...]) -> str:
    rows = (f"\n  + {seat.panel}: {seat.name}, on {seat.model}" for seat in seats)
    return f"It needs {pluralize(len(seats), 'panel')} that this table lacks:{''.join(rows)}"


async def opening_with_offer(app: "RoundtableApp", choices: RunOptions) -> list[Event]:
    """As `opening`, but it offers to seat a lacking panel first. Call it in a worker."""
    if choices.workflow == "debate":
        constitution, named = load_constitution(choices.constitution), choices.algorithm
        algorithm = load_algorithm(named) if named else constitution.algorithm()
        if _lacking(algorithm, constitution.panels):
            from roundtable_tui.tui.dialogs.questions import AskWhich

            start, *rest = start_events(replace(choices, algorithm=DEFAULT_ALGORITHM), app.settings)
            assert isinstance(start, SessionStarted)
            seats = joining(algorithm, start.table, choices.apply_to(app.settings))
            answers = {"seat": "Seat them for this session", "": "Do not start"}
            if await app.push_screen_wait(AskWhich(algorithm.name, offer(seats), answers)):
                table = start.table.model_copy(update={"seats": start.table.seats + seats})
                return [start.model_copy(update={"table": table, "algorithm": algorithm}), *rest]
    return start_events(choices, app.settings)


def _lacking(algorithm: Algorithm, panels: Iterable[str]) -> tuple[str, ...]:
    """A panel that is only misspelt is an error, not one to seat."""
    seated = list(panels)
    missing = missing_panels(algorithm, seated)
    plain = [normalize_name(panel) for panel in seated]
    new = [name for name in missing if not get_close_matches(normalize_name(name), plain, 1, 0.75)]
    check_roster(algorithm, [*seated, *new])
    return missing
