"""The write-up in the card: as it streams, beside the record, and when it fails or is stopped."""

from tests.support.app import SMALL, running_app
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, ballot, block, concern, seat_table, task_of

ANSWER = "Use **PostgreSQL**, as `List<Order>` needs transactions."
# It denies what the record says, runs far past the screen, and leaves a code block open.
OVERBEARING = "All agreed.\n\n" + "".join(f"- Point {n}\n" for n in range(300)) + "\n```\nThe end"


def count_write_ups(server):
    return sum(task_of(call) == "write_up" for call in server.calls)


async def test_it_streams_into_the_card_and_leads_the_copy_and_the_summary(server, hold):
    server.answer = Seats(write_up=Reply(ANSWER, hold=hold))
    async with running_app("Which?", OPTIONS, size=SMALL) as user:
        await user.wait_for_text(
            "Decided: A · PostgreSQL",
            "Use PostgreSQL, as List<Order> needs transactions.▍",
            "The moderator writes up the decision",
        )
        await user.wait_until(lambda: "Jordan" not in user.text())
        await user.press("ctrl+y")
        await user.wait_for_text("nothing was copied")
        await user.press("f8")
        await user.wait_for_text("HOW IT WAS JUDGED", "transactions.▍")
        hold.set()
        await user.wait_until(lambda: "▍" not in user.text())
        await user.press("c", "escape")
        assert "\nUse **PostgreSQL**, as `List<Order>`" in user.app.clipboard
        await user.send("/done")
        await user.wait_until(lambda: user.session.summary)
    summary = user.app.exit_message
    assert summary.index("Decided: A") < summary.index(ANSWER) < summary.index("3 of 3 panels")


async def test_no_write_up_pushes_the_record_off_the_screen(server, project):
    (project / "empty.sql").write_text("")
    seat_table(server, {name: [name] for name in ("sam", "noor", "jordan", "alex", "robin")})
    votes = {"sam": ballot("B", concern("A")), "alex": Reply(status=401, error="invalid key")}
    server.answer = Seats(votes, write_up=OVERBEARING, conversation=OVERBEARING)
    counts = ("1 unseen item", "1 failure", "1 condition", "1 dissent")
    async with running_app("Which?", OPTIONS, ["empty.sql"], size=SMALL) as user:
        await user.wait_until_idle()
        await user.wait_for_text("All agreed.", "/read shows all", *counts)
        await user.press("f8", "end")
        await user.wait_for_text("Sam (sam) backs B", "Alex: ", "Confidence rates the count")
        await user.press("escape")
        await user.send("Sam, why?")
        await user.wait_until_idle()
        await user.wait_for_text("You ask Sam", "Point 3", "Decided: A", *counts)
        await user.press("escape")
        await user.pilot.resize_terminal(160, 48)
        await user.wait_for_text("Point 3", "Take nightly backups", "backs B", "invalid key")


async def test_a_hint_names_a_command_and_in_a_replay_a_key(server):
    server.answer = Seats({"sam": ballot("B")}, write_up=OVERBEARING, conversation=OVERBEARING)
    async with running_app("Which?", OPTIONS, size=SMALL) as user:
        await user.wait_until_idle()
        await user.send("Sam, why?")
        await user.wait_for_text("/read shows all", "/conversation shows all")
    async with running_app(replay="last", size=SMALL) as user:
        await user.wait_for_dialog("Replay")
        await user.press("end")
        await user.wait_for_text("You ask Sam", "F8 shows all")
        assert "/read" not in user.text()
        await user.press("f8")
        await user.wait_for_text("Conversation")


async def test_the_card_stays_whole_above_an_answer_when_the_terminal_shrinks(server):
    answer = "A lost disk would lose orders that customers have paid for. " * 4
    server.answer = Seats({"sam": "B"}, write_up=OVERBEARING, conversation=answer)
    async with running_app("Which?", OPTIONS) as user:
        await user.wait_until_idle()
        await user.send("Sam, why?")
        await user.wait_for_text("A lost disk")
        await user.wait_until_idle()
        await user.pilot.resize_terminal(*SMALL)
        await user.wait_for_frame()
        await user.wait_for_text("You ask Sam", "1 dissent", "1 round")


async def test_the_decision_stands_if_it_fails_or_is_stopped_and_it_can_be_asked_for(server, hold):
    failure = Reply(status=401, error="invalid key")
    server.answer = Seats(write_up=[failure, Reply("Half of it", hold=hold), ANSWER])
    async with running_app("Which?", OPTIONS, size=SMALL) as user:
        await user.wait_for_text("Decided: A", "It failed, and the decision stands", "/write-up")
        await user.send("/write-up")
        await user.wait_for_text("Half of it")
        await user.press("escape")
        await user.wait_for_text("Decided: A", "stopped before it was written")
        await user.send("/continue")
        await user.wait_for_text("Use PostgreSQL", "1 round")
        await user.send("/reopen")
        await user.wait_for_text("There is no verdict yet", "Jordan")
        assert "Use PostgreSQL" not in user.text()
    assert count_write_ups(server) == 3


async def test_no_write_up_holds_for_later_topics_until_one_is_asked_for(server):
    server.answer = Seats(conversation=block("It goes to the table.", needs_vote=True))
    async with running_app("Which?", OPTIONS, size=SMALL, write_up=False) as user:
        await user.wait_for_text("Decided", "/write-up")
        await user.send("And for the logs?")
        await user.wait_for_text("2. And for the logs?", "Decided")
        await user.wait_until_idle()
        assert count_write_ups(server) == 0
        await user.send("/write-up")
        await user.wait_until(lambda: user.topic.write_up)


async def test_a_small_card_gives_the_answer_first_and_counts_the_conditions(server):
    names = ("sam", "noor", "jordan", "alex", "robin")
    seat_table(server, {name: [name] for name in names})
    offers = [
        {"concern_id": f"c{n}", "response": "mitigation", "text": f"Safeguard {n}. " * 12}
        for n in range(1, 6)
    ]
    votes = {name: ballot("A", concern("A")) for name in names}
    server.answer = Seats(votes, exchange=block(answers=offers), write_up=OVERBEARING)
    async with running_app("Which?", OPTIONS, size=SMALL, write_up=False) as user:
        await user.wait_until_idle()
        assert user.text().index("Decided: A") < user.text().index("Conditions ×5")
        await user.send("/write-up")
        await user.wait_for_text("All agreed.", "5 conditions")
        assert user.text().index("All agreed.") < user.text().index("5 conditions")
