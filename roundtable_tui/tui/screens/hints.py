"""What the live screen suggests doing next: in the empty prompt, and on the verdict card."""

from roundtable_tui.reports.text.builds import has_diff
from roundtable_tui.reports.text.concerns import name_vetoing_panels
from roundtable_tui.reports.text.superseding import format_suggestion
from roundtable_tui.session.state import Session
from roundtable_tui.session.superseding import find_suggestion
from roundtable_tui.session.topic import Topic
from roundtable_tui.setup.demo import demo_follow_up
from roundtable_tui.text import one_line
from roundtable_tui.tui.driver import is_for_moderator
from roundtable_tui.tui.feed import Feed
from roundtable_tui.tui.screens.decisions import is_over_budget, pending_decision
from roundtable_tui.tui.screens.live import LiveState
from roundtable_tui.tui.workflows.view import session_view

_ADVICE_BY_OUTCOME = {
    "decided": "Type a follow-up, /implement to build it, or /done to quit.",
    "synthesized": "/answer shows all of it. Type a follow-up, or /done to quit.",
    "paused": "/continue goes on from here. Nothing that was said is lost.",
    "failed": "Fix the cause, and /continue tries again.",
}
_ADVICE_BY_BUILD_RESULT = {
    "done": "/diff shows the changes, and copies the merge command.",
    "planned": "/export saves the plan, /plan shows all of it, and /implement builds it.",
    "unchanged": "/implement tries again, with another implementer if you name one.",
    "failed": "/plan shows the check's output, /diff the changes; /implement tries again.",
}
_UNBUILDABLE_ADVICE = "/export saves the plan, and /plan shows it. No coding agent was found."
_EXPLAINED_ADVICE = "Ask about it, /topic for a new question, /implement, or /done to quit."
_ADVICE_BY_WRITE_UP_STATE = {
    "none": "Ask about it, or /write-up, /topic TEXT, /implement, or /done to quit.",
    "failed": "/write-up tries again. Or ask about it, /implement, or /done to quit.",
}
_NO_ANSWER_ADVICE = "/model goes on with another model. Or fix the cause, and /continue."
_BUDGET_ADVICE = "Raise the limit to go on: /budget USD, or /budget N tokens."
_UNDECIDED_ADVICE = "/decide makes the call; a message or /continue starts another round."


def read_live_state(feed: Feed) -> LiveState:
    session = feed.session
    if session is None:
        return LiveState()
    return LiveState(
        invitation=_prompt_invitation(session, is_debating=feed.is_debating),
        suggestion=_suggest_demo_question(session),
        has_topic=session.topic is not None,
        is_running=feed.is_running,
        needs_decision=pending_decision(feed) is not None,
        has_diff=has_diff(session),
        has_answer_to_close=feed.shows_answer and not feed.awaited_questions,
        has_findings=feed.shows_review,
    )


def _suggest_demo_question(session: Session) -> str:
    topic = session.topic
    if session.start.scripted and topic and topic.write_up and not topic.conversation:
        return demo_follow_up(session.start.demo)
    return ""


def _prompt_invitation(session: Session, *, is_debating: bool) -> str:
    if session.topic is None:
        return session_view(session).placeholder
    if session.build:
        return "Add one more job for the implementer"
    if session.topic.review:
        return "Ask the moderator about the review"
    if is_debating:
        return "Add context for the next round"
    if is_for_moderator(session):
        return f"Ask the moderator, or one seat (“{_first_name(session)}, why?”)"
    if session.topic.decision:
        return "Ask a follow-up"
    return "Say what the seats should know"


def _first_name(session: Session) -> str:
    return one_line(session.table.seats[0].name, 20)


def next_step_advice(
    feed: Feed, decide_key: str, *, is_in_findings: bool, has_agent_cli: bool
) -> str:
    session = feed.session
    if session is None:
        return ""
    if feed.fault:
        return _ADVICE_BY_OUTCOME["failed"]
    if pending_decision(feed) is not None:
        effect = _describe_message_effect(session)
        return f"{decide_key.upper()} or /decide opens your choices. A message {effect}."
    topic = session.topic
    can_build = has_agent_cli or session.start.scripted or session.crew.implementer is not None
    if topic and topic.state == "reviewed":
        return _advise_on_review(session, topic, is_in_findings=is_in_findings, can_build=can_build)
    if topic and topic.build and topic.build.ending:
        result = topic.build.ending.result
        return _ADVICE_BY_BUILD_RESULT[result] if can_build else _UNBUILDABLE_ADVICE
    if topic and (earlier := find_suggestion(session, topic)):
        return f"/supersede if you agree. {format_suggestion(earlier)}"
    if session.outcome == "paused" and is_over_budget(session):
        return _BUDGET_ADVICE
    if topic and session.outcome == "decided" and session.traits.explains_decision:
        return _advise_on_decision(feed, session, topic)
    if session.outcome == "failed" and session.stop and session.stop.retry:
        return _NO_ANSWER_ADVICE
    return _ADVICE_BY_OUTCOME.get(session.outcome, _UNDECIDED_ADVICE)


def _advise_on_review(
    session: Session, topic: Topic, *, is_in_findings: bool, can_build: bool
) -> str:
    if is_over_budget(session):
        return _BUDGET_ADVICE
    statuses = {state.status for state in topic.findings}
    steps = []
    if "disputed" in statuses:
        how = "Confirm or dismiss" if is_in_findings else "Press Tab to settle"
        steps.append(f"{how} what is disputed.")
    elif statuses:
        steps.append(
            "Enter opens a finding." if is_in_findings else "Press Tab to read the findings."
        )
    if "confirmed" in statuses:
        steps.append(
            "/fix fixes what is confirmed." if can_build else "Fix what is confirmed, then /review."
        )
    elif topic.failures():
        steps.append("/review tries again.")
    elif topic.review and topic.review.unread:
        steps.append("/details lists what is unread.")
    else:
        steps.append("/new QUESTION starts a debate.")
    return " ".join(steps)


def _advise_on_decision(feed: Feed, session: Session, topic: Topic) -> str:
    if is_over_budget(session):
        return _BUDGET_ADVICE
    if failed := [seat for seat in session.table.seats if seat.name in topic.failures()]:
        return _advise_on_failed_seats(topic, [seat.name for seat in failed])
    if topic.write_up_state == "due" and not feed.is_writing_up:
        return "/write-up writes it now. Or ask about it, /implement, or /done to quit."
    return _ADVICE_BY_WRITE_UP_STATE.get(topic.write_up_state, _EXPLAINED_ADVICE)


def _advise_on_failed_seats(topic: Topic, seats: list[str]) -> str:
    who = one_line(seats[0], 16) if len(seats) == 1 else f"{len(seats)} seats"
    verdicts = [part.verdict for part in topic.parts_or_whole]
    # A seat that failed one turn may have voted in another, and that vote counts.
    if not all(verdict and set(seats) <= set(verdict.absent) for verdict in verdicts):
        return f"{who} failed, but the decision stands. /continue asks every seat again."
    votes = "its vote" if len(seats) == 1 else "their votes"
    return f"{who} failed; the decision stands without {votes}. /continue retries."


def _describe_message_effect(session: Session) -> str:
    if session.build:
        return "adds a job"
    parts = session.topic.parts_or_whole if session.topic else []
    if any(part.verdict and name_vetoing_panels(part, part.verdict) for part in parts):
        return "can get the veto lifted"
    return "starts another round"
