"""Questions to one seat and write-ups without the app, and the calls that they cost."""

import json

import pytest

from tests.support.commands import run_in_process
from tests.support.mock_server import MockServer, Reply
from tests.support.table import Seats, ballot, block, concern, seat_table

GIVEN = ("ask", "Which database?", "--option", "PostgreSQL", "--option", "MongoDB")
FIVE = {name: [name] for name in ("sam", "jordan", "robin", "noor", "kim")}
DOWN = Reply(status=503, error="overloaded")


@pytest.fixture(autouse=True)
def server():
    with MockServer(Seats()) as server:
        seat_table(server, limits={"retries": 0})
        yield server


def resume(*arguments):
    return run_in_process("resume", "last", *arguments)


def latest_result():
    return json.loads(run_in_process("sessions", "show", "last", "--json").stdout)


def without_usage(result):
    return {key: value for key, value in result.items() if key not in ("usage", "reply")}


def test_a_question_to_a_seat_costs_one_call_and_changes_nothing(server, project):
    (project / "load.md").write_text("We write 40 rows a second.")
    run_in_process(*GIVEN, "--file", "load.md")
    before = latest_result()
    server.calls.clear()
    server.answer = "Because of the joins."

    done = resume("--ask", "Why not MongoDB?", "--seat", "sam", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["reply"]) == (0, {"seat": "Sam", "text": server.answer})
    [call] = server.calls
    assert call.model == "sam" and "40 rows a second" in call.prompt
    assert without_usage(result) == without_usage(before)


def test_the_moderator_answers_by_default_and_never_opens_a_topic(server):
    run_in_process(*GIVEN)
    server.calls.clear()
    server.answer = block("That needs a vote.", needs_vote=True)
    done = resume("--ask", "And which cache?")
    assert (done.exit_code, done.stdout.startswith("That needs a vote.")) == (0, True)
    assert [call.model for call in server.calls] == ["chair"]
    result = latest_result()
    assert result["question"] == "Which database?"
    assert done.stderr.startswith(f"Session {result['session']}: Which database?\n")


def test_an_answer_exits_0_whatever_the_outcome(server):
    server.answer = Seats({"sam": "A", "jordan": DOWN, "robin": DOWN})
    assert run_in_process(*GIVEN).exit_code == 3
    server.answer = DOWN
    assert run_in_process(*GIVEN).exit_code == 1
    server.answer = "They were overloaded."
    server.calls.clear()
    done = resume("--ask", "What happened?", "--json")
    assert (done.exit_code, json.loads(done.stdout)["outcome"]) == (0, "failed")
    assert len(server.calls) == 1


def test_a_question_that_is_not_answered_fails_with_its_cause_and_the_decision_stands(server):
    run_in_process(*GIVEN)
    server.answer = DOWN
    done = resume("--ask", "Why?", "--seat", "Sam")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "Error: Sam did not answer." in done.stderr and "overloaded" in done.stderr
    reply = json.loads(resume("--ask", "Why?", "--json").stdout)["reply"]
    assert reply["text"] is None and "overloaded" in reply["error"]

    done = resume("--ask", "Why?", "--budget-tokens", "1")
    assert (done.exit_code, "would pass the budget" in done.stderr) == (3, True)
    seat_table(server, endpoints={}, model="gone/chair")
    assert resume("--ask", "Why?", "--budget-tokens", "1000000").exit_code == 1
    assert (latest_result()["outcome"], latest_result()["failed"]) == ("decided", [])


def test_what_a_seat_misses_of_a_question_marks_its_reply_and_not_the_decision(server, project):
    (project / "load.md").write_text("We write forty rows a second. " * 500)
    (project / "empty.md").write_text("")
    run_in_process(*GIVEN)
    server.answer = Reply("It will do.", usage=(300, 5))
    done = resume("--ask", "Will it do?", "--file", "load.md", "--file", "empty.md", "--json")
    result = json.loads(done.stdout)
    assert [item["path"] for item in result["reply"]["unseen"]] == ["empty.md", "The prompt"]
    assert result["unseen"] == [] and "cut the prompt" in done.stderr


def test_replies_are_found_by_search_and_reach_neither_the_spec_nor_recall(server):
    server.answer = Seats(prose="Use PostgreSQL, for its joins.\n\nStart with a walrus.")
    run_in_process(*GIVEN, "--write-up")
    spec = run_in_process("spec", "show").stdout
    server.answer = "Think of a zebra."
    resume("--ask", "Is it a quagga?", "--seat", "Sam")
    for word in ("walrus", "zebra", "quagga"):
        [row] = json.loads(run_in_process("sessions", "search", word, "--json").stdout)
        assert word in row["snippet"]
    assert run_in_process("spec", "show").stdout == spec

    server.answer = Seats()
    run_in_process("ask", "How is the database backed up?", "--option", "Nightly")
    prompt = server.calls[-1].prompt
    assert "In short: Use PostgreSQL, for its joins.\n" in prompt
    assert not any(word in prompt for word in ("walrus", "zebra", "quagga"))


def test_a_mistake_is_refused_before_any_call(server):
    run_in_process(*GIVEN)
    server.calls.clear()
    for arguments, message in [
        (("--ask", "Why?", "--seat", "Sma"), "no seat called 'Sma'"),
        (("--ask", " "), "The question is empty"),
        (("--seat", "Sam"), "--seat goes with --ask"),
        (("--ask", "Why?", "--say", "No."), "Give only one of"),
        (("--ask", "Why?", "--implement"), "--ask changes nothing"),
        (("--split",), "--split goes with --say"),
        (("--amend", "Z", "Add backups"), "There is no option Z"),
    ]:
        done = resume(*arguments)
        assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    done = run_in_process(*GIVEN, "--split")
    assert (done.exit_code, "cannot be split" in done.stderr) == (2, True)
    assert server.calls == []


@pytest.mark.parametrize(
    ("arguments", "calls"),
    [
        (("ask", "Which database?"), 12),
        (("ask", "Which database?", "--no-write-up"), 11),
        (GIVEN, 5),
        ((*GIVEN, "--write-up"), 6),
        ((*GIVEN[1:], "--write-up"), 6),
    ],
)
def test_the_calls_of_an_agreeing_table_of_five(server, arguments, calls):
    seat_table(server, FIVE)
    assert run_in_process(*arguments).exit_code == 0
    assert len(server.calls) == calls


def test_a_failed_write_up_leaves_the_decision_and_can_be_asked_for_again(server):
    server.answer = Seats(prose=DOWN)
    done = run_in_process(*GIVEN, "--write-up")
    assert done.exit_code == 0
    assert "starts the write-up" in done.stderr and done.stderr.endswith(" --write-up\n")
    server.calls.clear()
    server.answer = "Use PostgreSQL, for its joins."
    done = resume("--write-up")
    assert (done.exit_code, len(server.calls), "Write it up" in done.stderr) == (0, 1, False)


def test_an_amendment_goes_to_the_vote(server):
    server.answer = Seats(
        {"sam": [ballot("B", concern("A")), "C"], "jordan": ["A", "C"], "robin": ["A", "C"]},
        review=[block(accepted=False, text="No."), block(accepted=True, text="Yes.")],
    )
    assert run_in_process(*GIVEN, "--algorithm", "security_first_veto").exit_code == 3
    done = resume("--amend", "A", "Encrypt it at rest", "--json")
    assert done.exit_code == 0
    assert json.loads(done.stdout)["answer"] == "PostgreSQL, amended: Encrypt it at rest"
