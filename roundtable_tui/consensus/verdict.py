"""What the judge makes of the facts, and why."""

from typing import Literal

from roundtable_tui.consensus.facts import Frozen

Outcome = Literal["decided", "open", "escalated", "halted", "deferred"]
NextStep = Literal["revote", "moderate", "mitigate", "review"]
Confidence = Literal["high", "medium", "single", "low"]
Standing = Literal[
    "recorded",  # aimed at an option that has not won
    "documented",  # kept as a risk; blocks nothing
    "settled",
    "mitigate",  # waits for an exchange
    "review",  # waits for its raiser
    "moderate",
    "revote",  # makes the round unresolved, without calling the moderator
    "deferred",
    "escalated",
    "halted",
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
    """A mitigation that settled a concern. It goes wherever the decision goes."""

    concern: str
    text: str


class Verdict(Frozen):
    """The result of judging one topic."""

    algorithm: str
    outcome: Outcome
    next: NextStep | None = None
    # The winner of the count, even while it is blocked; after a ruling, the person's choice.
    option: str | None = None
    confidence: Confidence = "low"
    # One sentence on what brought the outcome about. It is also the last line of the trace.
    reason: str
    panels: dict[str, Position] = {}
    # The weight of the panels behind each option, out of `weight`.
    tally: dict[str, float] = {}
    weight: float = 0
    absent: tuple[str, ...] = ()
    carried: tuple[str, ...] = ()
    # The seats that voted for another option than `option`, and for which.
    dissent: dict[str, str] = {}
    findings: tuple[ConcernStanding, ...] = ()
    conditions: tuple[Condition, ...] = ()
    unresolved_rounds: int = 0
    ruled: bool = False
    trace: tuple[str, ...] = ()
