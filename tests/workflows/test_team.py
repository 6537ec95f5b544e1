"""The team cycle, through the real engine, git and a subprocess that implements."""

import shutil

from roundtable_tui.reports.result.session import session_result
from roundtable_tui.reports.text.summary import topic_card
from roundtable_tui.workflows import user_actions
from tests.support import repository
from tests.support.mock_server import Reply
from tests.support.repository import (
    BUILD_OPTIONS,
    FIVE_SEATS,
    building_seats,
    commit_subjects,
    plan_reply,
    run_workflow,
    session_branches,
)
from tests.support.table import act, block, calls, proposals, write_settings

agent, server = repository.agent, repository.server
DOWN = Reply(status=401, error="invalid key")
ACCEPT, REFUSE = block(accepted=True), block(accepted=False, text="Add a test.")


def speakers(server, task="ballot"):
    return [call.model for call in calls(server, task)]


async def test_the_pass_ends_at_four_of_five_and_the_fifth_is_no_failure(server):
    id, session = await run_workflow("team", seats=FIVE_SEATS)
    result = session_result(id, session)
    assert speakers(server) == ["ann", "bob", "cy", "di"]
    assert "A fits best." in calls(server, "ballot")[1].prompt
    assert (result["outcome"], result["absent"], len(result["not_asked"])) == ("decided", [], 1)
    assert "Failed" not in topic_card(session, session.topic).lists


async def test_a_short_pass_does_not_lose_consensus(server):
    # Three signals stand from the first pass. The second ends with its first speaker.
    server.answer = building_seats({"ann": ["B", "A"], "bob": "B"})
    id, session = await run_workflow("team", seats=FIVE_SEATS, **BUILD_OPTIONS)
    result = session_result(id, session)
    assert speakers(server) == ["ann", "bob", "cy", "di", "ed", "ann"]
    assert (result["option"], result["build"]["result"]) == ("A", "done")
    assert [row["error"] for row in result["carried"]] == [None] * 4


async def test_a_seat_that_falls_silent_keeps_its_signal(server):
    server.answer = building_seats(
        {"ann": ["A", DOWN], "bob": ["A", DOWN], "di": ["B", "A"], "ed": "B"}
    )
    _, session = await run_workflow("team", seats=FIVE_SEATS)
    assert (session.topic.decision.id, len(session.topic.rounds)) == ("A", 2)


async def test_three_signals_and_two_abstentions_are_no_consensus(server):
    server.answer = building_seats({"di": "abstain", "ed": "abstain"})
    _, session = await run_workflow("team", seats=FIVE_SEATS, **BUILD_OPTIONS)
    assert (session.outcome, session.branch) == ("escalated", None)


async def test_a_second_and_a_third_feature_are_built_on_the_same_branch(server, project):
    features = ["Search", "Export", "Themes"]
    server.answer = building_seats(
        options=[proposals(each) for each in features], plan=[plan_reply(each) for each in features]
    )
    id, session = await run_workflow("team", seats=FIVE_SEATS, cycles=3, **BUILD_OPTIONS)
    assert (commit_subjects(project, id), session_branches(project)) == (
        features,
        [f"roundtable/{id}"],
    )
    # Each discussion starts with no signals, and is told what is built.
    assert len(speakers(server)) == 12
    built = calls(server, "options")[2].prompt.partition("## Already built")[2]
    assert "Search: Use Search. (work.txt)" in built and "Export" in built
    assert topic_card(session, session.topic).lists["Already on the branch"] == features[:2]


async def test_the_task_is_what_was_agreed_whatever_its_words(server, agent):
    offered = proposals("Jest tests and error recovery", "Frobnicate the żółw")
    votes = dict.fromkeys(("ann", "bob", "cy", "di"), block("Tests! Cache! Errors!", vote="B"))
    server.answer = building_seats(votes, options=offered)
    await run_workflow("team", seats=FIVE_SEATS, **BUILD_OPTIONS)
    for prompt in (calls(server, "plan")[0].prompt, agent.prompts[0]):
        assert "Use Frobnicate the żółw." in prompt and "Jest" not in prompt


async def test_a_later_speaker_may_add_the_option_that_wins(server):
    adding = block(vote="new", options=[{"title": "Four", "description": "A better one."}])
    server.answer = building_seats({"bob": adding, "cy": "D", "di": "D", "ed": "D"})
    _, session = await run_workflow("team", seats=FIVE_SEATS)
    decision = session.topic.decision
    assert (decision.title, decision.by) == ("Four", session.table.seats[1].name)


async def test_the_others_review_in_turn_and_requests_go_back_to_the_lead(server, agent):
    server.answer = building_seats(review=[ACCEPT, REFUSE, ACCEPT])
    _, session = await run_workflow("team", seats=FIVE_SEATS, **BUILD_OPTIONS)
    assert speakers(server, "review") == ["bob", "cy", "di", "ed"] * 2
    assert server.peak_streams == 1
    assert "+more" in calls(server, "review")[0].prompt
    assert "Add a test." in agent.prompts[1]
    assert session.topic.build.ending.result == "done"


async def test_after_three_returns_the_person_decides(server, agent):
    server.answer = building_seats(review=lambda call: REFUSE if call.model == "cy" else ACCEPT)
    id, session = await run_workflow("team", seats=FIVE_SEATS, cycles=2, **BUILD_OPTIONS)
    assert (session.outcome, len(agent.prompts), len(session.topics)) == ("escalated", 4, 1)
    session = await act(id, user_actions.choose, "accept")
    assert session.topics[0].build.ending.result == "done"
    assert (len(session.topics), session.needs_approval, len(agent.prompts)) == (2, True, 4)


async def test_a_reviewers_silence_is_not_approval(server):
    server.answer = building_seats(review=[DOWN, ACCEPT])
    _, session = await run_workflow("team", seats=FIVE_SEATS, **BUILD_OPTIONS)
    assert session.outcome == "escalated"
    assert "gave no review" in session.build.escalation.reason


async def test_a_lead_that_is_an_agent_cli_implements_where_it_can(server, agent, project):
    reply = block(vote="A", options=[{"title": "One"}], summary="Small.", steps=["Write it"])
    agent.harnesses["agent"]["command"] = ["sh", "-c", 'printf "%s" "$0"', reply]
    write_settings(server, harnesses=agent.harnesses)
    id, _ = await run_workflow("team", seats=("agent", *FIVE_SEATS[1:]), yes=True)
    assert commit_subjects(project, id) == ["Write it"]
    shutil.rmtree(project / ".git")
    _, session = await run_workflow("team", seats=("agent", *FIVE_SEATS[1:]), yes=True)
    assert session.topic.build.ending.result == "planned"
