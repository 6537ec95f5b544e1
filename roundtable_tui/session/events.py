"""Everything that can happen in a session. These are the stored format: only ever add to them."""

from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, TypeAdapter

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.facts import Frozen, Ruling
from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.session.parsed_replies import Commit, ParsedReply, Plan, Proposal
from roundtable_tui.session.table import Crew, QuorumRules, Seat, Table
from roundtable_tui.session.traits import DEFAULT_WORKFLOW

Task = Literal[
    "draft",
    "framing",
    "proposal",
    "ballot",
    "exchange",
    "review",
    "compromise",
    "alternative",
    "reply",
    "likeness",
    "synthesis",
    "plan",
    "job",
    "diff_review",
]
LossCause = Literal["error", "unreadable", "interrupted"]


class TurnId(NamedTuple):
    """Names one thing asked of one seat. The same state always yields the same ids."""

    topic: int
    round: int
    task: Task
    seat: str
    # Tells apart turns that are otherwise alike. For an exchange or review: "CONCERN/NUMBER".
    subject: str = ""

    @property
    def concern(self) -> str:
        return self.subject.partition("/")[0]

    @property
    def label(self) -> str:
        """`1/2/ballot/Sam/`: the topic, round, task, seat and subject."""
        return "/".join(map(str, self))


class StreamDelta(NamedTuple):
    """Streamed text. It is stored beside the events, and state never depends on it."""

    attempt: int
    at: float
    kind: Literal["text", "thinking", "activity"]
    text: str


class Usage(Frozen):
    calls: int = 0
    tokens: int = 0
    # The cost of the calls whose price is known, and the number of those whose price is not.
    priced_usd: float = 0
    unpriced: int = 0

    @property
    def cost_usd(self) -> float | None:
        return None if self.unpriced else self.priced_usd

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            tokens=self.tokens + other.tokens,
            priced_usd=self.priced_usd + other.priced_usd,
            unpriced=self.unpriced + other.unpriced,
        )


class Attachment(Frozen):
    """A file as it was when it was attached."""

    path: str
    content: str


class Recollection(Frozen):
    """A decision from an earlier session that bears on the question."""

    session: str
    question: str
    answer: str
    conditions: tuple[str, ...] = ()


class _Event(Frozen):
    # Seconds since the epoch, stamped when the event is recorded.
    at: float = 0


class TopicEvent(_Event):
    """An event about one topic. `Session.topic_of` finds it."""

    # The topic's number. None means the latest topic, and is not stored.
    topic: int | None = Field(default=None, ge=1, exclude_if=lambda number: number is None)


# What the person does.


class SessionStarted(_Event):
    kind: Literal["session_started"] = "session_started"
    workflow: str = DEFAULT_WORKFLOW
    project: str = ""
    table: Table
    algorithm: Algorithm
    # Fixes the order in which each seat sees the options.
    seed: int = 0
    scripted: bool = False
    quorum: QuorumRules = QuorumRules()
    crew: Crew = Crew()
    # How many features a team builds, or how many iterations a loop may take.
    cycles: int = 1


class TopicOpened(_Event):
    kind: Literal["topic_opened"] = "topic_opened"
    question: str
    options: tuple[Proposal, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    recalled: tuple[Recollection, ...] = ()


class PersonSpoke(TopicEvent):
    """New input. The seats hear it in the next round that opens."""

    kind: Literal["person_spoke"] = "person_spoke"
    text: str
    attachments: tuple[Attachment, ...] = ()


class OptionAdded(TopicEvent):
    kind: Literal["option_added"] = "option_added"
    proposal: Proposal


class RoundRequested(TopicEvent):
    kind: Literal["round_requested"] = "round_requested"


class TopicReopened(TopicEvent):
    kind: Literal["topic_reopened"] = "topic_reopened"


class PersonRuled(TopicEvent):
    kind: Literal["person_ruled"] = "person_ruled"
    ruling: Ruling


class AlgorithmSwitched(_Event):
    kind: Literal["algorithm_switched"] = "algorithm_switched"
    algorithm: Algorithm


class PanelSeated(_Event):
    """Seats join, because an algorithm needs their panel. They vote from the next round."""

    kind: Literal["panel_seated"] = "panel_seated"
    seats: tuple[Seat, ...]


class BudgetSet(_Event):
    """A limit for this session, in place of the one in the settings."""

    kind: Literal["budget_set"] = "budget_set"
    usd: float | None = None
    tokens: int | None = None


class SessionEnded(_Event):
    kind: Literal["session_ended"] = "session_ended"
    summary: str


# What the seats do.


class TurnEvent(_Event):
    turn: TurnId
    # Counts up through the session. Word from any but a turn's latest attempt is dropped.
    attempt: int


class TurnStarted(TurnEvent):
    kind: Literal["turn_started"] = "turn_started"


class _AttemptEnded(TurnEvent):
    text: str = ""
    usage: Usage = Usage()


class AttemptLost(_AttemptEnded):
    """An attempt gave no reading, and the turn is still to be taken."""

    kind: Literal["attempt_lost"] = "attempt_lost"
    cause: LossCause
    error: str = ""
    wait: float = 0


class TurnFinished(_AttemptEnded):
    kind: Literal["turn_finished"] = "turn_finished"
    # None where the task asks for prose alone.
    reading: ParsedReply | None = None


class TurnFailed(_AttemptEnded):
    kind: Literal["turn_failed"] = "turn_failed"
    error: str


# What code does.


class RoundOpened(TopicEvent):
    kind: Literal["round_opened"] = "round_opened"


class ExchangeLapsed(TopicEvent):
    """No backer answered a concern, which counts as an objection."""

    kind: Literal["exchange_lapsed"] = "exchange_lapsed"
    concern: str


class Group(Frozen):
    """Seats whose replies agree, and the reply that stands for them."""

    seats: tuple[str, ...]
    proposal: Proposal


class RepliesGrouped(TopicEvent):
    """Each group of a quorum becomes an option, and its seats vote for it."""

    kind: Literal["replies_grouped"] = "replies_grouped"
    groups: tuple[Group, ...]
    differences: tuple[str, ...] = ()


class Judged(TopicEvent):
    kind: Literal["judged"] = "judged"
    verdict: Verdict
    # The seat whose reply was taken on a conflict. That is a preference, and no agreement.
    preferred: str | None = None


class Noted(_Event):
    """Something that the person should know, such as a file that was left out."""

    kind: Literal["noted"] = "noted"
    text: str


class Stopped(_Event):
    kind: Literal["stopped"] = "stopped"
    cause: Literal["interrupted", "budget", "failed"]
    detail: str = ""
    # The failed turns that resuming takes again.
    retry: tuple[TurnId, ...] = ()


class Resumed(_Event):
    kind: Literal["resumed"] = "resumed"


# From a decision to a branch.


class BuildRequested(_Event):
    kind: Literal["build_requested"] = "build_requested"
    crew: Crew
    # Given where the decision is its own plan.
    plan: Plan | None = None
    # It goes on from the topic's last build, whose finished steps are not done again.
    continues: bool = False


class ApprovalSet(_Event):
    """Whether the implementer may write: for this plan, for every plan of this run, or not."""

    kind: Literal["approval_set"] = "approval_set"
    scope: Literal["plan", "run"] | None


class BranchOpened(_Event):
    kind: Literal["branch_opened"] = "branch_opened"
    branch: str
    commit: Commit
    # The person has uncommitted work, which the branch does not have.
    dirty: bool = False


class Inspected(_Event):
    """The build's whole diff so far, and what the check made of it."""

    kind: Literal["inspected"] = "inspected"
    diff: str
    # None where the check was not run: there is none, or no change to check.
    passed: bool | None = None
    output: str = ""


class SentBack(_Event):
    """More work for the implementer."""

    kind: Literal["sent_back"] = "sent_back"
    by: Literal["check", "reviewers", "person"]
    text: str


class BuildEscalated(_Event):
    kind: Literal["build_escalated"] = "build_escalated"
    reason: str
    objections: tuple[str, ...] = ()


class BuildEnded(_Event):
    kind: Literal["build_ended"] = "build_ended"
    result: Literal["done", "planned", "unchanged", "failed"]
    detail: str


Event = (
    SessionStarted
    | TopicOpened
    | PersonSpoke
    | OptionAdded
    | RoundRequested
    | TopicReopened
    | PersonRuled
    | AlgorithmSwitched
    | PanelSeated
    | BudgetSet
    | SessionEnded
    | TurnStarted
    | AttemptLost
    | TurnFinished
    | TurnFailed
    | RoundOpened
    | ExchangeLapsed
    | RepliesGrouped
    | Judged
    | Noted
    | Stopped
    | Resumed
    | BuildRequested
    | ApprovalSet
    | BranchOpened
    | Inspected
    | SentBack
    | BuildEscalated
    | BuildEnded
)


@cache
def event_reader() -> TypeAdapter[Event]:
    """Validates a stored event of any kind."""
    return TypeAdapter(Annotated[Event, Field(discriminator="kind")])
