"""The living spec, to read, copy or save."""

import os
from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from roundtable_tui.config.documents import create_file
from roundtable_tui.errors import RoundtableError
from roundtable_tui.tui.screens.questions import AskText
from roundtable_tui.tui.screens.viewer import Viewer, page


class SpecViewer(Viewer):
    """`write` gives the text: of the project or the session, with the highlight or without."""

    HELP = (
        "P changes between this session and the whole project. A sets each result beside that of "
        "the algorithm now in force. S saves the Markdown to a new file."
    )
    BINDINGS = [
        Binding("p", "scope", "session/project"),
        Binding("a", "highlight", "algorithm change"),
        Binding("s", "save", "save"),
    ]

    def __init__(self, write: Callable[[bool, bool], str], project: bool, highlight: bool) -> None:
        super().__init__("Spec")
        self._write = write
        self._project = project
        self._highlight = highlight
        self._holder = Vertical(id="holder")

    def body(self) -> ComposeResult:
        yield self._holder

    async def on_mount(self) -> None:
        await self._show()

    async def _show(self) -> None:
        self.text = self._write(self._project, self._highlight)
        scope = "the project" if self._project else "this session"
        self.retitle(f"Spec · {scope}", "with what an algorithm change affects" * self._highlight)
        await self._holder.remove_children()
        await self._holder.mount(shown := page(self.text, markdown=True))
        shown.focus()

    async def action_scope(self) -> None:
        self._project = not self._project
        await self._show()

    async def action_highlight(self) -> None:
        self._highlight = not self._highlight
        await self._show()

    def action_save(self) -> None:
        self.app.push_screen(AskText("Save the spec", "To which new file?", "SPEC.md"), self._save)

    def _save(self, typed: str | None) -> None:
        if not typed:
            return
        try:
            create_file(Path(os.path.expanduser(typed)), self.text)  # noqa: PTH111
        except RoundtableError as error:
            self.app.notify(str(error), severity="error")
        else:
            self.app.notify(f"Wrote {typed}.")
