"""What the text before the cursor could become: a command, its argument, or a path."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from roundtable_tui.tui.slash import is_command, load_commands
from roundtable_tui.workspace.attachments import complete_path

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]*)|([^\s"]*))\Z')


@dataclass(frozen=True, slots=True)
class Completion:
    label: str
    # What takes the place of the last `replaces` characters.
    text: str
    replaces: int
    help: str = ""


def completions(app: "RoundtableApp", before: str) -> list[Completion]:
    if mention := _MENTION.search(before[-1000:]):
        paths = complete_path(mention[1] or mention[2] or "", Path.cwd())
        return [Completion(path, _mention(path), len(mention[0])) for path in paths]
    if not is_command(before) or "\n" in before:
        return []
    name, space, typed = before.lstrip()[1:].partition(" ")
    if not space:
        return [
            Completion(each.usage, each.name + " " * bool(each.hint), len(name), each.help)
            for each in load_commands().values()
            if each.name.startswith(name.lower())
        ]
    command = load_commands().get(name.lower())
    values = command.complete(app) if command and command.complete else ()
    return [
        Completion(value, value, len(typed))
        for value in values
        if value.lower().startswith(typed.lower()) and value != typed
    ]


def _mention(path: str) -> str:
    """A folder is left open, so that completion goes on inside it."""
    quote = '"' * (" " in path)
    return f"@{quote}{path}" + ("" if path.endswith("/") else f"{quote} ")
