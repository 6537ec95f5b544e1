"""The team cycle: five personas agree on what to build next, build it, and start again."""

from collections.abc import Sequence
from dataclasses import replace

from roundtable_tui.consensus.algorithm import Algorithm, WithinPanel
from roundtable_tui.replies import formats
from roundtable_tui.session.events import TopicOpened
from roundtable_tui.session.state import Session, Topic
from roundtable_tui.session.table import Seat
from roundtable_tui.session.traits import Traits
from roundtable_tui.workflows.prompts import briefing
from roundtable_tui.workflows.prompts.prompt import Prompt
from roundtable_tui.workflows.shared.rounds import (
    ballot_after_others,
    deliberate,
    judged,
    opening_options,
)
from roundtable_tui.workflows.spec import WorkflowSpec
from roundtable_tui.workflows.steps import Ask, Step, outstanding

ALGORITHM = Algorithm(
    name="team_consensus",
    description="The signals of 80% of all seats.",
    within_panel=WithinPanel(threshold="80%", abstainers="stay"),
    rows=(),
)
# The lead, then those who review for safety and tests, architecture, usability and scope.
PERSONAS = ("tech-lead", "test-engineer", "systems-architect", "user-advocate", "product-lead")

_OPEN = (
    "Open the discussion of what to build next towards this goal. Offer two or three candidates, "
    "each small enough to finish and check in one sitting, and none that is already built. Say in "
    "each description exactly what will exist afterwards."
)
_MAY_ADD = (
    ' If something better is missing, add "options": [{"title": "…", "description": "…"}] to '
    'your block, and vote "new" to back it.'
)


def next_steps(session: Session, topic: Topic) -> Sequence[Step]:
    if not topic.options:
        return opening_options(session, topic, _OPEN, formats.proposals(1, 4))
    return deliberate(
        session, topic, ballots=lambda: _next_speaker(session, topic), before_revote=lambda _: []
    )


def next_cycle(session: Session, topic: Topic) -> Sequence[Step]:
    """A completed build opens the next discussion, whose signals start empty."""
    ending = topic.build.ending if topic.build else None
    if ending and ending.result == "done" and topic.number < session.start.cycles:
        return [TopicOpened(question=topic.question, attachments=tuple(topic.attachments))]
    return []


def _next_speaker(session: Session, topic: Topic) -> list[Ask]:
    """The pass ends the moment that there is a winner, so nobody can then undo it."""
    seats = topic.rounds[-1].table.seats
    asks = outstanding(topic, (_speech(session, topic, seat) for seat in seats))
    # A round that the person asked for is heard in full: its signals already agree.
    is_settling = topic.rounds[-1].ballots and not _was_agreed(topic)
    return [] if is_settling and judged(session, topic).verdict.option else asks[:1]


def _was_agreed(topic: Topic) -> bool:
    earlier = topic.live_rounds[-2:-1]
    return any(round.verdict and round.verdict.option for round in earlier)


def _speech(session: Session, topic: Topic, seat: Seat) -> Ask:
    ask = ballot_after_others(session, topic, seat, hears=True)

    def prompt() -> Prompt:
        usual = ask.prompt()
        titles = {id: option.title for id, option in topic.options.items()}
        form = formats.ballot_with_option(titles, briefing.rule_names(session, seat))
        return replace(usual, task=usual.task + _MAY_ADD, form=form)

    return replace(ask, prompt=prompt)


SPEC = WorkflowSpec(
    summary="Five personas choose, build and review features",
    traits=Traits(
        has_fixed_roles=True,
        may_skip_seats=True,
        builds_decision=True,
        reviews_diff=True,
        has_cycles=True,
    ),
    decide=next_steps,
    after_build=next_cycle,
    algorithm=ALGORITHM,
    personas=PERSONAS,
)
