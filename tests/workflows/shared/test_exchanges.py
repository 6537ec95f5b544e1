"""Vetoes from raising to lifting, through the real engine and seats on loopback."""

import pytest

from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.errors import InputError
from roundtable_tui.workflows import user_actions
from tests.support.mock_server import Reply
from tests.support.table import (
    Seats,
    act,
    ballot,
    block,
    calls,
    concern,
    debate,
    seat_table,
)

VETO = "security_first_veto"
OBJECTS_TO_A = ballot("B", concern("A"))
DOWN = Reply(status=503, error="overloaded")
REFUSAL = block(accepted=False, text="Only with encryption at rest.")
ACCEPTANCE = block(accepted=True, text="Encrypt at rest, with managed keys.")


def conditions(session):
    return [condition.text for condition in session.topic.verdict.conditions]


async def halted_session(server, *later_reviews):
    server.answer = Seats({"sam": OBJECTS_TO_A}, review=[REFUSAL, *later_reviews])
    id, session = await debate(algorithm=VETO)
    assert session.outcome == "halted"
    return id


async def test_backers_that_fail_have_not_objected_and_are_asked_again(server):
    server.answer = Seats({"sam": OBJECTS_TO_A}, exchange=DOWN)
    id, session = await debate(algorithm=VETO)
    assert sorted(call.model for call in calls(server, "exchange")) == ["jordan", "robin"]
    assert (session.outcome, session.topic.concerns["c1"].exchanges) == ("failed", ())
    assert all("overloaded" in session.topic.failures()[seat] for seat in ("Jordan", "Robin"))

    server.answer = Seats()
    session = await act(id, user_actions.continue_topic)
    assert (session.outcome, conditions(session)) == ("decided", ["Take nightly backups."])
    assert len(calls(server, "ballot")) == 3


async def test_a_concession_takes_the_rows_action_at_once(server):
    server.answer = Seats({"sam": OBJECTS_TO_A}, exchange=block(response="concede"))
    _, session = await debate()
    assert (session.outcome, len(calls(server, "exchange"))) == ("escalated", 1)
    assert "is conceded" in session.topic.verdict.reason


async def test_a_mitigation_that_its_raiser_never_saw_says_so(server):
    server.answer = Seats({"sam": OBJECTS_TO_A})
    _, session = await debate()
    [condition] = session.topic.verdict.conditions
    assert condition.caveat == "mitigated, not reviewed by security"


async def test_the_raiser_lifts_its_veto_on_the_users_terms(server):
    id = await halted_session(server, ACCEPTANCE)
    session = await act(id, user_actions.add_message, "We will encrypt at rest.")
    appeal = calls(server, "review")[-1]
    assert appeal.model == "sam"
    assert "Only with encryption at rest." in appeal.prompt
    assert "We will encrypt at rest." in appeal.prompt
    assert (session.outcome, session.topic.verdict.ruled) == ("decided", False)
    [terms] = conditions(session)
    assert "We will encrypt at rest." in terms and "with managed keys" in terms

    session = await act(id, user_actions.reopen, "Think about cost too.")
    assert (session.outcome, conditions(session)) == ("decided", [terms])
    assert len(calls(server, "review")) == 2


async def test_a_refused_appeal_leaves_the_veto_and_can_be_made_again(server):
    id = await halted_session(server, block(accepted=False, text="Name the cipher."), ACCEPTANCE)
    assert (await act(id, user_actions.add_message, "Go ahead.")).outcome == "halted"
    assert (await act(id, user_actions.continue_topic)).outcome == "halted"
    assert len(calls(server, "review")) == 2
    assert (await act(id, user_actions.add_message, "AES-256.")).outcome == "decided"
    assert "Name the cipher." in calls(server, "review")[-1].prompt


async def test_a_raiser_that_fails_lifts_nothing(server):
    id = await halted_session(server, DOWN, ACCEPTANCE)
    assert (await act(id, user_actions.add_message, "We will encrypt.")).outcome == "halted"
    assert (await act(id, user_actions.continue_topic)).outcome == "decided"


async def test_a_veto_stands_while_its_panel_is_down(server):
    id = await halted_session(server)
    server.answer = Seats({"sam": DOWN})
    assert (await act(id, user_actions.add_message, "We will encrypt.")).outcome == "halted"
    with pytest.raises(InputError, match="written reason"):
        await act(id, user_actions.choose, "A")


async def test_a_veto_from_an_earlier_algorithm_can_be_lifted(server):
    id = await halted_session(server, ACCEPTANCE)
    await act(id, user_actions.switch_algorithm, load_algorithm("comprehensive_synthesis"))
    server.answer.votes["sam"] = "A"
    assert (await act(id, user_actions.add_message, "We will encrypt.")).outcome == "decided"


@pytest.mark.parametrize(("drop", "kept"), [(False, ["Take nightly backups."]), (True, [])])
async def test_an_override_keeps_what_was_offered_unless_it_is_dropped(server, drop, kept):
    id = await halted_session(server)
    session = await act(
        id, lambda session: user_actions.choose(session, "A", "Internal only", drop_conditions=drop)
    )
    assert (session.outcome, conditions(session)) == ("decided", kept)


async def test_a_compromise_that_the_veto_panel_never_saw_is_not_decided(server):
    votes = {
        "sam": [ballot("A", concern("B")), DOWN],
        "jordan": ["B", "B", "D"],
        "robin": ["C", "C", "D"],
    }
    server.answer = Seats(votes, options=block(options=[{"title": "MongoDB, again"}]))
    veto = {"from": ["security"], "then": "halt"}
    algorithm = {"extends": "democratic_majority", "cross_domain": {"concerns": [veto]}}
    seat_table(server, constitution={"consensus_algorithm": algorithm}, limits={"retries": 0})
    _, session = await debate()
    verdict = session.topic.verdict
    assert (verdict.outcome, verdict.option, verdict.carried) == ("escalated", "D", ("Sam",))
    assert "security must be heard on D" in verdict.reason


async def test_one_backer_answers_every_concern_and_each_raiser_sees_all_the_answers(server):
    raised = ballot("B", concern("A", text="It leaks."), concern("A", text="It stalls."))
    answers = [
        {"concern": "c1", "response": "mitigation", "text": "Encrypt it."},
        {"concern": "c2", "response": "mitigation", "text": "Time it out."},
    ]
    server.answer = Seats({"sam": raised}, exchange=block(answers=answers))
    _, session = await debate(algorithm=VETO)
    [_], [review] = calls(server, "exchange"), calls(server, "review")
    assert "Encrypt it." in review.prompt and "Time it out." in review.prompt
    assert conditions(session) == ["Encrypt it.", "Time it out."]


async def test_a_second_answer_is_written_beside_the_conditions_so_far(server):
    raised = ballot("B", concern("A", text="It leaks."), concern("A", text="It stalls."))
    answers = [
        {"concern": "c1", "response": "mitigation", "text": "Encrypt it."},
        {"concern": "c2", "response": "objection", "text": "It will not."},
    ]
    server.answer = Seats(
        {"sam": raised},
        exchange=[block(answers=answers), block(response="compromise", text="Time it out.")],
    )
    _, session = await debate()
    assert "conditions so far\n- Encrypt it." in calls(server, "exchange")[1].prompt
    assert conditions(session) == ["Encrypt it.", "Time it out."]


@pytest.mark.parametrize(("review", "outcome"), [(ACCEPTANCE, "decided"), (REFUSAL, "halted")])
async def test_an_amended_option_inherits_the_veto_until_its_raiser_lifts_it(
    server, review, outcome
):
    id = await halted_session(server)
    server.calls.clear()
    server.answer = Seats(dict.fromkeys(("sam", "jordan", "robin"), "D"), review=review)
    session = await act(id, user_actions.amend_option, "A", "Encrypt it at rest.")
    assert (session.outcome, session.topic.verdict.option) == (outcome, "D")
    assert {call.model for call in calls(server, "review")} == {"sam"}
    assert "Encrypt it at rest." in calls(server, "review")[0].prompt
