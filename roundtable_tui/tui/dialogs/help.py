"""Help: on the part that has the focus, then every command and key."""

from collections.abc import Mapping

from roundtable_tui.tui.dialogs.viewer import Viewer
from roundtable_tui.tui.drawing.lines import BLANK, Line, render_paragraph
from roundtable_tui.tui.drawing.marks import render_heading
from roundtable_tui.tui.keys import KEYS, describe_keys
from roundtable_tui.tui.slash import load_commands

_COLUMN = 26


class Help(Viewer):
    def __init__(self, about: str, bindings: Mapping[str, str]) -> None:
        super().__init__("Help", draw=lambda width: _help(about, bindings, width))


def _help(about: str, bindings: Mapping[str, str], width: int) -> list[Line]:
    lines = [*render_paragraph(about, width), BLANK] if about else []
    lines.append(render_heading("Commands", "", width))
    for command in load_commands().values():
        lines += _row(command.usage, command.help, width)
    lines += [BLANK, render_heading("Keys", "and their ids, for 'bindings' in config.yaml", width)]
    for id, (_, _, meaning) in KEYS.items():
        *rows, last = _row(describe_keys(id, bindings), meaning, width - 12)
        lines += [*rows, (*last, (f"  {id}", "muted"))]
    return lines


def _row(name: str, meaning: str, width: int) -> list[Line]:
    if len(name) < _COLUMN:
        return render_paragraph(meaning, width, "", ((name.ljust(_COLUMN), "primary"),))
    return [((name, "primary"),), *_row("", meaning, width)]
