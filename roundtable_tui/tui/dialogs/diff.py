"""A dialog that shows what the implementer changed, and the command that merges it."""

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
        self._diff = combined_diff(session)
        self._merge_command = merge_command(session) or ""
        self._is_finished = _has_finished_build(session)
        title = f"Diff · {format_diff_size(self._diff)}"
        if session.start.scripted:
            title += " · scripted"
        super().__init__(title, classes="-tall")

    def body(self) -> ComposeResult:
        yield Page(lambda width: diff_rows(self._diff, width))
        if self._is_finished:
            label = plain_content("To take it  ", "$success")
        else:
            label = plain_content("Not finished  ", "$warning")
        yield Label(Content.assemble(label, plain_content(self._merge_command, "bold")), id="merge")

    def action_copy(self) -> None:
        copy_text(self.app, self._merge_command)

    def action_copy_diff(self) -> None:
        copy_text(self.app, self._diff)


def _has_finished_build(session: Session) -> bool:
    topic = session.topic
    if not (topic and topic.build and topic.build.ending):
        return False
    return topic.build.ending.result == "done"
