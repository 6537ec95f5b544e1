"""A project's constitution: its panels, algorithm, constraints and policies."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from roundtable_tui.config.algorithms.load import (
    DEFAULT_ALGORITHM,
    embedded_algorithm,
    load_algorithm,
)
from roundtable_tui.config.constitution.seating import (
    MAX_SEATS,
    Agent,
    assign_seats,
    is_reserved,
    make_moderator,
)
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import Document, read_document
from roundtable_tui.consensus.algorithm import Algorithm, find_name, normalize_name
from roundtable_tui.consensus.facts import Constraint, Frozen, Policy
from roundtable_tui.session.table import Seat, Table

CONSTITUTION_FILE_NAME = "roundtable.yaml"
DEFAULT_PANELS = ("architecture", "security", "data", "ux", "product")
_ROOT = "constitution"
_SETTINGS_ONLY = (
    "command",
    "write_command",
    "check",
    "tracker",
    "harnesses",
    "endpoints",
    "url",
    "key_env",
)


class Panel(Frozen):
    description: str = ""
    agents: tuple[Agent | str, ...] = ()


class Charter(Frozen):
    name: str = ""
    version: str = ""
    description: str = ""
    # The name of an algorithm, its file, or the algorithm written out.
    consensus_algorithm: str | dict[str, Any] | None = None
    panels: dict[str, Panel] = {}
    constraints: tuple[Constraint, ...] = ()
    policies: tuple[Policy, ...] = ()


class ConstitutionFile(Frozen):
    """roundtable.yaml"""

    constitution: Charter = Charter()


@dataclass(frozen=True)
class Constitution:
    """What governs a project. Without a file, it is the default."""

    # The project's folder.
    folder: Path
    charter: Charter
    document: Document | None = None

    @property
    def path(self) -> Path:
        """Its file, or where that would be."""
        return Path(self.document.name) if self.document else self.folder / CONSTITUTION_FILE_NAME

    @property
    def panels(self) -> dict[str, list[Agent]]:
        """Each panel's agents. A panel that lists none has one."""
        written = self.charter.panels or dict.fromkeys(DEFAULT_PANELS, Panel())
        return {
            name: [Agent(model=a) if isinstance(a, str) else a for a in panel.agents] or [Agent()]
            for name, panel in written.items()
        }

    def algorithm(self) -> Algorithm:
        if self.document and self.charter.consensus_algorithm:
            return embedded_algorithm(self.document, (_ROOT, "consensus_algorithm"))
        return load_algorithm(DEFAULT_ALGORITHM)

    def table(self, settings: Settings) -> Table:
        """Raises `NoModel` if a seat is left without one."""
        seats = assign_seats(list(self.panels.items()), settings)
        return self.table_with_seats(seats, settings)

    def table_with_seats(self, seats: tuple[Seat, ...], settings: Settings) -> Table:
        """These seats, bound by this constitution."""
        return Table(
            name=self.charter.name,
            seats=seats,
            moderator=make_moderator(seats, settings),
            constraints=self.charter.constraints,
            policies=self.charter.policies,
        )


def project_folder() -> Path:
    """The nearest folder upward with a constitution; else the repository; else the working one."""
    folders = [Path.cwd(), *Path.cwd().parents]
    marked = (
        each
        for mark in (CONSTITUTION_FILE_NAME, ".git")
        for each in folders
        if (each / mark).exists()
    )
    return next(marked, folders[0])


def load_constitution(path: Path | None = None) -> Constitution:
    """The given file, or the project's."""
    project = project_folder()
    if path is None and not (project / CONSTITUTION_FILE_NAME).exists():
        return Constitution(project, Charter())
    return constitution_from_document(
        read_document(path or project / CONSTITUTION_FILE_NAME), project
    )


def constitution_from_document(document: Document, project: Path) -> Constitution:
    _refuse_settings(document, document.data, ())
    charter = document.validate(ConstitutionFile).constitution
    _check_seats(document, charter)
    _check_triggers(document, charter)
    return Constitution(project, charter, document)


def _refuse_settings(document: Document, data: object, at: tuple[str | int, ...]) -> None:
    """A cloned repository must not be able to run a program or send a key anywhere."""
    entries = data.items() if isinstance(data, dict) else ()
    for key, value in enumerate(data) if isinstance(data, list) else entries:
        is_panel = len(at) == 2 and str(at[1]).lower() == "panels"
        if not is_panel and find_name(str(key), _SETTINGS_ONLY):
            message = f"'{key}' is refused: commands and addresses belong in your own config.yaml."
            raise document.error((*at, key), message)
        _refuse_settings(document, value, (*at, key))


def _check_seats(document: Document, charter: Charter) -> None:
    if (size := sum(len(panel.agents) or 1 for panel in charter.panels.values())) > MAX_SEATS:
        message = f"there are {size} seats, and a table takes at most {MAX_SEATS}. Remove some."
        raise document.error((_ROOT, "panels"), message)
    names: list[str] = []
    for panel_name, panel in charter.panels.items():
        for index, written in enumerate(panel.agents):
            at = (_ROOT, "panels", panel_name, "agents", index)
            agent = Agent(model=written) if isinstance(written, str) else written
            if agent.model and "://" in agent.model:
                message = "an address is refused: it belongs under 'endpoints' in config.yaml."
                raise document.error(at, message)
            if agent.name and (is_reserved(agent.name) or find_name(agent.name, names)):
                raise document.error(at, f"the name '{agent.name}' is taken. Choose another.")
            names += [agent.name] if agent.name else []


def _check_triggers(document: Document, charter: Charter) -> None:
    """A policy may name a panel that is not seated. One that misspells it would be seen by none."""
    seated = [normalize_name(name) for name in charter.panels or DEFAULT_PANELS]
    for index, policy in enumerate(charter.policies):
        for name in set(policy.panels()) - set(seated):
            if nearest := get_close_matches(name, set(seated) - set(policy.panels()), 1, 0.8):
                message = f"unknown panel '{name}'. Did you mean '{nearest[0]}'?"
                raise document.error((_ROOT, "policies", index, "trigger"), message)
