import re

import pytest

from roundtable_tui.config.algorithms.load import load_algorithm
from roundtable_tui.errors import InputError
from roundtable_tui.session.events import Judged
from roundtable_tui.workflows import user_actions
from tests.support.mock_server import MockServer, Reply
from tests.support.table import (
    Seats,
    act,
    ballot,
    block,
    calls,
    concern,
    debate,
    proposals,
    seat_table,
    task_of,
)

SPLIT = {"sam": "A", "jordan": "B", "robin": "C"}
OBJECTION = block(response="objection", text="That cannot happen.")
REFUSAL = block(accepted=False, text="Not enough.")
DENIED = Reply(status=401, error="invalid key")


@pytest.fixture
def server():
    with MockServer(Seats()) as server:
        seat_table(server)
        yield server


def verdicts(session):
    return [(e.verdict.outcome, e.verdict.next) for e in session.log if isinstance(e, Judged)]


async def test_an_open_question_is_drafted_framed_and_voted_on(server):
    server.answer = Seats({"robin": "B"}, prose=lambda call: f"Draft by {call.model[::-1]}.")
    _, session = await debate(options=())
    assert [task_of(call) for call in server.calls] == [
        *["prose"] * 3,
        "options",
        *["ballot"] * 3,
        "write_up",
    ]
    assert session.topic.decision.title == "PostgreSQL"
    assert session.topic.verdict.dissent == {"Robin": "B"}
    assert re.findall(r"Draft by (\w+)", calls(server, "ballot", "sam")[0].prompt) == ["mas"]
    assert len(re.findall("Draft by", calls(server, "options")[0].prompt)) == 3


async def test_seats_see_no_name_model_or_ballot_of_the_open_round(server):
    seat_table(server, {"security": ["sam", "noor"], "data": ["jordan"]}, lab={"concurrency": 1})
    server.answer = Seats({"sam": "A", "noor": "A", "jordan": ["B", "A"]})
    await debate()
    first, second = server.calls[:3], server.calls[3:]
    assert not any("fits best" in call.prompt for call in first)
    assert all("A fits best" in call.prompt and "B fits best" in call.prompt for call in second)
    for call in server.calls:
        assert not re.search(r"Sam|Noor|Jordan|lab/|\d of \d", call.system + call.prompt)


async def test_each_seat_has_its_own_order_of_options_in_every_round(server):
    names = [f"m{letter}" for letter in "abcdefghijkl"]
    seat_table(server, {"review": names})
    server.answer = Seats({name: ["ABC"[index % 3], "A"] for index, name in enumerate(names)})
    await debate()
    orders = {
        name: {
            tuple(re.findall(r"^([A-C]): \w+$", c.prompt, re.M))
            for c in calls(server, "ballot", name)
        }
        for name in names
    }
    assert all(len(seen) == 1 for seen in orders.values())
    assert len(set.union(*orders.values())) > 1


async def test_a_split_is_revoted_then_moderated_then_escalated(server):
    server.answer = Seats(SPLIT, options=proposals("A bit of each"))
    _, session = await debate()
    assert verdicts(session) == [("open", "revote"), ("open", "moderate"), ("escalated", None)]
    assert session.topic.options["D"].title == "A bit of each"
    assert all("D: A bit of each" in call.prompt for call in server.calls[-3:])


async def test_continue_starts_the_count_of_unresolved_rounds_again(server):
    server.answer = Seats(SPLIT)
    id, _ = await debate()
    session = await act(id, user_actions.continue_topic)
    assert (len(session.topic.rounds), session.outcome) == (6, "escalated")


async def test_silence_carries_a_signal_until_the_person_speaks(server):
    server.answer = Seats({"sam": ["A", DENIED], "jordan": ["B", "A"], "robin": "C"})
    id, session = await debate()
    assert (session.outcome, session.topic.verdict.carried) == ("decided", ("Sam",))
    session = await act(id, user_actions.reopen, "It must run offline.")
    assert session.outcome == "escalated"
    assert session.topic.verdict.absent == ("Sam",)
    assert "It must run offline." in calls(server, "ballot", "robin")[-1].prompt


async def test_a_mitigation_becomes_a_condition_that_reaches_the_next_topic(server):
    server.answer = Seats({"sam": ballot("B", concern("A"), concern("C", text="Elsewhere."))})
    id, session = await debate()
    assert [each.text for each in session.topic.verdict.conditions] == ["Take nightly backups."]
    assert [call.model != "sam" for call in calls(server, "exchange")] == [True]
    server.answer = Seats()
    session = await act(id, user_actions.open_topic, "Which driver?", ["psycopg", "asyncpg"])
    assert session.topic.number == 2
    assert re.search("PostgreSQL.*Take nightly backups", server.calls[-1].prompt)


async def test_an_unanswered_review_escalates_and_is_asked_again_on_continue(server):
    reviews = [DENIED, block(accepted=True)]
    server.answer = Seats({"sam": ballot("B", concern("A"))}, review=reviews)
    id, session = await debate(algorithm="security_first_veto")
    assert session.outcome == "escalated"
    assert (await act(id, user_actions.continue_topic)).outcome == "decided"


async def test_repeating_a_concern_does_not_restart_its_count(server):
    again = concern("A", text="Reworded.", repeats="c1")
    votes = {"sam": [ballot("B", concern("A")), ballot("B", concern("A"), again)]}
    server.answer = Seats(votes, exchange=OBJECTION, review=REFUSAL)
    id, _ = await debate()
    session = await act(id, user_actions.add_message, "Think again.")
    assert (list(session.topic.concerns), session.outcome) == (["c1"], "escalated")
    assert len(calls(server, "exchange")) == 2


async def test_a_veto_needs_a_written_reason_and_outlives_a_switch(server):
    server.answer = Seats({"sam": ballot("B", concern("A"))}, review=REFUSAL)
    id, session = await debate(algorithm="security_first_veto")
    assert session.outcome == "halted"
    await act(id, user_actions.switch_algorithm, load_algorithm("comprehensive_synthesis"))
    server.answer = Seats()
    assert (await act(id, user_actions.continue_topic)).outcome == "halted"
    with pytest.raises(InputError, match="written reason"):
        await act(id, user_actions.choose, "A", " ")
    session = await act(id, user_actions.choose, "postgresql", "We accept the risk.")
    assert (session.outcome, session.topic.verdict.ruled) == ("decided", True)
    assert session.topic.rounds[0].verdict.outcome == "halted"


async def test_a_policy_is_shown_to_its_panel_and_outranks_the_vote(server):
    policy = {"id": "hashing", "trigger": "security_panel", "rule": "Hash with argon2."}
    seat_table(server, constitution={"policies": [policy]})
    violation = concern("A", "low", violates="hashing")
    server.answer = Seats({"sam": ballot("A", violation)}, exchange=OBJECTION)
    _, session = await debate()
    assert [call.model for call in calls(server, "ballot") if "argon2" in call.prompt] == ["sam"]
    assert session.outcome == "halted"


async def test_the_moderator_may_ask_questions_once(server):
    asking = block(questions=["How many users?"])
    server.answer = Seats(options=[asking, asking, proposals("PostgreSQL")])
    id, session = await debate(options=())
    assert (session.outcome, session.topic.questions) == ("escalated", ("How many users?",))
    session = await act(id, user_actions.add_message, "About forty.")
    assert session.outcome == "decided"
    assert sum("About forty." in call.prompt for call in calls(server, "prose")) == 3


async def test_a_failed_moderator_is_named_and_another_model_frames(server):
    framing = lambda call: DENIED if call.model == "chair" else proposals("PostgreSQL")  # noqa: E731
    server.answer = Seats(options=framing)
    _, session = await debate(options=())
    assert session.outcome == "decided"
    assert "invalid key" in session.topic.failures()["Moderator"]


@pytest.mark.parametrize("options", [(), ("Yes", "No")])
async def test_when_every_seat_fails_the_run_stops_and_can_be_resumed(server, options):
    server.answer = DENIED
    id, session = await debate(options=options)
    assert (session.outcome, len(server.calls)) == ("failed", 3)
    server.answer = Seats()
    session = await act(id, user_actions.continue_topic)
    assert (session.outcome, len(session.topic.rounds)) == ("decided", 1)


async def test_one_answer_among_failures_is_not_agreement(server):
    server.answer = Seats({"jordan": DENIED, "robin": DENIED})
    _, session = await debate()
    assert (session.outcome, session.topic.verdict.option) == ("escalated", None)


async def test_the_person_may_write_their_own_answer_or_defer(server):
    server.answer = Seats(SPLIT)
    id, _ = await debate()
    with pytest.raises(InputError, match="no option Z"):
        await act(id, user_actions.choose, "Z")
    assert (await act(id, user_actions.defer)).outcome == "deferred"
    session = await act(id, user_actions.choose, "Flat files")
    assert (session.topic.decision.id, session.topic.decision.title) == ("E", "Flat files")


async def test_a_seats_prompt_stays_bounded_over_many_rounds(server):
    def new_worry(call):
        return ballot("A", concern("B", text=f"Risk {len(server.calls)}. " * 40))

    server.answer = Seats(dict.fromkeys(SPLIT, new_worry))
    id, _ = await debate()
    sizes = []
    for _ in range(14):
        await act(id, user_actions.continue_topic)
        sizes.append(len(server.calls[-1].prompt))
    assert max(sizes[9:]) <= sizes[9] * 1.02
