"""The code workflow: one seat proposes three approaches, and all must agree on one."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from roundtable_tui.consensus.algorithm import Algorithm, ProjectLevel, WithinPanel
from roundtable_tui.consensus.facts import ABSTAIN
from roundtable_tui.replies import formats
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.session.traits import Traits
from roundtable_tui.workflows.prompts import briefing
from roundtable_tui.workflows.prompts.prompt import Prompt, Section
from roundtable_tui.workflows.shared.rounds import ballot_after_others, deliberate, opening_options
from roundtable_tui.workflows.spec import WorkflowSpec
from roundtable_tui.workflows.steps import Ask, Step, outstanding

ALGORITHM = Algorithm(
    name="code_unanimous",
    description="Every seat must agree, within five ballots.",
    within_panel=WithinPanel(threshold="unanimous"),
    project_level=ProjectLevel(unresolved_rounds=5),
    rows=(),
)

_DETAILS = ("rationale", "trade_offs", "complexity", "risks")
_PROPOSE = (
    "Propose three really different ways to solve this, each of which you could defend. Keep the "
    "prose to a sentence and each field to two. Name the modules, libraries and data that each "
    "touches. Complexity is low, medium or high."
)
_ALTERNATIVE = (
    "The vote was not unanimous. Propose ONE new approach that the others could also back: keep "
    "what is strong in theirs, and remove what stops you from agreeing. It must differ from every "
    "option above. Explain it in under 100 words."
)


def next_steps(session: Session, topic: Topic) -> Sequence[Step]:
    if not topic.options:
        return opening_options(session, topic, _PROPOSE, formats.proposals(3, 3, _DETAILS))
    return deliberate(
        session,
        topic,
        ballots=lambda: _ballots(session, topic),
        before_revote=lambda _: outstanding(topic, _alternatives(session, topic)),
    )


def _ballots(session: Session, topic: Topic) -> list[Ask]:
    """The others vote at once and blind; then the proposer, having read them."""
    proposer, *others = topic.rounds[-1].table.seats
    blind = [ballot_after_others(session, topic, seat, hears=False) for seat in others]
    last = ballot_after_others(session, topic, proposer, hears=True)
    return outstanding(topic, blind) or outstanding(topic, [last])


def _alternatives(session: Session, topic: Topic) -> list[Ask]:
    votes = {seat: b.vote for seat, b in topic.signals().items() if b.vote != ABSTAIN}
    (leader, most), *rest = Counter(votes.values()).most_common(2) or [("", 0)]
    leads = not rest or rest[0][1] < most
    return [
        Ask(topic.turn_id("alternative", seat.name), seat, partial(_prompt, session, topic, seat))
        for seat in session.table.seats
        if not leads or votes.get(seat.name, leader) != leader
    ]


def _prompt(session: Session, topic: Topic, seat: Seat) -> Prompt:
    signals = topic.signals()
    own = signals.pop(seat.name, None)
    sections = [
        *briefing.background(session, topic, seat),
        briefing.options(session, topic, seat),
        Section("Your ballot", briefing.ballot_line(own) if own else ""),
        Section("The others argued", briefing.arguments(session, topic, seat, signals), True),
        Section("Concerns", briefing.concerns(topic.concerns.values()), elastic=True),
    ]
    return Prompt(briefing.system(seat), sections, _ALTERNATIVE, formats.proposals(1, 1, _DETAILS))


SPEC = WorkflowSpec(
    summary="Three seats agree on an approach, then build it",
    traits=Traits(may_skip_seats=True, builds_decision=True),
    decide=next_steps,
    algorithm=ALGORITHM,
    personas=("systems-architect", "skeptic", "operator"),
)
