"""Questions to one seat or to the moderator: where a message goes, and how its answer shows."""

import pytest

from roundtable_tui.session.records.table import Seat
from roundtable_tui.setup.run_options import RunOptions
from roundtable_tui.workflows.choices import split_address
from tests.support.app import SMALL, running_app
from tests.support.mock_server import Reply
from tests.support.records import TABLE, Record, mitigated
from tests.support.table import OPTIONS, Seats, ballot, block, task_of, write_settings


def asked_seats(server):
    return [call.model for call in server.calls if task_of(call) == "conversation"]


async def test_each_question_costs_one_call_and_can_be_read_again(server):
    answers = ["Because of **joins**.", Reply(status=401, error="invalid key"), "Nobody objected."]
    server.answer = Seats(conversation=answers)
    async with running_app("Which?", OPTIONS, size=SMALL) as user:
        await user.wait_until_idle()
        await user.wait_for_text("Ask the moderator, or one seat")
        await user.press(*"/ask jo", "tab", *"why?", "enter")
        await user.wait_for_text("You ask Jordan (data)", "› why?", "Because of joins.")
        await user.wait_until_idle()
        await user.press("ctrl+y")
        assert user.app.clipboard == "Because of **joins**."
        await user.send("Security, and you?")
        await user.wait_for_text("Sam could not answer", "invalid key", "Decided: A")
        await user.send("Did anyone object?")
        await user.wait_for_text("You ask Moderator", "Nobody objected.", "2 earlier, 1 failed")
        await user.wait_until_idle()
        assert asked_seats(server) == ["jordan", "sam", "chair"]
        assert len(server.calls) == 7
        await user.press("escape")
        await user.wait_until(lambda: "Nobody objected." not in user.text())
        await user.send("/conversation")
        await user.wait_for_text("Because of joins.", "Sam could not answer", "Nobody objected.")
        await user.press("escape", "ctrl+t")
        await user.wait_for_text("You ask Moderator", "Did anyone object?", "Nobody objected.")
        await user.press("escape")
        await user.send("/replay")
        await user.wait_for_dialog("Replay")
        await user.press("end")
        await user.wait_for_text("■ End", "Did anyone object?", "Nobody objected.")
        await user.press("home")
        await user.wait_until(lambda: "Did anyone object?" not in user.text())


async def test_an_answer_says_that_its_prompt_was_cut_though_the_debates_was_too(server, project):
    (project / "load.md").write_text("We write forty rows a second. " * 500)
    seats = Seats(conversation="It will do.")
    server.answer = lambda call: Reply(seats(call), usage=(300, 5))
    async with running_app("Which?", OPTIONS, files=["load.md"], write_up=False) as user:
        await user.wait_until_idle()
        assert user.topic.unseen
        await user.send("/ask Sam Will it do?")
        await user.wait_for_text("It will do.")
        await user.send("/conversation")
        await user.wait_for_dialog("LiveViewer")
        below_question = user.text().partition("Will it do?")[2]
        assert "Unseen The prompt" in below_question.partition("It will do.")[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Security, why?", ("Sam", "why?")),
        ("UX: is it usable? ", ("Alex", "is it usable?")),
        ("Security, cost and speed matter most.", None),
        ("Product: ship by May", None),
        ("@sam why?", ("Sam", "why?")),
        ("@Sam, see @notes.md", ("Sam", "see @notes.md")),
        ("sam why not a table?", ("Sam", "why not a table?")),
        ("Sam would you accept it", ("Sam", "would you accept it")),
        ("Sam would accept it, right?", None),
        ("@Sam.md says otherwise", None),
        ("@security holds the policy, right?", None),
    ],
)
def test_a_question_that_names_a_panel_or_a_handle_goes_to_its_seat(text, expected):
    address = split_address(mitigated().session, text)
    assert (address and (address[0].name, address[1])) == expected


def test_the_seat_that_objected_speaks_for_its_panel():
    noor = Seat(name="Noor", model="lab/m", panel="security")
    record = Record(table=TABLE.model_copy(update={"seats": (noor, *TABLE.seats)})).ask()
    assert split_address(record.session, "Security, why?")[0].name == "Noor"
    record.round("ABAAA", concern="Injection")
    assert split_address(record.session, "Security, why?")[0].name == "Sam"


async def test_the_moderator_or_the_user_opens_a_topic(server):
    server.answer = Seats(conversation=block("It goes to the table.", needs_vote=True))
    async with running_app("Which?", OPTIONS) as user:
        await user.wait_until_idle()
        await user.send("And for the logs?")
        await user.wait_for_text("2. And for the logs?", "Decided")
        await user.wait_until_idle()
        assert "You ask" not in user.text()
        await user.send("/topic Sam, or Jordan, as the owner?")
        await user.wait_for_text("3. Sam, or Jordan, as the owner?")
    assert asked_seats(server) == ["chair"]


async def test_a_seat_answers_during_a_round_and_a_stopped_answer_goes_on(server, hold):
    answers = [Reply("Half an answer", hold=hold), "A whole answer."]
    server.answer = Seats({"sam": Reply(ballot("A"), hold=hold)}, conversation=answers)
    async with running_app("Which?", OPTIONS, size=SMALL) as user:
        await user.wait_for_text("2 of 3 in")
        await user.send("Jordan, why?")
        await user.wait_for_text("Half an answer▍", "Round 1", "Robin")
        await user.press("escape")
        await user.wait_for_text("Paused", "Stopped before Jordan had answered")
        await user.send("/continue")
        await user.wait_for_text("A whole answer.", "Round 1")
        assert not user.topic.user_messages


async def test_a_question_that_cannot_be_sent_is_explained_and_kept(server):
    async with running_app(options=OPTIONS) as user:
        mistakes = {
            "/ask Sam why?": "Nothing has been asked yet",
            "/ask Sma, why?": "There is no seat called 'Sma'",
            "/ask Sam,": "Write your question after the name",
        }
        for typed, message in mistakes.items():
            await user.send(typed)
            await user.wait_for_text(message)
            assert user.app.focused.text == typed
            user.app.focused.clear()
    assert not server.calls


async def test_a_follow_up_to_a_quorum_is_a_new_topic_unless_it_names_a_seat(server):
    choices = RunOptions("quorum", seats=("lab/sam", "lab/noor"))
    async with running_app("Which?", choices=choices, size=SMALL) as user:
        await user.wait_for_text("Quorum reached", "Ask a follow-up")
        await user.send(f"{user.session.table.seats[0].name}: why?")
        await user.wait_for_text("You ask", "› why?")
        await user.wait_until_idle()
        await user.send("And for the logs?")
        await user.wait_for_text("2. And for the logs?")
    assert asked_seats(server) == ["sam"]


async def test_the_demo_writes_up_what_was_chosen_and_nothing_typed_in_it_fails(server):
    local = {name: {"url": server.url} for name in ("lab", "ollama", "lmstudio")}
    write_settings(server, endpoints=local)
    async with running_app(demo=True) as user:
        await user.wait_for_dialog("Escalation")
        await user.choose_option("Choose C")
        await user.press("enter")
        await user.wait_for_text("Build a backend-for-frontend", "Press Enter to ask: Noor")
        await user.press("enter")
        await user.wait_for_text("Encrypting the reports")
        await user.send("Sam, what about passkeys?")
        await user.wait_for_text("I read from a script")
        await user.send("Which queue?")
        await user.wait_for_text("Which real models take over?")
        await user.press("escape")
        await user.wait_until(lambda: user.app.live.prompt.text == "Which queue?")
        assert len(user.session.topics) == 1
        assert all(turn.status != "failed" for turn in user.topic.turns.values())
        assert not server.calls
        await user.press("enter")
        await user.wait_for_dialog("FirstRun")
        await user.choose_option("The table that you have set")
        await user.wait_until(lambda: server.calls)
        assert (user.topic.question, user.session.start.scripted) == ("Which queue?", False)


async def test_a_seat_that_failed_can_be_asked_again(server):
    server.answer = Seats({"sam": Reply(status=404, error="no such model")})
    async with running_app("Which?", OPTIONS, write_up=False) as user:
        await user.wait_for_text("Sam failed; the decision stands without its vote.")
        server.answer = Seats()
        await user.send("/continue")
        await user.wait_until(lambda: len(user.topic.rounds) == 2)
        await user.wait_until_idle()
        assert not user.topic.failures()
