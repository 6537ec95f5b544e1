"""The slash commands in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from roundtable_tui.tui.dialogs.dialog import name_with_note
from roundtable_tui.tui.slash import Command, load_commands

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp


class SlashCommands(Provider):
    async def discover(self) -> Hits:
        for command in load_commands().values():
            yield DiscoveryHit(_label(command), partial(self._run, command), command.name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in load_commands().values():
            in_help = query.lower() in command.help.lower()
            if score := matcher.match(f"/{command.name}") + 0.1 * in_help:
                yield Hit(score, _label(command), partial(self._run, command), command.name)

    def _run(self, command: Command) -> None:
        app = cast("RoundtableApp", self.app)
        if command.needs_argument:
            app.live.prompt.offer(f"/{command.name} ")
        else:
            app.perform(f"/{command.name}")


def _label(command: Command) -> Content:
    return name_with_note(command.usage, command.help, 24)
