import pytest

from roundtable_tui.engine.listener import Progress
from roundtable_tui.reports.text.narration import Entry, narrate_session
from roundtable_tui.session import events as e
from roundtable_tui.tui.feed import Feed
from tests.support.app import LARGE, SMALL, running_app
from tests.support.mock_server import Reply
from tests.support.table import OPTIONS, Seats, block, concern, debate, seat_table

HOSTILE = "[/bold] [@click=app.quit]x[/] list[int] \x1b]52;c;eA==\x07"
INERT = "[/bold] [@click=app.quit]x[/] list[int] ␛]52"


async def test_the_reader_goes_through_a_seats_rounds_and_copies(server, native_clipboard):
    replies = [block("**First** List<int>", vote="A"), block("Second thoughts", vote="A")]
    server.answer = Seats({"jordan": replies})
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_until_idle()
        await table.send("/continue")
        await table.wait_for_text("2 rounds")
        await table.press("tab", "tab", "enter")
        await table.wait_for_text("Jordan (data) votes A", "2 of 2")
        await table.press("left")
        await table.wait_for_text("First List<int>", "1 of 2")
        await table.press("c")
        await table.wait_until(lambda: native_clipboard)
        assert native_clipboard == [table.app.clipboard] == ["**First** List<int>"]
        await table.press("escape", "escape", "ctrl+y")
        assert table.app.clipboard.startswith("Decided: A · PostgreSQL")


async def test_a_click_opens_a_reply_as_it_arrives_and_the_verdict(server, hold):
    server.answer = Seats({"sam": Reply(block("Early words", vote="A"), hold=hold)})
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_text("Early words")
        await table.pilot.click("Panels", offset=(4, 3))
        await table.wait_for_text("Sam is writing")
        hold.set()
        await table.wait_for_text("Sam (security) votes A")
        await table.press("escape")
        await table.wait_for_text("Decided")
        await table.pilot.click("VerdictCard", offset=(4, 1))
        await table.wait_for_text("How it was judged")


async def test_a_seat_shows_its_thinking_activity_and_retries(server, hold):
    busy = Reply(status=429, error="slow down", headers={"Retry-After": "60"})
    server.answer = Seats({"sam": Reply(reasoning="Hmm, indexes", hold=hold), "jordan": busy})
    async with running_app("Which?", OPTIONS) as table:
        await table.wait_for_text("thinking", "Hmm, indexes", "429: slow down")
        feed = table.app.feed
        feed.clock = lambda: table.topic.turns[feed.latest["Jordan"]].retry_at - 42
        feed.on_delta(e.StreamDelta(next(iter(feed.streams)), 0, "activity", "Read orders.py"))
        feed.on_progress(Progress("Downloading", 250_000_000, 1_000_000_000))
        await table.wait_for_text("retry 42s", "working", "▸ Read orders.py", "25% of 1,000 MB")


@pytest.mark.parametrize("size", [SMALL, LARGE, (240, 70)])
async def test_of_fifty_seats_at_most_twelve_stream_in_view_and_all_can_be_reached(
    server, hold, size
):
    panels = {f"p{panel}": [f"s{panel}{seat}" for seat in range(10)] for panel in range(5)}
    seat_table(server, panels, lab={"concurrency": 50})
    server.answer = Reply("Words", hold=hold)
    async with running_app("Which?", OPTIONS, size=size) as table:
        feed = table.app.feed
        await table.wait_until(lambda: sum(bool(each.text) for each in feed.streams.values()) == 50)
        await table.wait_for_frame()
        assert 10 <= table.text().count("Words▍") <= 12
        await table.press("tab", "up")
        await table.wait_for_text("›S49")


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_markup_and_escapes_stay_text_everywhere(server, size):
    seat_table(
        server, {"[/x]": ["[/b]"], "data": ["jordan", "lee"], "ux": ["alex"], "p": ["robin"]}
    )
    table_of = f"{HOSTILE}\n\n| a |\n|---|\n| [/x] |"
    worry = concern("A", text=HOSTILE)
    votes = {
        "[/b]": block(table_of, vote="B", reasoning=HOSTILE, concerns=[worry]),
        "robin": Reply(status=401, error=HOSTILE),
    }
    seats = Seats(votes, exchange=block(response="objection", text=HOSTILE))
    server.answer = seats
    async with running_app(HOSTILE, [HOSTILE, "[/]"], size=size) as table:

        async def shows_it_plainly(dialog):
            await table.wait_for_dialog(dialog)
            await table.wait_for_text(INERT)
            assert not {"\x1b", "\x07"} & set(table.text())

        await shows_it_plainly("Escalation")
        await table.choose_option("Choose A")
        await table.send(HOSTILE)
        await shows_it_plainly("Live")
        await table.wait_for_text("Decided by you")
        views = {"read [/b]": "Reader", "read Robin": "Reader", "read": "Viewer"}
        for command, dialog in {**views, "details": "Viewer", "transcript": "Transcript"}.items():
            await table.send(f"/{command}")
            await shows_it_plainly(dialog)
            await table.press("escape")
            await table.wait_for_dialog("Live")


async def test_the_transcript_follows_until_scrolled_and_reads_only_what_is_in_view(server):
    async with running_app("Which?", OPTIONS, size=SMALL) as table:
        await table.wait_until_idle()
        feed = table.app.feed

        def say(number):
            turn = e.TurnId(1, 0, "draft", "Sam", str(number))
            feed.on_event(e.TurnStarted(turn=turn, attempt=100 + number))
            feed.on_event(e.TurnFinished(turn=turn, attempt=100 + number, text=f"Reply {number}."))

        for number in range(2000):
            say(number)
        await table.press("ctrl+t")
        await table.wait_for_text("Reply 1999.", "following")
        await table.press("up")
        say(2000)
        await table.wait_for_frame()
        assert "Reply 2000." not in table.text()
        await table.press("home")
        await table.wait_for_text("ROUND 1")
        await table.press("end")
        say(2001)
        await table.wait_for_text("Reply 2001.")
        assert sum(isinstance(each, Entry) for each in feed.transcript) < 100


async def test_a_feed_can_be_set_to_any_point_of_a_record(server):
    _, session = await debate(options=())
    feed = Feed()
    feed.reset(session.log)
    assert feed.session == session
    assert [feed.transcript_entry(index) for index in range(len(feed.transcript))] == list(
        narrate_session(session)
    )
    assert feed.current_verdict is session.topic.verdict
    at, started = next(each for each in enumerate(session.log) if each[1].kind == "turn_started")
    feed.reset(session.log[: at + 1], [e.StreamDelta(started.attempt, 0, "text", "So far")])
    assert feed.is_running
    assert (feed.current_verdict, feed.streams[started.attempt].prose) == (None, "So far")
