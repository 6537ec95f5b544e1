"""Stored sessions: finding, replaying, forking and exporting them."""

from roundtable_tui.errors import InputError
from roundtable_tui.reports.export.formats import FORMATS
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.slash import Command


def _open_session(app: RoundtableApp) -> str:
    if not app.driver.session.topics:
        raise InputError("Nothing has been asked in this session yet. /sessions has the others.")
    return app.driver.open_executor.id


async def _sessions(app: RoundtableApp, words: str) -> None:
    await app.browse_sessions(words)


async def _replay(app: RoundtableApp, name: str) -> None:
    await app.replay_session(name or (_open_session(app) if app.feed.topic else "last"))


async def _fork(app: RoundtableApp, _: str) -> None:
    await app.fork_session(_open_session(app))


async def _export(app: RoundtableApp, typed: str) -> None:
    from roundtable_tui.tui.dialogs.export import export_session

    await export_session(app, _open_session(app), typed)


COMMANDS = [
    Command("sessions", "Find, open or replay an earlier session", _sessions, "[WORDS]"),
    Command("replay", "Watch this session again, or another", _replay, "[ID]"),
    Command("fork", "Go on in a copy; this session is kept", _fork),
    Command(
        "export", "Write this session to a file", _export, "[FORMAT] [PATH]", lambda _: FORMATS
    ),
]
