from textual.events import Paste

from tests.support.app import running_app
from tests.support.table import OPTIONS, debate


async def test_pasted_and_typed_lines_make_one_message(server):
    async with running_app(options=OPTIONS) as table:
        table.app.post_message(Paste("one\r\ntwo\x1b[2J"))
        await table.wait_for_text("two␛[2J")
        await table.press("ctrl+j", "3", "backslash", "enter", "4", "enter")
        await table.wait_until_idle()
        assert table.topic.question == "one\ntwo␛[2J\n3\n4"


async def test_history_holds_earlier_questions_and_keeps_the_draft(server):
    await debate("An old question?")
    async with running_app() as table:
        prompt = table.app.live.prompt
        await table.wait_until(lambda: prompt.sent)
        await table.send("/stop")
        await table.press("x")
        seen = []
        for key in ("up", "up", "up", "down", "down"):
            await table.press(key)
            seen.append(prompt.text)
        assert seen == ["/stop", "An old question?", "An old question?", "/stop", "x"]


async def test_commands_and_their_arguments_are_completed(server):
    async with running_app() as table:
        await table.press(*"/them")
        await table.wait_for_text("Change the colours")
        await table.press("enter", "h")
        await table.wait_for_text("high-contrast")
        await table.press("tab", "enter")
        await table.wait_until(lambda: table.app.theme == "high-contrast")


async def test_paths_are_completed_and_attached(server, project):
    (project / "my docs").mkdir()
    (project / "my docs" / "[b]plan.md").write_text("The plan.")
    async with running_app(options=OPTIONS) as table:
        await table.press(*"See @my", "tab")
        await table.wait_for_text("my docs/[b]plan.md")
        await table.press("tab", "enter")
        await table.wait_until_idle()
        assert [each.path for each in table.topic.attachments] == ["my docs/[b]plan.md"]


async def test_escape_closes_the_menu_and_a_refused_message_is_given_back(server):
    async with running_app() as table:
        await table.press("/")
        await table.wait_for_text("/continue")
        await table.press("escape")
        await table.wait_until(lambda: "/continue" not in table.text())
        await table.send("option Flat files")
        await table.wait_for_text("Nothing has been asked yet")
        assert table.app.live.prompt.text == "/option Flat files"
