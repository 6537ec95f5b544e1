"""What the implementer changed, and the command that takes it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Label

from roundtable_tui.reports.text.builds import merge_command, whole_diff
from roundtable_tui.session.state import Session
from roundtable_tui.tui.clipboard import copy
from roundtable_tui.tui.dialogs.dialog import Dialog, plain
from roundtable_tui.tui.dialogs.viewer import Page
from roundtable_tui.tui.drawing.diff import diff_rows, extent
from roundtable_tui.tui.keys import bind


class Diff(Dialog[None]):
    HELP = (
        "All that was built in this session, oldest build first. Scroll with the arrows, Page Up, "
        "Page Down, Home and End. Roundtable never merges: copy the command and run it yourself."
    )
    BINDINGS = [
        bind("copy", "copy", "copy the command"),
        Binding("d", "copy_diff", "copy the diff"),
    ]

    def __init__(self, session: Session) -> None:
        self._diff, self._merge = whole_diff(session), merge_command(session) or ""
        label = " · scripted" if session.start.scripted else ""
        super().__init__(f"Diff · {extent(self._diff)}{label}", classes="-tall")
        build = session.topic.build if session.topic else None
        self._is_done = bool(build and build.ending and build.ending.result == "done")

    def body(self) -> ComposeResult:
        yield Page(lambda width: diff_rows(self._diff, width))
        lead = ("To take it  ", "$success") if self._is_done else ("Not finished  ", "$warning")
        yield Label(Content.assemble(plain(*lead), plain(self._merge, "bold")), id="merge")

    def action_copy(self) -> None:
        copy(self.app, self._merge)

    def action_copy_diff(self) -> None:
        copy(self.app, self._diff)
