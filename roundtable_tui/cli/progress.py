"""Tells a run as it goes, on standard error."""

from typing import TYPE_CHECKING

import click

from roundtable_tui.cli.output import console
from roundtable_tui.engine.listener import Progress
from roundtable_tui.engine.narrator import Narrator
from roundtable_tui.reports.text.narration import Entry

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_MARKS = {"reply": "  · ", "failure": "  ✗ ", "retry": "  ↻ ", "verdict": "  → ", "note": "! "}


class ProgressLines(Narrator):
    def __init__(self, *, muted: bool = False) -> None:
        # Muted while a stored log is read back.
        self.muted = muted
        self._bar: Bar | None = None

    def on_entry(self, entry: Entry) -> None:
        if not self.muted:
            click.echo(_line(entry), err=True)

    def on_progress(self, progress: Progress | None) -> None:
        if self._bar and (progress is None or progress.label != self._bar.tasks[0].description):
            self._bar.stop()
            self._bar = None
        if progress:
            self._bar = self._bar or _start_bar(progress)
            self._bar.update(self._bar.task_ids[0], completed=progress.done, total=progress.total)


def _line(entry: Entry) -> str:
    line = _MARKS.get(entry.kind, "") + entry.title
    # What was attached and recalled is in the topic's list.
    listed = entry.body.rpartition("\n\n")[2] if entry.kind == "topic" else ""
    return f"{line}\n{listed}" if listed.startswith("- ") else line


def _start_bar(progress: Progress) -> "Bar":
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), DownloadColumn()) if progress.total else (label,)
    bar = Progress(*columns, console=console(stderr=True))
    bar.add_task(progress.label, total=progress.total)
    bar.start()
    return bar
