"""Every key that can be remapped, by the id that `bindings` in the settings uses."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import KEY_ALIASES, Keys

from roundtable_tui.config.paths import settings_file
from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import clean


class KeySpec(NamedTuple):
    # Comma-separated, in Textual's notation.
    default_keys: str
    footer_label: str
    help: str


KEYS = {
    "send": KeySpec("enter", "send", "Send what is in the prompt"),
    "newline": KeySpec(
        "shift+enter,alt+enter,ctrl+j", "new line", "Start a new line; so does \\ Enter"
    ),
    "next": KeySpec("tab", "seats", "Complete; or go to the next seat or part"),
    "previous": KeySpec("shift+tab", "back", "Go to the seat or part before"),
    "read": KeySpec("enter", "read", "Open the seat's reply, the finding or the verdict"),
    # The prompt takes F6 and F7, to select text.
    "read_all": KeySpec("f8", "read all", "Open the whole verdict, or the seat's answer in view"),
    "stop": KeySpec("escape", "stop", "Stop whatever is running; nothing is lost"),
    "close": KeySpec("escape", "close", "Close a dialog or an answer, or go back to the prompt"),
    "decide": KeySpec("f2", "decide", "Open the decision that waits for you"),
    "details": KeySpec("f3", "details", "Show the options, votes, concerns and notes in full"),
    "diff": KeySpec("f5", "diff", "Show the changes that the implementer made"),
    "quotes": KeySpec("ctrl+o", "quotes", "Open the quotations, with the lines around them"),
    "transcript": KeySpec("ctrl+t", "transcript", "Show everything that was said, in order"),
    "copy": KeySpec("c,ctrl+y", "copy", "Copy the reply or verdict in view"),
    "earlier": KeySpec("left", "earlier", "In the reader, the reply or finding before"),
    "later": KeySpec("right", "later", "In the reader, the reply or finding after"),
    "confirm": KeySpec("y", "confirm", "In a review, rule that the finding is real"),
    "dismiss": KeySpec("d", "dismiss", "In a review, set the finding aside, with a reason"),
    "ask": KeySpec("a", "ask", "In a review, question the seat that raised the finding"),
    "sessions": KeySpec("f4", "sessions", "At the empty table, browse earlier sessions"),
    "scope": KeySpec("tab", "projects", "In the browser, this project or all"),
    "replay": KeySpec("ctrl+r", "replay", "In the browser, replay the session"),
    "fork": KeySpec("ctrl+f", "fork", "In the browser, open a copy of the session"),
    "export": KeySpec("ctrl+e", "export", "In the browser, write the session to a file"),
    "delete": KeySpec("ctrl+d", "delete", "In the browser, delete the session"),
    "play": KeySpec("space", "play", "In a replay, play or pause"),
    "turn_back": KeySpec("left", "back", "In a replay, a turn back"),
    "turn_on": KeySpec("right", "on", "In a replay, a turn on"),
    "round_back": KeySpec("up,pageup", "round back", "In a replay, a round back"),
    "round_on": KeySpec("down,pagedown", "round on", "In a replay, a round on"),
    "rewind": KeySpec("shift+left,<", "rewind", "In a replay, a little back"),
    "skip": KeySpec("shift+right,>", "skip", "In a replay, a little on"),
    "start": KeySpec("home", "start", "In a replay, go to the start"),
    "end": KeySpec("end", "end", "In a replay, go to the end"),
    "slower": KeySpec("-", "slower", "In a replay, half the speed"),
    "faster": KeySpec("+,=", "faster", "In a replay, double the speed"),
    "fork_here": KeySpec("f", "fork", "In a replay, fork from here and open the fork"),
    "palette": KeySpec("ctrl+p", "commands", "Search every command"),
    "help": KeySpec("f1", "help", "Help for the part that has the focus"),
    "quit": KeySpec("ctrl+q", "quit", "Leave; the session can be resumed"),
}
_MODIFIERS = {"ctrl", "shift", "alt", "meta", "super"}
_NAMED_KEYS = {key.value for key in Keys if "+" not in key.value} | set(KEY_ALIASES)


def make_binding(
    id: str, action: str, label: str = "", *, show: bool = True, first: bool = False
) -> Binding:
    """Bind the keys with this id. With `first`, it is tried before the focused widget's keys."""
    spec = KEYS[id]
    label = label or spec.footer_label
    return Binding(spec.default_keys, action, label, show=show, priority=first, id=id)


# Each runs the slash command of its name on the finding in view.
FINDING_BINDINGS = [make_binding(id, f"command('{id}')") for id in ("confirm", "dismiss", "ask")]


def describe_keys(id: str, bindings: Mapping[str, str]) -> str:
    """Format a binding's current keys for help and hints, as in "c or ctrl+y"."""
    keys = bindings.get(id, KEYS[id].default_keys)
    return " or ".join(keys.split(","))


def validate_keymap(bindings: Mapping[str, str]) -> dict[str, str]:
    """Check the user's bindings, and return them in Textual's notation."""
    keymap = {}
    for id, written in bindings.items():
        if id not in KEYS:
            raise _bindings_error(f"there is no '{id}'. {suggest_name(id, KEYS)}")
        keymap[id] = ",".join(_parse_key(key) for key in written.split(","))
    return keymap


def _parse_key(written: str) -> str:
    key = "".join(written.split())
    # A single character keeps its case: "G" and "g" are different keys.
    if len(key) != 1:
        key = key.lower()
    *modifiers, base = key.split("+")
    is_known_base = len(base) == 1 or base in _NAMED_KEYS
    if not (is_known_base and _MODIFIERS.issuperset(modifiers)):
        raise _bindings_error(f"'{key}' is not a key. Write it as ctrl+g or f5.")
    return key


def _bindings_error(problem: str) -> InputError:
    return InputError(clean(f"{settings_file()}: under 'bindings', {problem}"))
