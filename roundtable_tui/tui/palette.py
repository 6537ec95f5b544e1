"""Lists the slash commands in Textual's command palette."""

from functools import partial

from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from roundtable_tui.tui.dialogs.choices import can_page
from roundtable_tui.tui.dialogs.dialog import name_with_note
from roundtable_tui.tui.dialogs.modal import Modal
from roundtable_tui.tui.screens.live import Live
from roundtable_tui.tui.slash import Command, list_commands_for

_USAGE_WIDTH = 24
# Low, so that a match in a command's name ranks first.
_HELP_MATCH_SCORE = 0.1


class Palette(CommandPalette, Modal[None]):
    def __init__(self) -> None:
        super().__init__([SlashCommands])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if parameters in (("page_up",), ("page_down",)):
            return any(can_page(each) for each in self.query(CommandList))
        return super().check_action(action, parameters)


class SlashCommands(Provider):
    # A second Enter that was already queued selects the command again.
    _has_selected = False

    async def discover(self) -> Hits:
        for command in self._list_commands():
            yield DiscoveryHit(_make_label(command), partial(self._select, command), command.name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for command in self._list_commands():
            score = matcher.match(f"/{command.name}")
            if query.lower() in command.help.lower():
                score += _HELP_MATCH_SCORE
            if score:
                yield Hit(score, _make_label(command), partial(self._select, command), command.name)

    @property
    def _live(self) -> Live:
        assert isinstance(self.screen, Live), "the palette opens only over the live screen"
        return self.screen

    def _list_commands(self) -> list[Command]:
        return list_commands_for(self._live.stage.feed.session)

    def _select(self, command: Command) -> None:
        if self._has_selected:
            return
        self._has_selected = True
        live = self._live
        if command.needs_argument:
            live.prompt.prefill(f"/{command.name} ")
        else:
            live.submit(f"/{command.name}")


def _make_label(command: Command) -> Content:
    return name_with_note(command.usage, command.help, _USAGE_WIDTH)
