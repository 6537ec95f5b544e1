"""Writing a session to a file, after asking what is not yet known."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Label, OptionList
from textual.widgets.option_list import Option

from roundtable_tui.errors import InputError
from roundtable_tui.reports.export import FORMATS, export, format_of, save
from roundtable_tui.tui.screens.choices import Choices
from roundtable_tui.tui.screens.dialog import Dialog, plain
from roundtable_tui.tui.screens.questions import Confirm

if TYPE_CHECKING:
    from roundtable_tui.tui.app import RoundtableApp

_HOLDS = {
    "markdown": "the results and the whole transcript",
    "adr": "the decision, as a MADR record",
    "html": "one page, with each round's tally",
    "json": "everything, attached files too",
}


class FormatPicker(Dialog[str]):
    DEFAULT_CSS = "FormatPicker Choices { margin-top: 1; }"

    def __init__(self, id: str) -> None:
        super().__init__(f"Export session {id}", classes="-narrow")

    def body(self) -> ComposeResult:
        yield Label(plain("The file goes into the working folder.", "$text-muted"))
        rows = {f: (plain(f"{f:<10}", "bold"), plain(_HOLDS[f], "$text-muted")) for f in FORMATS}
        yield Choices(*(Option(Content.assemble(*row), format) for format, row in rows.items()))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_id)


async def export_session(app: "RoundtableApp", id: str, typed: str = "") -> None:
    """`typed` is a format, a path, both in that order, or nothing."""
    try:
        format, path, is_folder = _wish(typed)
        if not (format := format or await app.push_screen_wait(FormatPicker(id))):
            return
        path = path / f"roundtable-{id}{FORMATS[format]}" if is_folder else path
        store = app.driver.engine.store
        # Pieces first: a session that is running must not have any whose turn is not in its log.
        pieces = await store.pieces(id) if format == "json" else []
        document = await asyncio.to_thread(export, id, await store.load(id), format, pieces)
        replace = Confirm("Replace this file?", f"{path} is already there.", "Replace it")
        if path.is_file() and not await app.push_screen_wait(replace):
            app.notify("Nothing was written.")
        else:
            written = await asyncio.to_thread(save, document, id, format, path)
            app.notify(f"Wrote {written}", timeout=10)
    except OSError as error:
        raise InputError(f"Cannot write there: {error.strerror}. Name another file.") from None


def _wish(typed: str) -> tuple[str | None, Path, bool]:
    """The format if it is known, the path, and whether that is a folder."""
    word, _, rest = typed.partition(" ")
    named = word.lower() if word.lower() in FORMATS else None
    place = (rest if named else typed).strip().strip("\"'")
    try:
        path = Path(place).expanduser().absolute()
    except RuntimeError:
        raise InputError(f"There is no home folder for '{place}'. Give the whole path.") from None
    format, is_folder = named or format_of(path), place.endswith("/") or path.is_dir()
    if not (format or is_folder):
        usage = f"Write it as: /export [{'|'.join(FORMATS)}] [PATH]"
        raise InputError(f"'{word}' names no format. {usage}")
    return format, path, is_folder
