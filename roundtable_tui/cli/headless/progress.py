"""Print a run's progress on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from roundtable_tui.cli.output import find_live_console, make_console
from roundtable_tui.engine.executor import Executor
from roundtable_tui.engine.listener import Progress
from roundtable_tui.engine.narrator import Narrator
from roundtable_tui.reports.transcript.entry import Entry
from roundtable_tui.session.events import Event, TurnStarted
from roundtable_tui.session.records.turns import StreamDelta
from roundtable_tui.text import defuse_ci_commands
from roundtable_tui.wrapping import wrap_text

if TYPE_CHECKING:
    from rich.progress import Progress as ProgressBar

    from roundtable_tui.cli.headless.live_progress import LiveProgress

_PREFIXES = {
    "look": "  ▸ ",
    "reply": "  · ",
    "failure": "  ✗ ",
    "retry": "  ↻ ",
    "verdict": "  → ",
    "note": "! ",
}


class ProgressPrinter(Narrator):
    """Prints a line for each transcript entry. A terminal also shows what each seat is doing."""

    def __init__(self, *, muted: bool = False, only_problems: bool = False) -> None:
        # Set while a stored log is loaded, so that its old entries are not printed again.
        self.muted = muted
        self._only_problems = only_problems
        self._bar: ProgressBar | None = None
        self._live: LiveProgress | None = None

    @contextmanager
    def showing_seats(self, executor: Executor) -> Iterator[None]:
        """Within the block, nothing else may write to the terminal."""
        console = find_live_console()
        if console is None:
            yield
            return
        from roundtable_tui.cli.headless.live_progress import LiveProgress

        self._live = LiveProgress(console, executor)
        try:
            with self._live.running():
                yield
        finally:
            self._live = None

    def on_entry(self, entry: Entry) -> None:
        if self.muted or (self._only_problems and entry.kind not in ("failure", "note")):
            return
        line = _format_entry(entry)
        if entry.kind in ("note", "topic") and sys.stderr and sys.stderr.isatty():
            line = _wrap_for_terminal(line)
        if self._live:
            self._live.print_line(defuse_ci_commands(line))
        else:
            click.echo(defuse_ci_commands(line), err=True)

    def on_event(self, event: Event) -> None:
        if self._live:
            self._live.board.on_event(event)
        super().on_event(event)
        # It is the longest reply, and follows a verdict that looks like the end.
        if isinstance(event, TurnStarted) and event.turn.task == "write_up":
            self.on_entry(Entry("reply", f"{event.turn.seat} starts the write-up"))

    def on_delta(self, delta: StreamDelta) -> None:
        if self._live:
            self._live.board.on_delta(delta)

    def on_progress(self, progress: Progress | None) -> None:
        if self._live:
            self._live.loading = progress
        elif not self._only_problems:
            self._update_bar(progress)

    def _update_bar(self, progress: Progress | None) -> None:
        if self._bar and (progress is None or progress.label != self._bar.tasks[0].description):
            self._bar.stop()
            self._bar = None
        if progress:
            self._bar = self._bar or _start_bar(progress)
            self._bar.update(self._bar.task_ids[0], completed=progress.done, total=progress.total)


def _format_entry(entry: Entry) -> str:
    line = _PREFIXES.get(entry.kind, "") + entry.title
    # A topic's body may end with a list of the attached files and recalled decisions.
    last_paragraph = entry.body.rpartition("\n\n")[2]
    if entry.kind == "topic" and last_paragraph.startswith("- "):
        return f"{line}\n{last_paragraph}"
    return line


def _wrap_for_terminal(text: str) -> str:
    """A terminal would break a sentence in the middle of a word."""
    width = make_console(stderr=True).width - 2
    return "\n".join("\n  ".join(wrap_text(line, width)) for line in text.split("\n"))


def _start_bar(progress: Progress) -> "ProgressBar":
    from rich.progress import BarColumn, DownloadColumn, ProgressColumn, TextColumn
    from rich.progress import Progress as ProgressBar

    columns: list[ProgressColumn] = [TextColumn("{task.description}", markup=False)]
    if progress.total:
        columns += [BarColumn(), DownloadColumn()]
    bar = ProgressBar(*columns, console=make_console(stderr=True))
    bar.add_task(progress.label, total=progress.total)
    bar.start()
    return bar
