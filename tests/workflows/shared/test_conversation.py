"""Questions to one seat, and later topics, through the real engine and seats on loopback."""

from pathlib import Path

import pytest

from roundtable_tui.workflows import user_actions
from tests.support.mock_server import Reply
from tests.support.table import Seats, act, block, debate, task_of


@pytest.fixture
async def decided(server):
    """The id of a session that has decided an open question about a file."""
    Path("rfc.md").write_text("Orders live in one table.")
    server.answer = Seats(
        {"sam": "B"}, prose=lambda call: f"By {call.model}.", write_up="Keep it relational."
    )
    id, _ = await debate(options=(), files=["rfc.md"])
    server.calls.clear()
    return id


def ask(session, name, text, **keywords):
    return user_actions.ask_one_seat(session, session.seat_named(name), text, **keywords)


def replies(session):
    topic = session.topics[0]
    return [reply and reply.text for reply in map(topic.reply_to, topic.conversation)]


async def test_a_seat_answers_in_one_call_from_the_files_its_own_words_and_the_verdict(
    server, decided
):
    server.answer = Seats(conversation=["Because of joins.", "Yes."])
    await act(decided, ask, "Sam", "Why B?")
    session = await act(decided, ask, "Sam", "Are you sure?")
    first, second = server.calls
    assert (first.model, "## Your role\nYour name is Sam." in first.prompt) == ("sam", True)
    for text in ("Orders live", "By sam.", "B fits best.", "Decided: A", "Keep it relational."):
        assert text in first.prompt
    assert "By jordan." not in first.prompt
    assert "Why B?\nYou: Because of joins." in second.prompt
    assert replies(session) == ["Because of joins.", "Yes."]
    assert (len(session.topics), len(session.topic.rounds), session.outcome) == (1, 1, "decided")


async def test_a_failed_answer_changes_neither_the_outcome_nor_the_failed_seats(server, decided):
    server.answer = Seats(conversation=Reply(status=401, error="invalid key"))
    session = await act(decided, ask, "Sam", "Why B?")
    assert (replies(session), session.outcome, session.topic.failures()) == ([None], "decided", {})


async def test_a_message_that_needs_no_vote_costs_one_call(server, decided):
    session = await act(decided, ask, "Moderator", "What does it cost?", may_open_topic=True)
    assert ([call.model for call in server.calls], len(session.topics)) == (["chair"], 1)


@pytest.mark.parametrize(("may_open_topic", "topics"), [(True, 2), (False, 1)])
async def test_the_moderator_opens_a_topic_only_where_it_may(
    server, decided, may_open_topic, topics
):
    server.answer = Seats(conversation=block("This goes to the table.", needs_vote=True))
    session = await act(decided, ask, "Moderator", "And search?", may_open_topic=may_open_topic)
    assert [topic.question for topic in session.topics][1:] == ["And search?"] * (topics - 1)
    assert session.outcome == "decided"


async def test_a_later_topic_keeps_the_files_and_sees_the_write_up(server, decided):
    Path("rfc.md").unlink()
    await act(decided, user_actions.open_topic, "And search?")
    drafts = [call.prompt for call in server.calls if task_of(call) == "prose"]
    assert len(drafts) == 3
    assert all("Orders live" in each and "Keep it relational." in each for each in drafts)
