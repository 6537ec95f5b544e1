"""What the implementer changed, and the command that takes it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Label

from roundtable_tui.reports.text.builds import combined_diff, merge_command
from roundtable_tui.session.state import Session
from roundtable_tui.tui.clipboard import copy_text
from roundtable_tui.tui.dialogs.dialog import Dialog, plain_content
from roundtable_tui.tui.dialogs.viewer import Page
from roundtable_tui.tui.drawing.diff import diff_rows, format_diff_size
from roundtable_tui.tui.keys import make_binding


class Diff(Dialog[None]):
    HELP = (
        "All that was built in this session, oldest build first. Scroll with the arrows, Page Up, "
        "Page Down, Home and End. Roundtable never merges: copy the command and run it yourself."
    )
    BINDINGS = [
        make_binding("copy", "copy", "copy the command"),
        Binding("d", "copy_diff", "copy the diff"),
    ]

    def __init__(self, session: Session) -> None:
        self._diff, self._merge = combined_diff(session), merge_command(session) or ""
        label = " · scripted" if session.start.scripted else ""
        super().__init__(f"Diff · {format_diff_size(self._diff)}{label}", classes="-tall")
        build = session.topic.build if session.topic else None
        self._is_done = bool(build and build.ending and build.ending.result == "done")

    def body(self) -> ComposeResult:
        yield Page(lambda width: diff_rows(self._diff, width))
        lead = ("To take it  ", "$success") if self._is_done else ("Not finished  ", "$warning")
        yield Label(
            Content.assemble(plain_content(*lead), plain_content(self._merge, "bold")), id="merge"
        )

    def action_copy(self) -> None:
        copy_text(self.app, self._merge)

    def action_copy_diff(self) -> None:
        copy_text(self.app, self._diff)
