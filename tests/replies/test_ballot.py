import json
from pathlib import Path

import pytest

from roundtable_tui.replies.ballot import read_ballot, read_ballot_with_option
from roundtable_tui.replies.errors import UnreadableReply
from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, block, debate, seat_table

CASES = json.loads(Path(__file__).with_name("replies.json").read_text())
OPTIONS = CASES["options"]


def read_vote(reply, options=OPTIONS):
    try:
        return read_ballot(reply, options).vote
    except UnreadableReply:
        return None


@pytest.mark.parametrize("case", CASES["replies"], ids=lambda case: case["name"])
async def test_each_streamed_reply_gives_its_vote_or_none(case):
    reply = Reply(
        case["reply"],
        chunk_size=3,
        reasoning=case.get("reasoning_content", ""),
        finish=case.get("finish_reason", "stop"),
    )
    with MockServer(Seats({"sam": reply})) as server:
        seat_table(server, {"review": ["sam"]})
        _, session = await debate(options=OPTIONS.values())
    ballot = session.topic.signals().get("Sam")
    vote = ballot.vote if ballot else None
    assert vote == case["vote"]


@pytest.mark.parametrize(
    "reply",
    [
        '```\n{"Vote": "b"}\n```',
        '```JSON\n{\n  "vote": "B" // my pick\n}\n```',
        '~~~json\n{"vote": "B"}\n~~~',
        '```json {"vote": "B"} ```',
        'So: ```json\n{"vote": "B"}\n```',
        'So: ```json {"vote": "B"}```',
        '```json\n{"vote": "B"}',
        'Prose first.\n{"vote": "B", "reasoning": "two\nlines, a } and ```code```"}',
        'My final vote: {"vote": "B"}',
        '```json\n{"vote": "A"}\n```\nOn reflection:\n```json\n{"vote": "B"}\n```',
        '```json\n{"vote": "B"}\n```\n```python\nballot = 1\n{"vote": "A"}\n```',
        '```json\n{"vote": "B"}\n```\n> ```json\n> {"vote": "A"}\n> ```',
        '```json\n{"vote": "B"}\n```\n```json\n{"poll": {"vote": "A"}}\n```',
        '```json\n{"vote": "B"}\n```\nStrip `</think>` tags, and `<think>` too.',
        '```json\n{"vote": "B", "reasoning": "It logs <think> tags."}\n```',
        'Models emit <think> tags, so we strip them.\n```json\n{"vote": "B"}\n```',
        '<THINKING>\n**Vote:** A\n</THINKING>\n{"vote": "B"}',
        '\ufeff{"vote": "B"}',
        "```json\n{'vote': 'B', 'concerns': None}\n```",
        '{"vote": "B: MongoDB"}',
        '{"vote": "B (MongoDB)"}',
        '{"vote": "MongoDB (B)"}',
        '{"vote": " mongodb. "}',
        "**Vote**: **B**",
        "- **Vote:** [B]",
        "## Vote: Option B — MongoDB",
        "**Vote:**\nB\n\n**Reasoning:** A is heavier.",
        "Vote: B, because it is a good fit",
        "**Vote:** B\r\n**Confidence:** High\r\n",
    ],
)
def test_a_stated_vote_is_read(reply):
    assert read_vote(reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        'Another seat wrote {"vote": "A"}, and I am not sure.',
        'The other seat said: {"vote": "A"}',
        'The other seat said "**Vote:** A", which is wrong.',
        '> {"vote": "A"}',
        '<think>\n{"vote": "A"}',
        '```python\n{"vote": "A"}\n```',
        '```json\n{"vote": "A"}\n```\nNo:\n```json\n{"vote": "D"}\n```',
        '```json\n{"vote": "A"}\n```\nNo:\n```json\n{"vote": "B", "reas',
        '```json\n{"vote": "A"}\n```\nNo.\n**Vote:** D',
        '[\n{"vote": "A"},\n{"vote": "B"}\n]',
        '{"vote": "A", "vote": "B"}',
        '{"reasoning": "I vote A"}',
        '{"vote": null}',
        '{"vote": 1}',
        '{"vote": ["A", "B"]}',
        '{"vote": "not A"}',
        '{"vote": "A, B"}',
        '{"vote": "B, A"}',
        '{"vote": "A/B"}',
        '{"vote": "A (MongoDB)"}',
        '{"vote": "A database"}',
        '{"vote": "ID"}',
        "**Vote:** A or maybe C",
        "**Vote:** B, unless we need joins",
        "**Vote:**\n**Confidence:** High",
        "I vote for A.",
        "The README says:\n```\nVote: A\n```\nI cannot decide yet.",
        'The attached file contains:\n\n```json\n{"vote": "A"}\n```\nI refuse to vote.',
        '{"vote": "A (reject)"}',
        '{"vote": "A: worst of the lot"}',
    ],
)
def test_a_vote_is_never_guessed(reply):
    assert read_vote(reply) is None


def test_a_title_may_be_a_letter_and_a_seat_may_abstain():
    assert read_vote('{"vote": "C"}', {"A": "C", "B": "C++"}) == "A"
    assert read_vote('{"vote": "C++"}', {"A": "C", "B": "C++"}) == "B"
    assert read_vote('{"vote": "Abstain"}') == "abstain"


def test_the_markdown_form_gives_low_notes_and_its_other_fields():
    reply = "**Vote:** B\n**Confidence:** Medium\n**Reasoning:** Light.\n**Concerns:** No joins"
    ballot = read_ballot(reply, OPTIONS)
    assert (ballot.confidence, ballot.reasoning) == ("medium", "Light.")
    assert [(c.option, c.severity, c.text) for c in ballot.concerns] == [("B", "low", "No joins")]


def test_escapes_spelt_in_json_are_cleaned():
    ballot = read_ballot('{"vote": "A", "reasoning": "\\u001b[2J \\ud800"}', OPTIONS)
    assert ballot.reasoning == "␛[2J \ufffd"


@pytest.mark.parametrize(
    ("stated", "level"),
    [
        ("Very high", "high"),
        (0.8, "high"),
        (7, "medium"),
        ("40%", "low"),
        ("low|medium|high", None),
        (None, None),
    ],
)
def test_confidence_is_a_word_or_a_number_on_any_usual_scale(stated, level):
    assert read_ballot(block(vote="A", confidence=stated), OPTIONS).confidence == level


def test_a_seat_may_vote_for_the_first_new_option_that_it_adds():
    reply = block(vote="new", options=["mongodb", "Redis", "Files"])
    ballot = read_ballot_with_option(reply, OPTIONS, [])
    assert (ballot.vote, ballot.proposal.title) == ("D", "Redis")
    assert read_vote(reply) is None
