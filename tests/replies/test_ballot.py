import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roundtable_tui.replies import formats
from roundtable_tui.replies.ballot import read_ballot
from roundtable_tui.replies.prose import UnreadableReply, extract_preview, extract_prose
from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, block, debate, seat_table

CASES = json.loads(Path(__file__).with_name("replies.json").read_text())
OPTIONS = CASES["options"]


def vote_in(reply, options=OPTIONS):
    try:
        return read_ballot(reply, options).vote
    except UnreadableReply:
        return None


@pytest.mark.parametrize("case", CASES["replies"], ids=lambda case: case["name"])
async def test_each_kind_of_reply_gives_its_vote_or_none_over_the_wire(case):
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
    assert (ballot and ballot.vote) == case["vote"]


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
    assert vote_in(reply) == "B"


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
    assert vote_in(reply) is None


def test_a_title_may_be_a_letter_and_a_seat_may_abstain():
    assert vote_in('{"vote": "C"}', {"A": "C", "B": "C++"}) == "A"
    assert vote_in('{"vote": "C++"}', {"A": "C", "B": "C++"}) == "B"
    assert vote_in('{"vote": "Abstain"}') == "abstain"


def test_a_sloppy_concern_is_never_lost_or_softened():
    concerns = [
        {"option": "MongoDB", "severity": "CRITICAL", "text": "Loses writes"},
        {"option": "C", "severity": "worrying", "text": "One writer"},
        {"option": "all", "severity": "high", "text": "No backups"},
        "A plain remark",
    ]
    read = read_ballot(block(vote="A", concerns=concerns), OPTIONS).concerns
    assert {(each.option, each.severity, each.text) for each in read} == {
        ("B", "high", "Loses writes"),
        ("C", "medium", "One writer"),
        *((option, "high", "No backups") for option in OPTIONS),
        ("A", "low", "A plain remark"),
    }


LEAK = {"severity": "high", "text": "It leaks"}
VETO = block(vote="B", concerns=[{"option": "A", **LEAK}])


@pytest.mark.parametrize(
    "reply",
    [
        block(vote="B", concerns={"A": LEAK}),
        block(vote="B", concerns={"A": [LEAK], "B": []}),
        block(vote="B", concerns=[{"option": "A", "concerns": [LEAK]}]),
        block(vote="B", concerns=[{"option": "A", "level": "high", "risk": "It leaks"}]),
        block(vote="B", concerns=["A: high - it leaks"]),
        block(vote="B", concern={"option": "A", **LEAK}),
        block(vote="B") + "\n" + block(concerns=[{"option": "A", **LEAK}]),
        VETO + '\nFinal answer:\n{"vote": "B"}',
        VETO + "\n**Vote:** A",
    ],
)
def test_a_veto_is_heard_in_any_shape(reply):
    assert [(c.option, c.severity) for c in read_ballot(reply, OPTIONS).concerns] == [("A", "high")]


def test_a_concern_against_all_of_many_options_reaches_each():
    options = {letter: f"Design {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUV"}
    ballot = read_ballot(block(vote="A", concerns=[{"option": "all", **LEAK}]), options)
    assert [each.option for each in ballot.concerns] == list(options)


@pytest.mark.parametrize(
    ("violates", "rules"),
    [
        (["Timeline", "pii"], {"Timeline", "pii"}),
        ("Timeline, pii", {"Timeline", "pii"}),
        ("policy: Password-Hashing", {"password_hashing"}),
    ],
)
async def test_every_rule_that_a_concern_names_is_held_against_the_option(violates, rules):
    charter = {
        "policies": [{"id": id, "rule": "Keep to it."} for id in ("password_hashing", "pii")],
        "constraints": [{"name": "Timeline"}],
    }
    reply = block(vote="A", concerns=[{"option": "A", **LEAK, "violates": violates}])
    with MockServer(Seats({"sam": reply}, review=block(accepted=False))) as server:
        seat_table(server, constitution=charter)
        _, session = await debate()
    assert {each.violates for each in session.topic.concerns.values()} == rules
    assert session.outcome == "halted"


def test_the_markdown_form_gives_low_notes_and_its_other_fields():
    reply = "**Vote:** B\n**Confidence:** Medium\n**Reasoning:** Light.\n**Concerns:** No joins"
    ballot = read_ballot(reply, OPTIONS)
    assert (ballot.confidence, ballot.reasoning) == ("medium", "Light.")
    assert [(c.option, c.severity, c.text) for c in ballot.concerns] == [("B", "low", "No joins")]


def test_the_example_copied_back_is_no_mitigation():
    with pytest.raises(UnreadableReply, match="no text"):
        formats.answer("mitigation").read(block(response="mitigation", text="…"))


def test_escapes_spelt_in_json_are_cleaned():
    ballot = read_ballot('{"vote": "A", "reasoning": "\\u001b[2J \\ud800"}', OPTIONS)
    assert ballot.reasoning == "␛[2J \ufffd"


def test_prose_hides_the_block_even_while_it_arrives():
    reply = "Use B.\n\n```json\n" + json.dumps({"vote": "B", "reasoning": "It fits."}) + "\n```"
    assert {
        extract_prose(reply[:end]) for end in range(reply.index("json") + 4, len(reply) + 1)
    } == {"Use B."}
    assert "pool" in extract_prose('Set this:\n```json\n{"pool": 10}\n```')
    assert extract_preview('{"reasoning": "It fits so f') == "It fits so f"


PARTS = st.sampled_from(
    [
        *("{", "}", "[", "]", '"', "'", "\\", ":", ",", "\n", " ", ">", "1", "null", "A", "B"),
        *("```", "```json\n", "<think>", "</think>", "**Vote:**", "//"),
        *(f'"{key}":' for key in ("vote", "concerns", "options", "response", "steps", "scores")),
        *('"accepted":', '"A"', '{"vote":"A",', '"severity":', '"option":', '"confidence":'),
    ]
)
FORMS = [
    formats.ballot_with_option(OPTIONS, ["Timeline"]),
    formats.proposals(1, 5, may_ask=True),
    formats.answer("mitigation"),
    formats.review(),
    formats.plan(),
    formats.likeness(["a", "b"]),
]
KEYS = "vote concerns options title response text accepted steps scores a b score option severity"
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from(["A", "high", "", "1"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


@given(st.lists(PARTS | st.text(max_size=4), max_size=40).map("".join) | VALUES.map(json.dumps))
def test_any_reply_is_read_or_called_unreadable(reply):
    assert isinstance(extract_preview(reply), str)
    for form in FORMS:
        try:
            reading = form.read(reply)
        except UnreadableReply:
            continue
        assert reading == type(reading).model_validate_json(reading.model_dump_json())
