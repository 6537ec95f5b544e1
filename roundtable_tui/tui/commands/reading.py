"""Reading and copying what was said."""

from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.slash import Command


def _seats(app: RoundtableApp) -> list[str]:
    return list(app.feed.latest)


def _seat(app: RoundtableApp, name: str) -> str:
    for seat in _seats(app):
        if seat.casefold() == name.casefold():
            return seat
    raise InputError(f"No seat called '{name}' has spoken. {suggest_name(name, _seats(app))}")


async def _transcript(app: RoundtableApp, _: str) -> None:
    app.live.action_transcript()


async def _details(app: RoundtableApp, _: str) -> None:
    app.live.action_details()


async def _read(app: RoundtableApp, name: str) -> None:
    app.live.read(_seat(app, name) if name else None)


async def _copy(app: RoundtableApp, name: str) -> None:
    app.live.copy(_seat(app, name) if name else None)


async def _options(app: RoundtableApp, _: str) -> None:
    app.live.stage.open_options()


async def _help(app: RoundtableApp, _: str) -> None:
    app.action_help()


COMMANDS = [
    Command("transcript", "Everything that was said, in order", _transcript),
    Command("details", "Options, signals, concerns and notes in full", _details),
    Command("proposals", "The proposals or candidates in full", _options),
    Command("answer", "A quorum's whole answer, and its groups", _options),
    Command("read", "Open the verdict, or a seat's replies", _read, "[SEAT]", _seats),
    Command("copy", "Copy the verdict, or a seat's reply", _copy, "[SEAT]", _seats),
    Command("help", "Commands and keys", _help),
]
