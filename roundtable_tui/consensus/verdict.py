"""The judge's result: an outcome, the count behind it and a trace of the rules that applied."""

from typing import Literal

from roundtable_tui.frozen import Frozen

Outcome = Literal["decided", "open", "escalated", "halted", "deferred"]
# What an open topic needs next.
NextStep = Literal["revote", "moderate", "mitigate", "review"]
# `single` means that only one seat was counted.
Confidence = Literal["high", "medium", "single", "low"]
# Where a concern stands.
Standing = Literal[
    "recorded",  # aimed at an option that has not won
    "documented",  # kept as a risk; blocks nothing
    "settled",  # by a mitigation or an accepted compromise
    "mitigate",  # waits for an answer
    "review",  # waits for its raiser to review the answer
    "moderate",  # makes the round unresolved, and calls the moderator
    "revote",  # makes the round unresolved, without calling the moderator
    "deferred",  # postpones the decision
    "escalated",  # hands the decision to the user
    "halted",  # is a veto
]


class Position(Frozen):
    """Where one panel stands."""

    option: str | None
    confidence: Confidence
    state: Literal["holds", "split", "absent", "abstains"]


class ConcernStanding(Frozen):
    """Where one concern stands, and by which rule."""

    concern: str
    standing: Standing
    reason: str = ""
    # The panel that must answer it, where the rule names one; otherwise any backer does.
    answered_by: str | None = None


class Condition(Frozen):
    """A mitigation that settled a concern. It is reported with the decision."""

    concern: str
    text: str
    # Set if the concern's raiser did not accept it, as in "mitigated, not reviewed by data".
    caveat: str = ""

    @property
    def text_with_caveat(self) -> str:
        """The caveat comes first, so that shortening the line never cuts it off."""
        return f"({self.caveat}) {self.text}" if self.caveat else self.text


class Verdict(Frozen):
    """The result of judging one topic."""

    algorithm: str
    outcome: Outcome
    next: NextStep | None = None
    # The winner of the count, even while it is blocked; after a ruling, the user's choice.
    option: str | None = None
    confidence: Confidence = "low"
    # One sentence on the cause of the outcome. It is also the last line of the trace.
    reason: str
    panels: dict[str, Position] = {}
    # The weight of the panels behind each option, out of `weight`.
    tally: dict[str, float] = {}
    weight: float = 0
    # The seats that have voted in no round.
    absent: tuple[str, ...] = ()
    # The seats that missed the latest round, and are counted with an earlier vote.
    carried: tuple[str, ...] = ()
    # The seats that voted for another option than `option`, and for which.
    dissent: dict[str, str] = {}
    findings: tuple[ConcernStanding, ...] = ()
    conditions: tuple[Condition, ...] = ()
    # How many rounds in a row, up to the latest, are unresolved.
    unresolved_rounds: int = 0
    # Whether the user's ruling decided it.
    ruled: bool = False
    trace: tuple[str, ...] = ()
