"""Set one key of the settings or the constitution, once the file that would result is checked."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
from pydantic import BaseModel

from roundtable_tui.config.algorithms.load import check_roster
from roundtable_tui.config.constitution.load import (
    CONSTITUTION_FILE_NAME,
    ROOT_KEY,
    Charter,
    constitution_from_document,
    project_folder,
)
from roundtable_tui.config.constitution.seating import read_seat_ref
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import Document, parse_document, read_document
from roundtable_tui.config.yaml.dotted import Key, find_key, parse_value
from roundtable_tui.config.yaml.edit import set_value
from roundtable_tui.doctor import find_settings_problems
from roundtable_tui.engine.engine import Engine
from roundtable_tui.engine.model_check import check_models_for_later
from roundtable_tui.errors import InputError
from roundtable_tui.text import clean

_SEAT_KEYS = ("model", "moderator", "quorum.seats", "quorum.judge", "quorum.synthesizer")
_KEY_VARIABLE = re.compile(r"api[_-]?key$", re.IGNORECASE)


class _File(NamedTuple):
    path: Path
    model: type[BaseModel]
    # The keys above those of the model.
    root: tuple[str, ...]
    # Raises `InputError` if the file would not work with this key as it is.
    check: Callable[[Document, Key], None]

    def read(self) -> Document:
        if self.path.exists():
            return read_document(self.path)
        return parse_document("", str(self.path))

    def find_key(self, dotted: str) -> Key:
        inner = dotted.removeprefix("".join(f"{each}." for each in self.root))
        return find_key(inner, self.model, self.read().section(self.root))


def set_key(dotted: str, text: str, *, in_project: bool) -> tuple[Key, Path]:
    """Write the value, and return its key as it is spelt and the file that holds it."""
    settings = _File(settings_file(), Settings, (), _check_settings)
    project = _File(project_folder() / CONSTITUTION_FILE_NAME, Charter, (ROOT_KEY,), _check_project)
    file, other = (project, settings) if in_project else (settings, project)
    original = file.read()
    try:
        key = file.find_key(dotted)
    except InputError as error:
        raise InputError(_explain_misplaced_key(dotted, other) or str(error)) from None

    def check(edited: Document) -> None:
        try:
            file.check(edited, key)
        except InputError as error:
            raise _blame_file_or_value(error, file, original, key) from None
        if seats := _list_seats(edited, key):
            asyncio.run(_try_seats(seats, edited.validate(Settings), key))

    keys = (*file.root, *key.path)
    set_value(file.path, keys, parse_value(text, key), check, replaces_list=str in key.types)
    return key, file.path


def _explain_misplaced_key(dotted: str, other: _File) -> str | None:
    if _KEY_VARIABLE.search(dotted):
        return "An API key is kept in no file. Put it in the environment, as in ANTHROPIC_API_KEY."
    if dotted.lower() == "algorithm":
        return "The algorithm is the project's. Use: roundtable config set-algorithm NAME"
    with suppress(InputError):
        key = other.find_key(dotted)
        if other.root:
            return f"'{key}' belongs to the project's {other.path.name}. Add --project."
        return f"'{key}' belongs to your own settings, and no project may set it. Drop --project."
    return None


def _blame_file_or_value(
    error: InputError, file: _File, original: Document, key: Key
) -> InputError:
    """Name a line only for a fault that the file has already, as the edited text is not saved."""
    cause = _drop_location(error, original)
    try:
        file.check(original, key)
    except InputError as earlier:
        if _drop_location(earlier, original) == cause:
            cause = str(earlier)
    return InputError(f"'{key}' was not set: {cause}")


def _drop_location(error: InputError, document: Document) -> str:
    return re.sub(rf"^{re.escape(document.name)}(:\d+)?: ", "", str(error))


def _check_settings(document: Document, key: Key) -> None:
    settings = document.validate(Settings)
    for problem in find_settings_problems(settings):
        if problem.startswith((f"{key}:", f"{key}.")):
            raise InputError(problem)
    if key.path[0] == "bindings":
        # Textual is slow to import.
        from roundtable_tui.tui.keys import validate_keymap

        validate_keymap(settings.bindings)
    for reference in _list_seats(document, key):
        read_seat_ref(reference, settings)


def _list_seats(document: Document, key: Key) -> list[str]:
    if str(key) in _SEAT_KEYS and (value := document.get(key.path)):
        return [str(each) for each in (value if isinstance(value, list) else [value])]
    return []


async def _try_seats(seats: list[str], settings: Settings, key: Key) -> None:
    click.echo("Checking, at no cost…", err=True)
    async with Engine(settings) as engine:
        try:
            warning = await check_models_for_later(engine, seats)
        except InputError as error:
            raise InputError(f"'{key}' was not set: {error}") from None
    for line in warning.splitlines():
        click.echo(f"Warning: {clean(line)}", err=True)


def _check_project(document: Document, key: Key) -> None:
    constitution = constitution_from_document(document, project_folder())
    check_roster(constitution.algorithm(), constitution.panels)
