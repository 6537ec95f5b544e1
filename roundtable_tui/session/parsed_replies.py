"""The parsed form of each kind of reply. These are stored inside `TurnFinished` events."""

from typing import Annotated, Literal

from pydantic import Field

from roundtable_tui.consensus.facts import Grade, Response
from roundtable_tui.frozen import Frozen

Commit = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]
# The words of each option or question in a reply that was not taken. Stored only if there are any.
_LeftOutWords = Annotated[tuple[str, ...], Field(exclude_if=lambda words: not words)]

# The most options that a topic starts with.
MAX_OPTIONS = 26


class RaisedConcern(Frozen):
    """A concern as a ballot states it."""

    option: str
    severity: Grade
    text: str
    violates: str | None = None
    # The id of the seat's own earlier concern that this one repeats.
    repeats: str | None = None


class Proposal(Frozen):
    """An option as it is proposed."""

    title: str
    description: str = ""
    # Further fields by label, such as Rationale and Risks.
    details: dict[str, str] = {}
    # Set by `assign_option_ids`. Without one, the option takes the topic's next id.
    id: str | None = None


class Ballot(Frozen):
    kind: Literal["ballot"] = "ballot"
    vote: str
    confidence: Literal["high", "medium", "low"] | None = None
    reasoning: str = ""
    concerns: tuple[RaisedConcern, ...] = ()
    # An option that the seat adds as it votes, if the workflow allows that.
    proposal: Proposal | None = None
    left_out: _LeftOutWords = ()


class Proposals(Frozen):
    kind: Literal["proposals"] = "proposals"
    options: tuple[Proposal, ...]
    left_out: _LeftOutWords = ()


class Questions(Frozen):
    """What the moderator must know before it can frame the options."""

    kind: Literal["questions"] = "questions"
    questions: tuple[str, ...]


class Answer(Frozen):
    """A backer's answer to a concern."""

    kind: Literal["answer"] = "answer"
    response: Response
    text: str = ""


class Review(Frozen):
    """A seat's review of an exchange or of a diff."""

    kind: Literal["review"] = "review"
    accepted: bool
    text: str = ""


class Likeness(Frozen):
    """Scores from 0 to 1 for whether two seats' replies mean the same."""

    kind: Literal["likeness"] = "likeness"
    # Each is two seats' names and their score.
    scores: tuple[tuple[str, str, float], ...]
    differences: tuple[str, ...] = ()


class Plan(Frozen):
    kind: Literal["plan"] = "plan"
    summary: str
    components: tuple[str, ...] = ()
    steps: tuple[str, ...]
    dependencies: tuple[str, ...] = ()
    testing: str = ""
    rollback: str = ""


class Change(Frozen):
    """The commits that an implementer made. They come from git, never from its own report."""

    kind: Literal["change"] = "change"
    branch: str
    before: Commit
    after: Commit


ParsedReply = Annotated[
    Ballot | Proposals | Questions | Answer | Review | Likeness | Plan | Change,
    Field(discriminator="kind"),
]
