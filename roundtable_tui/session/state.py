"""A session's state. Only `session.fold` changes these objects."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, assert_never

from roundtable_tui.consensus.algorithm import Algorithm
from roundtable_tui.consensus.facts import Concern, Facts, Policy, Ruling
from roundtable_tui.consensus.verdict import Outcome, Verdict
from roundtable_tui.session.build import Build
from roundtable_tui.session.events import (
    Attachment,
    AttemptLost,
    Event,
    Recollection,
    SessionStarted,
    Stopped,
    Task,
    TopicEvent,
    TurnEvent,
    TurnId,
    Unseen,
    Usage,
)
from roundtable_tui.session.parsed_replies import Ballot, ParsedReply, Proposal
from roundtable_tui.session.table import Crew, Table
from roundtable_tui.session.traits import Traits

USER = "you"
VOTING_TASKS = ("ballot", "reply")

SessionOutcome = Outcome | Literal["failed", "paused", "synthesized"]

# docs/architecture.md has the table of these states, and of the events between them.
TopicState = Literal[
    "preparing",  # waits for its options, or for a round to open
    "voting",  # waits for the first ballot of a round
    "counting",  # has facts that its verdict has not seen
    "unresolved",  # waits for an exchange, a compromise or another round
    "escalated",
    "halted",
    "deferred",
    "reopened",  # waits for the user's next message
    "synthesized",
    "decided",
    "building",
]


def option_id(index: int) -> str:
    """Return the id for an index from 0: A, B … Z, AA, AB …"""
    rest, letter = divmod(index, 26)
    prefix = option_id(rest - 1) if rest else ""
    return prefix + chr(ord("A") + letter)


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    title: str
    description: str
    details: dict[str, str]
    # Who proposed it: a seat's name, or USER.
    by: str
    # The index in `Topic.rounds` of the first round that offered it.
    since: int = 0


@dataclass(slots=True)
class UserMessage:
    """A message from the user, and the first round that showed it to the seats."""

    text: str
    round: int | None = None


@dataclass(slots=True)
class Turn:
    """One task for one seat, through all its attempts."""

    id: TurnId
    attempt: int
    status: Literal["running", "retrying", "waiting", "finished", "failed"] = "running"
    # The whole reply, or as much as the last attempt gave.
    text: str = ""
    # The reply's parsed block.
    reading: ParsedReply | None = None
    error: str = ""
    # When the next attempt is due, while it is retrying.
    retry_at: float = 0
    # An attempt whose reply could not be parsed. The next attempt is its one repair call.
    unreadable: AttemptLost | None = None

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "failed")


@dataclass(slots=True)
class Round:
    number: int
    algorithm: Algorithm
    table: Table
    # Earlier ballots no longer count, because the user said more or this is a new quorum.
    clears_signals: bool = False
    # The user asked for it, so the count of unresolved rounds starts again.
    requested: bool = False
    ballots: dict[str, Ballot] = field(default_factory=dict)
    # Its latest verdict.
    verdict: Verdict | None = None
    # In a quorum: where its replies differ, the seat that was preferred, or the merged reply.
    differences: tuple[str, ...] = ()
    preferred: str | None = None
    synthesis: str | None = None
    # The user has moved on, so nothing more is asked or counted in it.
    closed: bool = False

    @property
    def votes(self) -> dict[str, str]:
        return {seat: ballot.vote for seat, ballot in self.ballots.items()}


@dataclass(slots=True)
class Topic:
    """One question, from its drafts to its decision and build."""

    number: int
    question: str
    attachments: list[Attachment] = field(default_factory=list)
    recalled: tuple[Recollection, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    user_messages: list[UserMessage] = field(default_factory=list)
    # What the moderator needs to know before it can frame the options.
    questions: tuple[str, ...] = ()
    # How often a message from the user has made the drafts out of date.
    redrafts: int = 0
    options: dict[str, Option] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    concerns: dict[str, Concern] = field(default_factory=dict)
    turns: dict[TurnId, Turn] = field(default_factory=dict)
    # By seat: its last turn to end, and its last voting turn to end.
    last_turns: dict[str, TurnId] = field(default_factory=dict)
    last_votes: dict[str, TurnId] = field(default_factory=dict)
    ruling: Ruling | None = None
    # None until the current round is judged.
    verdict: Verdict | None = None
    # Facts have come in that the verdict has not seen.
    unjudged: bool = False
    # The concerns that have had an answer or a review since the verdict.
    answered: set[str] = field(default_factory=set)
    # The topic is new, or the user has asked for another round.
    wants_round: bool = True
    # The work on the current decision.
    build: Build | None = None

    @property
    def round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def option_titles(self) -> dict[str, str]:
        return {id: option.title for id, option in self.options.items()}

    @property
    def state(self) -> TopicState:
        """Where the topic stands. The first condition that holds gives the state."""
        if self.unjudged:
            return "counting"
        if self.wants_round:
            return "preparing"
        if self.build:
            return "building"
        if self.synthesis is not None:
            return "synthesized"
        if self.verdict is None:
            return "voting" if self.round and not self.round.closed else "reopened"
        if self.verdict.outcome == "open":
            return "unresolved"
        return self.verdict.outcome

    @property
    def decision(self) -> Option | None:
        verdict = self.verdict
        if verdict and verdict.outcome == "decided" and verdict.option and not self.wants_round:
            return self.options[verdict.option]
        return None

    @property
    def synthesis(self) -> str | None:
        """The merged reply, until the user rules on the topic or asks again."""
        return self.round.synthesis if self.round and self.verdict is None else None

    @property
    def needs_user(self) -> bool:
        """Whether an escalation or a veto waits for the user's answer."""
        if self.verdict is None or self.wants_round:
            return False
        return self.verdict.outcome in ("escalated", "halted")

    @property
    def live_rounds(self) -> list[Round]:
        """The rounds whose ballots still count: those since the signals were last cleared."""
        start = max((round.number - 1 for round in self.rounds if round.clears_signals), default=0)
        return self.rounds[start:]

    def has_option(self, proposal: Proposal) -> bool:
        return any(
            (option.title, option.description) == (proposal.title, proposal.description)
            for option in self.options.values()
        )

    def signals(self) -> dict[str, Ballot]:
        """Return each seat's latest ballot that still counts."""
        if self.round and len(self.round.ballots) == len(self.round.table.seats):
            return dict(self.round.ballots)
        ballots: dict[str, Ballot] = {}
        for round in self.live_rounds:
            ballots.update(round.ballots)
        return ballots

    def failures(self) -> dict[str, str]:
        """Return the error of each seat that failed its latest turn, or its latest vote."""
        turns = (self.turns[id] for id in (*self.last_turns.values(), *self.last_votes.values()))
        return {turn.id.seat: turn.error for turn in turns if turn.status == "failed"}

    def unasked_seats(self, seats: Iterable[str]) -> list[str]:
        """Return the given seats that were never asked to vote in the live rounds."""
        live = {round.number for round in self.live_rounds}
        asked = {id.seat for id in self.turns if id.task in VOTING_TASKS and id.round in live}
        return [seat for seat in seats if seat not in asked]

    def turn_id(self, task: Task, seat: str, subject: str = "") -> TurnId:
        """Return the id of a turn in the current round."""
        return TurnId(self.number, len(self.rounds), task, seat, subject)


@dataclass(slots=True)
class Session:
    start: SessionStarted
    traits: Traits
    # The algorithm and table for the next round. Each round keeps those that it opened with.
    algorithm: Algorithm
    table: Table
    # Who builds the next decision.
    crew: Crew
    log: list[Event]
    topics: list[Topic] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    budget_usd: float | None = None
    budget_tokens: int | None = None
    # The number of the latest attempt.
    attempts: int = 0
    # Set while the session is stopped.
    stop: Stopped | None = None
    # Set by `/done`, until the session is resumed.
    summary: str | None = None
    # The number of the latest build.
    builds: int = 0
    # Whether the implementer may write: for this plan, or for every plan of this run.
    approval: Literal["plan", "run"] | None = None
    # The branch that holds what was built, and its latest commit.
    branch: str | None = None
    head: str | None = None

    @property
    def topic(self) -> Topic | None:
        return self.topics[-1] if self.topics else None

    def topics_before(self, topic: Topic) -> list[Topic]:
        return self.topics[: topic.number - 1]

    def topic_of(self, event: Event) -> Topic:
        """Return the topic that an event is about: the one that it names, or else the latest."""
        if isinstance(event, TurnEvent):
            return self.topics[event.turn.topic - 1]
        if isinstance(event, TopicEvent) and event.topic is not None:
            return self.topics[event.topic - 1]
        return self.topics[-1]

    @property
    def policies(self) -> tuple[Policy, ...]:
        """The constitution's policies, and those that the algorithm brings."""
        return (*self.table.policies, *self.algorithm.policies)

    @property
    def outcome(self) -> SessionOutcome:
        """Where the latest topic stands when nothing is running. Unfinished work is `paused`."""
        topic = self.topic
        if self.stop and self.stop.cause == "failed":
            return "failed"
        if topic is None:
            return "paused"
        state = topic.state
        match state:
            case "preparing" | "voting" | "counting" | "unresolved":
                return "paused"
            case "reopened":
                return "open"
            case "building":
                assert topic.build
                return topic.build.outcome(approved=self._expects_commits(topic))
            case "escalated" | "halted" | "deferred" | "synthesized" | "decided":
                return state
            case _:
                assert_never(state)

    def _expects_commits(self, topic: Topic) -> bool:
        """Tell whether stopping at the plan would leave the topic's build unfinished."""
        if self.approval is not None:
            return True
        # A loop that has begun to write, or has met a conflict, is not done at a plan.
        had_conflict = topic.round is not None and topic.round.preferred is not None
        return self.traits.iterates_on_check and (had_conflict or self.branch is not None)

    @property
    def build(self) -> Build | None:
        """The build that is under way or waits for the user."""
        if self.topic and self.topic.build and self.topic.build.ending is None:
            return self.topic.build
        return None

    @property
    def needs_approval(self) -> bool:
        """Whether a plan waits for the user to let the implementer write."""
        build = self.build
        if build is None or build.plan is None or build.escalation:
            return False
        return build.crew.implementer is not None and self.approval is None

    def algorithm_of(self, topic: Topic) -> Algorithm:
        """Return the algorithm that judges the topic's current round."""
        return topic.round.algorithm if topic.round else self.algorithm

    def turn(self, id: TurnId) -> Turn | None:
        return self.topics[id.topic - 1].turns.get(id)

    def facts(self, topic: Topic) -> Facts:
        """Return the topic in the form that the judge reads."""
        rounds = topic.live_rounds
        skipped = len(topic.rounds) - len(rounds)
        requested = [index for index, round in enumerate(rounds) if round.requested]
        table = topic.round.table if topic.round else self.table
        return Facts(
            panels={
                panel: tuple(seat.name for seat in seats) for panel, seats in table.panels.items()
            },
            options=topic.option_titles,
            rounds=tuple(round.votes for round in rounds),
            offered_from={
                id: option.since - skipped
                for id, option in topic.options.items()
                if option.since > skipped
            },
            counted_from=max(requested, default=0),
            # A topic counts `since` over all its rounds, but the facts start at the live ones.
            concerns=tuple(
                concern.model_copy(update={"since": max(0, concern.since - skipped)})
                for concern in topic.concerns.values()
            ),
            policies=table.policies,
            constraints=table.constraints,
            ruling=topic.ruling,
        )
