"""Starting and leaving."""

from roundtable_tui.engine.opening import Question
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.slash import Command


async def _new(app: RoundtableApp, text: str) -> None:
    await app.new_session(Question(text))


async def _demo(app: RoundtableApp, _: str) -> None:
    await app.start_demo()


async def _done(app: RoundtableApp, _: str) -> None:
    await app.driver.end()
    app.exit()


async def _quit(app: RoundtableApp, _: str) -> None:
    app.exit()


COMMANDS = [
    Command("new", "Start a new session; this one is kept", _new, "[QUESTION]"),
    Command("demo", "Watch a scripted debate, at no cost", _demo),
    Command("done", "End the session and print its summary", _done),
    Command("quit", "Leave; the session can be resumed", _quit),
]
