"""From what the person asked for to the events that start a session."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from roundtable_tui.config.algorithms import check_roster, load_algorithm
from roundtable_tui.config.constitution import Constitution, load_constitution
from roundtable_tui.config.settings import Settings
from roundtable_tui.session.events import BudgetSet, Event, Noted, SessionStarted
from roundtable_tui.session.table import Table, Workflow

_ONE_MODEL = "Every seat is the same model, so their agreement means less than a mixed table's."
_TINY = "local:tiny proves that the install works. It is too small to give advice."


@dataclass(frozen=True)
class Choices:
    """How a new session is set up. What is left out comes from the settings and constitution."""

    workflow: Workflow = "debate"
    model: str | None = None
    algorithm: str | None = None
    constitution: Path | None = None
    budget: float | None = None
    no_recall: bool = False

    def applied_to(self, settings: Settings) -> Settings:
        model, recall = self.model or settings.model, settings.recall and not self.no_recall
        return settings.model_copy(update={"model": model, "recall": recall})


@dataclass(frozen=True)
class Question:
    """A message from the person. Options count only where it opens a topic."""

    text: str = ""
    files: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


def opening(choices: Choices, settings: Settings) -> list[Event]:
    """Raises `NoModel` if a seat is left without one, and `InputError` for any other mistake."""
    constitution = load_constitution(choices.constitution)
    start = _debate(choices, constitution, choices.applied_to(settings))
    stamped = {"project": str(constitution.folder), "seed": secrets.randbits(32)}
    budget = [] if choices.budget is None else [BudgetSet(usd=choices.budget)]
    return [start.model_copy(update=stamped), *budget, *_cautions(start.table)]


def _debate(choices: Choices, constitution: Constitution, settings: Settings) -> SessionStarted:
    named = choices.algorithm
    algorithm = load_algorithm(named) if named else constitution.algorithm()
    check_roster(algorithm, constitution.panels)
    return SessionStarted(table=constitution.table(settings), algorithm=algorithm)


def _cautions(table: Table) -> list[Event]:
    is_tiny = any(seat.model == "local:tiny" for seat in table.seats)
    said = [_TINY] * is_tiny + [_ONE_MODEL] * table.is_one_model
    return [Noted(text=text) for text in said]
