"""A question with several decisions, through the real engine and seats on loopback."""

import re

import pytest

from roundtable_tui.errors import InputError
from roundtable_tui.workflows import user_actions
from tests.support.mock_server import MockServer, Reply
from tests.support.table import (
    Seats,
    act,
    ballots,
    block,
    calls,
    concern,
    debate,
    parts,
    seat_table,
    task_of,
)

SEATS = ("sam", "jordan", "robin")
TWO_PARTS = parts("Cache?", "Queue?")
AGREED = ballots({1: "A", 2: "B"})


@pytest.fixture
def server():
    with MockServer(Seats()) as server:
        seat_table(server, limits={"retries": 0})
        yield server


def states(session):
    return [part.state for part in session.topic.parts]


async def split_debate(server, votes=(), algorithm=None, options=TWO_PARTS, **tasks):
    server.answer = Seats(dict.fromkeys(SEATS, AGREED) | dict(votes), options=options, **tasks)
    return await debate(options=(), split=True, algorithm=algorithm)


async def vetoed_second_part(server):
    veto = ballots({1: "A", 2: "A"}, {2: [concern("B")]})
    conceded = block(response="concede", text="It is true.")
    return await split_debate(server, {"sam": veto}, "security_first_veto", exchange=conceded)


@pytest.mark.parametrize("count", [2, 8])
async def test_each_part_is_judged_alone_and_costs_no_further_call(server, count):
    numbers = range(1, count + 1)
    votes = dict.fromkeys(SEATS, ballots({number: "AB"[number % 2] for number in numbers}))
    framing = parts(*(f"Question {number}?" for number in numbers))
    _, session = await split_debate(server, votes, options=framing)
    assert session.topic.decision.title == "; ".join(["No", "Yes"] * (count // 2))
    assert len(server.calls) == 3 + 1 + 3 + 1
    assert session.topic.write_up


async def test_a_script_gets_one_decision_unless_it_asks_for_parts(server):
    await debate(options=())
    assert '"parts"' not in calls(server, "options")[0].prompt


async def test_those_with_a_stake_decide_but_a_part_left_out_is_silence(server):
    abstains = ballots({1: "A", 2: "abstain"})
    _, session = await split_debate(server, {"sam": abstains, "jordan": abstains})
    assert states(session) == ["decided", "decided"]

    leaves_out = ballots({1: "A"})
    _, session = await split_debate(server, {"sam": leaves_out, "jordan": leaves_out})
    assert states(session) == ["decided", "escalated"]
    assert session.topic.parts[1].verdict.absent == ("Sam", "Jordan")
    assert (session.outcome, session.topic.write_up) == ("escalated", None)


async def test_a_failed_seat_is_absent_from_every_part(server):
    _, session = await split_debate(server, {"sam": Reply(status=401, error="invalid key")})
    assert [part.verdict.absent for part in session.topic.parts] == [("Sam",), ("Sam",)]


async def test_only_the_undecided_part_is_voted_on_again(server):
    first = {"sam": "A", "jordan": "B", "robin": "abstain"}
    votes = {seat: [ballots({1: "A", 2: vote}), ballots({2: "B"})] for seat, vote in first.items()}
    _, session = await split_debate(server, votes)
    assert [len(part.rounds) for part in session.topic.parts] == [1, 2]
    assert session.outcome == "decided"
    prompt = calls(server, "ballot")[-1].prompt
    assert re.findall(r"Part (\d)\. To decide", prompt) == ["2"]
    assert "Cache? → Yes" in prompt


async def test_one_call_answers_the_concerns_of_every_part(server):
    raised = {1: [concern("A", text="It leaks.")], 2: [concern("B", text="It stalls.")]}
    answers = [
        {"concern": "c1", "response": "mitigation", "text": "Encrypt it."},
        {"concern": "c2", "response": "mitigation", "text": "Time it out."},
    ]
    _, session = await split_debate(
        server,
        {"sam": ballots({1: "A", 2: "B"}, raised)},
        "security_first_veto",
        exchange=block(answers=answers),
    )
    conditions = [[each.text for each in part.verdict.conditions] for part in session.topic.parts]
    assert conditions == [["Encrypt it."], ["Time it out."]]
    assert (len(calls(server, "exchange")), len(calls(server, "review"))) == (1, 1)


async def test_a_veto_halts_its_own_part_and_a_ruling_on_it_needs_a_reason(server):
    id, session = await vetoed_second_part(server)
    assert (session.outcome, states(session)) == ("halted", ["decided", "halted"])
    with pytest.raises(InputError, match="written reason"):
        await act(id, user_actions.choose, "2:B")
    with pytest.raises(InputError, match="parts 1 to 2"):
        await act(id, user_actions.choose, "3:A")

    server.calls.clear()
    session = await act(id, user_actions.choose, "2:A")
    assert session.topic.decision.id == "1:A, 2:A"
    assert [task_of(call) for call in server.calls] == ["write_up"]


async def test_reopening_a_part_keeps_the_others_and_withdraws_the_write_up(server):
    id, _ = await split_debate(server, write_up="First.")
    server.answer = Seats(dict.fromkeys(SEATS, ballots({2: "A"})), write_up="Second.")
    session = await act(id, user_actions.reopen, "2:")
    assert (states(session), session.topic.write_up) == (["decided", "reopened"], None)
    session = await act(id, user_actions.add_message, "The queue is free.")
    assert (session.topic.decision.id, session.topic.write_up.text) == ("1:A, 2:A", "Second.")
    assert len(session.topic.parts[0].rounds) == 1
