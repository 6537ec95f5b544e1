"""Commands that play a demo, end the session or leave the app."""

from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.session.traits import DEFAULT_WORKFLOW
from roundtable_tui.setup.demo import demo_names
from roundtable_tui.tui.slash import Command, CommandContext


async def _play_demo(context: CommandContext, name: str) -> None:
    demo = name.lower() or DEFAULT_WORKFLOW
    demos = demo_names()
    if demo not in demos:
        raise InputError(f"There is no demo called '{name}'. {suggest_name(name, demos)}")
    await context.start_demo(demo)


async def _end_session(context: CommandContext, _: str) -> None:
    await context.driver.end_session()
    context.app.exit()


async def _quit_app(context: CommandContext, _: str) -> None:
    context.app.exit()


COMMANDS = [
    Command(
        "demo",
        "Watch scripted seats, at no cost",
        _play_demo,
        "[NAME]",
        lambda _: demo_names(),
        group="start",
    ),
    Command("done", "End the session, quit, and print a summary", _end_session),
    Command("quit", "Leave; the session can be resumed", _quit_app),
]
