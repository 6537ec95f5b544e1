"""Choosing the colours."""

from roundtable_tui.config.settings import save_setting
from roundtable_tui.config.themes import theme_files
from roundtable_tui.tui.app import RoundtableApp
from roundtable_tui.tui.dialogs.themes import ThemePicker
from roundtable_tui.tui.slash import Command


async def _theme(app: RoundtableApp, name: str) -> None:
    picked = None if name else await app.push_screen_wait(ThemePicker(app.use_theme))
    if chosen := name or picked:
        app.use_theme(chosen)
        save_setting("theme", chosen)


COMMANDS = [Command("theme", "Change the colours", _theme, "[NAME]", lambda _: theme_files())]
