"""Writing a session or a spec to a file, after asking what is not yet known."""

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING

from roundtable_tui.errors import InputError
from roundtable_tui.reports.export.formats import (
    FORMATS,
    format_for_path,
    render_export,
    write_export,
)
from roundtable_tui.tui.dialogs.questions import Confirm, Picker

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_HOLDS = {
    "markdown": "the results and the whole transcript",
    "adr": "the decision, as a MADR record",
    "html": "one page, with each round's tally",
    "json": "everything, attached files too",
}


async def export_session(app: "RoundtableApp", id: str, typed: str = "") -> None:
    """`typed` is a format, a path, both in that order, or nothing."""
    format, place = _wish(typed)
    picker = Picker(f"Export session {id}", _HOLDS, "The file goes into the working folder.")
    if not (format := format or await app.push_screen_wait(picker)):
        return
    store = app.driver.engine.store
    # Pieces first: a session that is running must not have any whose turn is not in its log.
    pieces = await store.pieces(id) if format == "json" else []
    document = await asyncio.to_thread(render_export, id, await store.load(id), format, pieces)
    await write_document(app, document, id, format, place)


async def write_document(
    app: "RoundtableApp", document: str, name: str, format: str, place: str
) -> None:
    """`place` is a file or a folder as typed. It asks before it replaces a file."""
    path = _path(place)
    if _is_folder(place):
        path /= f"roundtable-{name}{FORMATS[format]}"
    replace = Confirm("Replace this file?", f"{path} is already there.", "Replace it")
    try:
        if path.is_file() and not await app.push_screen_wait(replace):
            app.notify("Nothing was written.")
        else:
            written = await asyncio.to_thread(write_export, document, name, format, path)
            app.notify(f"Wrote {written}", timeout=10)
    except OSError as error:
        raise InputError(f"Cannot write there: {error.strerror}. Name another file.") from None


def _wish(typed: str) -> tuple[str | None, str]:
    """The format if it is known, and the place."""
    word, _, rest = typed.partition(" ")
    named = word.lower() if word.lower() in FORMATS else None
    place = (rest if named else typed).strip().strip("\"'")
    format = named or format_for_path(_path(place))
    if not (format or _is_folder(place)):
        usage = f"Write it as: /export [{'|'.join(FORMATS)}] [PATH]"
        raise InputError(f"'{word}' names no format. {usage}")
    return format, place


def _path(place: str) -> Path:
    try:
        return Path(place).expanduser().absolute()
    except RuntimeError:
        raise InputError(f"There is no home folder for '{place}'. Give the whole path.") from None


def _is_folder(place: str) -> bool:
    # Path.is_dir would raise for a name that is too long.
    return place.endswith("/") or os.path.isdir(_path(place))  # noqa: PTH112
