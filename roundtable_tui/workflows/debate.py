"""The debate: every seat drafts alone, the moderator frames the options, and all vote blind."""

from collections.abc import Sequence
from functools import partial

from roundtable_tui.consensus.verdict import Verdict
from roundtable_tui.replies import formats
from roundtable_tui.replies.prose import strip_thinking
from roundtable_tui.session.events import Judged, TurnId
from roundtable_tui.session.state import Session, Topic, Turn
from roundtable_tui.session.table import Seat
from roundtable_tui.session.traits import Traits
from roundtable_tui.workflows.prompts import briefing
from roundtable_tui.workflows.prompts.prompt import Prompt, Section, clip
from roundtable_tui.workflows.shared.rounds import ballot_prompt, deliberate, stand_ins
from roundtable_tui.workflows.spec import WorkflowSpec
from roundtable_tui.workflows.steps import (
    Ask,
    Step,
    finished,
    give_up,
    outstanding,
    until_one_answers,
)

_DRAFT = (
    "Draft your answer alone, in under 180 words. Open with the one approach that you recommend. "
    "Give the two or three reasons that decide it from your field, what it costs, and the first "
    "step. If a missing fact would change your answer, name it."
)
_FRAME = (
    "Frame these drafts as the options for a vote: one if they agree, and at most five. Merge "
    "drafts that differ only in wording or detail, and keep every really different approach, "
    "even one that a single draft holds. Each option is a whole answer that excludes the others. "
    "Give it a title of at most eight words and two neutral sentences on what would be built. "
    "Do not rank them or say how much support they have."
)
_MAY_ASK = (
    " Only if no sensible option can be framed without a fact that the person alone has, give "
    '{"questions": ["…"]} with at most three questions instead.'
)
_COMPROMISE = (
    "The panels cannot agree. In under 100 words, find the need behind each side, and write ONE "
    "new option that meets both: a definite design that could be built, not a list of everything "
    "and not a delay. It goes to the vote beside the others; you do not decide."
)
# All the drafts together may take this many characters of the moderator's prompt.
_DRAFTS_ROOM = 60_000


def next_steps(session: Session, topic: Topic) -> Sequence[Step]:
    if not topic.options:
        return _find_options(session, topic)
    return deliberate(
        session,
        topic,
        ballots=lambda: outstanding(topic, _ballots(session, topic)),
        before_revote=lambda verdict: _moderate(session, topic, verdict),
    )


def _find_options(session: Session, topic: Topic) -> Sequence[Step]:
    if topic.unjudged:
        reason = "The moderator needs answers before it can frame the options."
        asked = Verdict(
            algorithm=session.algorithm.name, outcome="escalated", reason=reason, trace=(reason,)
        )
        return [Judged(verdict=asked)]
    if not topic.wants_round:
        return []
    asks = [
        Ask(_draft_id(topic, seat), seat, partial(_draft_prompt, session, topic, seat))
        for seat in session.table.seats
    ]
    if waiting := outstanding(topic, asks):
        return waiting
    if not (drafts := finished(topic, asks)):
        return [give_up([ask.id for ask in asks], "No seat answered.")]
    subject = f"{topic.redrafts}{'/asked' if topic.questions else ''}"
    prompt = partial(_framing_prompt, session, topic, drafts)
    framers = stand_ins(session, topic, session.table.moderator, "framing", prompt, subject)
    failed = give_up([ask.id for ask in framers], "No model could frame the options.")
    return until_one_answers(topic, framers) or [failed]


def _draft_id(topic: Topic, seat: Seat) -> TurnId:
    return TurnId(topic.number, 0, "draft", seat.name, str(topic.redrafts))


def _draft_prompt(session: Session, topic: Topic, seat: Seat) -> Prompt:
    return Prompt(briefing.system(seat), briefing.background(session, topic, seat), _DRAFT)


def _framing_prompt(session: Session, topic: Topic, drafts: list[Turn]) -> Prompt:
    moderator, room = session.table.moderator, _DRAFTS_ROOM // len(drafts)
    sections = [
        Section(f"Draft {number}", clip(strip_thinking(draft.text).strip(), room), elastic=True)
        for number, draft in enumerate(briefing.shuffled(session, topic, moderator, drafts), 1)
    ]
    may_ask = not topic.questions
    return Prompt(
        briefing.system(moderator),
        [*briefing.background(session, topic, moderator), *sections],
        _FRAME + (_MAY_ASK if may_ask else ""),
        formats.proposals(1, 5, may_ask=may_ask),
    )


def _ballots(session: Session, topic: Topic) -> list[Ask]:
    def prompt(seat: Seat) -> Prompt:
        draft = topic.turns.get(_draft_id(topic, seat))
        text = strip_thinking(draft.text).strip() if draft and draft.status == "finished" else ""
        return ballot_prompt(session, topic, seat, Section("Your draft", clip(text, 3000), True))

    return [
        Ask(topic.turn_id("ballot", seat.name), seat, partial(prompt, seat))
        for seat in topic.rounds[-1].table.seats
    ]


def _moderate(session: Session, topic: Topic, verdict: Verdict) -> list[Ask]:
    """A compromise before the vote. If no model can write one, the vote goes ahead without."""
    if verdict.next != "moderate":
        return []
    prompt = partial(_compromise_prompt, session, topic)
    asks = stand_ins(session, topic, session.table.moderator, "compromise", prompt)
    return until_one_answers(topic, asks)


def _compromise_prompt(session: Session, topic: Topic) -> Prompt:
    moderator = session.table.moderator
    arguments = briefing.arguments(session, topic, moderator, topic.signals(), each=4)
    return Prompt(
        briefing.system(moderator),
        [
            *briefing.background(session, topic, moderator),
            briefing.options(session, topic, moderator),
            Section("Arguments", arguments, elastic=True),
            Section("Concerns", briefing.concerns(topic.concerns.values()), elastic=True),
        ],
        _COMPROMISE,
        formats.proposals(1, 1),
    )


SPEC = WorkflowSpec(
    summary="Panels argue a design question to a verdict",
    traits=Traits(has_panels=True),
    decide=next_steps,
)
