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
from roundtable_tui.workflows.prompts import discussion
from roundtable_tui.workflows.prompts.background import background_sections, system_prompt
from roundtable_tui.workflows.prompts.ballot import ballot_prompt
from roundtable_tui.workflows.prompts.prompt import Prompt, Section, clip
from roundtable_tui.workflows.shared.rounds import (
    ask_with_stand_ins,
    deliberate,
)
from roundtable_tui.workflows.spec import WorkflowSpec
from roundtable_tui.workflows.steps import (
    Ask,
    Step,
    ask_seat,
    finished_turns,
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
# The drafts share this many characters of the moderator's prompt.
_MAX_DRAFTS_CHARS = 60_000
_MAX_OWN_DRAFT_CHARS = 3000


def _next_steps(session: Session, topic: Topic) -> Sequence[Step]:
    if topic.options:
        return deliberate(session, topic, ballots=_ballot_asks, before_revote=_seek_compromise)
    if topic.unjudged:
        # With no options yet, the only thing to judge is that the moderator has questions.
        return [_escalate_questions(session)]
    if topic.wants_round:
        return _draft_and_frame(session, topic)
    return []


def _escalate_questions(session: Session) -> Judged:
    reason = "The moderator needs answers before it can frame the options."
    verdict = Verdict(
        algorithm=session.algorithm.name, outcome="escalated", reason=reason, trace=(reason,)
    )
    return Judged(verdict=verdict)


def _draft_and_frame(session: Session, topic: Topic) -> Sequence[Step]:
    draft_asks = [
        Ask(_draft_id(topic, seat), seat, partial(_draft_prompt, session, topic, seat))
        for seat in session.table.seats
    ]
    if waiting := outstanding(topic, draft_asks):
        return waiting
    drafts = finished_turns(topic, draft_asks)
    if not drafts:
        return [give_up(draft_asks, "No seat answered.")]

    subject = str(topic.redrafts)
    if topic.questions:
        subject += "/asked"
    prompt = partial(_framing_prompt, session, topic, drafts)
    asks = ask_with_stand_ins(session, topic, session.table.moderator, "framing", prompt, subject)
    return until_one_answers(topic, asks) or [give_up(asks, "No model could frame the options.")]


def _ballot_asks(session: Session, topic: Topic) -> list[Ask]:
    seats = topic.rounds[-1].table.seats
    asks = [ask_seat(session, topic, "ballot", seat, _ballot_prompt) for seat in seats]
    return outstanding(topic, asks)


def _seek_compromise(session: Session, topic: Topic) -> list[Ask]:
    """Ask for a compromise option. If no model can write one, the vote goes ahead without it."""
    if topic.verdict is None or topic.verdict.next != "moderate":
        return []
    prompt = partial(_compromise_prompt, session, topic)
    asks = ask_with_stand_ins(session, topic, session.table.moderator, "compromise", prompt)
    return until_one_answers(topic, asks)


def _draft_id(topic: Topic, seat: Seat) -> TurnId:
    return TurnId(topic.number, 0, "draft", seat.name, str(topic.redrafts))


def _draft_text(draft: Turn, max_chars: int) -> str:
    return clip(strip_thinking(draft.text).strip(), max_chars)


def _draft_prompt(session: Session, topic: Topic, seat: Seat) -> Prompt:
    return Prompt(system_prompt(seat), background_sections(session, topic, seat), _DRAFT)


def _framing_prompt(session: Session, topic: Topic, drafts: list[Turn]) -> Prompt:
    moderator = session.table.moderator
    max_chars = _MAX_DRAFTS_CHARS // len(drafts)
    sections = background_sections(session, topic, moderator)
    for number, draft in enumerate(discussion.shuffle_for(session, topic, moderator, drafts), 1):
        sections.append(Section(f"Draft {number}", _draft_text(draft, max_chars), can_shorten=True))

    # The moderator may put questions to the user once for each topic.
    may_ask = not topic.questions
    task = _FRAME + _MAY_ASK if may_ask else _FRAME
    reply_format = formats.proposals(1, 5, may_ask=may_ask)
    return Prompt(system_prompt(moderator), sections, task, reply_format)


def _ballot_prompt(session: Session, topic: Topic, seat: Seat) -> Prompt:
    draft = topic.turns.get(_draft_id(topic, seat))
    text = ""
    if draft and draft.status == "finished":
        text = _draft_text(draft, _MAX_OWN_DRAFT_CHARS)
    return ballot_prompt(session, topic, seat, Section("Your draft", text, can_shorten=True))


def _compromise_prompt(session: Session, topic: Topic) -> Prompt:
    moderator = session.table.moderator
    arguments = discussion.list_arguments(session, topic, moderator, topic.signals(), per_option=4)
    sections = [
        *background_sections(session, topic, moderator),
        discussion.options_section(session, topic, moderator),
        Section("Arguments", arguments, can_shorten=True),
        Section("Concerns", discussion.list_concerns(topic.concerns.values()), can_shorten=True),
    ]
    return Prompt(system_prompt(moderator), sections, _COMPROMISE, formats.proposals(1, 1))


SPEC = WorkflowSpec(
    summary="Panels argue a design question to a verdict",
    traits=Traits(has_panels=True),
    decide=_next_steps,
)
