"""Who sits at the table, and what binds them."""

from typing import Literal

from roundtable_tui.consensus.facts import Constraint, Frozen, Policy

Workflow = Literal["debate", "code", "team", "quorum", "loop"]


class Seat(Frozen):
    """A model with a persona. Its name is unique at its table."""

    name: str
    model: str
    panel: str = ""
    persona: str = ""
    # The persona's full text, kept so that a resumed session is not changed by an upgrade.
    brief: str = ""


class Table(Frozen):
    """A constitution with every blank filled in."""

    name: str = ""
    seats: tuple[Seat, ...]
    moderator: Seat
    constraints: tuple[Constraint, ...] = ()
    policies: tuple[Policy, ...] = ()

    @property
    def panels(self) -> dict[str, tuple[Seat, ...]]:
        names = dict.fromkeys(seat.panel for seat in self.seats)
        return {name: tuple(seat for seat in self.seats if seat.panel == name) for name in names}

    @property
    def is_one_model(self) -> bool:
        """Agreement means less when it is one model that agrees with itself."""
        return len(self.seats) > 1 and len({seat.model for seat in self.seats}) == 1
