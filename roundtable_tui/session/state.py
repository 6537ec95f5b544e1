"""What the events add up to. Only `fold` changes these objects."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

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
    Usage,
)
from roundtable_tui.session.parsed_replies import Ballot, ParsedReply
from roundtable_tui.session.table import Crew, Table
from roundtable_tui.session.traits import Traits

USER = "you"
VOTING_TASKS = ("ballot", "reply")

SessionOutcome = Outcome | Literal["failed", "paused", "synthesized"]


def option_id(index: int) -> str:
    """A, B … Z, AA, AB …"""
    rest, letter = divmod(index, 26)
    return (option_id(rest - 1) if rest else "") + chr(ord("A") + letter)


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    title: str
    description: str
    details: dict[str, str]
    # A seat's name, or PERSON.
    by: str


@dataclass(slots=True)
class UserMessage:
    """Input from the person, and the round that first heard it."""

    text: str
    round: int | None = None


@dataclass(slots=True)
class Turn:
    id: TurnId
    attempt: int
    status: Literal["running", "retrying", "waiting", "finished", "failed"] = "running"
    # The whole reply, or as much as the last attempt gave.
    text: str = ""
    reading: ParsedReply | None = None
    error: str = ""
    # When the next attempt is due, while it is retrying.
    retry_at: float = 0
    # The reply that the turn's one repair call is for.
    unreadable: AttemptLost | None = None

    @property
    def is_over(self) -> bool:
        return self.status in ("finished", "failed")


@dataclass(slots=True)
class Round:
    number: int
    algorithm: Algorithm
    table: Table
    # The signals before it are cleared: by new input from the person, or as it is a new quorum.
    clears_signals: bool = False
    # The person asked for it, so the count of unresolved rounds starts again.
    requested: bool = False
    ballots: dict[str, Ballot] = field(default_factory=dict)
    # Its latest verdict.
    verdict: Verdict | None = None
    # In a quorum: where its replies differ, the seat that was preferred, or the merged reply.
    differences: tuple[str, ...] = ()
    preferred: str | None = None
    synthesis: str | None = None
    # The person has moved on: nothing more is asked or counted in it.
    closed: bool = False


@dataclass(slots=True)
class Topic:
    number: int
    question: str
    attachments: list[Attachment] = field(default_factory=list)
    recalled: tuple[Recollection, ...] = ()
    remarks: list[UserMessage] = field(default_factory=list)
    questions: tuple[str, ...] = ()
    # How often input from the person has made the drafts out of date.
    redrafts: int = 0
    options: dict[str, Option] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)
    concerns: dict[str, Concern] = field(default_factory=dict)
    turns: dict[TurnId, Turn] = field(default_factory=dict)
    # By seat, the last turn to end, and the last in which it was to vote.
    last_turns: dict[str, TurnId] = field(default_factory=dict)
    last_votes: dict[str, TurnId] = field(default_factory=dict)
    ruling: Ruling | None = None
    # None until the present round is judged.
    verdict: Verdict | None = None
    # Facts have come in that the verdict has not seen.
    unjudged: bool = False
    # The concerns that have had an answer or a review since the verdict.
    answered: set[str] = field(default_factory=set)
    wants_round: bool = True
    # The work on the present decision.
    build: Build | None = None

    @property
    def round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def decision(self) -> Option | None:
        verdict = self.verdict
        if verdict and verdict.outcome == "decided" and verdict.option and not self.wants_round:
            return self.options[verdict.option]
        return None

    @property
    def synthesis(self) -> str | None:
        """The merged reply, until the person rules on the topic or asks again."""
        return self.round.synthesis if self.round and self.verdict is None else None

    @property
    def needs_user(self) -> bool:
        """Whether an escalation or a veto waits for the person's answer."""
        if self.verdict is None or self.wants_round:
            return False
        return self.verdict.outcome in ("escalated", "halted")

    @property
    def live_rounds(self) -> list[Round]:
        """The rounds since the person's last input, whose ballots are signals."""
        start = max((r.number - 1 for r in self.rounds if r.clears_signals), default=0)
        return self.rounds[start:]

    def signals(self) -> dict[str, Ballot]:
        """Each seat's latest ballot."""
        if self.round and len(self.round.ballots) == len(self.round.table.seats):
            return dict(self.round.ballots)
        return {seat: b for round in self.live_rounds for seat, b in round.ballots.items()}

    def failures(self) -> dict[str, str]:
        """The error of each seat that failed its latest turn, or its latest vote."""
        turns = (self.turns[id] for id in (*self.last_turns.values(), *self.last_votes.values()))
        return {turn.id.seat: turn.error for turn in turns if turn.status == "failed"}

    def unasked_seats(self, seats: Iterable[str]) -> list[str]:
        """Those of these seats that were never asked to vote, as the result was already known."""
        live = {round.number for round in self.live_rounds}
        asked = {id.seat for id in self.turns if id.task in VOTING_TASKS and id.round in live}
        return [seat for seat in seats if seat not in asked]

    def turn_id(self, task: Task, seat: str, subject: str = "") -> TurnId:
        """The id of a turn in the present round."""
        return TurnId(self.number, len(self.rounds), task, seat, subject)


@dataclass(slots=True)
class Session:
    start: SessionStarted
    traits: Traits
    # The algorithm and table for the next round; each round keeps those that it opened with.
    algorithm: Algorithm
    table: Table
    # Who builds the next decision.
    crew: Crew
    log: list[Event]
    topics: list[Topic] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    budget_usd: float | None = None
    budget_tokens: int | None = None
    attempts: int = 0
    stop: Stopped | None = None
    # Set by `/done`, until the session is resumed.
    summary: str | None = None
    builds: int = 0
    approval: Literal["plan", "run"] | None = None
    # The branch that holds what was built, and its latest commit.
    branch: str | None = None
    head: str | None = None

    @property
    def topic(self) -> Topic | None:
        return self.topics[-1] if self.topics else None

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
        if topic is None or topic.wants_round or topic.unjudged:
            return "paused"
        if topic.build:
            # A loop that has begun to write, or has met a conflict, is not done at a plan.
            is_preferred = topic.round is not None and topic.round.preferred is not None
            is_midway = self.traits.iterates_on_check and (is_preferred or self.branch is not None)
            return topic.build.outcome(approved=is_midway or self.approval is not None)
        if topic.synthesis is not None:
            return "synthesized"
        if topic.verdict is None:
            return "open" if topic.round is None or topic.round.closed else "paused"
        return "paused" if topic.verdict.outcome == "open" else topic.verdict.outcome

    @property
    def build(self) -> Build | None:
        """The build that is under way or waits for the person."""
        build = self.topic.build if self.topic else None
        return build if build and build.ending is None else None

    @property
    def needs_approval(self) -> bool:
        """Whether a plan waits for the person to let the implementer write."""
        build = self.build
        if build is None or build.plan is None or build.escalation:
            return False
        return build.crew.implementer is not None and self.approval is None

    def algorithm_of(self, topic: Topic) -> Algorithm:
        """The algorithm that judges the topic's present round."""
        return topic.round.algorithm if topic.round else self.algorithm

    def turn(self, id: TurnId) -> Turn | None:
        return self.topics[id.topic - 1].turns.get(id)

    def facts(self, topic: Topic) -> Facts:
        """The topic as the judge sees it."""
        rounds = topic.live_rounds
        skipped = len(topic.rounds) - len(rounds)
        table = topic.round.table if topic.round else self.table
        return Facts(
            panels={
                panel: tuple(seat.name for seat in seats) for panel, seats in table.panels.items()
            },
            options={id: option.title for id, option in topic.options.items()},
            rounds=tuple({seat: b.vote for seat, b in r.ballots.items()} for r in rounds),
            counted_from=max((i for i, r in enumerate(rounds) if r.requested), default=0),
            # A topic counts `since` over all its rounds; the facts start at the live ones.
            concerns=tuple(
                concern.model_copy(update={"since": max(0, concern.since - skipped)})
                for concern in topic.concerns.values()
            ),
            policies=table.policies,
            constraints=table.constraints,
            ruling=topic.ruling,
        )
