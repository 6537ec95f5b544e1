import pytest

from roundtable_tui.replies.ballot import read_ballot
from tests.support.mock_server import MockServer
from tests.support.table import Seats, block, debate, seat_table

OPTIONS = {"A": "PostgreSQL", "B": "MongoDB", "C": "SQLite"}
LEAK = {"severity": "high", "text": "It leaks"}
VETO = block(vote="B", concerns=[{"option": "A", **LEAK}])


def test_a_sloppy_concern_is_never_lost_or_softened():
    concerns = [
        {"option": "MongoDB", "severity": "CRITICAL", "text": "Loses writes"},
        {"option": "C", "severity": "worrying", "text": "One writer"},
        {"option": "all", "severity": "high", "text": "No backups"},
        "A plain remark",
    ]
    raised = read_ballot(block(vote="A", concerns=concerns), OPTIONS).concerns
    assert {(each.option, each.severity, each.text) for each in raised} == {
        ("B", "high", "Loses writes"),
        ("C", "medium", "One writer"),
        *((option, "high", "No backups") for option in OPTIONS),
        ("A", "low", "A plain remark"),
    }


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
def test_a_veto_is_read_in_any_layout(reply):
    raised = read_ballot(reply, OPTIONS).concerns
    assert [(each.option, each.severity) for each in raised] == [("A", "high")]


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
    constitution = {
        "policies": [{"id": id, "rule": "Keep to it."} for id in ("password_hashing", "pii")],
        "constraints": [{"name": "Timeline"}],
    }
    reply = block(vote="A", concerns=[{"option": "A", **LEAK, "violates": violates}])
    with MockServer(Seats({"sam": reply}, review=block(accepted=False))) as server:
        seat_table(server, constitution=constitution)
        _, session = await debate()
    assert {each.violates for each in session.topic.concerns.values()} == rules
    assert session.outcome == "halted"


def test_the_most_serious_concerns_are_kept_when_there_are_too_many():
    notes = [f"Note {number}" for number in range(30)]
    broken_rule = {"option": "A", "severity": "low", "text": "It logs names", "violates": "pii"}
    reply = block(vote="A", concerns=[*notes, {"option": "A", **LEAK}, broken_rule])
    raised = read_ballot(reply, OPTIONS, ["pii"]).concerns
    assert [each.text for each in raised] == ["It logs names", "It leaks", *notes[:18]]
