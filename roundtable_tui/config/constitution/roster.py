"""A constitution's panels while the person changes them."""

from roundtable_tui.config.constitution.load import Constitution, Panel
from roundtable_tui.config.constitution.seating import (
    MAX_SEATS,
    Agent,
    assign_seats,
    is_reserved,
    split_persona,
)
from roundtable_tui.config.settings import Settings
from roundtable_tui.consensus.algorithm import find_name
from roundtable_tui.errors import InputError
from roundtable_tui.session.table import Seat


class Roster:
    """Every agent here has a name, so that removing one does not rename the rest."""

    NO_MODEL = "(none)"

    def __init__(self, constitution: Constitution, settings: Settings) -> None:
        self._settings = settings.model_copy(update={"model": settings.model or self.NO_MODEL})
        self._about = {name: each.description for name, each in constitution.charter.panels.items()}
        self.panels = constitution.panels
        self._name_all()
        self._before = self.to_panels()

    @property
    def is_changed(self) -> bool:
        return self.to_panels() != self._before

    def seats(self) -> tuple[Seat, ...]:
        return assign_seats(list(self.panels.items()), self._settings)

    def to_panels(self) -> dict[str, Panel]:
        return {
            name: Panel(description=self._about.get(name, ""), agents=tuple(agents))
            for name, agents in self.panels.items()
        }

    def put_seat(self, panel: str, new: Agent, old: Agent | None = None) -> str | None:
        """Add a seat, or put it in the place of `old`. Gives its name."""
        others = [each.name or "" for each in self._agents() if each != old]
        if not panel:
            raise InputError("A seat needs a panel. Name one.")
        if new.name and (is_reserved(new.name) or find_name(new.name, others)):
            raise InputError(f"The name '{new.name}' is taken. Choose another.")
        if len(others) >= MAX_SEATS:
            raise InputError(f"A table takes at most {MAX_SEATS} seats. Remove one first.")
        if new.model:
            split_persona(new.model, self._settings)
        panel = find_name(panel, self.panels) or panel
        agents = self.panels.setdefault(panel, [])
        at = agents.index(old) if old and old in agents else len(agents)
        agents.insert(at, new)
        if old and old in agents[at + 1 :]:
            del agents[at + 1]
        elif old:
            self.remove(
                next(name for name, each in self.panels.items() if old in each and name != panel),
                old,
            )
        self._name_all()
        return self.panels[panel][at].name

    def remove(self, panel: str, agent: Agent | None = None) -> None:
        """Remove a seat, or with none the whole panel. A panel goes with its last seat."""
        if agent and len(self.panels[panel]) > 1:
            self.panels[panel].remove(agent)
        elif len(self.panels) > 1:
            del self.panels[panel]
        else:
            raise InputError("A table needs a seat. Add another first.")

    def rename_panel(self, panel: str, name: str) -> None:
        if not name or find_name(name, self.panels) not in (None, panel):
            raise InputError("A panel needs a name that no other has. Choose another.")
        self.panels = {name if key == panel else key: each for key, each in self.panels.items()}
        self._about[name] = self._about.pop(panel, "")

    def _agents(self) -> list[Agent]:
        return [agent for agents in self.panels.values() for agent in agents]

    def _name_all(self) -> None:
        names = (seat.name for seat in self.seats())
        for agents in self.panels.values():
            agents[:] = [agent.model_copy(update={"name": next(names)}) for agent in agents]
