"""A prompt that we or the server cut is recorded as unseen."""

import pytest

from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, ballot, debate, seat_table

TOO_LONG = Reply(status=400, error="This model's maximum context length is 4096 tokens.")


@pytest.fixture
def server(project):
    (project / "notes.md").write_text("The orders table grows by a million rows a day. " * 1800)
    with MockServer(Seats()) as server:
        seat_table(server)
        yield server


def unseen(session):
    return [(item.path, item.model) for item in session.topic.unseen]


async def test_a_file_shortened_for_one_model_is_unseen_by_it(server):
    server.answer = Seats({"sam": lambda call: TOO_LONG if len(call.prompt) > 30_000 else "A"})
    _, session = await debate(files=["notes.md"])
    assert (session.outcome, unseen(session)) == ("decided", [("notes.md", "lab/sam")])
    assert "left out for length" in server.calls[-1].prompt


async def test_a_server_that_counts_too_few_tokens_has_cut_the_prompt(server):
    server.answer = Seats({"sam": Reply(ballot("A"), usage=(4096, 50))})
    _, session = await debate(files=["notes.md"])
    assert unseen(session) == [("The prompt", "lab/sam")]


async def test_tokens_read_from_a_cache_were_not_cut(server):
    usage = {"prompt_tokens": 300, "prompt_tokens_details": {"cached_tokens": 20_000}}
    choice = {"message": {"content": ballot("A")}, "finish_reason": "stop"}
    server.answer = Seats({"sam": Reply(body={"choices": [choice], "usage": usage})})
    _, session = await debate(files=["notes.md"])
    assert (session.topic.failures(), unseen(session)) == ({}, [])


async def test_a_mentioned_file_is_attached_or_unseen(server):
    _, session = await debate("@sam, is @change.diff safe for @app.route, given `@notes.md`?")
    assert [attachment.path for attachment in session.topic.attachments] == ["notes.md"]
    assert unseen(session) == [("change.diff", None)]
