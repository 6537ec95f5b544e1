"""Every key that can be remapped, by the id that `bindings` in the settings uses."""

from collections.abc import Mapping

from textual.binding import Binding
from textual.keys import KEY_ALIASES, Keys

from roundtable_tui.config.paths import settings_file
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import clean

# The keys, the word in the footer, and the line in the help.
KEYS: dict[str, tuple[str, str, str]] = {
    "send": ("enter", "send", "Send what is in the prompt"),
    "newline": ("shift+enter,alt+enter,ctrl+j", "new line", "Start a new line; so does \\ Enter"),
    "next": ("tab", "seats", "Complete; or go to the next seat or part"),
    "previous": ("shift+tab", "back", "Go to the seat or part before"),
    "read": ("enter", "read", "Open the seat's reply, or the verdict"),
    "stop": ("escape", "stop", "Stop the round; nothing is lost"),
    "close": ("escape", "close", "Close a dialog, or go back to the prompt"),
    "decide": ("f2", "decide", "Open the decision that waits for you"),
    "details": ("f3", "details", "Show the options, signals, concerns and notes in full"),
    "diff": ("f5", "diff", "Show the changes that the implementer made"),
    "transcript": ("ctrl+t", "transcript", "Show everything that was said, in order"),
    "copy": ("c,ctrl+y", "copy", "Copy the reply or verdict in view"),
    "earlier": ("left", "earlier", "In the reader, the reply before"),
    "later": ("right", "later", "In the reader, the reply after"),
    "sessions": ("f4", "sessions", "At the empty table, browse earlier sessions"),
    "scope": ("tab", "projects", "In the browser, this project or all"),
    "replay": ("ctrl+r", "replay", "In the browser, replay the session"),
    "fork": ("ctrl+f", "fork", "In the browser, open a copy of the session"),
    "export": ("ctrl+e", "export", "In the browser, write the session to a file"),
    "delete": ("ctrl+d", "delete", "In the browser, delete the session"),
    "play": ("space", "play", "In a replay, play or pause"),
    "turn_back": ("left", "back", "In a replay, a turn back"),
    "turn_on": ("right", "on", "In a replay, a turn on"),
    "round_back": ("up,pageup", "round back", "In a replay, a round back"),
    "round_on": ("down,pagedown", "round on", "In a replay, a round on"),
    "rewind": ("shift+left,<", "rewind", "In a replay, a little back"),
    "skip": ("shift+right,>", "skip", "In a replay, a little on"),
    "start": ("home", "start", "In a replay, go to the start"),
    "end": ("end", "end", "In a replay, go to the end"),
    "slower": ("-", "slower", "In a replay, half the speed"),
    "faster": ("+,=", "faster", "In a replay, double the speed"),
    "fork_here": ("f", "fork", "In a replay, fork from here and open the fork"),
    "palette": ("ctrl+p", "commands", "Search every command"),
    "help": ("f1", "help", "Help for the part that has the focus"),
    "quit": ("ctrl+q", "quit", "Leave; the session can be resumed"),
}
_MODIFIERS = {"ctrl", "shift", "alt", "meta", "super"}


def make_binding(
    id: str, action: str, word: str = "", *, show: bool = True, first: bool = False
) -> Binding:
    """The binding with this id. With `first` it is tried before the focused widget's own."""
    keys, usual, _ = KEYS[id]
    return Binding(keys, action, word or usual, show=show, priority=first, id=id)


def validate_keymap(bindings: Mapping[str, str]) -> dict[str, str]:
    """The person's bindings, checked."""
    where = f"{settings_file()}: under 'bindings',"
    named = {key.value for key in Keys if "+" not in key.value} | set(KEY_ALIASES)
    checked = {}
    for id, written in bindings.items():
        if id not in KEYS:
            raise InputError(clean(f"{where} there is no '{id}'. {suggest_name(id, KEYS)}"))
        keys = ["".join(key.split()) for key in written.split(",")]
        checked[id] = ",".join(key if len(key) == 1 else key.lower() for key in keys)
        for key in checked[id].split(","):
            *held, last = key.split("+")
            if not (_MODIFIERS.issuperset(held) and (len(last) == 1 or last in named)):
                raise InputError(clean(f"{where} '{key}' is not a key. Write it as ctrl+g or f5."))
    return checked


def describe_keys(id: str, bindings: Mapping[str, str]) -> str:
    """The keys of a binding as they stand, for help and hints."""
    return " or ".join(bindings.get(id, KEYS[id][0]).split(","))
