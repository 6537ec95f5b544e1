"""Lists the slash commands in Textual's command palette."""

from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from roundtable_tui.tui.dialogs.dialog import name_with_note
from roundtable_tui.tui.screens.live import Live
from roundtable_tui.tui.slash import Command, load_commands

_USAGE_WIDTH = 24
# Low, so that a match in a command's name ranks first.
_HELP_MATCH_SCORE = 0.1


class SlashCommands(Provider):
    async def discover(self) -> Hits:
        for command in load_commands().values():
            yield DiscoveryHit(_make_label(command), partial(self._select, command), command.name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in load_commands().values():
            score = matcher.match(f"/{command.name}")
            if query.lower() in command.help.lower():
                score += _HELP_MATCH_SCORE
            if score:
                yield Hit(score, _make_label(command), partial(self._select, command), command.name)

    def _select(self, command: Command) -> None:
        live = self.screen
        assert isinstance(live, Live), "the palette opens only over the live screen"
        if command.needs_argument:
            live.prompt.prefill(f"/{command.name} ")
        else:
            live.submit(f"/{command.name}")


def _make_label(command: Command) -> Content:
    return name_with_note(command.usage, command.help, _USAGE_WIDTH)
