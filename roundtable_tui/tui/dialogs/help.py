"""Help: on the part that has the focus, then every command and key."""

from collections.abc import Mapping

from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.lines import BLANK, Line, paragraph
from roundtable_tui.tui.drawing.marks import heading
from roundtable_tui.tui.keys import KEYS, key_for
from roundtable_tui.tui.slash import registry

_COLUMN = 26


class Help(Viewer):
    def __init__(self, about: str, bindings: Mapping[str, str]) -> None:
        super().__init__("Help", draw=lambda width: _help(about, bindings, width))


def _help(about: str, bindings: Mapping[str, str], width: int) -> list[Line]:
    lines = [*paragraph(about, width), BLANK] if about else []
    lines.append(heading("Commands", "", width))
    for command in registry().values():
        lines += _row(command.usage, command.help, width)
    lines += [BLANK, heading("Keys", "and their ids, for 'bindings' in config.yaml", width)]
    for id, (_, _, meaning) in KEYS.items():
        *rows, last = _row(key_for(id, bindings), meaning, width - 12)
        lines += [*rows, (*last, (f"  {id}", "muted"))]
    return lines


def _row(name: str, meaning: str, width: int) -> list[Line]:
    if len(name) < _COLUMN:
        return paragraph(meaning, width, "", ((name.ljust(_COLUMN), "primary"),))
    return [((name, "primary"),), *_row("", meaning, width)]
