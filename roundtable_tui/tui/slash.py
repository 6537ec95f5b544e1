"""The registry of slash commands, behind the prompt's completion, the help and the palette."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from roundtable_tui.errors import InputError, suggest_name
from roundtable_tui.text import clean, one_line
from roundtable_tui.tui import commands

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp


@dataclass(frozen=True)
class Command:
    """`run` gets what was typed after the name. It runs in a worker, so it may wait for a dialog.

    A `RoundtableError` that it raises is shown to the person.
    """

    name: str
    help: str
    run: Callable[["RoundtableApp", str], Awaitable[None]]
    # Such as `TEXT`, or `[NAME]` where it may be left out.
    hint: str = ""
    # Every value that the argument can take.
    complete: Callable[["RoundtableApp"], Iterable[str]] | None = None

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.hint}".rstrip()

    @property
    def needs_argument(self) -> bool:
        return bool(self.hint) and not self.hint.startswith("[")


@cache
def load_commands() -> dict[str, Command]:
    names = (f"{commands.__name__}.{each.name}" for each in pkgutil.iter_modules(commands.__path__))
    found = (command for name in names for command in importlib.import_module(name).COMMANDS)
    return {command.name: command for command in sorted(found, key=lambda each: each.name)}


def is_command(text: str) -> bool:
    return text.lstrip().startswith("/") and not text.lstrip().startswith("//")


async def run_command(app: "RoundtableApp", text: str) -> None:
    typed, *rest = text.split(maxsplit=1)
    name, argument = typed[1:].lower(), "".join(rest).strip()
    if not (command := load_commands().get(name)):
        nearest = suggest_name(f"/{name}", (f"/{each}" for each in load_commands()))
        raise InputError(
            f"There is no command {one_line(clean(typed), 40)}. {nearest} "
            "Nothing was sent; to send a message that starts with a slash, double the slash."
        )
    if bool(argument) != bool(command.hint) and not command.hint.startswith("["):
        raise InputError(f"Write it as: {command.usage}")
    await command.run(app, argument)
