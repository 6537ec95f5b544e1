"""Who sits at the table, and what binds them."""

from roundtable_tui.consensus.facts import Constraint, Frozen, Policy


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


class QuorumRules(Frozen):
    """How a quorum groups its replies, and what it does about a conflict."""

    # Scores whether two replies mean the same. Without one, their text is compared.
    judge: Seat | None = None
    similarity: float = 0.8
    # Merges the replies, in place of counting them.
    synthesizer: Seat | None = None
    cost_mode: bool = False
    # The name of the seat whose reply is taken on a conflict.
    prefer: str | None = None


class Crew(Frozen):
    """Who builds a decision, and how it is checked. With no implementer it is only planned."""

    implementer: Seat | None = None
    check: str | None = None
