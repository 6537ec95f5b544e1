"""Every transition: how each event changes a session.

Nothing here judges. Verdicts are read from the log, so an upgrade cannot rewrite history.
"""

from collections.abc import Iterable
from functools import singledispatch

from roundtable_tui.consensus.facts import Exchange
from roundtable_tui.session import concerns
from roundtable_tui.session import events as e
from roundtable_tui.session.build import Build, Job
from roundtable_tui.session.parsed_replies import (
    Answer,
    Ballot,
    Change,
    Plan,
    Proposal,
    Proposals,
    Questions,
    Review,
)
from roundtable_tui.session.state import (
    USER,
    VOTING_TASKS,
    Option,
    Round,
    Session,
    Topic,
    Turn,
    UserMessage,
    option_id,
)
from roundtable_tui.session.traits import Traits


def fold(start: e.SessionStarted, traits: Traits, events: Iterable[e.Event]) -> Session:
    """Return the state of a session after its start and the events that follow it."""
    session = Session(start, traits, start.algorithm, start.table, start.crew, [start])
    for event in events:
        apply(session, event)
    return session


def apply(session: Session, event: e.Event) -> None:
    """Add one event to the session."""
    _transition(event, session)
    session.log.append(event)


@singledispatch
def _transition(event: e.Event, session: Session) -> None:
    raise ValueError(f"'{event.kind}' cannot happen in a session that has started")


@_transition.register
def _noted(event: e.Noted, session: Session) -> None:
    """A note is in the log, and changes nothing."""


# What the person does.


@_transition.register
def _topic_opened(event: e.TopicOpened, session: Session) -> None:
    topic = Topic(len(session.topics) + 1, event.question, list(event.attachments), event.recalled)
    _add_options(topic, event.options, USER)
    session.topics.append(topic)


@_transition.register
def _person_spoke(event: e.PersonSpoke, session: Session) -> None:
    topic = session.topic_of(event)
    at_rest = session.stop is not None or topic.verdict is not None
    if at_rest and not topic.options:
        topic.redrafts += 1
    if session.stop:
        # To finish a stopped round without the new input would be paid for and then cleared.
        _close_round(topic)
    topic.remarks.append(UserMessage(event.text))
    topic.attachments.extend(event.attachments)
    _want_round(topic)


@_transition.register
def _option_added(event: e.OptionAdded, session: Session) -> None:
    _add_options(session.topic_of(event), [event.proposal], USER)


@_transition.register
def _round_requested(event: e.RoundRequested, session: Session) -> None:
    _want_round(session.topic_of(event))


@_transition.register
def _topic_reopened(event: e.TopicReopened, session: Session) -> None:
    topic = session.topic_of(event)
    _close_round(topic)
    topic.verdict = topic.ruling = topic.build = None


@_transition.register
def _person_ruled(event: e.PersonRuled, session: Session) -> None:
    topic = session.topic_of(event)
    _close_round(topic)
    topic.ruling, topic.wants_round, topic.unjudged = event.ruling, False, True
    topic.build = None


@_transition.register
def _algorithm_switched(event: e.AlgorithmSwitched, session: Session) -> None:
    session.algorithm = event.algorithm


@_transition.register
def _panel_seated(event: e.PanelSeated, session: Session) -> None:
    session.table = session.table.model_copy(update={"seats": session.table.seats + event.seats})


@_transition.register
def _budget_set(event: e.BudgetSet, session: Session) -> None:
    if event.usd is not None:
        session.budget_usd = event.usd
    if event.tokens is not None:
        session.budget_tokens = event.tokens


@_transition.register
def _session_ended(event: e.SessionEnded, session: Session) -> None:
    session.summary = event.summary


# What code does.


@_transition.register
def _round_opened(event: e.RoundOpened, session: Session) -> None:
    topic = session.topic_of(event)
    number = len(topic.rounds) + 1
    unheard = [remark for remark in topic.remarks if remark.round is None]
    for remark in unheard:
        remark.round = number
    # An old reply was never compared with the new ones, so a quorum cannot carry it.
    clears = bool(unheard) or (session.traits.groups_replies and number > 1)
    round = Round(number, session.algorithm, session.table, clears, topic.wants_round)
    topic.rounds.append(round)
    topic.verdict = topic.ruling = topic.build = None
    topic.wants_round = topic.unjudged = False
    for concern in list(topic.concerns.values()):
        if concern.exchanges and concern.exchanges[-1].review_unanswered:
            concerns.amend_last_exchange(topic, concern.id, review_unanswered=False)


@_transition.register
def _exchange_lapsed(event: e.ExchangeLapsed, session: Session) -> None:
    lapsed = Exchange(response="objection", text="No backer of the option answered.")
    concerns.add_exchange(session.topic_of(event), event.concern, lapsed)


@_transition.register
def _replies_grouped(event: e.RepliesGrouped, session: Session) -> None:
    topic = session.topic_of(event)
    for group in event.groups:
        # A reply that was given in an earlier round keeps its id.
        known = {option.description: id for id, option in topic.options.items()}
        if (id := known.get(group.proposal.description)) is None:
            id = option_id(len(topic.options))
            _add_options(topic, [group.proposal], group.seats[0])
        ballot = Ballot(vote=id, reasoning=group.proposal.title)
        topic.rounds[-1].ballots |= dict.fromkeys(group.seats, ballot)
    topic.rounds[-1].differences, topic.unjudged = event.differences, True


@_transition.register
def _judged(event: e.Judged, session: Session) -> None:
    topic, verdict = session.topic_of(event), event.verdict
    topic.verdict, topic.unjudged = verdict, False
    topic.answered.clear()
    if verdict.ruled:
        # The round keeps the verdict that the algorithm gave it.
        _close_round(topic)
        topic.wants_round = False
    elif topic.round:
        topic.round.verdict, topic.round.preferred = verdict, event.preferred
    for finding in verdict.findings:
        if finding.standing == "halted":
            concerns.amend(topic, finding.concern, vetoed=True)


@_transition.register
def _stopped(event: e.Stopped, session: Session) -> None:
    # Work that was broken off asks again before it runs.
    session.stop, session.approval = event, None


@_transition.register
def _resumed(event: e.Resumed, session: Session) -> None:
    retry = session.stop.retry if session.stop else ()
    session.stop = session.summary = None
    for turn in session.topic.turns.values() if session.topic else ():
        if turn.id in retry:
            turn.status, turn.unreadable = "waiting", None
        elif not turn.is_over:
            turn.status = "waiting"


# From a decision to a branch.


@_transition.register
def _build_requested(event: e.BuildRequested, session: Session) -> None:
    session.builds += 1
    session.crew = event.crew
    topic = session.topic_of(event)
    earlier, topic.build = topic.build, (build := Build(session.builds, event.crew))
    if event.continues and earlier:
        build.take_over(earlier)
    elif event.plan:
        _plan(build, event.plan)
    # A preferred reply is no quorum, so no approval given beforehand covers it.
    if session.approval == "plan" or (topic.round and topic.round.preferred):
        session.approval = None


@_transition.register
def _approval_set(event: e.ApprovalSet, session: Session) -> None:
    session.approval = event.scope


@_transition.register
def _branch_opened(event: e.BranchOpened, session: Session) -> None:
    session.branch = event.branch
    session.head = _build(session).base = event.commit


@_transition.register
def _inspected(event: e.Inspected, session: Session) -> None:
    _build(session).inspection = event


@_transition.register
def _sent_back(event: e.SentBack, session: Session) -> None:
    build = _build(session)
    build.jobs.append(Job(event.by, event.text))
    build.inspection = build.escalation = None


@_transition.register
def _build_escalated(event: e.BuildEscalated, session: Session) -> None:
    _build(session).escalation = event


@_transition.register
def _build_ended(event: e.BuildEnded, session: Session) -> None:
    build = _build(session)
    build.ending, build.escalation = event, None


def _build(session: Session) -> Build:
    if session.build is None:
        raise ValueError("nothing is being built")
    return session.build


def _plan(build: Build, plan: Plan) -> None:
    build.plan = plan
    build.jobs[:0] = [Job("plan", step) for step in plan.steps]


def _advance_build(session: Session, build: Build, reading: Plan | Change) -> None:
    if isinstance(reading, Plan):
        _plan(build, reading)
    elif build.job:
        build.job.change = reading
        session.branch, session.head = reading.branch, reading.after


# What the seats do.


@_transition.register
def _turn_started(event: e.TurnStarted, session: Session) -> None:
    earlier = session.turn(event.turn)
    turn = Turn(event.turn, event.attempt, unreadable=earlier.unreadable if earlier else None)
    session.topics[event.turn.topic - 1].turns[event.turn] = turn
    session.attempts = max(session.attempts, event.attempt)


@_transition.register
def _attempt_lost(event: e.AttemptLost, session: Session) -> None:
    if turn := _end_attempt(event, session):
        turn.status = "waiting" if event.cause == "interrupted" else "retrying"
        turn.error, turn.retry_at = event.error, event.at + event.wait
        if event.cause == "unreadable":
            turn.unreadable = event


@_transition.register
def _turn_failed(event: e.TurnFailed, session: Session) -> None:
    if not (turn := _end_attempt(event, session)):
        return
    turn.status, turn.error = "failed", event.error
    topic = session.topics[turn.id.topic - 1]
    if turn.id.task == "review" and _still_counts(topic, turn):
        concerns.review(topic, turn.id.concern, review_unanswered=True)


@_transition.register
def _turn_finished(event: e.TurnFinished, session: Session) -> None:
    if not (turn := _end_attempt(event, session)):
        return
    turn.status, turn.reading = "finished", event.reading
    topic, seat = session.topics[turn.id.topic - 1], turn.id.seat
    if isinstance(event.reading, Plan | Change):
        if topic.build and turn.id.subject.partition("/")[0] == str(topic.build.number):
            _advance_build(session, topic.build, event.reading)
        return
    if not _still_counts(topic, turn):
        return
    match event.reading:
        case None if turn.id.task == "synthesis":
            topic.rounds[-1].synthesis = event.text
        case Ballot() as ballot:
            _cast(session, topic, seat, ballot)
        case Proposals(options=options):
            # The same option twice would split its vote.
            known = {(each.title, each.description) for each in topic.options.values()}
            _add_options(topic, (o for o in options if (o.title, o.description) not in known), seat)
        case Questions(questions=questions):
            topic.questions, topic.wants_round, topic.unjudged = questions, False, True
        case Answer(response=response, text=text):
            concerns.add_exchange(
                topic, turn.id.concern, Exchange(response=response, text=text, seat=seat)
            )
        case Review(accepted=accepted, text=text) if turn.id.task == "review":
            concerns.review(topic, turn.id.concern, accepted=accepted, review=text)


def _end_attempt(
    event: e.AttemptLost | e.TurnFinished | e.TurnFailed, session: Session
) -> Turn | None:
    """The attempt's turn; None for a late reply, which is paid for but not heard."""
    session.usage += event.usage
    turn = session.turn(event.turn)
    if turn is None or turn.attempt != event.attempt or turn.is_over:
        return None
    turn.text = event.text
    if not isinstance(event, e.AttemptLost):
        topic = session.topics[turn.id.topic - 1]
        topic.last_turns[turn.id.seat] = turn.id
        if turn.id.task in VOTING_TASKS:
            topic.last_votes[turn.id.seat] = turn.id
    return turn


def _still_counts(topic: Topic, turn: Turn) -> bool:
    return turn.id.round == len(topic.rounds) and not (topic.round and topic.round.closed)


def _cast(session: Session, topic: Topic, seat: str, ballot: Ballot) -> None:
    if ballot.proposal:
        _add_options(topic, [ballot.proposal], seat)
    topic.rounds[-1].ballots[seat] = ballot
    topic.unjudged = True
    panel = next(each.panel for each in session.table.seats if each.name == seat)
    concerns.record(topic, seat, panel, ballot)


def _add_options(topic: Topic, proposals: Iterable[Proposal], by: str) -> None:
    for proposal in proposals:
        id = option_id(len(topic.options))
        topic.options[id] = Option(id, proposal.title, proposal.description, proposal.details, by)


def _want_round(topic: Topic) -> None:
    topic.wants_round = True
    if not topic.rounds:
        topic.verdict = topic.ruling = topic.build = None


def _close_round(topic: Topic) -> None:
    if topic.round:
        topic.round.closed = True
    topic.unjudged = False
